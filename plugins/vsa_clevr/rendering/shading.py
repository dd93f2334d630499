"""The light that leaves a surface, in linear RGB.

Direct light from the three lamps is computed. What a path tracer gathers from many bounces (the
very soft sun, light off the ground) is an ambient term, darkened near other solids.
"""

import math

import numpy as np

from vsa_clevr.rendering.solids import first_hit, lit_share, offset_from_core, sky_hidden
from vsa_clevr.rendering.vectors import (
    Vector,
    along,
    compiled,
    dot,
    scale,
    smoothstep,
    tint,
    triple,
    unit,
)

LAMP = np.dtype(
    [("position", float, 3), ("axis", float, 3), ("intensity", float, 3), ("side", float)],
    align=True,
)
WHITE = (1.0, 1.0, 1.0)
BLACK = (0.0, 0.0, 0.0)
UP = (0.0, 0.0, 1.0)
GROUND_ALBEDO = 0.8
SKY_IRRADIANCE = 0.42
BACKDROP_GLOW = 0.012  # irradiance that the backdrop adds to the ground, per unit nearer to it
GROUND_RADIANCE = 0.2  # a typical value, for light bounced off it
BACKDROP_RADIANCE = 0.125
BACKDROP_DIRECTION = (-0.754, 0.656, 0.0)
MIRROR_SHARE = 0.6  # of metal; the rest is rough
METAL_ROUGHNESS = (0.15, 0.28)  # around the vertical axis and along it: brushed metal
RUBBER_ROUGHNESS = (0.35, 0.35)
RUBBER_GLOSS = 0.022
RUBBER_ALBEDO = 0.89
BOUNCES = 3


@compiled
def ggx(to_normal: float, to_grain: float, roughness: tuple[float, float]) -> float:
    """The anisotropic GGX density of microfacets with these cosines to the normal and the grain."""
    across = 1.0 - to_normal**2 - to_grain**2
    slope = to_grain**2 / roughness[0] ** 2 + across / roughness[1] ** 2 + to_normal**2
    return 1.0 / (math.pi * roughness[0] * roughness[1] * slope**2)


@compiled
def lamp_light(
    solids: np.ndarray, lamp: np.record, own: int, point: Vector, normal: Vector
) -> tuple[float, Vector, float]:
    """A lamp's share of intensity that reaches a point, its direction and its angular radius."""
    to_lamp = along(triple(lamp.position), point, -1.0)
    nearness = 1.0 / math.sqrt(dot(to_lamp, to_lamp))
    ray, spread = scale(to_lamp, nearness), 0.6 * lamp.side * nearness
    share = max(-dot(ray, triple(lamp.axis)), 0.0) * nearness**2
    if dot(ray, normal) <= 0.0:
        return 0.0, ray, spread
    for i in range(len(solids)):
        if i != own:
            share *= lit_share(solids[i], point, ray, spread)
    return share, ray, spread


@compiled
def openness(solids: np.ndarray, own: int, point: Vector, normal: Vector) -> float:
    """The share of ambient light that other solids leave."""
    share = 1.0
    for i in range(len(solids)):
        if i != own:
            share *= 1.0 - 0.94 * sky_hidden(solids[i], point, normal)
    return share


@compiled
def ground_radiance(solids: np.ndarray, lamps: np.ndarray, origin: Vector, ray: Vector) -> Vector:
    """What a ray that meets no solid sees: the ground, the backdrop or the black sky."""
    if ray[2] > -1e-3:
        height = 0.1 + 0.65 * dot(ray, BACKDROP_DIRECTION)
        return scale(WHITE, BACKDROP_RADIANCE * smoothstep((height - ray[2]) * 4.0 + 0.5))
    point, none = along(origin, ray, -origin[2] / ray[2]), np.int64(-1)
    ambient = SKY_IRRADIANCE + BACKDROP_GLOW * min(max(dot(point, BACKDROP_DIRECTION), -6.0), 9.0)
    irradiance = scale(WHITE, ambient * openness(solids, none, point, UP))
    for k in range(len(lamps)):
        share, to_lamp, _ = lamp_light(solids, lamps[k], none, point, UP)
        irradiance = along(irradiance, triple(lamps[k].intensity), share * to_lamp[2])
    return scale(irradiance, GROUND_ALBEDO / math.pi)


