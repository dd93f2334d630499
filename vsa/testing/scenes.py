"""Random scenes and programs, answered with plain sets and no tensor."""

from __future__ import annotations

import random
from dataclasses import dataclass
from typing import Any

from vsa.structures import OPERATIONS, Operation, Program, Step, Type, Vocabulary

VOCABULARY = Vocabulary(("a", "b"), ("a1", "b1", "a2", "b2", "a3", "b3"), ("r1", "r2"))
MAX_DEPTH = 4


def concepts_of(vocabulary: Vocabulary, attribute: int) -> tuple[str, ...]:
    """The hierarchy of the checks: concepts are dealt to the attributes in turn."""
    return vocabulary.concepts[attribute :: len(vocabulary.attributes)]


class NotUniqueError(Exception):
    """A program says "the" of no object, or of several."""


@dataclass(frozen=True)
class Scene:
    objects: list[dict[str, str]]  # attribute -> concept
    ranks: dict[str, list[int]]  # j is <relation> of i if its rank is the higher

    @classmethod
    def sample(cls, size: int, vocabulary: Vocabulary, rng: random.Random) -> Scene:
        choices = {a: concepts_of(vocabulary, k) for k, a in enumerate(vocabulary.attributes)}
        objects = [{a: rng.choice(words) for a, words in choices.items()} for _ in range(size)]
        return cls(objects, {name: rng.sample(range(size), size) for name in vocabulary.relations})

    def answer(self, program: Program) -> Any:
        values: list[Any] = []
        for name, inputs, word in program.steps:
            values.append(self._apply(name, word, *(values[position] for position in inputs)))
        return values[-1]

    def _apply(self, name: str, word: str, x: Any = None, y: Any = None) -> Any:
        objects, everything = self.objects, set(range(len(self.objects)))
        if name == "unique" and len(x) != 1:
            raise NotUniqueError

        def related(i: int) -> set[int]:
            return {j for j in everything if self.ranks[word][j] > self.ranks[word][i]}

        return {
            "scene": lambda: everything,
            "filter": lambda: {i for i in x if word in objects[i].values()},
            "unique": lambda: min(x),
            "relate": lambda: related(x),
            "same": lambda: {j for j in everything - {x} if objects[j][word] == objects[x][word]},
            "intersect": lambda: x & y,
            "union": lambda: x | y,
            "difference": lambda: x - y,
            "most": lambda: {i for i in x if not related(i) & x},
            "count": lambda: len(x),
            "exist": lambda: bool(x),
            "has": lambda: word in objects[x].values(),
            "query": lambda: objects[x][word],
            "equal": lambda: objects[x][word] == objects[y][word],
            "equal_count": lambda: x == y,
            "greater_than": lambda: x > y,
            "less_than": lambda: x < y,
        }[name]()

    def ask(self, vocabulary: Vocabulary, rng: random.Random, tries: int) -> dict[Program, Any]:
        """Programs that make sense here, ending in every kind of operation, with their answers."""
        answered = {}
        for last in [op for op in OPERATIONS.values() if op.question_type] * tries:
            program = _sample_program(last, vocabulary, rng)
            try:
                answered[program] = self.answer(program)
            except NotUniqueError:
                continue
        return answered


def _sample_program(last: Operation, vocabulary: Vocabulary, rng: random.Random) -> Program:
    usable = [op for op in OPERATIONS.values() if not op.argument or op.words(vocabulary)]
    steps: list[Step] = []

    def add(operation: Operation, depth: int) -> int:
        inputs = []
        for wanted in operation.inputs:
            choices = [op for op in usable if op.output is wanted]
            if wanted is Type.SET and depth >= rng.randint(2, MAX_DEPTH):
                choices = [OPERATIONS["scene"]]
            inputs.append(add(rng.choice(choices), depth + 1))
        word = rng.choice(operation.words(vocabulary)) if operation.argument else ""
        steps.append(Step(operation.name, tuple(inputs), word))
        return len(steps) - 1

    add(last, 0)
    return Program(steps)
