"""Programs: well-typed trees of operations."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from vsa.errors import UserError
from vsa.limits import MAX_PROGRAM_STEPS, check_limit
from vsa.structures.operations import Argument, Operation, Type, find_operation

_TOKEN = re.compile(r"(\w+)\s*(?:\[([^\[\]]*)\])?|(\S)")


class Step(NamedTuple):
    """One use of an operation in a `Program`."""

    operation: str  # a name that `find_operation` knows
    inputs: tuple[int, ...] = ()  # positions of earlier steps
    argument: str = ""  # one of `Operation.words`, such as a concept


class Program:
    """Steps in the order they run; the last gives the answer. An ill-typed one is a `UserError`.

    `str` and `Program.parse` use the notation `count(filter[red](scene))`. Two programs are equal
    when they read the same.
    """

    __slots__ = ("steps",)

    def __init__(self, steps: Iterable[Step]) -> None:
        self.steps = tuple(steps)
        _check(self.steps)

    @property
    def last_operation(self) -> Operation:
        return find_operation(self.steps[-1].operation)

    @classmethod
    def parse(cls, text: str) -> Program:
        tokens = _TOKEN.findall(text)[::-1]
        check_limit("The program", sum(bool(t[0]) for t in tokens), "steps", MAX_PROGRAM_STEPS)
        steps: list[Step] = []
        malformed = UserError(f"{text!r} is not a program such as count(filter[red](scene)).")

        def take(mark: str) -> bool:
            return bool(tokens and tokens[-1][2] == mark and tokens.pop())

        def read_step() -> int:
            if not tokens or not tokens[-1][0]:
                raise malformed
            name, argument, _ = tokens.pop()
            inputs = []
            if take("(") and not take(")"):
                inputs.append(read_step())
                while take(","):
                    inputs.append(read_step())
                if not take(")"):
                    raise malformed
            steps.append(Step(name, tuple(inputs), argument.strip()))
            return len(steps) - 1

        read_step()
        if tokens:
            raise malformed
        return cls(steps)

    def __str__(self) -> str:
        def write(step: Step) -> str:
            inputs = ", ".join(write(self.steps[position]) for position in step.inputs)
            argument = f"[{step.argument}]" if step.argument else ""
            return step.operation + argument + (f"({inputs})" if inputs else "")

        return write(self.steps[-1])

    def __repr__(self) -> str:
        return f"Program.parse({str(self)!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Program) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))


def _check(steps: tuple[Step, ...]) -> None:
    check_limit("The program", len(steps), "steps", MAX_PROGRAM_STEPS)
    types: list[Type] = []
    sizes: list[int] = []  # of each step's tree, which reuse of a step can blow up
    for position, (name, inputs, argument) in enumerate(steps):
        try:
            operation = find_operation(name)
        except UserError as error:
            raise UserError(f"Step {position} is unknown. {error}") from None
        if len(inputs) != len(operation.inputs):
            raise UserError(
                f"Step {position} ({name}) takes {len(operation.inputs)} inputs, not {len(inputs)}."
            )
        if bool(argument) != (operation.argument is not None):
            kind = operation.argument
            needs = f"one {kind.value}" if isinstance(kind, Argument) else "one argument"
            raise UserError(f"Step {position} ({name}) takes {needs if kind else 'no argument'}.")
        size = 1
        for source, expected in zip(inputs, operation.inputs, strict=False):
            if type(source) is not int or not 0 <= source < position:
                raise UserError(f"Step {position} ({name}) reads {source!r}: not an earlier step.")
            if types[source] is not expected:
                raise UserError(
                    f"Step {position} ({name}) takes type {expected.name.lower()}, but step "
                    f"{source} gives {types[source].name.lower()}."
                )
            size += sizes[source]
        types.append(operation.output)
        sizes.append(size)
    if not steps or types[-1] in (Type.SET, Type.OBJECT):
        raise UserError("The program must end in a number, a truth value or a word.")
    check_limit("The program", sizes[-1], "steps", MAX_PROGRAM_STEPS)
