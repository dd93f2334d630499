"""Which pretrained network, at which size and depths."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import torch

from vsa.config import CfgNode, require
from vsa.data import cached_folder
from vsa.errors import UserError
from vsa.features.hub import Source, find_model, loading
from vsa.features.networks import HuggingFaceNetwork, Network, TimmNetwork
from vsa.files import read_json, write_json

FEATURES_VERSION = 2  # part of the cache key; raise it when the same crop gives other features
KEY = "PRETRAINED.WEIGHTS"


@dataclass(frozen=True)
class Backbone:
    """A pretrained network, and where its features are taken. See the keys under `PRETRAINED`."""

    name: str
    size: int
    depths: tuple[float, ...]
    revision: str = ""
    as_released: bool = False  # see `HuggingFaceNetwork`

    def __post_init__(self) -> None:
        require(bool(self.name), KEY, "the name or the folder of a model")
        require(16 <= self.size <= 2048, "PRETRAINED.SIZE", "from 16 to 2048")
        is_shares = self.depths and all(0 < depth <= 1 for depth in self.depths)
        require(bool(is_shares), "PRETRAINED.DEPTHS", "shares above 0 and at most 1")

    @classmethod
    def from_config(cls, cfg: CfgNode) -> Self:
        keys = cfg.PRETRAINED
        return cls(keys.WEIGHTS, keys.SIZE, keys.DEPTHS, keys.REVISION)

    @cached_property
    def source(self) -> Source:
        with loading(self.name, KEY):
            return find_model(self.name, self.revision)

    @cached_property
    def cache_key(self) -> list[Any]:
        return [FEATURES_VERSION - self.as_released, self.source.cache_key, self.size, self.depths]

    @property
    def dims(self) -> tuple[int, ...]:
        """The width of each depth's features."""
        return tuple(self._facts["dims"])

    def pin(self) -> dict[str, Any]:
        """What a model stores, so that `pinned` finds these very weights again."""
        kept = {"commit": self.source.commit, "as_released": self.as_released}
        return kept | {"name": self.name, "signature": self._facts["signature"]}

    def pinned(self, pin: dict[str, Any]) -> Backbone:
        """This backbone as it was at `pin()`. Another would silently misread, so it is refused."""
        commit = pin["commit"] if pin["name"] == self.name else ""
        found = replace(self, revision=self.revision or commit, as_released=pin["as_released"])
        stored, ours = torch.tensor(pin["signature"]), torch.tensor(found._facts["signature"])
        if (stored - ours).norm() > 0.02 * stored.norm():
            raise UserError(
                f"{KEY} {self.name} is not the backbone that this model was trained on. Name the "
                "folder of those weights, or their commit on the hub in PRETRAINED.REVISION."
            )
        return found

    @cached_property
    def _facts(self) -> dict[str, Any]:
        """They are cached, so that a run on cached features never loads the network."""

        def measure(folder: Path) -> None:
            parts = self._probe(self.load())
            # A few features of a fixed picture tell these weights from others.
            facts = {"dims": [*map(len, parts)], "signature": parts[-1][:16].tolist()}
            write_json(folder / "facts.json", facts)

        return read_json(cached_folder("backbone-facts", self.cache_key, measure) / "facts.json")

    def load(self) -> Network:
        """In eval mode, on the CPU."""
        source = self.source
        # Loading must not shift the caller's draws.
        with loading(self.name, KEY), torch.random.fork_rng(devices=[]):
            source.download()
            if source.is_timms:
                return TimmNetwork(source, self.size, self.depths).eval()
            return HuggingFaceNetwork(source, self.depths, self.as_released).eval()

    def _probe(self, network: Network) -> list[torch.Tensor]:
        pixels = torch.zeros(1, 3, self.size, self.size)
        if not self.as_released:  # black would hide a change of the first layer
            pixels = (37 * torch.arange(pixels.numel()) % 256).view_as(pixels)
        try:
            with torch.no_grad(), torch.random.fork_rng(devices=[]):
                return [part[0] for part in network(pixels)]
        except Exception as error:
            raise UserError(
                f"{KEY} {self.name} gives no features of an image of PRETRAINED.SIZE "
                f"{self.size}: {error}. It must be an image model, and take that size."
            ) from error
