"""Whether a noun is in the image, and which boxes show it. Shapes: P proposals, n boxes."""

from __future__ import annotations

import math

import torch
from torch import Tensor
from torch.nn.functional import pad

from vsa.limits import MAX_OBJECTS
from vsa.structures import CERTAIN
from vsa_open_world import geometry
from vsa_open_world.judge import Judge
from vsa_open_world.lexicon import IMAGE, THING
from vsa_open_world.needs import Needs

DOUBT = 1.5  # logits from 0 within which the encoder's opinion can decide, and is worth a crop
COMPANY = 1.5  # logits that a box gains because the noun is surely in the image
LONG_SHOT = -1.5  # the least lead of a box that a count may still take in
TIE_BREAK = 1e-3
NEAR_MISS = -3.0  # training also sees boxes down to this logit, so that it can raise them
MOST_NEAR_MISSES = 2


def find_instances(
    judge: Judge, noun: str, needs: Needs, share_of_best: float, training: bool
) -> dict[int, Tensor]:
    """Each box of the noun, best first, with its logit. A presumed noun always gets one.

    The detector's scores differ more between images than within one. So the best box says whether
    the noun is there, and the others are measured against that box.
    """
    if noun == IMAGE:
        return {-1: judge.noun_offsets.weight.new_tensor(CERTAIN)}
    if not len(judge.proposals.boxes):
        return {}
    logits, likeness = judge.noun(noun)
    keeps_best = training or needs.nouns[noun]
    if noun == THING:
        if judge.given is not None:  # whatever the user has boxed is a thing
            logits = logits.clamp(min=CERTAIN)
        rows = _distinct(judge, likeness)
        logits = logits[rows]
    else:
        best = int((logits + likeness).argmax())
        presence = logits.max()
        if abs(presence) < DOUBT:
            presence = presence + judge.second_opinion(noun, best)
        if presence <= 0 and not keeps_best:
            return {}
        leads = (likeness - likeness[best]).clamp(max=0) - math.log(share_of_best)
        # A box that is likelier some other thing falls behind, however like the noun it is.
        leads = leads.minimum(logits - logits[best].clamp(max=0) + COMPANY)
        rows = _distinct(judge, leads, first=best)
        if judge.given is None and not keeps_best:
            rows = _without_groups(judge, rows, int((leads[rows] > 0).sum()))
        rows, others = _further_boxes(judge, noun, rows, leads[rows], noun in needs.counted)
        logits = torch.cat([presence[None], others.minimum(presence - TIE_BREAK)])
    least = NEAR_MISS * (training and not needs.nouns[noun])
    kept = min(int((logits > least).sum()), int((logits > 0).sum()) + MOST_NEAR_MISSES)
    return dict(zip(rows[: max(kept, keeps_best)], logits, strict=False))


def count_scores(leads: Tensor) -> Tensor:
    """(n,) how well the first 1 to n boxes make up the whole set, from their falling leads (n,).

    Things of one kind score alike, so a set gains from the drop that follows its last box.
    """
    return leads.cumsum(0) + leads - pad(leads[1:], (0, 1), value=-CERTAIN)


def _further_boxes(
    judge: Judge, noun: str, rows: list[int], leads: Tensor, is_counted: bool
) -> tuple[list[int], Tensor]:
    """The n rows that have a chance, and (n - 1,) the log-odds of at least 2 to n things."""
    most = max(int((leads > LONG_SHOT).sum()), 1)
    scores = count_scores(leads)[:most]
    if is_counted and most > 1 and judge.given is None:
        scores = scores + judge.numerals(noun, most)
    return rows[:most], scores.flip(0).logcumsumexp(0).flip(0)[1:] - scores.logcumsumexp(0)[:-1]


def _distinct(judge: Judge, scores: Tensor, first: int | None = None) -> list[int]:
    """The best row of each object by `scores` (P,), in falling order."""
    ranked = scores.argsort(descending=True, stable=True).tolist()
    rows = [*dict.fromkeys(ranked if first is None else [first, *ranked])][:MAX_OBJECTS]
    return rows if judge.given is not None else geometry.distinct(judge.proposals.boxes, rows)


def _without_groups(judge: Judge, rows: list[int], likely: int) -> list[int]:
    """Drops each of the first `likely` boxes that surrounds several of them."""
    is_group = geometry.are_groups(judge.boxes(rows[:likely]))
    return [row for place, row in enumerate(rows) if place >= likely or not is_group[place]]
