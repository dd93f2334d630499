"""The loops over pixels. They release the GIL, so threads render images side by side.

`view` is four vectors: the camera's position, the ray through the image's top left corner, and
the change of that ray per pixel in x and in y. Callers allocate the arrays, which keeps NumPy's
constructors out of the compile time.
"""

import numpy as np

from vsa_clevr.rendering.shading import ground_radiance, trace
from vsa_clevr.rendering.solids import intersect
from vsa_clevr.rendering.vectors import Vector, along, compiled, kernel, unit

View = tuple[Vector, Vector, Vector, Vector]

GROUND_STEP = 3  # the ground's light is smooth, so it is computed every few pixels
SMOOTH_CONTRAST = 0.1  # a pixel whose neighbours differ by less than this is interpolated
EDGE_CONTRAST = 0.2  # a relative step between neighbours above this gets more samples
EDGE_SAMPLES = ((-0.15, -0.45), (0.45, -0.15), (0.15, 0.45), (-0.45, 0.15))
SOFTNESS = 0.045  # each neighbour's weight in the pixel filter
BRIGHTEST = 5.0  # a cap on one sample, so that glints keep smooth edges

_LINEAR = np.linspace(0, 1, 8192)
_SRGB = np.where(_LINEAR < 0.0031308, 12.92 * _LINEAR, 1.055 * _LINEAR ** (1 / 2.4) - 0.055)
SRGB_TABLE = np.round(255 * _SRGB).astype(np.uint8)


@compiled
def pixel_ray(view: View, x: float, y: float) -> Vector:
    return unit(along(along(view[1], view[2], x + 0.5), view[3], y + 0.5))


@kernel
def fill_owners(
    view: View, solids: np.ndarray, windows: np.ndarray, depth: np.ndarray, owners: np.ndarray
) -> None:
    """Write each pixel's nearest solid to `owners` (H, W), searching its window (N, 4)."""
    for i in range(len(solids)):
        for y in range(windows[i, 1], windows[i, 3]):
            for x in range(windows[i, 0], windows[i, 2]):
                distance = intersect(solids[i], view[0], pixel_ray(view, float(x), float(y)))
                if distance < depth[y, x]:
                    depth[y, x], owners[y, x] = distance, i


@compiled
def fill_ground(
    view: View, solids: np.ndarray, lamps: np.ndarray, coarse: np.ndarray, light: np.ndarray
) -> None:
    """Light the ground on the grid `coarse` and interpolate it over `light` (H, W, 3)."""
    for j in range(coarse.shape[0]):
        for i in range(coarse.shape[1]):
            ray = pixel_ray(view, float(i * GROUND_STEP), float(j * GROUND_STEP))
            radiance = ground_radiance(solids, lamps, view[0], ray)
            coarse[j, i, 0], coarse[j, i, 1], coarse[j, i, 2] = radiance
    for y in range(light.shape[0]):
        j, v = y // GROUND_STEP, y % GROUND_STEP / GROUND_STEP
        for x in range(light.shape[1]):
            i, u = x // GROUND_STEP, x % GROUND_STEP / GROUND_STEP
            for c in range(3):
                above = (1 - u) * coarse[j, i, c] + u * coarse[j, i + 1, c]
                below = (1 - u) * coarse[j + 1, i, c] + u * coarse[j + 1, i + 1, c]
                light[y, x, c] = (1 - v) * above + v * below


@compiled
def sample(view: View, solids: np.ndarray, lamps: np.ndarray, x: float, y: float) -> Vector:
    red, green, blue = trace(solids, lamps, view[0], pixel_ray(view, x, y))
    return min(red, BRIGHTEST), min(green, BRIGHTEST), min(blue, BRIGHTEST)


@compiled
def blend(light: np.ndarray, y: int, x: int, value: Vector, weight: float) -> None:
    """One step of a pixel's running mean."""
    for c in range(3):
        light[y, x, c] += weight * (value[c] - light[y, x, c])


@compiled
def brightness(light: np.ndarray, y: int, x: int) -> float:
    return light[y, x, 0] + light[y, x, 1] + light[y, x, 2]


@compiled
def interpolate(owners: np.ndarray, light: np.ndarray, y: int, x: int) -> bool:
    """Give a pixel the mean of its four neighbours, if they lie on one smooth patch."""
    if not (0 < y < owners.shape[0] - 1 and 0 < x < owners.shape[1] - 1):
        return False
    darkest, brightest = 3 * BRIGHTEST, 0.0
    for y2, x2 in ((y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)):
        if owners[y2, x2] != owners[y, x]:
            return False
        darkest = min(darkest, brightness(light, y2, x2))
        brightest = max(brightest, brightness(light, y2, x2))
    for c in range(3):
        around = light[y - 1, x, c] + light[y + 1, x, c] + light[y, x - 1, c] + light[y, x + 1, c]
        light[y, x, c] = around / 4
    return brightest - darkest < SMOOTH_CONTRAST * (brightest + darkest)


@compiled
def mark_edges(owners: np.ndarray, light: np.ndarray, chosen: np.ndarray) -> None:
    """Choose the pixels on both sides of an outline, or of a sharp step within a solid."""
    for y in range(owners.shape[0] - 1):
        for x in range(owners.shape[1] - 1):
            for y2, x2 in ((y, x + 1), (y + 1, x)):
                if owners[y, x] < 0 and owners[y2, x2] < 0:
                    continue
                here, there = brightness(light, y, x), brightness(light, y2, x2)
                sharp = abs(here - there) > EDGE_CONTRAST * (here + there + 0.05)
                if sharp or owners[y, x] != owners[y2, x2]:
                    chosen[y, x] = chosen[y2, x2] = True


@compiled
def develop(light: np.ndarray, image: np.ndarray) -> None:
    """Soften linear `light` as a pixel filter does and encode it as sRGB."""
    height, width = image.shape[0], image.shape[1]
    for y in range(height):
        up, down = max(y - 1, 0), min(y + 1, height - 1)
        for x in range(width):
            left, right = max(x - 1, 0), min(x + 1, width - 1)
            for c in range(3):
                around = light[up, x, c] + light[down, x, c]
                around += light[y, left, c] + light[y, right, c]
                value = (1 - 4 * SOFTNESS) * light[y, x, c] + SOFTNESS * around
                image[y, x, c] = SRGB_TABLE[int(min(max(value, 0.0), 1.0) * (len(SRGB_TABLE) - 1))]


@kernel
def fill_image(
    view: View,
    solids: np.ndarray,
    lamps: np.ndarray,
    owners: np.ndarray,
    scratch: tuple[np.ndarray, np.ndarray, np.ndarray],
    image: np.ndarray,
) -> None:
    """Render into `image` (H, W, 3).

    Solids get a ray for each white square of a chequerboard of pixels, one for a black square
    unless its neighbours agree, and four more at edges.
    """
    coarse, light, edges = scratch
    fill_ground(view, solids, lamps, coarse, light)
    height, width = owners.shape
    for parity in range(2):
        for y in range(height):
            for x in range((y + parity) % 2, width, 2):
                if owners[y, x] >= 0 and not (parity and interpolate(owners, light, y, x)):
                    blend(light, y, x, sample(view, solids, lamps, float(x), float(y)), 1.0)
    mark_edges(owners, light, edges)
    for y in range(height):
        for x in range(width):
            if edges[y, x]:
                for k in range(len(EDGE_SAMPLES)):
                    dx, dy = EDGE_SAMPLES[k]
                    blend(light, y, x, sample(view, solids, lamps, x + dx, y + dy), 1 / (k + 2))
    develop(light, image)
