"""The kind of image that a learner was trained on, so that it can refuse another."""

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn

from vsa.data import ImageDataset

SAMPLED_IMAGES = 100
FINE_SIZE, COARSER = (192, 128), 4  # small enough that resizing and JPEG leave little trace
SPREADS = 2.0  # standard deviations by which an image may pass the extremes of training
# For each row of `measure`: the further leeway for another camera or renderer, and the words for
# an image below and above the range.
MEASURES = (
    (0.25, "is darker", "is brighter"),
    (0.25, "is darker", "is brighter"),
    (0.5, "is more evenly lit", "has more contrast"),
    (0.5, "is greyer", "is more colourful"),
    (0.5, "is greyer", "is more colourful"),
    (0.5, "is plainer", "is busier"),
    (0.5, "is plainer", "is busier"),
    (0.5, "has fainter outlines", "has harder outlines"),
    (0.5, "is smoother", "has more fine detail"),
    (0.5, "is smoother", "has more fine detail"),
    (0.6, "has a plainer background", "has a busier background"),
)
LIGHTS, OUTLINES = 2, 7  # how many rows are about brightness, and the row about outlines
EMPTY_BELOW = np.log(4)


def measure(image: np.ndarray) -> np.ndarray:
    """(H, W, 3) uint8 -> (measures,) logarithms of its light, colour and texture."""
    fine = Image.fromarray(image).resize(FINE_SIZE, Image.Resampling.BILINEAR, reducing_gap=2)
    coarse = np.asarray(fine.reduce(COARSER), float)
    light, colour = coarse.mean(axis=2), np.ptp(coarse, axis=2)
    dark, middle, bright = np.percentile(light, (25, 50, 75))
    slopes = np.hypot(*np.gradient(light))
    details = np.percentile(np.hypot(*np.gradient(np.asarray(fine).mean(axis=2))), (50, 70))
    bends = light[2:, 1:-1] + light[:-2, 1:-1] + light[1:-1, 2:] + light[1:-1, :-2]
    bends = abs(bends - 4 * light[1:-1, 1:-1])  # the Laplacian, which ignores a slope of light
    rim = np.percentile([*bends[[0, 1, -2, -1]].flat, *bends[:, [0, 1, -2, -1]].flat], 75)
    # Each offset is the size below which a change means nothing, in grey levels.
    lights = middle + 30, bright + 30, bright - dark + 2
    colours = np.percentile(colour, (25, 50)) + 8
    textures = np.percentile(slopes, (25, 50, 100)) + 1
    return np.log([*lights, *colours, *textures, *details + 2, rim + 1])


class World(nn.Module):
    """The range of light, colour and texture in a learner's training images.

    It does not know what the objects are. Until it has learned, every image fits.
    """

    bounds: Tensor  # (2, measures) the least and the greatest value that fits

    def __init__(self) -> None:
        super().__init__()
        unbounded = torch.tensor([[-torch.inf], [torch.inf]])
        self.register_buffer("bounds", unbounded.repeat(1, len(MEASURES)))

    def learn(self, dataset: ImageDataset, keep: bool = False) -> None:
        """Takes the range from a sample of `dataset`. With `keep`, it only widens."""
        chosen = np.random.default_rng(0).permutation(len(dataset))[:SAMPLED_IMAGES]
        found = np.stack([measure(dataset.image(index)) for index in chosen.tolist()])
        leeway = SPREADS * found.std(axis=0) + [row[0] for row in MEASURES]
        bounds = np.stack([found.min(axis=0) - leeway, found.max(axis=0) + leeway])
        both = torch.cat([self.bounds.new_tensor(bounds), *[self.bounds] * keep])
        self.bounds = torch.stack(both.aminmax(dim=0))

    def misfits(self, image: np.ndarray) -> list[str]:
        """How an (H, W, 3) uint8 image differs from those of training; nothing if it fits."""
        values, (least, greatest) = measure(image), self.bounds.cpu().numpy()
        is_below = values < least
        if values[OUTLINES] < EMPTY_BELOW:  # an empty scene is plainer than any, and fits
            is_below[LIGHTS:] = False
        found = (
            words[1] if below else words[2]
            for below, above, words in zip(is_below, values > greatest, MEASURES, strict=True)
            if below or above
        )
        return list(dict.fromkeys(found))
