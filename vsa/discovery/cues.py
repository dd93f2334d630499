"""An object's surroundings, box, light and file, as a few numbers for each cue."""

from collections.abc import Callable

import numpy as np
from PIL import Image

from vsa.data import Photo

WORKING_SIDE = 384  # pixels
BORDER = 1 / 16  # of each side; where objects have no boxes, this stands for the background
MIN_BACKGROUND = 0.05  # of the image
# From RGB to brightness, red against green, and blue against yellow.
OPPONENTS = np.array([[1 / 3, 1, -0.5], [1 / 3, -1, -0.5], [1 / 3, 0, 1]], np.float32)

# A feature's name completes "cube ... than ball", or else starts with an underscore.
Features = dict[str, float]


def measure_cues(
    photo: Photo | None, boxes: np.ndarray | None
) -> Callable[[int], dict[str, Features]]:
    """The cues of each object of one image. `boxes` (n, 4) are shares of its sides."""
    shared: dict[str, Features] = {}
    if photo is not None:
        colors = photo.pixels.astype(np.float32) @ OPPONENTS  # (H, W, 3)
        shared = {
            "background": _background(colors, boxes),
            "image size": _extent(*photo.size, "has {} images"),
            "file type": {f"is more often saved as {photo.kind}": 1.0} if photo.kind else {},
        }

    def of_object(index: int) -> dict[str, Features]:
        cues, box = dict(shared), None if boxes is None else boxes[index]
        if box is not None:
            x, y = (box[:2] + box[2:]) / 2
            size = (box[2:] - box[:2]) * (photo.size if photo else 1)
            cues["box position"] = {"lies further left": -x, "lies further up": -y}
            cues["box shape"] = _extent(size[0], size[1], "has {} boxes")
        if photo is not None:
            gray = colors[..., 0] if box is None else colors[..., 0][_region(box, colors)]
            cues["brightness"] = {"is brighter": gray.mean()}
            cues["sharpness"] = {"is sharper": detail(gray).mean() / (gray.std() + 1)}
        return cues

    return of_object


def pixel_box(box: np.ndarray, width: int, height: int) -> tuple[int, int, int, int]:
    """A box of shares as whole pixels, inside the image and at least one pixel each way."""
    left, top = (np.clip(box[:2] * (width, height), 0, (width - 1, height - 1))).round().astype(int)
    right, bottom = np.clip(
        (box[2:] * (width, height)).round(), (left + 1, top + 1), (width, height)
    )
    return int(left), int(top), int(right), int(bottom)


def reduce_to(pixels: np.ndarray, side: int | None) -> np.ndarray:
    if side is None or max(pixels.shape[:2]) <= side:
        return pixels
    image = Image.fromarray(pixels)
    image.thumbnail((side, side), Image.Resampling.BILINEAR)
    return np.asarray(image)


def _background(colors: np.ndarray, boxes: np.ndarray | None) -> Features:
    outside = np.full(colors.shape[:2], boxes is not None)
    for box in () if boxes is None else boxes:
        outside[_region(box + 0.1 * (box - box[[2, 3, 0, 1]]), colors)] = False  # with its fringe
    cells: Features = {}
    if outside.mean() < MIN_BACKGROUND:
        outside[:], cells = True, _border_cells(colors)
        outside[_region(np.array([BORDER, BORDER, 1 - BORDER, 1 - BORDER]), colors)] = False
        outside[0] = True  # an image of a few pixels has no border
    values, texture = colors[outside], detail(colors[..., 0])[outside]
    brightness, red, blue = values.mean(0)
    return {
        "has a brighter background": brightness,
        "has a redder, less green background": red,
        "has a bluer, less yellow background": blue,
        "has a more uneven background": values[:, 0].std(),
        "has a more textured background": texture.mean(),
        **cells,
        # Medians, which an object that reaches into the border does not move.
        **dict(zip(("_light", "_red", "_blue"), np.median(values[::3], axis=0), strict=True)),
        "_texture": np.median(texture),
    }


def _border_cells(colors: np.ndarray) -> Features:
    """The colour of each corner and side, which shows a watermark or a horizon."""
    rows, columns = (
        [slice(edge), slice(edge, max(side - edge, edge + 1)), slice(-edge, None)]
        for side in colors.shape[:2]
        for edge in [max(int(BORDER * side), 1)]
    )
    cells = [colors[r, c] for r in rows for c in columns]
    means = [cell.sum((0, 1)) / max(cell[..., 0].size, 1) for cell in cells[:4] + cells[5:]]
    return {f"_{index}": value for index, value in enumerate(np.concatenate(means))}


def _extent(width: float, height: float, phrase: str) -> Features:
    return {
        phrase.format("wider"): width,
        phrase.format("taller"): height,
        phrase.format("more upright"): height / max(width + height, 1e-9),
    }


def detail(gray: np.ndarray) -> np.ndarray:
    """(H, W) the size of the Laplacian."""
    around = np.pad(gray, 1, "edge")
    neighbours = around[:-2, 1:-1] + around[2:, 1:-1] + around[1:-1, :-2] + around[1:-1, 2:]
    return np.abs(neighbours - 4 * gray)


def _region(box: np.ndarray, image: np.ndarray) -> tuple[slice, slice]:
    height, width = image.shape[:2]
    left, top, right, bottom = pixel_box(box, width, height)
    return slice(top, bottom), slice(left, right)
