"""From a scene's objects to pixels: colours, lamps, and the arrays that the kernels read."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from vsa_clevr.geometry import ROUNDING, Camera, project_boxes
from vsa_clevr.rendering.raster import GROUND_STEP, fill_image, fill_owners
from vsa_clevr.rendering.shading import LAMP
from vsa_clevr.rendering.solids import MISS, SOLID

Palette = Mapping[str, tuple[int, int, int]]

# Linear RGB over 255.
COLORS: Palette = {
    "gray": (87, 87, 87),
    "red": (173, 35, 35),
    "blue": (42, 75, 215),
    "green": (29, 105, 20),
    "brown": (129, 74, 25),
    "purple": (129, 38, 192),
    "cyan": (41, 208, 208),
    "yellow": (255, 238, 51),
}
# Each lies 45 to 60 from its own colour, and nearer to it than to any other.
SHIFTED_COLORS: Palette = {
    "gray": (112, 112, 124),
    "red": (215, 62, 62),
    "blue": (52, 118, 240),
    "green": (58, 145, 42),
    "brown": (162, 106, 30),
    "purple": (174, 58, 208),
    "cyan": (72, 232, 170),
    "yellow": (240, 196, 30),
}

# Position, power in watts, colour and side of the key, back and fill lamps.
LAMPS = (
    ((6.447, -2.905, 4.258), 78.5, (1.0, 0.932, 0.817), 0.5),
    ((-1.169, 2.646, 5.816), 39.3, (1.0, 1.0, 1.0), 1.0),
    ((-4.671, -4.014, 3.011), 23.6, (0.762, 0.818, 1.0), 0.5),
)
LAMP_JITTER = 1.0
# The radius of a sphere around the solid, over its half height.
BOUND = {"sphere": 1.0, "cube": 3**0.5, "cylinder": 2**0.5}


def shifted_palette(times: int) -> Palette:
    """`COLORS`, each moved `times` as far as in `SHIFTED_COLORS`, but not out of 0..255."""
    return {
        name: tuple(np.clip(color + times * np.subtract(SHIFTED_COLORS[name], color), 0, 255))
        for name, color in COLORS.items()
    }


def sample_lamps(rng: np.random.Generator) -> np.ndarray:
    """The three lamps, each moved at random and aimed at the origin."""
    lamps = np.zeros(len(LAMPS), LAMP)
    for i, (nominal, power, color, side) in enumerate(LAMPS):
        position = nominal + rng.uniform(-LAMP_JITTER, LAMP_JITTER, 3)
        axis = -position / np.linalg.norm(position)
        lamps[i] = position, axis, np.multiply(color, power / np.pi), side
    return lamps


class Stage:
    """The `objects` of a scene in the official format, in front of a camera."""

    def __init__(
        self, objects: Sequence[dict[str, Any]], camera: Camera, palette: Palette = COLORS
    ) -> None:
        self.size = tuple(camera.size.tolist())
        self.boxes = project_boxes(objects, camera)
        self._solids = np.array([_solid(item, palette) for item in objects], SOLID)
        across, down, forward = camera.axes / camera.focal_length
        corner = camera.focal_length * forward - (self.size[0] * across + self.size[1] * down) / 2
        self._view: Any = tuple(tuple(v.tolist()) for v in (camera.position, corner, across, down))

    @cached_property
    def owners(self) -> np.ndarray:
        """(H, W) the object that each pixel shows, or -1 for the ground."""
        windows = np.clip(self.boxes + np.array([-2, -2, 3, 3]), 0, self.size * 2).astype(np.int64)
        owners = np.full(self.size[::-1], -1, np.int8)
        depth = np.full(owners.shape, MISS, np.float32)
        fill_owners(self._view, self._solids, windows, depth, owners)
        return owners

    def visible_pixels(self) -> np.ndarray:
        """(N) how many pixels show each object."""
        return np.bincount(self.owners[self.owners >= 0], minlength=len(self._solids))

    def render(self, lamps: np.ndarray) -> np.ndarray:
        """(H, W, 3) sRGB bytes."""
        height, width = self.owners.shape
        image = np.empty((height, width, 3), np.uint8)
        scratch = (
            np.empty((height // GROUND_STEP + 2, width // GROUND_STEP + 2, 3), np.float32),
            np.empty(image.shape, np.float32),
            np.zeros(self.owners.shape, bool),
        )
        fill_image(self._view, self._solids, lamps, self.owners, scratch, image)
        return image


def _solid(item: dict[str, Any], palette: Palette) -> tuple[Any, ...]:
    half_height, shape = item["3d_coords"][2], item["shape"]
    rounding = ROUNDING[shape] * half_height
    return (
        item["3d_coords"],
        half_height - rounding,
        rounding,
        BOUND[shape] * half_height,
        np.cos(item["rotation"]),
        np.sin(item["rotation"]),
        np.divide(palette[item["color"]], 255),
        shape == "cylinder",
        item["material"] == "metal",
    )
