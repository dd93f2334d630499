"""What each cell of a generated picture should say."""

import numpy as np
from numba import njit

from vsa_reading.spotting.network import CELL, REACH

SPREAD, LEAST_SPREAD = 0.09, 1.4  # of a symbol's votes: a share of its box, and pixels
LEAST_VOTE = 0.02


def share_votes(
    anchors: np.ndarray, sizes: np.ndarray, height: int, width: int
) -> tuple[np.ndarray, np.ndarray]:
    """(height, width) votes, which add up to 1 around each of `anchors` (S, xy), and their owners.

    They spread further around a symbol of larger `sizes` (S, xy). The owner of no vote is -1.
    """
    votes, owners = np.zeros((height, width)), np.full((height, width), -1)
    _claim_cells(votes, owners, anchors, np.maximum(SPREAD * sizes, LEAST_SPREAD))
    voting = owners >= 0
    votes[voting] /= np.bincount(owners[voting], votes[voting])[owners[voting]]
    return votes, owners


@njit(cache=True)
def _claim_cells(
    votes: np.ndarray, owners: np.ndarray, anchors: np.ndarray, spreads: np.ndarray
) -> None:
    height, width = votes.shape
    for symbol in range(len(anchors)):
        x, y = anchors[symbol]
        wide, high = spreads[symbol]
        for row in range(
            max(int((y - 3 * high) / CELL), 0), min(int((y + 3 * high) / CELL) + 2, height)
        ):
            for column in range(
                max(int((x - 3 * wide) / CELL), 0), min(int((x + 3 * wide) / CELL) + 2, width)
            ):
                distance = ((CELL * column - x) / wide) ** 2 + ((CELL * row - y) / high) ** 2
                vote = np.exp(-distance / 2)
                if vote > max(votes[row, column], LEAST_VOTE):
                    votes[row, column], owners[row, column] = vote, symbol


@njit(cache=True)
def mark_bar(steps: np.ndarray, path: np.ndarray) -> None:
    """Writes into the cells along a bar's (n, xy) `path`, unless they are nearer to another bar.

    `steps` is (h, w, 4): x and y to go, whether that is the end, and the distance from the bar.
    """
    xs, ys = path[:, 0].astype(np.float64), path[:, 1].astype(np.float64)
    for column in range(
        max(round(xs[0] / CELL - 0.5), 0), min(round(xs[-1] / CELL) + 1, steps.shape[1])
    ):
        x = float(CELL * column)
        y, next_x = np.interp(x, xs, ys), min(x + REACH, xs[-1])
        for row in range(max(int(y / CELL), 0), min(int(y / CELL) + 2, steps.shape[0])):
            distance = abs(CELL * row - y) + max(xs[0] - x, x - xs[-1], 0)
            if distance < steps[row, column, 3]:
                next_y = np.interp(next_x, xs, ys)
                steps[row, column] = (
                    next_x - x,
                    next_y - CELL * row,
                    1.0 * (next_x == xs[-1]),
                    distance,
                )
