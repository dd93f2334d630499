"""Networks of timm and of Hugging Face behind one interface. Both are slow to import."""

from __future__ import annotations

import inspect
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn


class Network(nn.Module, ABC):
    """(n, 3, S, S) pixels in 0..255 -> for each depth, (n, dim) features."""

    mean: Tensor  # (3, 1, 1) in 0..255
    std: Tensor

    def __init__(self, mean: Sequence[float], std: Sequence[float]) -> None:
        super().__init__()
        self.register_buffer("mean", 255 * torch.tensor(mean).view(-1, 1, 1))
        self.register_buffer("std", 255 * torch.tensor(std).view(-1, 1, 1))

    def forward(self, pixels: Tensor) -> list[Tensor]:
        return self.features((pixels.float() - self.mean) / self.std)

    @abstractmethod
    def features(self, images: Tensor) -> list[Tensor]: ...


class TimmNetwork(Network):
    def __init__(self, name: str, size: int, depths: Sequence[float]) -> None:
        import timm

        try:
            model: Any = timm.create_model(name, pretrained=True, img_size=size)
        except TypeError:  # a convolutional network takes any size
            model = timm.create_model(name, pretrained=True)
        super().__init__(model.pretrained_cfg["mean"], model.pretrained_cfg["std"])
        self.model = model
        takes = inspect.signature(model.forward_intermediates).parameters
        self._options = {"return_prefix_tokens": True} if "return_prefix_tokens" in takes else {}
        with torch.no_grad():
            count = len(self.eval()._maps(torch.zeros(1, 3, size, size)))
        self.layers = _layers(depths, count)

    def _maps(self, images: Tensor) -> list[Any]:
        return self.model.forward_intermediates(images, intermediates_only=True, **self._options)

    def features(self, images: Tensor) -> list[Tensor]:
        outputs = self._maps(images)
        pooled = []
        for output in (outputs[layer] for layer in self.layers):
            maps, prefix = output if isinstance(output, tuple | list) else (output, None)
            pooled.append(_pool(maps.flatten(2).mT, None if prefix is None else prefix[:, 0]))
        return pooled


class HuggingFaceNetwork(Network):
    def __init__(self, name: str, depths: Sequence[float]) -> None:
        from transformers import AutoModel, ImageProcessingMixin
        from transformers.utils import logging

        logging.disable_progress_bar()
        model = AutoModel.from_pretrained(name, dtype=torch.float32, trust_remote_code=False)
        processing, _ = ImageProcessingMixin.get_image_processor_dict(name)
        super().__init__(processing.get("image_mean", [0.5]), processing.get("image_std", [0.5]))
        self.model, self.depths = getattr(model, "vision_model", model), depths
        takes = inspect.signature(self.model.forward).parameters
        resizes = "interpolate_pos_encoding" in takes
        self._options = {"interpolate_pos_encoding": True} if resizes else {}
        names = [name for name, _ in self.model.named_parameters()]
        self._has_class_token = any(n.endswith(("cls_token", "class_embedding")) for n in names)

    def features(self, images: Tensor) -> list[Tensor]:
        outputs = self.model(pixel_values=images, output_hidden_states=True, **self._options)
        states = outputs.hidden_states[1:]  # the first is the input's embedding
        pooled = []
        for state in (states[layer] for layer in _layers(self.depths, len(states))):
            tokens = state.flatten(2).mT if state.dim() == 4 else state
            split = (tokens[:, 1:], tokens[:, 0]) if self._has_class_token else (tokens, None)
            pooled.append(_pool(*split))
        return pooled


def _layers(depths: Sequence[float], count: int) -> list[int]:
    return sorted({max(round(depth * count), 1) - 1 for depth in depths})


def _pool(patches: Tensor, class_token: Tensor | None) -> Tensor:
    """(n, patches, dim) -> (n, 2 dim): the class token, or else the maximum, and the mean."""
    first = patches.amax(1) if class_token is None else class_token
    return torch.cat([first, patches.mean(1)], dim=1).float()
