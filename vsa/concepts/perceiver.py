"""What asking, predicting and auditing need of a model, whichever way it was trained."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from vsa.concepts.components import Executor
from vsa.concepts.survey import Survey
from vsa.data import ImageDataset
from vsa.modeling import Model
from vsa.structures import ScoreTables, Vocabulary


class Perceiver(Model):
    """A model that names the concepts of objects: a concept learner, or a classifier."""

    executor: Executor
    bits = 0  # that the 16-bit images of training filled; new ones are read on the same scale

    @property
    @abstractmethod
    def vocabulary(self) -> Vocabulary: ...

    @abstractmethod
    def hierarchy(self) -> dict[str, list[str]]:
        """Each attribute's concepts, as words of the vocabulary."""

    @abstractmethod
    def look(self, image: np.ndarray, boxes: np.ndarray) -> ScoreTables:
        """The tables of the objects in `boxes` (n, 4), which lie inside the (H, W, 3) image."""

    @abstractmethod
    def survey(self, dataset: ImageDataset) -> Survey:
        """The concepts of every object that the model's detector finds in `dataset`."""

    @abstractmethod
    def training_dependence(self, concepts: Mapping[str, Sequence[str]]) -> list[dict[str, Any]]:
        """`measure_dependence` of these concepts, from the counts that training left."""

    def misfits(self, image: np.ndarray) -> list[str] | None:
        """How a whole image differs from those of training; None if the model cannot tell."""
        return None
