"""Rays against solids.

Every solid is a core (a point, a box or a cylinder) grown by a rounding radius. The offset from
the core to a point then gives both its distance to the surface and the normal, bevels included.
"""

import math
from typing import Any

import numpy as np

from vsa_clevr.rendering.vectors import Vector, along, compiled, dot, smoothstep

SOLID = np.dtype(
    [
        ("centre", float, 3),
        ("core", float),  # half the core's side and height
        ("rounding", float),
        ("bound", float),  # radius of a sphere that holds the solid
        ("cos", float),
        ("sin", float),
        ("color", float, 3),
        ("is_cylinder", bool),
        ("is_metal", bool),
    ],
    align=True,
)
MISS = 1e9


@compiled
def centre_of(solid: Any) -> Vector:
    return solid.centre[0], solid.centre[1], solid.centre[2]


@compiled
def offset_from_core(solid: Any, point: Vector, core: float) -> Vector:
    """From the nearest point of a core of half-size `core` to `point`."""
    x, y, z = along(point, centre_of(solid), -1.0)
    z -= min(max(z, -core), core)
    if solid.is_cylinder:
        outside = max(1.0 - core / math.sqrt(x * x + y * y + 1e-20), 0.0)
        return x * outside, y * outside, z
    u, v = solid.cos * x + solid.sin * y, solid.cos * y - solid.sin * x
    u -= min(max(u, -core), core)
    v -= min(max(v, -core), core)
    return solid.cos * u - solid.sin * v, solid.sin * u + solid.cos * v, z


@compiled
def intersect(solid: Any, origin: Vector, ray: Vector) -> float:
    """How far along a unit ray the solid is, or MISS."""
    to_centre = along(centre_of(solid), origin, -1.0)
    nearest = dot(to_centre, ray)
    chord = solid.bound**2 - dot(to_centre, to_centre) + nearest**2
    if chord < 0.0 or nearest < -solid.bound:
        return MISS
    travelled = max(nearest - math.sqrt(chord), 0.0)
    # Distance to a convex solid is convex along a ray, so Newton's steps never overshoot.
    for _ in range(12):
        offset = offset_from_core(solid, along(origin, ray, travelled), solid.core)
        length = math.sqrt(dot(offset, offset))
        gap, closing = length - solid.rounding, -dot(offset, ray)
        if gap < 2e-4:
            return travelled
        if closing <= 1e-9:
            break
        travelled += gap * length / closing
    return MISS


@compiled
def first_hit(solids: np.ndarray, origin: Vector, ray: Vector) -> tuple[int, float]:
    """The nearest solid on a ray (-1 for none) and its distance."""
    index, distance = -1, MISS
    for i in range(len(solids)):
        travelled = intersect(solids[i], origin, ray)
        if travelled < distance:
            index, distance = i, travelled
    return index, distance


@compiled
def lit_share(solid: Any, point: Vector, ray: Vector, spread: float) -> float:
    """The share of a light of angular radius `spread`, seen along `ray`, that passes a solid.

    One ray gives a noise-free penumbra: it compares its nearest approach with the cone's width.
    """
    to_centre = along(centre_of(solid), point, -1.0)
    travelled = dot(to_centre, ray)
    if travelled <= 0.0:
        return 1.0
    if dot(to_centre, to_centre) - travelled**2 > (solid.bound + spread * travelled) ** 2:
        return 1.0
    # Shrinking the core by the cone's width centres the penumbra on the true outline.
    core = max(solid.core - spread * travelled, 0.0)
    offset = to_centre
    for _ in range(4):
        offset = offset_from_core(solid, along(point, ray, travelled), core)
        step = max(-1.4 * dot(offset, ray), -travelled)
        travelled += step
    offset = offset_from_core(solid, along(point, ray, travelled), core)
    gap = math.sqrt(dot(offset, offset)) - solid.rounding - (solid.core - core)
    width = min(spread * travelled + 0.01, solid.rounding + solid.core - core)
    return smoothstep(0.5 + 0.5 * gap / width)


@compiled
def sky_hidden(solid: Any, point: Vector, normal: Vector) -> float:
    """Roughly the share of a surface's hemisphere that a solid covers."""
    to_centre = along(centre_of(solid), point, -1.0)
    facing = dot(to_centre, normal)
    if facing <= 0.0:
        return 0.0
    distance, radius = math.sqrt(dot(to_centre, to_centre)), solid.centre[2] + 0.2 * solid.core
    if distance > 4.0 * radius:  # from afar, any solid is a sphere
        return facing * radius**2 / distance**3
    offset = offset_from_core(solid, point, solid.core)
    gap = max(math.sqrt(dot(offset, offset)) - solid.rounding, 0.0)
    return facing / distance * (radius / (radius + gap)) ** 2
