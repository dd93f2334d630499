"""MNIST as a registered dataset, which is how other plugins reach it."""

from __future__ import annotations

from typing import Any

from vsa.config import CfgNode
from vsa.data import Dataset
from vsa_correctness.data.mnist import digit_source


class Digits(Dataset):
    """`mnist_<split>`: `images`, (n, 28, 28) uint8 with white ink, and `labels`, (n,)."""

    def __init__(self, cfg: CfgNode, name: str) -> None:
        self._source = digit_source(cfg)
        self.images, self.labels = self._source.load(name.removeprefix("mnist_"))

    def __len__(self) -> int:
        return len(self.labels)

    def describe(self) -> dict[str, Any]:
        return {"source": self._source.description}
