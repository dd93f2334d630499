"""Networks of timm and of transformers behind one interface."""

from __future__ import annotations

import inspect
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from PIL import Image
from torch import Tensor, nn

from vsa.features.hub import Source, create_timm


class Network(nn.Module, ABC):
    """(n, 3, S, S) RGB pixels in 0..255 -> for each depth, (n, dim) features."""

    mean: Tensor  # (3, 1, 1) in 0..255
    std: Tensor
    model: Any

    def __init__(self, mean: Any, std: Any, channels: Sequence[int] = (0, 1, 2)) -> None:
        super().__init__()
        self.channels = list(channels)  # which of R, G and B the model takes in each place
        self.register_buffer("mean", 255 * torch.as_tensor(mean).view(-1, 1, 1))
        self.register_buffer("std", 255 * torch.as_tensor(std).view(-1, 1, 1))

    def forward(self, pixels: Tensor) -> list[Tensor]:
        images = (pixels[:, self.channels].float() - self.mean) / self.std
        return self.features(images.to(next(self.model.parameters()).dtype))

    @abstractmethod
    def features(self, images: Tensor) -> list[Tensor]: ...


class TimmNetwork(Network):
    def __init__(self, source: Source, size: int, depths: Sequence[float]) -> None:
        try:
            model = create_timm(source.timm_name, pretrained=True, img_size=size)
        except TypeError:  # a convolutional network takes any size
            model = create_timm(source.timm_name, pretrained=True)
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
    """With `as_released`, it gives the features on which runs of release 0.2 were trained.

    That release took every model to have at most one prefix token and no pooling head, and every
    processor to be a mean and a deviation.
    """

    def __init__(self, source: Source, depths: Sequence[float], as_released: bool = False) -> None:
        from transformers import AutoModel, ImageProcessingMixin

        if as_released:
            stated, _ = ImageProcessingMixin.get_image_processor_dict(
                source.location, revision=source.commit or None
            )
            super().__init__(stated.get("image_mean", [0.5]), stated.get("image_std", [0.5]))
        else:
            super().__init__(*_measure_processor(source))
        model = source.pretrained(AutoModel, dtype=torch.float32)
        self.model, self.depths = getattr(model, "vision_model", model), depths
        self.as_released = as_released
        self.model.config.mask_ratio = 0.0  # ViT-MAE would hide patches at random, even in eval
        takes = inspect.signature(self.model.forward).parameters
        resizes = "interpolate_pos_encoding" in takes
        self._options = {"interpolate_pos_encoding": True} if resizes else {}
        names = [name for name, _ in self.model.named_parameters()]
        self._has_class_token = any(n.endswith(("cls_token", "class_embedding")) for n in names)
        self.register_state_dict_post_hook(_name_as_on_the_hub)
        self.register_load_state_dict_pre_hook(_name_as_in_memory)

    def features(self, images: Tensor) -> list[Tensor]:
        outputs = self.model(pixel_values=images, output_hidden_states=True, **self._options)
        states = outputs.hidden_states[1:]  # the first is the input's embedding
        pooled = []
        for layer in _layers(self.depths, len(states)):
            state = states[layer]
            tokens = state.flatten(2).mT if state.dim() == 4 else state
            prefix = 0 if state.dim() == 4 else self._prefix(tokens.shape[1], images.shape[-1])
            if self.as_released or prefix or not hasattr(self.model, "head"):
                pooled.append(_pool(tokens[:, prefix:], tokens[:, 0] if prefix else None))
            else:  # SigLIP pools its last layer into the embedding that its text tower matches
                is_last = layer == len(states) - 1
                pooled.append(
                    (outputs.pooler_output if is_last else tokens.float().mean(1)).float()
                )
        return pooled

    def _prefix(self, tokens: int, size: int) -> int:
        """The tokens that stand before the patches: a class token, and perhaps registers."""
        patch = getattr(self.model.config, "patch_size", None)
        if self.as_released or not (self._has_class_token and isinstance(patch, int)):
            return int(self._has_class_token)
        return max(tokens - (size // patch) ** 2, 1)


def _measure_processor(source: Source) -> tuple[Tensor, Tensor, list[int]]:
    """The mean, deviation and order of channels, from what the processor does to plain colours."""
    from transformers import AutoImageProcessor

    plain = [Image.new("RGB", (64, 64), color) for color in ("black", "red", "lime", "blue")]
    pixels = source.pretrained(AutoImageProcessor)(plain, return_tensors="pt")["pixel_values"]
    centres = pixels[..., pixels.shape[-2] // 2, pixels.shape[-1] // 2].float()  # (4, 3)
    gains, channels = (centres[1:] - centres[0]).max(0)
    return -centres[0] / gains, 1 / gains, channels.tolist()


def _name_as_on_the_hub(network: Any, state: dict[str, Tensor], prefix: str, _: Any) -> None:
    """transformers renames its parameters between versions, but always reads the hub's names."""
    from safetensors.torch import load

    for name in [name for name in state if name.startswith(f"{prefix}model.")]:
        del state[name]
    with TemporaryDirectory() as folder:
        network.model.save_pretrained(folder)
        saved = load(Path(folder, "model.safetensors").read_bytes())
    state.update({f"{prefix}model.{name}": saved[name] for name in sorted(saved)})


def _name_as_in_memory(network: Any, state: dict[str, Tensor], prefix: str, *_: Any) -> None:
    model, start = network.model, f"{prefix}model."
    stored = {name.removeprefix(start): state.pop(name) for name in [*state] if start in name}
    with torch.random.fork_rng(devices=[]):
        read, report = type(model).from_pretrained(
            None, config=model.config, state_dict=stored, output_loading_info=True
        )
    found = read.state_dict().items()
    state.update({start + name: w for name, w in found if name not in report["missing_keys"]})


def _layers(depths: Sequence[float], count: int) -> list[int]:
    return sorted({max(round(depth * count), 1) - 1 for depth in depths})


def _pool(patches: Tensor, class_token: Tensor | None) -> Tensor:
    """(n, patches, dim) -> (n, 2 dim): the class token, or else the maximum, and the mean."""
    first = patches.amax(1) if class_token is None else class_token
    return torch.cat([first.float(), patches.float().mean(1)], dim=1)
