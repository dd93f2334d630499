"""The boxes and encoder inputs of a dataset's images, prepared once."""

from __future__ import annotations

import hashlib
import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from vsa.concepts.components import Preparer
from vsa.data import ImageDataset, Ragged, cached_folder
from vsa.limits import MAX_OBJECTS, check_limit
from vsa.progress import track
from vsa.structures import clip_boxes

logger = logging.getLogger(__name__)


class ObjectStore:
    """Boxes cut to their images, and each image as the encoder takes it."""

    def __init__(
        self, dataset: ImageDataset, boxes: Sequence[np.ndarray], preparer: Preparer
    ) -> None:
        self.preparer = preparer
        content = hashlib.sha256()
        for index, rows in enumerate(boxes):
            if len(rows) > MAX_OBJECTS:
                check_limit(f"Image {dataset.image_name(index)}", len(rows), "objects", MAX_OBJECTS)
            content.update(rows.tobytes() + b"|")
        key = [dataset.fingerprint, content.hexdigest(), preparer.cache_key]
        folder = cached_folder("objects", key, lambda to: _write(to, dataset, boxes, preparer))
        self.boxes = Ragged(folder / "boxes")  # (n, 4) for each image, in pixels
        self.sizes = np.load(folder / "sizes.npy")  # (images, 2) width and height
        self._source = dataset if preparer.cache_key is None else Ragged(folder / "inputs")
        if dropped := sum(map(len, boxes)) - len(self.boxes.rows):
            logger.warning("%s: dropped %d boxes with no area in the image.", dataset.name, dropped)

    @property
    def counts(self) -> np.ndarray:
        """(images,) objects in each."""
        return np.diff(self.boxes.offsets)

    def inputs(self, index: int) -> np.ndarray:
        if isinstance(self._source, Ragged):
            return self._source[index]
        return self.preparer(self._source.image(index), self.boxes[index].copy())

    def relative_boxes(self, index: int) -> np.ndarray:
        """(n, 4) as shares of the image's width and height."""
        return self.boxes[index] / self.sizes[index, [0, 1, 0, 1]]


def _read_ahead(dataset: ImageDataset) -> Iterator[np.ndarray]:
    """The images in order, each decoded while the one before it is being prepared."""
    with ThreadPoolExecutor(1) as reader:
        upcoming = reader.submit(dataset.image, 0)
        for index in range(1, len(dataset)):
            current, upcoming = upcoming, reader.submit(dataset.image, index)
            yield current.result()
        yield upcoming.result()


def _write(
    folder: Path, dataset: ImageDataset, boxes: Sequence[np.ndarray], preparer: Preparer
) -> None:
    sizes, kept_boxes = [], []

    def prepare_each() -> Iterator[np.ndarray]:
        images = track(_read_ahead(dataset), f"Preparing {dataset.name}", len(dataset))
        for index, image in enumerate(images):
            sizes.append((image.shape[1], image.shape[0]))
            clipped, has_area = clip_boxes(boxes[index], *sizes[-1])
            kept_boxes.append(clipped[has_area])
            if preparer.cache_key is not None:
                yield preparer(image, kept_boxes[-1])

    Ragged.write(folder / "inputs", prepare_each())
    Ragged.write(folder / "boxes", kept_boxes)
    np.save(folder / "sizes.npy", np.array(sizes, np.float32))
