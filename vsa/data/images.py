"""Reading image files."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from vsa.errors import UserError
from vsa.limits import MAX_IMAGE_PIXELS, check_limit
from vsa.progress import track


def read_image(path: str | Path) -> np.ndarray:
    """(H, W, 3) uint8 RGB, upright, with transparent parts shown on white."""
    with _open(path) as opened:
        image = ImageOps.exif_transpose(opened)
        if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        if image.has_transparency_data:
            white = Image.new("RGBA", image.size, "white")
            image = Image.alpha_composite(white, image.convert("RGBA"))
        return np.array(image.convert("RGB"))


def check_images(paths: Sequence[Path]) -> None:
    """Refuses missing or cut-short files before long work, naming the first and their number."""
    problems = []
    for path in track(paths, "Checking images"):
        try:
            with _open(path) as image:
                if image.format == "PNG":
                    image.verify()  # checksums find a cut-short PNG without decoding it
                else:
                    image.draft("L", (1, 1))
                    image.load()
        except UserError as error:
            problems.append(error)
    if problems:
        raise UserError(f"{problems[0]} {len(problems)} of {len(paths)} images are affected.")


@contextmanager
def _open(path: str | Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path) as image:
            check_limit(str(path), image.width * image.height, "pixels", MAX_IMAGE_PIXELS)
            yield image
    except Image.DecompressionBombError as error:
        raise UserError(f"{path} is over the limit of {MAX_IMAGE_PIXELS:,} pixels.") from error
    except (OSError, SyntaxError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise UserError(f"Cannot read the image {path}: {reason}.") from error
