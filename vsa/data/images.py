"""Reading image files."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from vsa.errors import UserError
from vsa.limits import MAX_IMAGE_PIXELS, check_limit
from vsa.progress import track

PNG_END = b"IEND\xaeB`\x82"


def read_image(path: str | Path | Image.Image) -> np.ndarray:
    """An image file as `upright_rgb` gives it."""
    return upright_rgb(path)


def upright_rgb(source: str | Path | Image.Image) -> np.ndarray:
    """(H, W, 3) uint8 RGB, upright, with transparent parts shown on white."""
    with _open(source) as opened:
        image = ImageOps.exif_transpose(opened)
        if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        if image.has_transparency_data:
            white = Image.new("RGBA", image.size, "white")
            image = Image.alpha_composite(white, image.convert("RGBA"))
        return np.array(image.convert("RGB"))


def check_images(paths: Sequence[Path], among: int = 0) -> list[tuple[int, int]]:
    """Refuses missing or cut-short files before long work, naming the first and their number.

    Returns the (width, height) at which `read_image` will give each. `among` counts the
    dataset's images, if the others are known to be whole.
    """
    sizes, problems = [], []
    for path in track(paths, "Checking images"):
        try:
            with _open(path) as image:
                # Reading every byte of a large dataset takes minutes; a PNG's end shows it whole.
                is_plain = image.format == "PNG" and not _has_exif(image) and _ends_whole(path)
                sizes.append(image.size if is_plain else ImageOps.exif_transpose(image).size)
        except UserError as error:
            problems.append(error)
    if problems:
        raise UserError(
            f"{problems[0]} {len(problems)} of {among or len(paths)} images are affected."
        )
    return sizes


def _has_exif(png: Image.Image) -> bool:
    return bool(Image.Image.getexif(png))  # a PNG's own `getexif` decodes the pixels


def _ends_whole(png: Path) -> bool:
    with png.open("rb", buffering=0) as stream:
        stream.seek(-len(PNG_END), os.SEEK_END)
        return stream.read() == PNG_END


@contextmanager
def _open(source: str | Path | Image.Image) -> Iterator[Image.Image]:
    name = "in memory" if isinstance(source, Image.Image) else source
    try:
        with (
            nullcontext(source) if isinstance(source, Image.Image) else Image.open(source) as image
        ):
            check_limit(f"The image {name}", image.width * image.height, "pixels", MAX_IMAGE_PIXELS)
            # Pillow opens the 16 bits of these two formats as 32.
            if image.mode == "F" or (image.mode == "I" and image.format not in ("PNG", "PPM")):
                raise ValueError("its 32-bit pixels have no fixed range; save it with 8 or 16 bits")
            yield image
    except Image.DecompressionBombError as error:
        raise UserError(f"{name} is over the limit of {MAX_IMAGE_PIXELS:,} pixels.") from error
    except (OSError, SyntaxError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise UserError(f"Cannot read the image {name}: {reason}.") from error
