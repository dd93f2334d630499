"""Image files as a dataset, with boxes if a file gives them.

`bits` is what 16-bit images fill, if they belong to a larger set, such as a run's.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from vsa.data import ImageDataset, digest, read_image
from vsa.labels.coco import CocoFile
from vsa.labels.facts import bits_of_set, check_turns
from vsa.labels.images import ImageFolder


class ImageFiles(ImageDataset):
    """The images `names` in `folder`, with the boxes that `coco` gives them."""

    def __init__(
        self, folder: ImageFolder, names: Sequence[str], coco: CocoFile | None, bits: int = 0
    ) -> None:
        self._folder, self._names = folder, names
        self._facts = folder.inspect(names)
        self._boxes, self._attributes = coco.objects(names, self._facts) if coco else ([], [])
        self._crowds = coco.crowds(names) if coco else []
        self._bits = bits or bits_of_set([*map(folder.file, names)])
        if coco:
            check_turns(folder.path, names, self._facts)
        self._fingerprint = digest(
            [[facts.key for facts in self._facts], [rows.tolist() for rows in self._boxes]]
        )

    def __len__(self) -> int:
        return len(self._names)

    @property
    def fingerprint(self) -> str:
        return self._fingerprint

    @property
    def content_key(self) -> str:
        return self._fingerprint

    def image(self, index: int) -> np.ndarray:
        return read_image(self._folder.file(self._names[index]), self._bits)

    def image_name(self, index: int) -> str:
        return self._names[index]

    def image_size(self, index: int) -> tuple[int, int]:
        return self._facts[index].size

    def image_key(self, index: int) -> str:
        return self._facts[index].key

    def boxes(self, index: int) -> np.ndarray | None:
        return self._boxes[index].copy() if self._boxes else None

    def ignored_boxes(self, index: int) -> np.ndarray:
        return self._crowds[index] if self._crowds else super().ignored_boxes(index)

    def describe(self) -> dict[str, Any]:
        return {"source": "files under FILES.ROOT"}
