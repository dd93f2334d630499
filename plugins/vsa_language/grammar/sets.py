"""Programs under construction: trees that are put together before they are numbered."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple

from vsa import UserError
from vsa.limits import MAX_PROGRAM_STEPS
from vsa.structures import Program, Step


class Node(NamedTuple):
    """An operation of the core, or one that `to_program` resolves: "it", "other" or "given"."""

    operation: str
    argument: str = ""
    inputs: tuple[Node, ...] = ()


class Head(Enum):
    """The noun of a phrase."""

    NONE = auto()  # "red"
    GENERIC = auto()  # "red things"
    KIND = auto()  # "red cubes"


class Objects(NamedTuple):
    """What a noun phrase or a predicate means."""

    set: Node
    plural: bool = False
    text: str = ""  # of its first NOUN or ADJECTIVE
    head: Head = Head.GENERIC


SCENE = Node("scene")
IT = Node("it")
# Each of these judges the members of its first input one by one, so they commute.
_SIEVES = ("filter", "difference", "other")


def source(node: Node) -> Node:
    """The set that a chain of sieves starts from."""
    while node.operation in _SIEVES:
        node = node.inputs[0]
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


def mentions_it(node: Node) -> bool:
    return node is IT or any(map(mentions_it, node.inputs))


def to_program(root: Node, introduced: Node | None = None) -> Program:
    """Numbers the steps. "it" is `introduced`."""
    steps: list[Step] = []

    def emit(node: Node, referent: Node | None) -> int:
        if node is IT:
            if referent is None:
                raise UserError("The word 'it' refers to nothing: name the object instead.")
            return emit(referent, None)
        if node.operation == "given":
            # No step reads the first input. It is there so that a trace can check its "the".
            emit(node.inputs[0], referent)
            return emit(node.inputs[1], referent)
        if node.operation == "other":
            # `same` and `relate` leave their own object out; nothing else says which one to.
            if source(node).operation not in ("same", "relate", "intersect"):
                raise UserError("The word 'other' needs an object to be other than.")
            return emit(node.inputs[0], referent)
        inputs = tuple([emit(part, referent) for part in node.inputs])
        if len(steps) == MAX_PROGRAM_STEPS:  # a shared subtree can double at each level
            raise UserError(f"The question needs more steps than the limit, {MAX_PROGRAM_STEPS}.")
        steps.append(Step(node.operation, inputs, node.argument))
        return len(steps) - 1

    emit(root, introduced)
    return Program(steps)
