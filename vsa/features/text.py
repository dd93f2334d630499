"""The text tower that goes with a backbone, and its cached embeddings."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch

from vsa.data import ItemCache, cached_folder, digest
from vsa.errors import UserError
from vsa.features.backbone import KEY, Backbone
from vsa.features.hub import loading
from vsa.files import read_json, write_json
from vsa.modeling import has_bf16
from vsa.progress import track

TEXT_VERSION = 1  # part of the cache key; raise it when the same text gives another embedding
TEXTS_AT_ONCE = 16


def has_text_tower(backbone: Backbone) -> bool:
    """Whether its features end with an embedding that texts can be compared with, as SigLIP's."""
    is_siglip = backbone.source.config.get("model_type") == "siglip"
    return is_siglip and max(backbone.depths) == 1 and not backbone.as_released


@dataclass(frozen=True)
class TextTower:
    """Embeds texts in the space of a backbone's images. It loads only for a text that is new.

    Parameters
    ----------
    backbone : Backbone
        One for which `has_text_tower` holds.
    device : torch.device

    Examples
    --------
    >>> from vsa.config import get_cfg
    >>> tower = TextTower(Backbone.from_config(get_cfg()))  # doctest: +SKIP
    >>> tower.embed(["a photo of a dog.", "a sketch."]).shape  # doctest: +SKIP
    (2, 768)
    """

    backbone: Backbone
    device: torch.device = torch.device("cpu")  # noqa: RUF009 (it is immutable)

    def __post_init__(self) -> None:
        if not has_text_tower(self.backbone):
            raise UserError(
                f"{KEY} {self.backbone.name} gives no embedding that words can be compared with. "
                "That needs a SigLIP model, and 1.0 among PRETRAINED.DEPTHS."
            )

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """(texts, D) float32, of unit length."""
        cache, texts = ItemCache("texts", self._key), [text.lower() for text in texts]
        distinct = [*dict.fromkeys(texts)]
        new = [text for text, held in zip(distinct, cache.holds(distinct), strict=True) if not held]
        for start in track(range(0, len(new), TEXTS_AT_ONCE), "Encoding words"):
            some = new[start : start + TEXTS_AT_ONCE]
            cache.put(dict(zip(some, map(np.ndarray.tobytes, self._encode(some)), strict=True)))
        flat = np.frombuffer(b"".join(filter(None, cache.get(texts))), np.float32)
        return _unit(flat.reshape(len(texts), self.backbone.dims[-1]))

    def images(self, features: np.ndarray) -> np.ndarray:
        """(N, D) float32, of unit length: the part of `features` that texts match."""
        return _unit(features[:, -self.backbone.dims[-1] :].astype(np.float32))

    def logits(self, features: np.ndarray, texts: Sequence[str]) -> np.ndarray:
        """(N, texts), whose sigmoid is the probability that a text is an image's caption."""
        return self.scale * self.images(features) @ self.embed(texts).T + self.bias

    @property
    def scale(self) -> float:
        """From a cosine to a logit."""
        return float(self._facts["scale"])

    @property
    def bias(self) -> float:
        return float(self._facts["bias"])

    @cached_property
    def _key(self) -> list[Any]:
        return [TEXT_VERSION, self.backbone.source.cache_key]

    @cached_property
    def _facts(self) -> dict[str, float]:
        def measure(folder: Path) -> None:
            write_json(folder / "facts.json", _load(self, digest(self._key))[2])

        return read_json(cached_folder("text-facts", self._key, measure) / "facts.json")

    @torch.no_grad()
    def _encode(self, texts: list[str]) -> np.ndarray:
        tokenizer, network, _ = _load(self, digest(self._key))
        # SigLIP reads the last position, and was trained with every text padded to full length.
        length = network.config.max_position_embeddings
        tokens = tokenizer(
            texts, padding="max_length", max_length=length, truncation=True, return_tensors="pt"
        )
        outputs = network(input_ids=tokens["input_ids"].to(self.device))
        return outputs.pooler_output.float().cpu().numpy()


@lru_cache(maxsize=1)
def _load(tower: TextTower, stamp: str) -> tuple[Any, Any, dict[str, float]]:
    from transformers import AutoModel, AutoTokenizer

    source = tower.backbone.source
    with loading(tower.backbone.name, KEY), torch.random.fork_rng(devices=[]):
        source.download()
        tokenizer = source.pretrained(AutoTokenizer)
        model = source.pretrained(AutoModel, dtype=torch.float32)
    facts = {"scale": model.logit_scale.exp().item(), "bias": model.logit_bias.item()}
    precision = torch.bfloat16 if has_bf16(tower.device) else torch.float32
    return tokenizer, model.text_model.eval().to(tower.device, precision), facts


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-12)
