"""The interfaces that a dataset implements."""

from __future__ import annotations

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from torch.utils.data import default_collate

from vsa.config import CfgNode
from vsa.data.questions import QuestionTable
from vsa.plugins import registries
from vsa.structures import Vocabulary


class Feed(ABC):
    """What a loader reads. It must pickle, to reach loader workers."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def sample(self, index: int, rng: np.random.Generator) -> Any:
        """One sample. All its randomness comes from `rng`, which is what makes resume exact.

        In training `rng` is seeded by (SEED, step, index); in evaluation by the index alone.
        """

    def collate(self, samples: list[Any]) -> Any:
        """The batch. Its tensors are moved to the model's device."""
        return default_collate(samples)


class Dataset(ABC):
    """A named split, registered as any callable `(cfg, name) -> Dataset`.

    A model that has no feed of its own reads a dataset that is also a `Feed`.
    """

    name: str = ""  # `build_dataset` sets it
    # The evaluator for each task (`Model.task`) that the dataset can test.
    evaluators: ClassVar[Mapping[str, str]] = {}

    @abstractmethod
    def __len__(self) -> int: ...

    @property
    def content_key(self) -> str | None:
        """A hash of the content, wherever it lies, by which a run notices that its data changed."""
        return None

    def describe(self) -> dict[str, Any]:
        """Facts for results.json, such as {"source": ...}."""
        return {}


class ImageDataset(Dataset):
    """Images with boxes. Any of them can train or test a detector."""

    evaluators: ClassVar[Mapping[str, str]] = {"detection": "detection"}
    # What `classes` indexes. Attributes are never classes: they would leak to the learner.
    class_names: Sequence[str] = ("object",)
    bits = 0  # the scale on which its 16-bit images are read, as `read_image` takes it

    @property
    @abstractmethod
    def fingerprint(self) -> Any:
        """A cache key, in JSON's types, that changes whenever the images or boxes do."""

    @abstractmethod
    def image(self, index: int) -> np.ndarray:
        """(H, W, 3) uint8 RGB."""

    def image_name(self, index: int) -> str:
        return str(index)

    def image_size(self, index: int) -> tuple[int, int]:
        """The width and height. A dataset that knows them without decoding overrides this."""
        height, width = self.image(index).shape[:2]
        return width, height

    def image_key(self, index: int) -> str:
        """A hash of the image's content, under which all datasets share what is cached of it."""
        pixels = self.image(index)
        return hashlib.sha256(repr(pixels.shape).encode() + pixels.tobytes()).hexdigest()[:32]

    def boxes(self, index: int) -> np.ndarray | None:
        """(n, 4) float32 in pixels, or None if the dataset has no boxes."""
        return None

    def ignored_boxes(self, index: int) -> np.ndarray:
        """(n, 4) regions, such as crowds, in which a detection is neither right nor wrong."""
        return np.empty((0, 4))

    def sources(self) -> np.ndarray:
        """(images,) a code that images share if they are not independent, as near-duplicates."""
        return np.arange(len(self))

    def repeated(self) -> np.ndarray:
        """(images,) whether each shares its source with an image that trains."""
        return np.zeros(len(self), bool)

    def classes(self, index: int) -> np.ndarray:
        """(n,) int64, one for each box."""
        boxes = self.boxes(index)
        return np.zeros(0 if boxes is None else len(boxes), np.int64)


@dataclass(frozen=True)
class Labels:
    """What is true of the objects. Only evaluators read it."""

    hierarchy: Mapping[str, Sequence[str]]  # attribute -> its concepts
    # For each image, one {attribute: concept} for each row of `boxes(index)`; {} if unknown.
    objects: Sequence[Sequence[Mapping[str, str]]]


class QuestionDataset(ImageDataset):
    """Images with questions. Its length is the number of images."""

    evaluators: ClassVar[Mapping[str, str]] = {
        "question_answering": "question_answering",
        "detection": "detection",
        "parsing": "parsing",
    }

    @property
    @abstractmethod
    def questions(self) -> QuestionTable: ...

    @property
    def vocabulary(self) -> Vocabulary:
        return self.questions.vocabulary

    @property
    def content_key(self) -> str | None:
        return self.questions.content_key

    def labels(self) -> Labels | None:
        """For evaluation only. Training never calls this."""
        return None


def build_dataset(cfg: CfgNode, name: str) -> Dataset:
    """The registered dataset `name`."""
    dataset = registries(cfg).datasets.get(name)(cfg, name)
    dataset.name = name
    return dataset
