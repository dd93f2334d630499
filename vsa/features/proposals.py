"""OWL-ViT (Minderer et al., 2022): boxes that any noun can score, cached by the image's content."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
import torch

from vsa.data import ItemCache, digest
from vsa.errors import UserError
from vsa.features.crops import Crop
from vsa.features.hub import Source, find_model, loading
from vsa.modeling import has_bf16

PROPOSALS_VERSION = 1  # part of the cache key; raise it when the same input gives another output
TEXTS_AT_ONCE = 64


class Proposals(NamedTuple):
    """P boxes of one image. A text's logit at each is `keys @ its vector + shifts`."""

    boxes: np.ndarray  # (P, 4) in pixels
    keys: np.ndarray  # (P, D)
    shifts: np.ndarray  # (P,)


@dataclass(frozen=True)
class ProposalNetwork:
    """An OWL-ViT model. It loads only for an image or a text that is new."""

    name: str  # on the hub, or a folder
    revision: str  # empty for the newest
    key: str  # the config key that set `name`, for messages
    device: torch.device

    @cached_property
    def source(self) -> Source:
        with loading(self.name, self.key):
            source = find_model(self.name, self.revision)
            if source.config.get("model_type") != "owlvit":
                raise UserError(f"{self.key} {self.name} is not an OWL-ViT model.")
        return source

    @cached_property
    def dim(self) -> int:
        """D, the width of a text's vector."""
        return self.source.config["projection_dim"]

    @cached_property
    def cache_key(self) -> list[Any]:
        return [PROPOSALS_VERSION, self.source.cache_key]

    def propose(self, image: Crop) -> Proposals:
        """Of a whole image. They do not depend on any words."""
        cache = ItemCache("proposals", self.cache_key)
        (stored,) = cache.get([image.image_key])
        if stored is None:
            stored = self._encode_image(image.read()).tobytes()
            cache.put({image.image_key: stored})
        rows = np.frombuffer(stored, np.float16).reshape(-1, 5 + self.dim)
        rows = torch.tensor(rows).float().numpy()  # NumPy widens halves several times as slowly
        centres, halves = rows[:, :2], rows[:, 2:4] / 2
        shares = np.hstack([centres - halves, centres + halves]).clip(0, 1)
        return Proposals(shares * np.array(image.box[2:] * 2, np.float32), rows[:, 5:], rows[:, 4])

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """(texts, D) float32, of unit length."""
        cache = ItemCache("proposal-texts", self.cache_key)
        new = [text for text, held in zip(texts, cache.holds(texts), strict=True) if not held]
        for start in range(0, len(new), TEXTS_AT_ONCE):
            some = new[start : start + TEXTS_AT_ONCE]
            vectors = map(np.ndarray.tobytes, self._encode_texts(some))
            cache.put(dict(zip(some, vectors, strict=True)))
        flat = np.frombuffer(bytearray().join(filter(None, cache.get(texts))), np.float32)
        return flat.reshape(len(texts), self.dim)

    @torch.no_grad()
    def _encode_image(self, pixels: np.ndarray) -> np.ndarray:
        """(P, 5 + D) float16: each box's centre and sides as shares, its shift and its key."""
        processor, model = _load(self, digest(self.cache_key))
        inputs = processor.image_processor(
            np.array(pixels), input_data_format="channels_last", return_tensors="pt"
        )
        image = inputs["pixel_values"].to(self.device, model.layer_norm.weight.dtype)
        grid = model.image_embedder(image)[0].float()  # (1, rows, columns, width)
        tokens, head = grid.flatten(1, 2), model.class_head
        scales = head.elu(head.logit_scale(tokens)) + 1
        keys = torch.nn.functional.normalize(head.dense0(tokens), dim=-1)
        parts = model.box_predictor(tokens, grid), head.logit_shift(tokens) * scales, keys * scales
        return torch.cat(parts, -1)[0].half().cpu().numpy()

    @torch.no_grad()
    def _encode_texts(self, texts: Sequence[str]) -> np.ndarray:
        processor, model = _load(self, digest(self.cache_key))
        length = model.config.text_config.max_position_embeddings
        tokens = processor.tokenizer(
            texts, padding=True, max_length=length, truncation=True, return_tensors="pt"
        ).to(self.device)
        outputs = model.owlvit.get_text_features(tokens["input_ids"], tokens["attention_mask"])
        return torch.nn.functional.normalize(outputs.pooler_output.float()).cpu().numpy()


@lru_cache(maxsize=1)
def _load(network: ProposalNetwork, stamp: str) -> tuple[Any, Any]:
    from transformers import OwlViTForObjectDetection, OwlViTProcessor

    source = network.source
    with loading(network.name, network.key), torch.random.fork_rng(devices=[]):
        source.download()
        processor = source.pretrained(OwlViTProcessor)
        model = source.pretrained(OwlViTForObjectDetection, dtype=torch.float32)
    if has_bf16(network.device):  # but not the heads: bf16 would move a box's edges by pixels
        model.owlvit.bfloat16()
        model.layer_norm.bfloat16()
    return processor, model.eval().to(network.device)
