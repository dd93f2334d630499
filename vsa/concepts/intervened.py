"""Some of a dataset's images under an intervention, as a dataset that any encoder can cache."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from vsa.config import CfgNode
from vsa.data import ImageDataset, Ragged, digest
from vsa.features import intervene
from vsa.modeling import Intervention
from vsa.plugins import registries

MARGIN = 0.25  # around the boxes, as a share of their extent; encoders look a little past a box


def choose_images(
    dataset: ImageDataset, boxes: Ragged, among: np.ndarray, objects: int
) -> np.ndarray:
    """Images with that many objects. They go by content, so other tables choose many again."""
    lots = [digest([dataset.image_key(i), boxes[i].tolist()]) for i in among.tolist()]
    ordered = among[np.argsort(lots)]
    enough = np.searchsorted(np.diff(boxes.offsets)[ordered].cumsum(), objects) + 1
    return np.sort(ordered[:enough])


class Intervened(ImageDataset):
    def __init__(
        self, cfg: CfgNode, dataset: ImageDataset, boxes: Ragged, images: np.ndarray, name: str
    ) -> None:
        self.name = f"{dataset.name} under {name}"
        self._dataset, self._boxes, self._images = dataset, boxes, images.tolist()
        self._intervention: Intervention = registries(cfg).interventions.get(name).from_config(cfg)
        # What it does to a fixed picture names it, so an edit or a setting renews the cache.
        rng = np.random.default_rng(0)
        probe = self._apply(rng.integers(256, size=(32, 32, 3), dtype=np.uint8), rng)
        self._identity = digest([name, (probe // 8).tolist()])

    def __len__(self) -> int:
        return len(self._images)

    @cached_property
    def fingerprint(self) -> str:
        return digest([*map(self.image_key, range(len(self)))])

    def image_size(self, index: int) -> tuple[int, int]:
        return self._dataset.image_size(self._images[index])

    def image_key(self, index: int) -> str:
        return digest([self._content(index), self._identity])

    def image(self, index: int) -> np.ndarray:
        """Only the part around the boxes is changed, which spares a large photograph's rest."""
        image, boxes = self._dataset.image(self._images[index]), self._boxes[self._images[index]]
        if len(boxes):
            near, far = boxes[:, :2].min(0), boxes[:, 2:].max(0)
            x0, y0 = (near - MARGIN * (far - near)).clip(0).astype(int)
            x1, y1 = np.ceil(far + MARGIN * (far - near)).astype(int)
            image, rng = image.copy(), np.random.default_rng(int(self._content(index), 16))
            image[y0:y1, x0:x1] = self._apply(image[y0:y1, x0:x1], rng)
        return image

    def _content(self, index: int) -> str:
        image = self._images[index]
        return digest([self._dataset.image_key(image), self._boxes[image].tolist()])

    def _apply(self, image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return intervene(self._intervention, image.transpose(2, 0, 1), rng).transpose(1, 2, 0)
