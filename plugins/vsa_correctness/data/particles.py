"""Two particles of equal mass that collide elastically, seen in three frames."""

from itertools import cycle

import numpy as np

COLOURS = {"yellow": (255, 255, 0), "red": (255, 0, 0)}
FRAME_SIZE = 50
RADIUS = 4.5
SPEEDS = (4.0, 12.0)
TIMES = (0.0, 1.0, 2.0)
BACKGROUND_NOISE = 64


def advance(
    positions: np.ndarray, velocities: np.ndarray, time: float
) -> tuple[np.ndarray, np.ndarray]:
    """Positions and velocities, each (particle, xy), after `time` seconds."""
    gap, closing = positions[1] - positions[0], velocities[1] - velocities[0]
    # They touch at the first root of |gap + closing t| = 2 RADIUS.
    approach = gap @ closing
    discriminant = approach**2 - (closing @ closing) * (gap @ gap - (2 * RADIUS) ** 2)
    will_touch = approach < 0 and discriminant > 0
    contact = (-approach - np.sqrt(discriminant)) / (closing @ closing) if will_touch else np.inf
    if contact > time:
        return positions + velocities * time, velocities
    normal = (gap + closing * contact) / (2 * RADIUS)
    impulse = (closing @ normal) * normal
    rebound = velocities + np.stack([impulse, -impulse])
    return positions + velocities * contact + rebound * (time - contact), rebound


def _scatter(rng: np.random.Generator) -> np.ndarray:
    """Two positions inside a frame that do not overlap."""
    while True:
        positions = rng.uniform(RADIUS, FRAME_SIZE - RADIUS, (2, 2))
        if np.linalg.norm(positions[1] - positions[0]) > 2 * RADIUS:
            return positions


def physical_track(rng: np.random.Generator) -> np.ndarray:
    """(frame, particle, xy) of two particles that head for each other and stay in view."""
    while True:
        start = _scatter(rng)
        heading = (start[::-1] - start) / np.linalg.norm(start[1] - start[0])
        velocities = heading * rng.uniform(*SPEEDS, (2, 1))
        track = np.stack([advance(start, velocities, time)[0] for time in TIMES])
        if track.min() >= RADIUS and track.max() <= FRAME_SIZE - RADIUS:
            return track


def mixed_track(rng: np.random.Generator) -> np.ndarray:
    """Half the time a physical track; otherwise every frame is placed on its own."""
    if rng.random() < 0.5:
        return physical_track(rng)
    return np.stack([_scatter(rng) for _ in TIMES])


def image_centres(track: np.ndarray) -> np.ndarray:
    """(6, xy) centres, frame by frame, once the frames are laid side by side."""
    origins = np.array([(FRAME_SIZE * frame, 0) for frame in range(len(TIMES))])
    return (track + origins[:, None]).reshape(-1, 2)


def draw_track(track: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(50, 150, 3) uint8: the frames side by side, over dim noise."""
    shape = (FRAME_SIZE, FRAME_SIZE * len(TIMES), 3)
    image = rng.integers(BACKGROUND_NOISE, size=shape, dtype=np.uint8)
    rows, columns = np.arange(shape[0])[:, None] + 0.5, np.arange(shape[1]) + 0.5
    for (x, y), colour in zip(image_centres(track), cycle(COLOURS.values())):
        down, across = (slice(max(int(at - RADIUS), 0), int(at + RADIUS) + 1) for at in (y, x))
        inside = (columns[across] - x) ** 2 + (rows[down] - y) ** 2 <= RADIUS**2
        image[down, across][inside] = colour
    return image
