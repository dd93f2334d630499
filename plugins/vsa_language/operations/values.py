"""Numbers, truth values and concepts as values."""

import torch
from torch import Tensor
from torch.nn.functional import one_hot

from vsa.limits import MAX_OBJECTS
from vsa.structures import CERTAIN, IMPOSSIBLE, Argument, StepTables, Type, operation

NUMBER, TRUTH, WORD, SET = Type.NUMBER, Type.TRUTH, Type.WORD, Type.SET


@operation([], NUMBER, tuple(map(str, range(MAX_OBJECTS + 1))), "count")
def number(tables: StepTables, value: Tensor) -> Tensor:
    return value


@operation([NUMBER, NUMBER], NUMBER, question_type="arithmetic")
def add(tables: StepTables, first: Tensor, second: Tensor) -> Tensor:
    return first + second


@operation([NUMBER, NUMBER], NUMBER, question_type="arithmetic")
def subtract(tables: StepTables, first: Tensor, second: Tensor) -> Tensor:
    return first - second


@operation([NUMBER, NUMBER], NUMBER, question_type="arithmetic")
def gap(tables: StepTables, first: Tensor, second: Tensor) -> Tensor:
    return (first - second).abs()


@operation([NUMBER], TRUTH, question_type="arithmetic")
def even(tables: StepTables, count: Tensor) -> Tensor:
    return CERTAIN * (torch.pi * count).cos()


@operation([TRUTH], TRUTH, question_type="logic")
def negate(tables: StepTables, truth: Tensor) -> Tensor:
    return -truth


@operation([TRUTH, TRUTH], TRUTH, question_type="logic")
def both(tables: StepTables, first: Tensor, second: Tensor) -> Tensor:
    return torch.minimum(first, second)


@operation([], WORD, Argument.CONCEPT, "choice")
def concept(tables: StepTables, word: Tensor) -> Tensor:
    return torch.where(is_word(tables, word), CERTAIN, IMPOSSIBLE)


@operation([WORD, WORD], TRUTH, question_type="compare_attribute")
def same_concept(tables: StepTables, first: Tensor, second: Tensor) -> Tensor:
    agreement = (_weights(tables, first) * _weights(tables, second)).sum(1)
    return CERTAIN * (2 * agreement - 1)


@operation([SET, WORD], SET)
def having(tables: StepTables, objects: Tensor, word: Tensor) -> Tensor:
    """`filter`, by a concept that another step has found."""
    return torch.minimum(objects, (tables.concepts * _weights(tables, word)[:, None]).sum(2))


@operation([TRUTH], WORD, Argument.CONCEPT, "choice")
def option(tables: StepTables, truth: Tensor, word: Tensor) -> Tensor:
    """One answer of a choice, which is as likely as the truth value that speaks for it."""
    return truth[:, None].where(is_word(tables, word), IMPOSSIBLE)


@operation([WORD, WORD], WORD, question_type="choice")
def either(tables: StepTables, first: Tensor, second: Tensor) -> Tensor:
    return torch.maximum(first, second)


def is_word(tables: StepTables, word: Tensor) -> Tensor:
    """(G,) positions -> (G, C) True at each."""
    return one_hot(word, tables.concepts.shape[-1]).bool()


def _weights(tables: StepTables, word: Tensor) -> Tensor:
    """(G, C) a word's probabilities in training, and else 1 for its likeliest concept."""
    return word.softmax(1) if tables.soft else is_word(tables, word.argmax(1)).to(word.dtype)
