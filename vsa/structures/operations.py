"""The one table of operations, which the compiler, executors, parsers and traces all read."""

from dataclasses import dataclass
from enum import Enum, IntEnum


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
    code: int  # stands for the operation in compiled programs
    name: str
    inputs: tuple[Type, ...]
    output: Type
    argument: Argument | None = None
    question_type: str = ""  # the row of a results table for programs that end here


NUMBER, TRUTH, WORD, SET, OBJECT = Type
CONCEPT, RELATION, ATTRIBUTE = Argument

OPERATIONS = {
    operation.name: operation
    for operation in (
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
BY_CODE = tuple(OPERATIONS.values())