@compiled
def solid_radiance(
    solids: np.ndarray, lamps: np.ndarray, index: int, point: Vector, normal: Vector, ray: Vector
) -> Vector:
    """The light that a solid sends back along `ray`, apart from metal's mirror image."""
    solid = solids[index]
    facing = max(-dot(ray, normal), 0.15)
    grain = unit((solid.centre[1] - point[1], point[0] - solid.centre[0], 0.0))
    diffuse, glossy = BLACK, BLACK
    for k in range(len(lamps)):
        share, to_lamp, spread = lamp_light(solids, lamps[k], index, point, normal)
        halfway = unit(along(to_lamp, ray, -1.0))
        incidence, alignment = dot(to_lamp, normal), dot(halfway, normal)
        if solid.is_metal:
            glint = (0.025 + 0.4 * spread) ** 2  # the lamp's own mirror image, as a Gaussian spot
            sharp = math.exp(max((alignment**2 - 1.0) / glint, -30.0)) / (math.pi * glint)
            rough = ggx(alignment, dot(halfway, grain), METAL_ROUGHNESS)
            lobe = MIRROR_SHARE * sharp + (1.0 - MIRROR_SHARE) * rough
        else:
            lobe = RUBBER_GLOSS * ggx(alignment, 0.0, RUBBER_ROUGHNESS)
        intensity = triple(lamps[k].intensity)
        diffuse = along(diffuse, intensity, share * incidence / math.pi)
        glossy = along(glossy, intensity, share * smoothstep(5.0 * incidence) * lobe / (4 * facing))

    # The ground just under a solid lies in its shadow, and bounces less light back.
    ground = GROUND_RADIANCE * (0.65 + 0.35 * min(point[2] / solid.centre[2], 1.0))
    sky, color = SKY_IRRADIANCE / math.pi, triple(solid.color)
    exposed = openness(solids, index, point, normal)
    if solid.is_metal:
        mirrored = along(ray, normal, -2.0 * dot(ray, normal))
        above = BACKDROP_RADIANCE * smoothstep(0.35 + 0.7 * dot(mirrored, BACKDROP_DIRECTION))
        blurred = exposed * (ground + smoothstep(0.4 + mirrored[2]) * (above - ground))
        return tint(color, along(glossy, WHITE, (1.0 - MIRROR_SHARE) * blurred))
    ambient = exposed * (ground + (0.5 + 0.5 * normal[2]) * (sky - ground))
    sheen = along(glossy, WHITE, RUBBER_GLOSS * ambient / facing)
    return along(sheen, tint(color, along(diffuse, WHITE, ambient)), RUBBER_ALBEDO)


@compiled
def trace(solids: np.ndarray, lamps: np.ndarray, origin: Vector, ray: Vector) -> Vector:
    """The light arriving against a ray, following mirror reflections in metal."""
    total, carried = BLACK, WHITE
    for _ in range(BOUNCES):
        index, distance = first_hit(solids, origin, ray)
        if index < 0:
            return along(total, tint(carried, ground_radiance(solids, lamps, origin, ray)), 1.0)
        solid, point = solids[index], along(origin, ray, distance)
        normal = unit(offset_from_core(solid, point, solid.core))
        leaving = solid_radiance(solids, lamps, index, point, normal, ray)
        total = along(total, tint(carried, leaving), 1.0)
        if not solid.is_metal:
            break
        carried = scale(tint(carried, triple(solid.color)), MIRROR_SHARE)
        origin, ray = along(point, normal, 1e-3), along(ray, normal, -2.0 * dot(ray, normal))
    return total
