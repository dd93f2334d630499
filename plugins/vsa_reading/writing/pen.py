"""The loops over pixels: from a scan to the path of its pen, and from a path to ink."""

import numpy as np
from numba import njit


@njit(cache=True)
def thin(inked: np.ndarray) -> np.ndarray:
    """(n, xy) middles of the strokes of a bool picture with a blank edge (Zhang and Suen, 1984)."""
    left = inked.copy()
    ring = ((-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1))
    around, points, idle, turn = np.zeros(8, np.bool_), np.argwhere(left), 0, 0
    while idle < 2:
        kept = np.ones(len(points), np.bool_)
        for i in range(len(points)):
            for k in range(8):
                around[k] = left[points[i, 0] + ring[k][0], points[i, 1] + ring[k][1]]
            rises = 0
            for k in range(8):
                rises += 1 if around[k] and not around[k - 1] else 0
            a, b, c, d = around[turn], around[turn + 2], around[4 - turn], around[6 - turn]
            kept[i] = rises != 1 or not 3 <= around.sum() <= 6 or (b and c and (a or d))
        for gone in np.flatnonzero(~kept):
            left[points[gone, 0], points[gone, 1]] = False
        idle = idle + 1 if kept.all() else 0
        points, turn = points[kept], 4 - turn
    return points[:, ::-1].astype(np.float32)


@njit(cache=True, fastmath=True)
def bend(
    points: np.ndarray, warp: np.ndarray, wide: float, high: float, slant: float
) -> tuple[np.ndarray, float, float, float]:
    """(n, xy) points warped, stretched and slanted; and their width, top and bottom.

    `warp` is (xy, 9): how far a point moves for each of x, y, x², xy, y² and a wave in y, and then
    the size and the two frequencies of a ripple. The points start at x = 0 before they lean.
    """
    bent = np.empty((len(points), 2), np.float32)
    for i in range(len(points)):
        x, y = points[i, 0], points[i, 1]
        for axis in range(2):
            w = warp[axis]
            move = x * (w[0] + w[2] * x + w[3] * y) + y * (w[1] + w[4] * y + w[5] * (1 - 4 * y * y))
            move += w[6] * np.sin(w[7] * x + w[8] * y + w[7] * w[8])
            bent[i, axis] = (points[i, axis] + move) * (high if axis else wide)
    left, right = bent[:, 0].min(), bent[:, 0].max()
    for i in range(len(points)):
        bent[i, 0] -= left + slant * bent[i, 1]
    return bent, float(right - left), float(bent[:, 1].min()), float(bent[:, 1].max())


@njit(cache=True, fastmath=True)
def stamp(ink: np.ndarray, points: np.ndarray, radii: np.ndarray, darkness: np.ndarray) -> None:
    """Presses a round pen on (H, W) `ink` at (n, xy) points, with (n,) radii and darkness."""
    height, width = ink.shape
    for i in range(len(points)):
        x, y, reach = points[i, 0], points[i, 1], radii[i] + 0.5
        for row in range(max(int(y - reach + 1), 0), min(int(y + reach + 1), height)):
            for column in range(max(int(x - reach + 1), 0), min(int(x + reach + 1), width)):
                cover = min(reach - np.sqrt((row - y) ** 2 + (column - x) ** 2), 1.0)
                ink[row, column] = max(ink[row, column], cover * darkness[i])
