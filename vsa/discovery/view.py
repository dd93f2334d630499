"""Some objects of a label table, as discovery sees them. All is computed on first use."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby

import numpy as np

from vsa.data import ItemCache, LabelTable, digest, read_reduced
from vsa.discovery.cues import WORKING_SIDE, Features, measure_cues, pixel_box, reduce_to
from vsa.discovery.faults import EDGE_KINDS, SMALL, measure_faults
from vsa.features import Crop, Extractor, crops_of
from vsa.labels.datasets import LabelledObjects
from vsa.progress import track

CUES_VERSION = 4  # part of the cache key; raise it when the same image gives other measures
LARGEST_SIDE = 1280  # up to this, an image is not resized, which would hide its grain and blocks
EDGE_BYTES = EDGE_KINDS * SMALL**2 // 8
KEPT_EVERY = 256  # objects


class View:
    """The N objects `rows` of `table`. Their `features` may be given, or left to `extractor`."""

    def __init__(
        self,
        table: LabelTable,
        rows: np.ndarray,
        extractor: Extractor | None,
        features: np.ndarray | None = None,
    ) -> None:
        self.table, self.rows, self.extractor, self._features = table, rows, extractor, features

    def __len__(self) -> int:
        return len(self.rows)

    def part(self, places: np.ndarray | slice) -> View:
        features = None if self._features is None else self._features[places]
        return View(self.table, self.rows[places], self.extractor, features)

    @cached_property
    def crops(self) -> list[Crop]:
        objects = LabelledObjects(self.table, [[row] for row in self.rows.tolist()], "")
        return [crops_of(objects, i, objects.boxes(i))[0] for i in range(len(objects))]

    @property
    def features(self) -> np.ndarray:
        """(N, F) float16, the backbone's."""
        if self._features is None:
            assert self.extractor is not None
            self._features = self.extractor.extract(self.crops, "Encoding images")
        return self._features

    @cached_property
    def cues(self) -> dict[str, list[Features]]:
        """For each measured family, each object's measures."""
        each = [json.loads(stored[EDGE_BYTES:]) for stored in self._measured]
        names = dict.fromkeys(name for cues in each for name in cues)
        if (boxes := self.table.boxes) is not None and np.allclose(boxes[self.rows], (0, 0, 1, 1)):
            names = {name: None for name in names if not name.startswith("box")}  # as "image size"
        return {name: [cues.get(name, {}) for cues in each] for name in names}

    @cached_property
    def edges(self) -> np.ndarray:
        """(N, EDGE_BYTES) uint8: each object's edges, as packed bits."""
        packed = b"".join(stored[:EDGE_BYTES] for stored in self._measured)
        return np.frombuffer(packed, np.uint8).reshape(len(self), EDGE_BYTES)

    def measure(self, family: str, name: str) -> np.ndarray:
        """(N,) one of the `cues`."""
        return np.array([each.get(name, 0.0) for each in self.cues.get(family, [{}] * len(self))])

    @cached_property
    def _measured(self) -> list[bytes]:
        cache, rows = ItemCache("cues", CUES_VERSION), self.rows.tolist()
        keys = {
            row: digest([crop.name, np.asarray(self._boxes(row)).tolist()])
            for row, crop in zip(rows, self.crops, strict=True)
        }
        new = [row for row, held in zip(keys, cache.holds(keys.values()), strict=True) if not held]
        new.sort(key=self.table.images.__getitem__)
        measured = {}
        for row, stored in track(self._measure(new), "Measuring cues", len(new)):
            measured[keys[row]] = stored
            if len(measured) == KEPT_EVERY or row == new[-1]:
                cache.put(measured)
                measured = {}
        return [stored or b"" for stored in cache.get(keys[row] for row in rows)]

    def _measure(self, rows: list[int]) -> Iterator[tuple[int, bytes]]:
        table = self.table
        for image, together in groupby(rows, table.images.__getitem__):
            photo = read_reduced(table.locate(image), LARGEST_SIDE // 2, table.bits)
            pixels, cues_of = reduce_to(photo.pixels, LARGEST_SIDE), None
            for row in together:
                cues_of = cues_of or measure_cues(
                    photo._replace(pixels=reduce_to(pixels, WORKING_SIDE)), self._boxes(row)
                )
                part, index = pixels, 0
                if table.boxes is not None:
                    left, top, right, bottom = pixel_box(table.boxes[row], *pixels.shape[1::-1])
                    part, index = pixels[top:bottom, left:right], self._together[image].index(row)
                cues, (faults, edges) = cues_of(index), measure_faults(part)
                for name, measures in faults.items():
                    cues[name] = cues.get(name, {}) | measures
                yield row, np.packbits(edges).tobytes() + json.dumps(cues, default=float).encode()

    def _boxes(self, row: int) -> np.ndarray | None:
        """(n, 4) all those of the object's image, unless the table has none."""
        boxes = self.table.boxes
        return None if boxes is None else boxes[self._together[self.table.images[row]]]

    @cached_property
    def _together(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, image in enumerate(self.table.images):
            rows[image].append(row)
        return rows


def even_sample(rows: np.ndarray, classes: np.ndarray, limit: int) -> np.ndarray:
    """At most `limit` of `rows`, in order. Only the larger of their `classes` (n,) lose any."""
    order = np.random.default_rng(0).permutation(len(rows))
    order = order[np.argsort(classes[order], kind="stable")]
    ranks = np.arange(len(rows)) - np.searchsorted(classes[order], classes[order])
    return np.sort(rows[order[np.argsort(ranks, kind="stable")[:limit]]])
