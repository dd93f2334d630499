"""Changes to an image that should leave some of its attributes as they are."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import ClassVar, Self

from torch import Tensor

from vsa.config import CfgNode
from vsa.plugins import registries


class Intervention(ABC):
    """A remedy trains with it, and an audit counts the predictions that it flips."""

    DRAWS: ClassVar[int] = 16  # random numbers for each image

    @classmethod
    def from_config(cls, cfg: CfgNode) -> Self:
        return cls()

    @abstractmethod
    def __call__(self, pixels: Tensor, draws: Tensor) -> Tensor:
        """(n, 3, H, W) floats in 0..255, changed. `draws` (n, DRAWS) are uniform in [0, 1)."""


def build_interventions(cfg: CfgNode, names: Iterable[str]) -> dict[str, Intervention]:
    return {name: registries(cfg).interventions.get(name).from_config(cfg) for name in names}
