"""Which pretrained network, at which size and depths."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import torch

from vsa.config import CfgNode, require
from vsa.data import cached_folder, file_stamp
from vsa.errors import UserError
from vsa.files import local_path, read_json, write_json
from vsa_pretrained.networks import HuggingFaceNetwork, Network, TimmNetwork

FEATURES_VERSION = 1  # part of the cache key; raise it when the same crop gives other features


@dataclass(frozen=True)
class Backbone:
    name: str
    size: int
    depths: tuple[float, ...]

    @classmethod
    def from_config(cls, cfg: CfgNode) -> Self:
        keys = cfg.PRETRAINED
        require(bool(keys.WEIGHTS), "PRETRAINED.WEIGHTS", "the name or the folder of a model")
        require(16 <= keys.SIZE <= 2048, "PRETRAINED.SIZE", "from 16 to 2048")
        is_shares = keys.DEPTHS and all(0 < depth <= 1 for depth in keys.DEPTHS)
        require(bool(is_shares), "PRETRAINED.DEPTHS", "shares above 0 and at most 1")
        return cls(keys.WEIGHTS, keys.SIZE, keys.DEPTHS)

    @property
    def folder(self) -> Path | None:
        path = local_path(self.name)
        return path if path.is_dir() else None

    @cached_property
    def cache_key(self) -> list[Any]:
        files = sorted(self.folder.iterdir()) if self.folder else []
        source = [file_stamp(path) for path in files if path.is_file()] or self.name
        return [FEATURES_VERSION, source, self.size, self.depths]

    @property
    def dims(self) -> tuple[int, ...]:
        """The width of each depth's features."""
        return tuple(self._facts["dims"])

    @property
    def signature(self) -> list[float]:
        """A few features of a fixed picture, which tell these weights from others."""
        return self._facts["signature"]

    @cached_property
    def _facts(self) -> dict[str, Any]:
        """They are cached, so that a run on cached features never loads the network."""

        def measure(folder: Path) -> None:
            parts = self._probe(self.load())
            facts = {"dims": [*map(len, parts)], "signature": parts[-1][:16].tolist()}
            write_json(folder / "facts.json", facts)

        return read_json(cached_folder("backbone-facts", self.cache_key, measure) / "facts.json")

    def load(self) -> Network:
        """In eval mode, on the CPU."""
        try:
            with torch.random.fork_rng(devices=[]):  # loading must not shift the caller's draws
                return self._build().eval()
        except Exception as error:  # the hub and both libraries each have their own kinds
            reason = str(error).strip().partition("\n")[0].rstrip(".")
            raise UserError(
                f"Cannot load PRETRAINED.WEIGHTS {self.name}: {reason}. Check the name. Without a "
                "network, download the model elsewhere (hf download NAME --local-dir FOLDER), "
                "copy the folder here, and set PRETRAINED.WEIGHTS to it."
            ) from error

    def _build(self) -> Network:
        if folder := self.folder:
            if "architecture" in read_json(folder / "config.json"):  # timm's word for the model
                return TimmNetwork(f"local-dir:{folder}", self.size, self.depths)
            return HuggingFaceNetwork(str(folder), self.depths)
        if "/" not in self.name.removeprefix("timm/"):
            return TimmNetwork(self.name.removeprefix("timm/"), self.size, self.depths)
        return HuggingFaceNetwork(self.name, self.depths)

    def _probe(self, network: Network) -> list[torch.Tensor]:
        try:
            with torch.no_grad():
                return [part[0] for part in network(torch.zeros(1, 3, self.size, self.size))]
        except Exception as error:
            raise UserError(
                f"PRETRAINED.WEIGHTS {self.name} gives no features of an image of PRETRAINED.SIZE "
                f"{self.size}: {error}. It must be an image model, and take that size."
            ) from error
