"""Programs as sequences of actions, each an operation with its argument, in prefix order."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from vsa.limits import MAX_PROGRAM_STEPS
from vsa.structures import OPERATIONS, Program, Step, Type, Vocabulary, find_operation

ANSWER = len(Type)  # stands beside the types for what a whole program yields
# The fewest steps that yield each type of input: scene, unique(scene), count(scene), and so on.
_SHORTEST: dict[int, int] = {
    Type.SET: 1,
    Type.OBJECT: 2,
    Type.NUMBER: 2,
    Type.TRUTH: 2,
    Type.WORD: 3,
}


def _steps_needed(types: Iterable[int]) -> int:
    return sum(_SHORTEST[wanted] for wanted in types)


class Actions:
    """Every action that a vocabulary allows, with the basic operations and the `registered`."""

    def __init__(self, vocabulary: Vocabulary, registered: Iterable[str] = ()) -> None:
        self.actions = [
            (operation, word)
            for operation in map(find_operation, (*OPERATIONS, *registered))
            for word in (operation.words(vocabulary) if operation.argument else ("",))
        ]
        self._codes = {(op.name, word): code for code, (op, word) in enumerate(self.actions)}
        outputs = np.array([operation.output for operation, _ in self.actions])
        is_answer = (outputs != Type.SET) & (outputs != Type.OBJECT)
        # (types + 1, actions) whether an action yields the type.
        self.yields = np.stack([*(outputs == wanted for wanted in Type), is_answer])
        # (actions,) the fewest further steps that an action commits to.
        self.debts = np.array([_steps_needed(op.inputs) for op, _ in self.actions])

    def __len__(self) -> int:
        return len(self.actions)

    def encode(self, program: Program) -> list[int]:
        codes, pending = [], [program.steps[-1]]
        while pending:
            step = pending.pop()
            codes.append(self._codes[step.operation, step.argument])
            pending += [program.steps[position] for position in reversed(step.inputs)]
        return codes

    def decode(self, codes: list[int]) -> Program:
        steps: list[Step] = []
        remaining = iter(codes)

        def read() -> int:
            operation, word = self.actions[next(remaining)]
            steps.append(Step(operation.name, tuple([read() for _ in operation.inputs]), word))
            return len(steps) - 1

        read()
        return Program(steps)


class Draft:
    """A program being decoded. Any run of allowed actions ends in a well-typed program."""

    def __init__(self, actions: Actions) -> None:
        self.actions = actions
        self.codes: list[int] = []
        self.holes: list[int] = [ANSWER]  # the types still wanted; the next one is last

    def allowed(self) -> np.ndarray:
        """(actions,) those that yield the wanted type and leave room to fill the other holes."""
        *later, wanted = self.holes or [ANSWER]
        room = MAX_PROGRAM_STEPS - len(self.codes) - 1 - _steps_needed(later)
        return self.actions.yields[wanted] & (self.actions.debts <= room)

    def append(self, code: int) -> None:
        """A finished program ignores the action, so that a batch can go on."""
        if self.holes:
            self.codes.append(code)
            self.holes[-1:] = reversed(self.actions.actions[code][0].inputs)
