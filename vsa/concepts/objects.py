"""The boxes and encoder inputs of a dataset's images, prepared once."""

from __future__ import annotations

import hashlib
import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from vsa.concepts.preparer import Preparer
from vsa.data import ImageDataset, Ragged, cached_folder
from vsa.limits import MAX_OBJECTS, check_limit
from vsa.progress import track
from vsa.structures import ObjectBatch, clip_boxes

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
        self._source: ImageDataset | Ragged = dataset
        if preparer.cache_key is not None:
            self._source = Ragged(folder / "inputs")
        elif (prepared := preparer.prepare_dataset(dataset, self.boxes)) is not None:
            self._source = prepared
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

    def batch(self, indices: Sequence[int]) -> ObjectBatch:
        """The objects of those images, for a pass that draws nothing at random."""
        inputs = self.preparer.collate([*map(self.inputs, indices)])
        widths, heights = self.sizes[list(indices)].T
        boxes = [*map(self.relative_boxes, indices)]
        return ObjectBatch.build(inputs, boxes, indices, widths / heights)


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

    def keep(index: int, size: tuple[int, int]) -> np.ndarray:
        clipped, has_area = clip_boxes(boxes[index], *size)
        sizes.append(size)
        kept_boxes.append(clipped[has_area])
        return kept_boxes[-1]

    def prepare_each() -> Iterator[np.ndarray]:
        description = f"Preparing {dataset.name}"
        if preparer.cache_key is None:
            for index in track(range(len(dataset)), description):
                keep(index, dataset.image_size(index))
            return
        for index, image in enumerate(track(_read_ahead(dataset), description, len(dataset))):
            yield preparer(image, keep(index, (image.shape[1], image.shape[0])))

    Ragged.write(folder / "inputs", prepare_each())
    Ragged.write(folder / "boxes", kept_boxes)
    np.save(folder / "sizes.npy", np.array(sizes, np.float32))
