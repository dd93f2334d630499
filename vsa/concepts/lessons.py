"""The curriculum of Algorithm 1: easy questions find the hierarchy, then all of them follow."""

import logging
from functools import partial

import numpy as np

from vsa.concepts.feed import QuestionFeed
from vsa.concepts.space import ConceptSpace
from vsa.config import CfgNode
from vsa.errors import UserError
from vsa.modeling.model import Stage
from vsa.structures import OPERATIONS, Column

logger = logging.getLogger(__name__)


def plan_lessons(cfg: CfgNode, feed: QuestionFeed, space: ConceptSpace) -> list[Stage]:
    limits, table = cfg.CURRICULUM.LESSON1, feed.table
    objects = feed.objects.counts[table.images]
    trainable = (table.answers >= 0) & (objects > 0)
    easy = trainable & (objects <= limits.MAX_OBJECTS) & (table.depths <= limits.MAX_DEPTH)
    first, second = (feed.only(m, cfg.DATALOADER.QUESTIONS_PER_IMAGE) for m in (easy, trainable))
    if not len(second):
        raise UserError("DATASETS.TRAIN has no question with a program, an answer and objects.")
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
