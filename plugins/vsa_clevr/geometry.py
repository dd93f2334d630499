"""CLEVR's camera and solids: where an object of a scene falls in its image.

Everything broadcasts, with a camera for each object, so that many scenes are handled at once.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

IMAGE_SIZE = (480, 320)
FOCAL_LENGTH = 525 / 480  # over the image's longer side
CAMERA_POSITION = np.array([7.481, -6.508, 5.344])
# The radius that rounds a solid's edges, over its half height. A sphere is all rounding.
ROUNDING = {"sphere": 1.0, "cube": 0.16, "cylinder": 0.06}

_TURN = np.linspace(0, 2 * np.pi, 24, endpoint=False)
_CIRCLE = np.stack([np.cos(_TURN), np.sin(_TURN), 0 * _TURN], axis=1)
_CYLINDER = np.concatenate([_CIRCLE + np.array([0, 0, z]) for z in (-1, 1)])
# The eight corners, repeated to have as many points as the cylinder.
_CUBE = np.resize([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], _CYLINDER.shape)


@dataclass(frozen=True)
class Camera:
    """A pinhole camera that looks at the origin with z up."""

    position: np.ndarray  # (..., 3)
    size: np.ndarray  # (..., 2) the image's width and height

    @property
    def focal_length(self) -> np.ndarray:
        return FOCAL_LENGTH * self.size.max(-1)

    @cached_property
    def axes(self) -> np.ndarray:
        """(..., 3, 3) the image's right, its down and the view axis, in world coordinates."""
        x, y, z = (self.position / -np.linalg.norm(self.position, axis=-1, keepdims=True)).T
        level = np.hypot(x, y)
        axes = [[y / level, -x / level, 0 * x], [x * z / level, y * z / level, -level], [x, y, z]]
        return np.moveaxis(np.array(axes), (0, 1), (-2, -1))

    def project(self, points: np.ndarray) -> np.ndarray:
        """World points (..., M, 3) as (x, y, depth), like a scene's `pixel_coords`."""
        # Points run along the last axis inside, where NumPy is several times quicker.
        seen = self.axes @ (points.swapaxes(-1, -2) - self.position[..., None])
        seen[..., :2, :] *= self.focal_length[..., None, None] / seen[..., 2:, :]
        seen[..., :2, :] += self.size[..., None] / 2
        return seen.swapaxes(-1, -2)


def fit_cameras(
    objects: Sequence[dict[str, Any]], scenes: np.ndarray, sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Recovers each scene's jittered camera from its `3d_coords` and `pixel_coords`.

    `scenes` (N,) says which scene each object is in, and `sizes` (S, 2) are those of the images.
    Returns the positions (S, 3) and each scene's largest error in pixels (S,). This is Gauss-Newton
    on all the scenes together: a SciPy fit for each would take minutes over the release.
    """
    points, seen = _triples(objects, "3d_coords")[:, None], _triples(objects, "pixel_coords")

    def residuals(positions: np.ndarray) -> np.ndarray:
        error = Camera(positions[scenes], sizes[scenes]).project(points)[:, 0] - seen
        return error * (1, 1, 100)  # depth is stored exactly, while x and y are rounded

    positions, step = np.tile(CAMERA_POSITION, (len(sizes), 1)), 1e-4
    for _ in range(3):
        here = residuals(positions)
        slopes = np.stack([residuals(positions + step * e) - here for e in np.eye(3)], 1) / step
        curvature, gradient = np.tile(1e-6 * np.eye(3), (len(sizes), 1, 1)), 0 * positions
        np.add.at(curvature, scenes, slopes @ slopes.swapaxes(1, 2))
        np.add.at(gradient, scenes, (slopes * here[:, None]).sum(2))
        positions -= np.linalg.solve(curvature, gradient[..., None])[..., 0]
    errors = np.zeros(len(sizes))
    np.maximum.at(errors, scenes, abs(residuals(positions)[:, :2]).max(1))
    return positions, errors


def project_boxes(objects: Sequence[dict[str, Any]], camera: Camera) -> np.ndarray:
    """(N, 4) boxes around whole solids, hidden parts included, not clipped to the image."""
    centres = np.array([item["3d_coords"] for item in objects], float).reshape(-1, 1, 3)
    half_height = centres[..., 2:]  # every solid rests on the ground
    shares = [ROUNDING.get(item["shape"], 1.0) for item in objects]
    rounding = half_height * np.reshape(shares, (-1, 1, 1))
    core = camera.project(centres + (half_height - rounding) * _core_points(objects))[..., :2]
    # A ball of the rounding radius, seen from the camera, grows the core's box.
    facing = Camera(camera.position - centres[:, 0], camera.size).axes
    ball = camera.project(centres + rounding * (facing.swapaxes(1, 2) @ _CIRCLE.T).swapaxes(1, 2))[
        ..., :2
    ]
    ball -= ball.mean(1, keepdims=True)
    return np.concatenate([core.min(1) + ball.min(1), core.max(1) + ball.max(1)], axis=1)


def _core_points(objects: Sequence[dict[str, Any]]) -> np.ndarray:
    """(N, M, 3) points whose convex hull is each solid's core, at half-size 1."""
    points = np.tile(_CYLINDER.T, (len(objects), 1, 1))
    cubes = [i for i, item in enumerate(objects) if item["shape"] == "cube"]
    # The release draws `rotation` from 0 to 360, but Blender took it as radians.
    angles = np.array([objects[i]["rotation"] for i in cubes], float)[:, None]
    x, y, z = _CUBE.T
    cos, sin = np.cos(angles), np.sin(angles)
    points[cubes] = np.stack([cos * x - sin * y, sin * x + cos * y, z + 0 * cos], axis=1)
    return points.swapaxes(1, 2)


def _triples(objects: Sequence[dict[str, Any]], field: str) -> np.ndarray:
    """(N, 3)."""
    try:
        return np.array([item[field] for item in objects], float).reshape(len(objects), 3)
    except (TypeError, ValueError):
        raise ValueError(f"`{field}` must be three numbers; or give each object a `bbox`") from None
