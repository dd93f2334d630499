"""What the encoder is given of each object: its crop, or the crop's cached features."""

from collections.abc import Iterator

import numpy as np

from vsa.concepts import Preparer
from vsa.data import ImageDataset, Ragged, cached_rows
from vsa.distributed import world_size
from vsa.features import Extractor, crops_of, cut


class Crops(Preparer):
    """(n, 3, size, size) uint8."""

    def __init__(self, size: int) -> None:
        self.size, self.cache_key = size, ["crops", size]

    def __call__(self, image: np.ndarray, boxes: np.ndarray) -> np.ndarray:
        crops = [cut(image, box, self.size) for box in boxes.round().astype(int)]
        return np.array(crops, np.uint8).reshape(-1, 3, self.size, self.size)


class CachedFeatures(Preparer):
    """(n, features) float16."""

    def __init__(self, extractor: Extractor) -> None:
        self.extractor = extractor

    def __call__(self, image: np.ndarray, boxes: np.ndarray) -> np.ndarray:
        return self.extractor.encode(Crops(self.extractor.backbone.size)(image, boxes))

    def prepare_dataset(self, dataset: ImageDataset, boxes: Ragged) -> Ragged:
        crops = [crop for i in range(len(dataset)) for crop in crops_of(dataset, i, boxes[i])]

        def read() -> Iterator[np.ndarray]:
            features = self.extractor.extract(crops, f"Encoding {dataset.name}")
            yield from np.split(features, boxes.offsets[1:-1])

        if world_size() > 1:  # all share the work, before the first to end takes the cache's lock
            next(read())
        key = [self.extractor.backbone.cache_key, [c.name for c in crops], boxes.offsets.tolist()]
        return cached_rows("features", key, read)
