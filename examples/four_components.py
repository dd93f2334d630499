"""A one-file plugin with a dataset, a detector, an executor and a loss. See docs/plugins.md."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from scipy import ndimage

from vsa.concepts import Executor, Loss, Pass
from vsa.config import CfgNode
from vsa.data import Question, QuestionDataset, QuestionTable
from vsa.distributed import global_mean
from vsa.modeling import Detector
from vsa.plugins import Registries, hookimpl, registries
from vsa.structures import Answers, Detections, Program, ProgramBatch, ScoreTables, Vocabulary

INKS = {"amber": (255, 180, 0), "azure": (0, 140, 255)}
SIDE = 16  # of a tile, in pixels


class Tiles(QuestionDataset):
    """Rows of one to three tiles on black, with questions about their ink."""

    def __init__(self, cfg: CfgNode, name: str) -> None:
        rng = np.random.default_rng(list(name.encode()))
        self.rows = [rng.choice(list(INKS), rng.integers(1, 4)).tolist() for _ in range(60)]

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def fingerprint(self) -> Any:
        return [INKS, SIDE, self.rows]

    def boxes(self, index: int) -> np.ndarray:
        lefts = SIDE * (1 + 2 * np.arange(len(self.rows[index])))
        return np.array([[x, SIDE, x + SIDE, 2 * SIDE] for x in lefts], np.float32)

    def image(self, index: int) -> np.ndarray:
        image = np.zeros((3 * SIDE, 7 * SIDE, 3), np.uint8)
        for (x0, y0, x1, y1), ink in zip(
            self.boxes(index).astype(int), self.rows[index], strict=True
        ):
            image[y0:y1, x0:x1] = INKS[ink]
        return image

    @property
    def questions(self) -> QuestionTable:
        vocabulary = Vocabulary(attributes=("ink",), concepts=tuple(INKS))
        return QuestionTable.cached(self.fingerprint, lambda: (vocabulary, self._ask()))

    def _ask(self) -> Iterator[Question]:
        for image, row in enumerate(self.rows):
            for number, ink in enumerate(INKS, len(INKS) * image):
                program = Program.parse(f"count(filter[{ink}](scene))")
                yield Question(number, image, f"How many are {ink}?", program, row.count(ink))


class Blobs(Detector):
    """Every connected patch that is not black is an object."""

    def detect(self, images: Sequence[np.ndarray]) -> list[Detections]:
        found = []
        for image in images:
            patches = ndimage.find_objects(ndimage.label(image.any(-1))[0])
            corners = [[x.start, y.start, x.stop, y.stop] for y, x in patches]
            boxes = np.array(corners, np.float32).reshape(-1, 4)
            found.append(Detections(boxes, np.zeros(len(boxes), np.int64), np.ones(len(boxes))))
        return found


class ClampedExecutor(Executor):
    """Lets no concept be more than 99.9% certain. It reaches `batched` through the registry."""

    def __init__(self, inner: Executor) -> None:
        super().__init__()
        self.inner = inner

    @classmethod
    def from_config(cls, cfg: CfgNode) -> "ClampedExecutor":
        return cls(registries(cfg).executors.get("batched").from_config(cfg))

    def forward(self, programs: ProgramBatch, tables: ScoreTables) -> Answers:
        return self.inner(programs, replace(tables, concepts=tables.concepts.clamp(-7, 7)))


class Indecision(Loss):
    """Pushes each object's probability of each concept away from one half."""

    def forward(self, step: Pass) -> torch.Tensor:
        p = step.batch.objects.unpad(step.tables.concepts).sigmoid()  # (objects, concepts)
        return 0.1 * global_mean(p * (1 - p))


@hookimpl
def register_components(registries: Registries) -> None:
    registries.datasets.register("tiles_train", Tiles)
    registries.datasets.register("tiles_test", Tiles)
    registries.detectors.register("blobs", Blobs)
    registries.executors.register("clamped", ClampedExecutor)
    registries.losses.register("indecision", Indecision)
