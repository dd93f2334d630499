"""Crops of objects, and their features, which are cached by the content of the image."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

import numpy as np
import torch
from PIL import Image

from vsa.concepts import Preparer
from vsa.data import ImageDataset, ItemCache, Ragged, cached_rows, digest
from vsa.distributed import rank, world_size
from vsa.modeling import has_bf16
from vsa.progress import track
from vsa_pretrained.backbone import Backbone
from vsa_pretrained.networks import Network

BATCH = 32  # crops
LARGEST_HALF = float(np.finfo(np.float16).max)

Object = tuple[int, int, str]  # an image, a row of its boxes, and its name in the cache


class Crops(Preparer):
    """(n, 3, size, size) uint8: each box, stretched to a square."""

    def __init__(self, size: int) -> None:
        self.size, self.cache_key = size, ["crops", size]

    def __call__(self, image: np.ndarray, boxes: np.ndarray) -> np.ndarray:
        crops = np.empty((len(boxes), 3, self.size, self.size), np.uint8)
        for crop, (x0, y0, x1, y1) in zip(crops, boxes.round().astype(int), strict=True):
            x0, y0 = min(x0, image.shape[1] - 1), min(y0, image.shape[0] - 1)
            window = Image.fromarray(image[y0 : max(y1, y0 + 1), x0 : max(x1, x0 + 1)])
            resized = window.resize(crop.shape[1:], Image.Resampling.BICUBIC, reducing_gap=3)
            crop[:] = np.asarray(resized).transpose(2, 0, 1)
        return crops


@lru_cache(maxsize=1)
def _frozen(backbone: Backbone, device: torch.device, stamp: str) -> Network:
    return backbone.load().requires_grad_(False).to(device)


class CachedFeatures(Preparer):
    """(n, features) float16, the depths end to end."""

    def __init__(self, backbone: Backbone, device: torch.device) -> None:
        self.backbone, self.device, self.crops = backbone, device, Crops(backbone.size)
        self._cache = ItemCache("features", backbone.cache_key)

    def __call__(self, image: np.ndarray, boxes: np.ndarray) -> np.ndarray:
        return self.encode(self.crops(image, boxes))

    @torch.no_grad()
    def encode(self, crops: np.ndarray) -> np.ndarray:
        if not len(crops):
            return np.empty((0, sum(self.backbone.dims)), np.float16)
        network = _frozen(self.backbone, self.device, digest(self.backbone.cache_key))
        with torch.autocast(self.device.type, torch.bfloat16, has_bf16(self.device)):
            features = torch.cat(network(torch.from_numpy(crops).to(self.device)), dim=1)
        return features.clamp(-LARGEST_HALF, LARGEST_HALF).half().cpu().numpy()

    def prepare_dataset(self, dataset: ImageDataset, boxes: Ragged) -> Ragged:
        names = [
            [f"{key} {box}" for box in boxes[image].round().astype(int).tolist()]
            for image, key in enumerate(map(dataset.image_key, range(len(dataset))))
        ]

        def fill(images: range) -> None:
            objects = [(i, row, name) for i in images for row, name in enumerate(names[i])]
            self._fill(dataset, boxes, objects)

        def read() -> Iterator[np.ndarray]:
            fill(range(len(dataset)))
            width = sum(self.backbone.dims)
            for start in range(0, len(names), 1024):
                chunk = names[start : start + 1024]
                found = iter(self._cache.get(name for image in chunk for name in image))
                for image in chunk:
                    values = b"".join(next(found) or b"" for _ in image)
                    yield np.frombuffer(values, np.float16).reshape(len(image), width)

        if world_size() > 1:  # each takes its share; then the first to end gathers them all
            fill(range(rank(), len(dataset), world_size()))
        return cached_rows("features", [self.backbone.cache_key, names], read)

    def _fill(self, dataset: ImageDataset, boxes: Ragged, objects: Sequence[Object]) -> None:
        held = self._cache.holds(name for *_, name in objects)
        missing = [each for each, is_held in zip(objects, held, strict=True) if not is_held]
        batches = [missing[start : start + BATCH] for start in range(0, len(missing), BATCH)]

        def cut(batch: Sequence[Object]) -> tuple[list[str], np.ndarray]:
            rows: dict[int, list[int]] = {}
            held = self._cache.holds(name for *_, name in batch)  # by another process, by now
            batch = [each for each, is_held in zip(batch, held, strict=True) if not is_held]
            for image, row, _ in batch:
                rows.setdefault(image, []).append(row)
            crops = [self.crops(dataset.image(i), boxes[i][chosen]) for i, chosen in rows.items()]
            return [name for *_, name in batch], np.concatenate(crops or [np.empty(0)])

        with ThreadPoolExecutor(1) as reader:  # decodes one batch while the network runs another
            upcoming = [reader.submit(cut, batch) for batch in batches[:1]]
            for number in track(range(len(batches)), f"Encoding {dataset.name}"):
                upcoming += [
                    reader.submit(cut, batch) for batch in batches[number + 1 : number + 2]
                ]
                names, crops = upcoming.pop(0).result()
                features = map(np.ndarray.tobytes, self.encode(crops))
                self._cache.put(dict(zip(names, features, strict=True)))
