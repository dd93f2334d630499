"""Crops of objects, and their features, which are cached by the content of the image."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from heapq import nsmallest
from itertools import groupby
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image

from vsa.data import ImageDataset, ItemCache, digest
from vsa.distributed import rank, world_size
from vsa.features.backbone import Backbone
from vsa.features.networks import Network
from vsa.modeling import Intervention, has_bf16
from vsa.progress import track

BATCH_PIXELS = {"cpu": 8 * 224**2, "gpu": 128 * 224**2}  # a CPU is quickest within its cache
LARGEST_HALF = float(np.finfo(np.float16).max)


class Crop(NamedTuple):
    """One object, named so that its features can be found without reading its image."""

    image_key: str  # a hash of the image's content
    box: list[int]  # x0, y0, x1, y1 in pixels
    read: Callable[[], np.ndarray]  # gives the (H, W, 3) image

    @property
    def name(self) -> str:
        return f"{self.image_key} {self.box}"

    @property
    def lot(self) -> int:
        """A random number that goes by content, so that other tables draw the same."""
        return int(hashlib.sha256(self.name.encode()).hexdigest()[:15], 16)


def crops_of(dataset: ImageDataset, index: int, boxes: np.ndarray) -> list[Crop]:
    key, read = dataset.image_key(index), partial(dataset.image, index)
    return [
        Crop(key + f"/{dataset.bits}" * bool(dataset.bits), box, read)
        for box in boxes.round().astype(int).tolist()
    ]


def cut(image: np.ndarray, box: Sequence[int], size: int) -> np.ndarray:
    """(3, size, size) uint8: the box, stretched to a square."""
    x0, y0, x1, y1 = box
    x0, y0 = min(x0, image.shape[1] - 1), min(y0, image.shape[0] - 1)
    window = Image.fromarray(image[y0 : max(y1, y0 + 1), x0 : max(x1, x0 + 1)])
    resized = window.resize((size, size), Image.Resampling.BICUBIC, reducing_gap=3)
    return np.array(resized).transpose(2, 0, 1)


def intervene(
    intervention: Intervention, pixels: np.ndarray, seed: int | np.random.Generator
) -> np.ndarray:
    """(3, H, W) uint8 pixels, changed."""
    draws = np.random.default_rng(seed).random((1, intervention.DRAWS), np.float32)
    floats = torch.from_numpy(pixels.astype(np.float32, order="C"))
    return (
        intervention(floats[None], torch.from_numpy(draws))[0].round().clamp(0, 255).byte().numpy()
    )


def identify(intervention: Intervention) -> str:
    """What it does to a fixed picture names it, so an edit or a setting renews the cache."""
    picture = np.random.default_rng(0).integers(256, size=(3, 32, 32), dtype=np.uint8)
    return digest((intervene(intervention, picture, 0) // 8).tolist())


@lru_cache(maxsize=3)
def _frozen(backbone: Backbone, device: torch.device, stamp: str, rounds: bool) -> Network:
    network = backbone.load().requires_grad_(False).to(device)
    if rounds:
        network.model.bfloat16()
    return network


class Extractor:
    """Gives (n, features) float16, the depths end to end.

    A fine-tuned `network` takes the place of the backbone's. Its features are never cached.
    With `exact`, the backbone runs in float32 on any device.
    """

    def __init__(
        self,
        backbone: Backbone,
        device: torch.device,
        network: Network | None = None,
        exact: bool = False,
    ) -> None:
        self.backbone, self.device, self.network, self.exact = backbone, device, network, exact

    @property
    def rounds(self) -> bool:
        """Whether the backbone's weights are cast to bf16, which is three times as quick."""
        is_free = self.network is None and not (self.exact or self.backbone.as_released)
        return is_free and has_bf16(self.device)

    @torch.no_grad()
    def encode(self, pixels: np.ndarray) -> np.ndarray:
        """From (n, 3, size, size) uint8 pixels, past the cache."""
        backbone, device = self.backbone, self.device
        if not len(pixels):
            return np.empty((0, sum(backbone.dims)), np.float16)
        network = self.network or _frozen(backbone, device, digest(backbone.cache_key), self.rounds)
        with torch.autocast(device.type, torch.bfloat16, backbone.as_released and has_bf16(device)):
            features = torch.cat(network(torch.from_numpy(pixels).to(device)), dim=1)
        return features.clamp(-LARGEST_HALF, LARGEST_HALF).half().cpu().numpy()

    def extract(
        self,
        crops: Sequence[Crop],
        title: str = "Encoding",
        change: Intervention | None = None,
        cached: bool = True,
    ) -> np.ndarray:
        """The features of `crops`, or of their copies under `change`. Processes share the work."""
        features = np.empty((len(crops), sum(self.backbone.dims)), np.float16)
        if self.network is not None or not cached:
            for start, pixels in self._batches(crops, title, change):
                features[start : start + len(pixels)] = self.encode(pixels)
            return features
        key = [*self.backbone.cache_key, change and identify(change)]
        cache = ItemCache("exact-features" if self.exact else "features", key)
        # Each process takes its share, and then, from the other end, what the others have left.
        for share in crops[rank() :: world_size()], crops[::-1] if world_size() > 1 else []:
            distinct = [*{crop.name: crop for crop in share}.values()]
            held = cache.holds(crop.name for crop in distinct)
            missing = [crop for crop, is_held in zip(distinct, held, strict=True) if not is_held]
            for start, pixels in self._batches(missing, title, change):
                names = [crop.name for crop in missing[start : start + len(pixels)]]
                if not all(cache.holds(names)):
                    encoded = map(np.ndarray.tobytes, self.encode(pixels))
                    cache.put(dict(zip(names, encoded, strict=True)))
        for start in range(0, len(crops), 1024):
            stored = cache.get(crop.name for crop in crops[start : start + 1024])
            flat = np.frombuffer(b"".join(filter(None, stored)), np.float16)
            features[start : start + 1024] = flat.reshape(len(stored), -1)
        return features

    def _batches(
        self, crops: Sequence[Crop], title: str, change: Intervention | None
    ) -> Iterator[tuple[int, np.ndarray]]:
        """Each batch's start and pixels. One is decoded while the network runs the one before."""
        size = self.backbone.size
        at_once = -(
            -BATCH_PIXELS["cpu" if self.device.type == "cpu" else "gpu"] // max(size, 64) ** 2
        )

        def prepare(start: int) -> np.ndarray:
            pixels = []
            for _, together in groupby(crops[start : start + at_once], lambda c: c.image_key):
                objects = list(together)
                image = objects[0].read()
                for crop in objects:
                    part = cut(image, crop.box, size)
                    pixels.append(intervene(change, part, crop.lot) if change else part)
            return np.array(pixels)

        with ThreadPoolExecutor(1) as reader:
            upcoming = reader.submit(prepare, 0)
            for start in track(range(0, len(crops), at_once), title):
                current, upcoming = upcoming, reader.submit(prepare, start + at_once)
                yield start, current.result()


class Changes(Mapping[str, np.ndarray]):
    """For each intervention, (m, features) how it moves the features of some of `crops`.

    The changed copies are encoded only when a method asks for them.
    """

    def __init__(
        self,
        extractor: Extractor,
        crops: Sequence[Crop],
        interventions: Mapping[str, Intervention],
        objects: int,
    ) -> None:
        self._extractor, self._interventions = extractor, interventions
        self._crops = sorted(nsmallest(objects, crops, lambda c: c.lot), key=lambda c: c.name)

    def __getitem__(self, name: str) -> np.ndarray:
        extract, change = self._extractor.extract, self._interventions[name]
        after = extract(self._crops, f"Encoding copies under {name}", change)
        return after.astype(np.float32) - extract(self._crops)

    def __iter__(self) -> Iterator[str]:
        return iter(self._interventions)

    def __len__(self) -> int:
        return len(self._interventions)
