"""What asking needs of a model whose words are not fixed."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from vsa.concepts.components import Executor
from vsa.modeling import Model, Parser
from vsa.structures import Program, ScoreTables, Vocabulary


class View(NamedTuple):
    """One image as an executor reads it."""

    boxes: np.ndarray  # (n, 4) in pixels
    tables: ScoreTables  # of those objects
    vocabulary: Vocabulary  # the words that the tables number
    hierarchy: Mapping[str, Sequence[str]]  # each attribute's concepts
    warnings: tuple[str, ...] = ()  # reasons to doubt the tables


class OpenLearner(Model):
    """Any word is a concept, so its objects and its vocabulary depend on the question.

    Built with an empty stored vocabulary, it must answer without training.
    """

    executor: Executor
    parser: Parser
    bits = 0  # as `Perceiver.bits`

    @abstractmethod
    def view(
        self, image: np.ndarray, program: Program | None, boxes: np.ndarray | None = None
    ) -> View:
        """What `program` needs of an (H, W, 3) image; for None, all objects that it can name.

        `boxes` (n, 4), which lie inside the image, take the place of its detector's.
        """
