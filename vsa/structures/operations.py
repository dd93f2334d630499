"""The basic operations, which every executor runs, and those that plugins register."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, IntEnum
from functools import cache
from typing import TYPE_CHECKING

from vsa.errors import UserError, suggest
from vsa.plugins.discovery import registries_in_use

if TYPE_CHECKING:
    from torch import Tensor

    from vsa.plugins import Registry
    from vsa.structures.vocabulary import Vocabulary

MAX_INPUTS = 2  # a compiled row has room for no more


class Type(IntEnum):
    """What a step yields. A program ends in a number, a truth value or a word."""

    NUMBER = 0
    TRUTH = 1
    WORD = 2
    SET = 3
    OBJECT = 4


class Argument(Enum):
    """The part of the vocabulary that an operation's argument comes from."""

    CONCEPT = "concept"
    RELATION = "relation"
    ATTRIBUTE = "attribute"


@dataclass(frozen=True)
class Operation:
    """One kind of step. A plugin makes its own with the decorator `operation`."""

    code: int  # a basic operation's number in compiled programs; -1 for any other
    name: str  # as a program writes it
    inputs: tuple[Type, ...]  # what it takes from earlier steps
    output: Type  # what it gives
    argument: Argument | tuple[str, ...] | None = None  # a tuple lists the possible arguments
    question_type: str = ""  # the row of a results table for programs that end here
    function: Callable[..., Tensor] | None = None  # None where executors bring their own

    def words(self, vocabulary: Vocabulary) -> tuple[str, ...]:
        """The arguments that it can take. A compiled row holds the position of one."""
        if isinstance(self.argument, Argument):
            return vocabulary.words(self.argument)
        return self.argument or ()

    def index(self, word: str, vocabulary: Vocabulary) -> int:
        """The position of `word` among `words`."""
        if isinstance(self.argument, Argument):
            return vocabulary.index(self.argument, word)
        if word not in (words := self.words(vocabulary)):
            raise UserError(f"{self.name} cannot take {word!r}. {suggest(word, words)}")
        return words.index(word)


def operation(
    inputs: Sequence[Type],
    output: Type,
    argument: Argument | tuple[str, ...] | None = None,
    question_type: str = "",
) -> Callable[[Callable[..., Tensor]], Operation]:
    """Turns `function(tables, *inputs[, argument])` into an entry for `registries.operations`.

    The function runs G steps at once, and `tables` is their `StepTables`. A set is (G, N) logits,
    an object (G, N) weights, a word (G, C) logits, a truth value (G,) logits, a number (G,) values
    and the argument (G,) positions among `Operation.words`.
    """

    def define(function: Callable[..., Tensor]) -> Operation:
        name = function.__name__
        if len(inputs) > MAX_INPUTS:
            raise UserError(f"The operation {name} may take at most {MAX_INPUTS} inputs.")
        if output is Type.OBJECT:
            raise UserError(f"The operation {name} must give a set, from which `unique` picks.")
        return Operation(-1, name, tuple(inputs), output, argument, question_type, function)

    return define


NUMBER, TRUTH, WORD, SET, OBJECT = Type
CONCEPT, RELATION, ATTRIBUTE = Argument

# Stored programs and parsers rely on these codes, so the table never changes.
OPERATIONS = {
    basic.name: basic
    for basic in (
        Operation(0, "scene", (), SET),
        Operation(1, "filter", (SET,), SET, CONCEPT),
        Operation(2, "unique", (SET,), OBJECT),
        Operation(3, "relate", (OBJECT,), SET, RELATION),
        # The other objects that share the attribute.
        Operation(4, "same", (OBJECT,), SET, ATTRIBUTE),
        Operation(5, "intersect", (SET, SET), SET),
        Operation(6, "union", (SET, SET), SET),
        # The first set without the second.
        Operation(7, "difference", (SET, SET), SET),
        # The members that no other member is <relation> of: most[left] is "leftmost".
        Operation(8, "most", (SET,), SET, RELATION),
        Operation(9, "count", (SET,), NUMBER, None, "count"),
        Operation(10, "exist", (SET,), TRUTH, None, "exist"),
        Operation(11, "has", (OBJECT,), TRUTH, CONCEPT, "verify"),
        Operation(12, "query", (OBJECT,), WORD, ATTRIBUTE, "query"),
        Operation(13, "equal", (OBJECT, OBJECT), TRUTH, ATTRIBUTE, "compare_attribute"),
        Operation(14, "equal_count", (NUMBER, NUMBER), TRUTH, None, "count_equal"),
        Operation(15, "greater_than", (NUMBER, NUMBER), TRUTH, None, "count_greater"),
        Operation(16, "less_than", (NUMBER, NUMBER), TRUTH, None, "count_less"),
    )
}
BASIC_NAMES = tuple(OPERATIONS)


def find_operation(name: str) -> Operation:
    """A basic operation, or one that a plugin of this process has registered."""
    if name in OPERATIONS:
        return OPERATIONS[name]
    known = set(OPERATIONS)
    for registries in registries_in_use():
        if name in registries.operations:
            return _load(registries.operations, name)
        known.update(registries.operations.owners)
    hint = suggest(name, known)
    raise UserError(f"No plugin in PLUGINS registers the operation {name!r}. {hint}")


@cache
def _load(registry: Registry, name: str) -> Operation:
    found = registry.get(name)
    if not isinstance(found, Operation) or found.function is None:
        raise UserError(f"The operation {name!r} needs the decorator @vsa.structures.operation.")
    has_answer = found.output is not Type.SET
    return replace(found, name=name, question_type=found.question_type or name * has_answer)
