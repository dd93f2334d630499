"""The curriculum of Algorithm 1: easy questions find the hierarchy, then all of them follow."""

import logging
from functools import partial

import numpy as np
import torch

from vsa.concepts.feed import QuestionFeed
from vsa.concepts.space import ConceptSpace
from vsa.config import CfgNode
from vsa.errors import UserError
from vsa.modeling.model import Stage
from vsa.structures import OPERATIONS, Column

logger = logging.getLogger(__name__)


def plan_lessons(cfg: CfgNode, feed: QuestionFeed, space: ConceptSpace) -> list[Stage]:
    limits, table = cfg.CURRICULUM.LESSON1, feed.table
    second = feed.trainable(cfg.DATALOADER.QUESTIONS_PER_IMAGE)
    is_small = feed.objects.counts[table.images] <= limits.MAX_OBJECTS
    first = second.only(is_small & (table.depths <= limits.MAX_DEPTH), second.questions_per_image)
    if not limits.FRACTION:
        read_hierarchy(space, second)
        return [Stage("lesson 2", cfg.SOLVER.MAX_ITER, second)]
    if not len(first):
        raise UserError(
            "No training question is easy enough for lesson 1. Raise "
            "CURRICULUM.LESSON1.MAX_OBJECTS or CURRICULUM.LESSON1.MAX_DEPTH."
        )
    queries = table.nodes.rows[table.nodes.rows[:, Column.OPERATION] == OPERATIONS["query"].code]
    queried = [table.vocabulary.attributes[k] for k in np.unique(queries[:, Column.ARGUMENT])]
    first_steps = max(1, round(limits.FRACTION * cfg.SOLVER.MAX_ITER))
    return [
        Stage("lesson 1", first_steps, first, partial(settle_hierarchy, space, queried)),
        Stage("lesson 2", cfg.SOLVER.MAX_ITER - first_steps, second),
    ]


def read_hierarchy(space: ConceptSpace, feed: QuestionFeed) -> None:
    """In place of lesson 1: a concept joins the attribute whose queries it answers most often."""
    if space.frozen:
        return
    _, attributes, concepts = feed.answered_queries()
    counts = np.zeros(space.prior_logits.shape, np.float32)
    np.add.at(counts, (attributes, concepts), 1)
    words = space.vocabulary.concepts
    if unplaced := [word for word, used in zip(words, counts.any(0), strict=True) if not used]:
        raise UserError(
            f"No query is answered by {', '.join(unplaced)}, so lesson 1 must find the hierarchy. "
            "Raise CURRICULUM.LESSON1.FRACTION above 0."
        )
    space.prior_logits.data.copy_(torch.from_numpy(counts / counts.sum(0)))
    space.freeze_hierarchy()


def settle_hierarchy(space: ConceptSpace, queried: list[str]) -> None:
    """Freezes and reports the hierarchy, and stops if it leaves a query nothing to choose from."""
    if not space.frozen:
        space.freeze_hierarchy()
    hierarchy = space.hierarchy()
    found = "; ".join(f"{name}: {', '.join(words) or '-'}" for name, words in hierarchy.items())
    logger.info("Hierarchy after lesson 1: %s", found)
    if starved := [name for name in queried if len(hierarchy[name]) < 2]:
        raise UserError(
            f"Lesson 1 found fewer than two concepts for {', '.join(starved)} ({found}). Give it "
            "more steps (SOLVER.MAX_ITER, CURRICULUM.LESSON1.FRACTION), more query questions, or "
            "a loss in MODEL.LOSSES that guides the hierarchy."
        )
