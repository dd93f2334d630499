"""Random scenes under CLEVR's rules, as dicts in the official format."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from vsa_clevr.geometry import CAMERA_POSITION, IMAGE_SIZE, Camera
from vsa_clevr.rendering import COLORS, Palette, Stage
from vsa_clevr.words import ATTRIBUTES, RELATIONS

# Shape -> the colours it may have. A shape that is not listed may have any.
Condition = Mapping[str, tuple[str, ...]]

_COGENT = ("gray", "blue", "brown", "yellow"), ("red", "green", "purple", "cyan")
# For development, so that no choice is made on B. Each half cuts across CoGenT's halves.
_DEVELOPMENT = ("gray", "blue", "red", "green"), ("brown", "yellow", "purple", "cyan")
CONDITIONS: dict[str, Condition] = {
    "uniform": {},
    "A": {"cube": _COGENT[0], "cylinder": _COGENT[1]},
    "B": {"cube": _COGENT[1], "cylinder": _COGENT[0]},
    "C": {"cube": _DEVELOPMENT[0], "cylinder": _DEVELOPMENT[1]},
    "D": {"cube": _DEVELOPMENT[1], "cylinder": _DEVELOPMENT[0]},
}

_COS, _SIN = 0.6563112735748291, 0.7544902563095093
DIRECTIONS = {
    "right": [_COS, _SIN, 0.0],
    "left": [-_COS, -_SIN, 0.0],
    "behind": [-_SIN, _COS, 0.0],
    "front": [_SIN, -_COS, 0.0],
    "above": [0.0, 0.0, 1.0],
    "below": [0.0, 0.0, -1.0],
}
RADII = {"small": 0.35, "large": 0.7}  # also a cube's half side, as in the release
EXTENT = 3.0  # centres lie in [-EXTENT, EXTENT] squared
MIN_GAP = 0.25  # between two objects
MIN_MARGIN = 0.4  # between two centres along each direction, so that no relation is a close call
RELATION_THRESHOLD = 0.2
MIN_VISIBLE_PIXELS = 200  # at IMAGE_SIZE
CAMERA_JITTER = 0.5
PLACEMENT_TRIES = 50


def sample_scene(
    rng: np.random.Generator,
    count: int,
    condition: Condition,
    size: tuple[int, int] = IMAGE_SIZE,
    palette: Palette = COLORS,
) -> tuple[dict[str, Any], Stage]:
    """A scene of `count` visible objects, each with its `bbox`, and the stage that renders it."""
    camera = Camera(CAMERA_POSITION + rng.uniform(-CAMERA_JITTER, CAMERA_JITTER, 3), np.array(size))
    while True:
        objects = _place_objects(rng, count, condition)
        if objects is None:
            continue
        stage = Stage(objects, camera, palette)
        if stage.visible_pixels().min() >= MIN_VISIBLE_PIXELS * (size[0] / IMAGE_SIZE[0]) ** 2:
            break
    centres = camera.project(np.array([item["3d_coords"] for item in objects])).tolist()
    boxes = np.clip(stage.boxes, 0, size * 2).round(2).tolist()
    for item, (x, y, depth), box in zip(objects, centres, boxes, strict=True):
        item.update(pixel_coords=[round(x), round(y), depth], bbox=box)
    scene = {
        "objects": objects,
        "relationships": relationships(objects),
        "directions": DIRECTIONS,
        "image_size": list(size),
    }
    return scene, stage


def relationships(objects: Sequence[dict[str, Any]]) -> dict[str, list[list[int]]]:
    """For each relation, and each object i, the objects that are <relation> of i."""
    centres = np.array([item["3d_coords"] for item in objects])
    return {
        relation: [
            np.flatnonzero((centres - centre) @ DIRECTIONS[relation] > RELATION_THRESHOLD).tolist()
            for centre in centres
        ]
        for relation in RELATIONS
    }


def _place_objects(
    rng: np.random.Generator, count: int, condition: Condition
) -> list[dict[str, Any]] | None:
    """Objects placed one by one, or None when one finds no room."""

    def pick(words: Sequence[str]) -> str:
        return words[int(rng.integers(len(words)))]

    objects: list[dict[str, Any]] = []
    for _ in range(count):
        size, shape = pick(ATTRIBUTES["size"]), pick(ATTRIBUTES["shape"])
        spots = rng.uniform(-EXTENT, EXTENT, (PLACEMENT_TRIES, 2)).tolist()
        spot = next((s for s in spots if _has_room(s, RADII[size], objects)), None)
        if spot is None:
            return None
        objects.append(
            {
                "size": size,
                "color": pick(condition.get(shape, ATTRIBUTES["color"])),
                "material": pick(ATTRIBUTES["material"]),
                "shape": shape,
                "3d_coords": [*spot, RADII[size]],
                "rotation": rng.uniform(0, 360),
            }
        )
    return objects


def _has_room(spot: list[float], radius: float, others: list[dict[str, Any]]) -> bool:
    for other in others:
        x, y, other_radius = other["3d_coords"]
        dx, dy = spot[0] - x, spot[1] - y
        if math.hypot(dx, dy) - radius - other_radius < MIN_GAP:
            return False
        if min(abs(_COS * dx + _SIN * dy), abs(_COS * dy - _SIN * dx)) < MIN_MARGIN:
            return False
    return True
