"""Interventions on colour and tone. Pixels are (n, 3, H, W) in 0..255."""

import torch
from torch import Tensor

from vsa.modeling import Intervention

DRAWS = 10  # random numbers for each mixing matrix
GRAY_SHARE = 0.15
LUMA = (0.299, 0.587, 0.114)  # what each channel adds to brightness
REACH = 1.5  # weights may be negative, or a dark colour could never turn into a bright one


def mixing_matrices(draws: Tensor) -> Tensor:
    """(n, DRAWS) uniform numbers -> (n, 3, 3) random mixes of the colour channels.

    Rows sum to 1, so greys stay as they are and the background does not betray the mix. Some
    matrices have three equal rows and turn any colour grey, since grey is a colour too.
    """
    spread = REACH * (2 * draws[:, :9].unflatten(1, (3, 3)) - 1)
    weights = spread - spread.mean(-1, keepdim=True) + 1 / 3
    saturation = ((draws[:, 9, None, None] - GRAY_SHARE) * 4).clamp(0, 1)
    return torch.lerp(weights[:, :1].expand_as(weights), weights, saturation)


class Recolor(Intervention):
    """Mixes the colour channels at random. Grey stays grey."""

    def __call__(self, pixels: Tensor, draws: Tensor) -> Tensor:
        return (mixing_matrices(draws) @ pixels.flatten(2)).view_as(pixels).clamp_(0, 255)


class Gray(Intervention):
    def __call__(self, pixels: Tensor, draws: Tensor) -> Tensor:
        brightness = sum(weight * pixels[:, c : c + 1] for c, weight in enumerate(LUMA))
        return torch.zeros_like(pixels) + brightness


class Invert(Gray):
    """A grey negative, which swaps black and white as recolouring cannot."""

    def __call__(self, pixels: Tensor, draws: Tensor) -> Tensor:
        return (255 - super().__call__(pixels, draws)).clamp_(0, 255)


class Relight(Intervention):
    """Another white balance, exposure and contrast, as another camera or lamp would give."""

    def __call__(self, pixels: Tensor, draws: Tensor) -> Tensor:
        tint, gamma, exposure = (2 * draws[:, :5, None, None] - 1).split([3, 1, 1], dim=1)
        toned = 255 * (pixels / 255) ** (0.4 * gamma).exp()
        return (toned * (1 + 0.2 * tint) * (0.85 + 0.25 * exposure)).clamp_(0, 255)
