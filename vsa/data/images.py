"""Reading image files."""

import logging
import os
import struct
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import cache
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps

from vsa.errors import UserError
from vsa.limits import MAX_IMAGE_PIXELS, check_limit
from vsa.progress import track

logger = logging.getLogger(__name__)

IMAGE_SUFFIXES = (
    *(".avif", ".bmp", ".gif", ".heic", ".heif", ".jfif", ".jpeg", ".jpg", ".pgm", ".png"),
    *(".ppm", ".tif", ".tiff", ".webp"),
)
MALFORMED = (SyntaxError, ValueError, TypeError, struct.error)  # Pillow, on a faulty EXIF block
PNG_SIGNATURE = 8  # bytes
KEPT_WHEN_TURNED = ("transparency", "icc_profile")


def read_image(path: str | Path | Image.Image) -> np.ndarray:
    """(H, W, 3) uint8 RGB, upright, with transparent parts shown on white."""
    with _open(path) as opened:
        image = _upright(opened)
        if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip
            image = Image.fromarray(_eight_bits(np.asarray(image)))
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
                is_plain = image.format == "PNG" and not _has_exif(image) and _ends_plainly(path)
                sizes.append(image.size if is_plain else _upright(image).size)
        except UserError as error:
            problems.append(error)
    if problems:
        raise UserError(
            f"{problems[0]} {len(problems)} of {among or len(paths)} images are affected."
        )
    return sizes


def is_turned(path: Path) -> bool:
    """Whether `read_image` turns or mirrors the stored pixels, as the file's EXIF tag says."""
    with _open(path) as image:
        return _orientation(image) in range(2, 9)


def _upright(image: Image.Image) -> Image.Image:
    image.load()
    if (orientation := _orientation(image)) == 1:
        return image
    # Pillow writes the other tags back, and fails on a faulty one, so it is given only this.
    bare = image.copy()
    bare.info = {key: value for key, value in image.info.items() if key in KEPT_WHEN_TURNED}
    bare.getexif()[ExifTags.Base.Orientation] = orientation
    return ImageOps.exif_transpose(bare) or bare


def _orientation(image: Image.Image) -> int:
    with suppress(*MALFORMED), warnings.catch_warnings(action="ignore"):  # as viewers ignore it
        return image.getexif().get(ExifTags.Base.Orientation, 1)
    return 1


def _eight_bits(pixels: np.ndarray) -> np.ndarray:
    """Cameras and microscopes keep 12 bits in 16, which would come out all but black."""
    has_twelve_bits = 0 < pixels.max() < 2**12
    if has_twelve_bits:
        _warn_of_twelve_bits()
    return (pixels >> (4 if has_twelve_bits else 8)).astype(np.uint8)


@cache
def _warn_of_twelve_bits() -> None:
    logger.warning("16-bit images with no value above 4,095 are read as 12-bit images.")


def _has_exif(png: Image.Image) -> bool:
    return any("exif" in str(key).lower() or "xmp" in str(key).lower() for key in png.info)


def _ends_plainly(png: Path) -> bool:
    """Whether the file's last chunk follows its pixels at once. EXIF may stand between them."""
    with png.open("rb", buffering=0) as stream:
        stream.seek(PNG_SIGNATURE)
        has_pixels = False
        while len(header := stream.read(8)) == 8:
            length, kind = struct.unpack(">I4s", header)
            if has_pixels and kind != b"IDAT":
                return kind == b"IEND"
            has_pixels |= kind == b"IDAT"
            stream.seek(length + 4, os.SEEK_CUR)
    return False


@cache
def _add_heif() -> None:
    from pillow_heif import register_heif_opener

    register_heif_opener()


@contextmanager
def _open(source: str | Path | Image.Image) -> Iterator[Image.Image]:
    name = "in memory" if isinstance(source, Image.Image) else source
    if str(source).lower().endswith((".heic", ".heif")):
        _add_heif()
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
