"""Programs under construction: trees that are put together before they are numbered."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from vsa import UserError
from vsa.limits import MAX_PROGRAM_STEPS
from vsa.structures import Program, Step


class Node(NamedTuple):
    """An operation, or a word that is resolved later: "it", "self", "other" or "given"."""

    operation: str
    argument: str = ""
    inputs: tuple[Node, ...] = ()


SCENE = Node("scene")
IT = Node("it")  # what a leading statement introduced
SELF = Node("self")  # the objects being described: in "matching cubes", the cubes
# Each of these judges the members of its first input one by one, so they commute.
_SIEVES = ("filter", "difference", "other")


def apply(operation: str, *inputs: Node, argument: str = "") -> Node:
    return Node(operation, argument, inputs)


def source(node: Node) -> Node:
    """The set that a chain of sieves starts from."""
    while node.operation in _SIEVES:
        node = node.inputs[0]
    return node


def concepts(node: Node) -> list[str]:
    """The concepts that a set is last filtered by, in the order they were said."""
    inner = concepts(node.inputs[0]) if node.operation in _SIEVES else []
    return [*inner, node.argument] if node.operation == "filter" else inner


def filtered(words: list[str], node: Node = SCENE) -> Node:
    for word in words:
        node = apply("filter", node, argument=word)
    return node


def restrict(described: Node, within: Node) -> Node:
    """The intersection, written as CLEVR writes it: filters are applied to the other set."""
    if source(described) is SCENE:
        return _graft(described, within)
    if source(within) is SCENE:
        return _graft(within, described)
    return Node("intersect", "", (described, within))


def without(kept: Node, removed: Node) -> Node:
    return Node("difference", "", (kept, removed))


def _graft(chain: Node, start: Node) -> Node:
    if chain is SCENE:
        return start
    return Node(
        chain.operation, chain.argument, (_graft(chain.inputs[0], start), *chain.inputs[1:])
    )


def sides_of(node: Node) -> list[Node]:
    """The alternatives of "red or blue cubes": the red cubes, and the blue cubes."""
    if node.operation == "union":
        return [side for part in node.inputs for side in sides_of(part)]
    if node.operation == "filter":
        return [node._replace(inputs=(side,)) for side in sides_of(node.inputs[0])]
    return [node]


def walk(root: Node) -> Iterator[Node]:
    """Every node once, however often it is shared."""
    seen, pending = set(), [root]
    while pending:
        if id(node := pending.pop()) not in seen:
            seen.add(id(node))
            pending += node.inputs
            yield node


def mentions(root: Node, wanted: Node) -> bool:
    return any(node is wanted for node in walk(root))


def rewrite(root: Node, change: Callable[[Node], Node | None]) -> Node:
    """The tree with `change(node)` in place of each outermost node for which it gives one."""
    done: dict[int, Node] = {}

    def visit(node: Node) -> Node:
        if id(node) not in done:
            changed = change(node)
            if changed is None and node.inputs:
                changed = Node(node.operation, node.argument, tuple(map(visit, node.inputs)))
            done[id(node)] = changed or node
        return done[id(node)]

    return visit(root)


def substitute(root: Node, old: Node, new: Node) -> Node:
    return rewrite(root, lambda node: new if node is old else None)


def to_program(root: Node) -> Program:
    """Numbers the steps. A part that is used twice is run once."""
    steps: list[Step] = []
    positions: dict[int, int] = {}

    def emit(node: Node) -> int:
        if node.operation in ("given", "other"):
            # No step reads the first input of "given". It lets a trace check its "the".
            return [emit(part) for part in node.inputs][-1]
        if node is SCENE or id(node) not in positions:
            inputs = tuple([emit(part) for part in node.inputs])
            if len(steps) == MAX_PROGRAM_STEPS:
                raise UserError(
                    f"The question needs more steps than the limit, {MAX_PROGRAM_STEPS}."
                )
            positions[id(node)] = len(steps)
            steps.append(Step(node.operation, inputs, node.argument))
        return positions[id(node)]

    emit(root)
    return Program(steps)
