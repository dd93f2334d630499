"""What several objects have in common, and how they differ."""

import torch
from torch import Tensor

from vsa.structures import CERTAIN, IMPOSSIBLE, Argument, StepTables, Type, operation
from vsa_language.operations.logic import diagonal, graded, highest, pick, to_all, to_any
from vsa_language.operations.values import is_word

NUMBER, TRUTH, WORD, SET = Type.NUMBER, Type.TRUTH, Type.WORD, Type.SET
ATTRIBUTE = Argument.ATTRIBUTE
SHARPNESS = 4  # logits for one object more or fewer, as in comparing counts
TIE_BREAK = 0.01  # the share of a vote that decides when counts do not


@operation([SET], SET, Argument.RELATION)
def relate_any(tables: StepTables, landmarks: Tensor, relation: Tensor) -> Tensor:
    return to_any(landmarks, pick(tables.relations, relation))


@operation([SET], SET, Argument.RELATION)
def relate_all(tables: StepTables, landmarks: Tensor, relation: Tensor) -> Tensor:
    return to_all(landmarks, pick(tables.relations, relation))


@operation([SET], SET, ATTRIBUTE)
def same_any(tables: StepTables, landmarks: Tensor, attribute: Tensor) -> Tensor:
    return to_any(landmarks, pick(tables.same, attribute))


@operation([SET], WORD, ATTRIBUTE, "frequency")
def commonest(tables: StepTables, objects: Tensor, attribute: Tensor) -> Tensor:
    return SHARPNESS * _votes(tables, objects, attribute)


@operation([SET], WORD, ATTRIBUTE, "frequency")
def rarest(tables: StepTables, objects: Tensor, attribute: Tensor) -> Tensor:
    """The concept that the fewest members have, of those that any has."""
    logits = _closest_tally(_votes(tables, objects, attribute), 1)
    return logits - logits.detach().amax(1, keepdim=True) + SHARPNESS  # some concept always is


@operation([SET, NUMBER], WORD, ATTRIBUTE, "frequency")
def tallied(tables: StepTables, objects: Tensor, count: Tensor, attribute: Tensor) -> Tensor:
    """The concept that `count` members have, or the nearest number of them."""
    return _closest_tally(_votes(tables, objects, attribute), count[:, None])


@operation([SET], WORD, question_type="shared")
def common(tables: StepTables, objects: Tensor) -> Tensor:
    """A concept, of any attribute, that every member has."""
    return torch.maximum(tables.concepts, -objects[..., None]).amin(1)


@operation([WORD], WORD, Argument.CONCEPT, "shared")
def besides(tables: StepTables, words: Tensor, excluded: Tensor) -> Tensor:
    return words.masked_fill(is_word(tables, excluded), IMPOSSIBLE)


@operation([SET], SET, ATTRIBUTE)
def distinct(tables: StepTables, objects: Tensor, attribute: Tensor) -> Tensor:
    """One member for each concept of the attribute: the first that has it."""
    return _first_of_each(objects, pick(tables.same, attribute))


@operation([SET], SET)
def varieties(tables: StepTables, objects: Tensor) -> Tensor:
    """One member for each combination of concepts."""
    return _first_of_each(objects, tables.same.amin(3))


@operation([SET], TRUTH, ATTRIBUTE, "compare_attribute")
def uniform(tables: StepTables, objects: Tensor, attribute: Tensor) -> Tensor:
    """Whether all members share the attribute."""
    return -torch.minimum(objects, to_any(objects, -pick(tables.same, attribute))).amax(1)


@operation([SET], SET, ATTRIBUTE)
def matching(tables: StepTables, objects: Tensor, attribute: Tensor) -> Tensor:
    """The members that share the attribute with another member."""
    return torch.minimum(objects, to_any(objects, pick(tables.same, attribute)))


@operation([], NUMBER, ATTRIBUTE)
def attribute(tables: StepTables, position: Tensor) -> Tensor:
    """A power of two, so that a sum of these names several attributes."""
    return 2.0**position


@operation([SET, NUMBER], SET)
def matching_in(tables: StepTables, objects: Tensor, attributes: Tensor) -> Tensor:
    """The members that share all of a sum of `attribute`s with one other member."""
    return torch.minimum(objects, to_any(objects, _same_in(tables, attributes)))


@operation([SET, NUMBER], NUMBER, question_type="count")
def most_alike(tables: StepTables, objects: Tensor, attributes: Tensor) -> Tensor:
    """The size of the largest set of members that all share a sum of `attribute`s."""
    same = _same_in(tables, attributes)
    pairs = torch.minimum(objects[:, :, None], objects[:, None])
    return tables.members(pairs.minimum(same.masked_fill(diagonal(same), CERTAIN))).sum(2).amax(1)


@operation([SET], SET)
def identical(tables: StepTables, objects: Tensor) -> Tensor:
    """The members that share every attribute with another member."""
    differences = tables.members(-tables.same).sum(3)
    return torch.minimum(objects, to_any(objects, graded(SHARPNESS * (0.5 - differences))))


@operation([SET], SET)
def odd(tables: StepTables, objects: Tensor) -> Tensor:
    """The member that shares the fewest attributes with the others, all added up."""
    shared = tables.members(tables.same).sum(3)
    shared = shared.masked_fill(diagonal(shared), 0) * tables.members(objects)[..., None]
    return highest(objects, -shared.sum(1))


def _same_in(tables: StepTables, attributes: Tensor) -> Tensor:
    """A pair table: the two share every attribute of the sum."""
    same = tables.same
    powers = 2.0 ** torch.arange(same.shape[3], device=same.device)
    named = attributes.detach()[:, None] // powers % 2 == 1
    return same.where(named[:, None, None], CERTAIN).amin(3)


def _first_of_each(objects: Tensor, same: Tensor) -> Tensor:
    later = torch.ones_like(same, dtype=torch.bool).triu(1)
    return torch.minimum(objects, -to_any(objects, same.where(later, -CERTAIN)))


def _votes(tables: StepTables, objects: Tensor, attribute: Tensor) -> Tensor:
    """(G, C) the members that have each concept. Of an empty set, the likeliest objects vote."""
    logits = pick(tables.query.transpose(2, 3), attribute)  # (G, N, C)
    likelihoods = logits.softmax(2)
    choices = likelihoods if tables.soft else is_word(tables, logits.argmax(2))
    votes = (tables.members(objects)[..., None] * choices).sum(1)
    return votes + TIE_BREAK * (objects.softmax(1)[..., None] * likelihoods).sum(1)


def _closest_tally(votes: Tensor, count: Tensor | int) -> Tensor:
    absent = (1 - votes).clamp(min=0)
    return SHARPNESS * (0.5 - (votes - count).abs()) + IMPOSSIBLE * absent * TIE_BREAK
