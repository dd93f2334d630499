"""Reading image files."""

import os
import struct
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import cache, lru_cache
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageOps, ImageSequence, ImageStat, TiffImagePlugin

from vsa.errors import UserError
from vsa.limits import MAX_IMAGE_PIXELS, check_limit
from vsa.progress import track

IMAGE_SUFFIXES = (
    *(".avif", ".bmp", ".gif", ".heic", ".heif", ".jfif", ".jpeg", ".jpg", ".pgm", ".png"),
    *(".ppm", ".tif", ".tiff", ".webp"),
)
MALFORMED = (SyntaxError, ValueError, TypeError, struct.error)  # Pillow, on a faulty EXIF block
PNG_SIGNATURE = 8  # bytes
SUBFILE_TYPE, PREVIEW_OR_MASK = ExifTags.Base.NewSubfileType, 0b101  # a TIFF's tag, and its bits
KEPT_WHEN_TURNED = ("transparency", "icc_profile")


class Photo(NamedTuple):
    pixels: np.ndarray  # (H, W, 3) uint8, perhaps reduced
    size: tuple[int, int]  # the upright image's own width and height
    kind: str  # the file's format and colour mode, or "" if it is no file


def read_image(path: str | Path | BinaryIO | Image.Image, bits: int = 0) -> np.ndarray:
    """(H, W, 3) uint8 sRGB, upright, with transparent parts shown on white.

    A file of several pages is refused. `bits` is what `bits_in_use` gives for the image's whole
    set; without it, the image is a set of its own.
    """
    with _open(path) as image:
        return _pixels(image, bits)


def read_reduced(path: Path, side: int | None, bits: int = 0) -> Photo:
    """As `read_image`, but a JPEG is decoded at a fraction of its size, down to about `side`."""
    with _open(path) as image:
        kind, size = f"{image.format} ({image.mode})", image.size
        if side:
            image.draft(None, (side, side))
        width, pixels = image.width, _pixels(image, bits)
    return Photo(pixels, size if pixels.shape[1] == width else size[::-1], kind)


def read_pages(path: str | Path) -> Iterator[np.ndarray]:
    """Each page of a TIFF or frame of an animation, or else the one image, as `read_image` does.

    Light writing on a transparent ground is shown on black, since on white it would be lost.
    """
    with _open(path, pages=True) as image:
        for page in _pages(image):
            image.seek(page)
            _check_page(image, path)
            yield _pixels(image, 0, as_writing=True)


def count_pages(path: str | Path) -> int:
    """How many images `read_pages` gives."""
    with _open(path, pages=True) as image:
        return len(_pages(image))


def bits_in_use(paths: Iterable[Path]) -> int:
    """The bits that the 16-bit images among `paths` fill: 8, 12 or 16, or 0 if there is none.

    Cameras and microscopes keep 12 bits in 16, which would come out all but black.
    """
    bits = 0
    for path in paths:
        with suppress(UserError), _open(path) as image:  # `check_images` says what is wrong
            if image.mode.startswith("I") and (bits := max(bits, _bits(np.asarray(image)))) == 16:
                break
    return bits


def check_images(
    paths: Sequence[Path], among: int = 0, pages: bool = False
) -> list[tuple[int, int]]:
    """Refuses missing or cut-short files before long work, naming the first and their number.

    Returns the (width, height) at which `read_image` will give each. `among` counts the
    dataset's images, if the others are known to be whole. With `pages`, a file may have several,
    and the size is that of the first.
    """
    sizes, problems = [], []
    for path in track(paths, "Checking images"):
        try:
            with _open(path, pages) as image:
                # Reading every byte of a large dataset takes minutes; a PNG's end shows it whole.
                is_plain = image.format == "PNG" and not _has_exif(image) and _ends_plainly(path)
                sizes.append(image.size if is_plain else _upright(image).size)
                for page in _pages(image)[1:]:
                    image.seek(page)
                    _check_page(image, path)
                    image.load()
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


def _pixels(opened: Image.Image, bits: int, as_writing: bool = False) -> np.ndarray:
    image = _upright(opened)
    if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip
        deep = np.asarray(image)
        return np.dstack([(deep >> ((bits or _bits(deep)) - 8)).clip(0, 255).astype(np.uint8)] * 3)
    colors = _in_srgb(image)
    if image.has_transparency_data:
        alpha = image.convert("RGBA").getchannel("A")
        is_light = as_writing and ImageStat.Stat(colors.convert("L"), alpha).median[0] > 200
        ground = Image.new("RGB", image.size, "black" if is_light else "white")
        colors = Image.composite(colors, ground, alpha)
    return np.array(colors)


def _in_srgb(image: Image.Image) -> Image.Image:
    """By the embedded profile, such as a phone's Display P3."""
    mode = {"CMYK": "CMYK", "L": "L", "LA": "L"}.get(image.mode, "RGB")
    plain = image.convert("RGBA" if image.has_transparency_data else mode).convert(mode)
    transform = _to_srgb(image.info.get("icc_profile") or b"", mode)
    return transform.apply(plain) if transform else plain.convert("RGB")


@lru_cache(maxsize=16)
def _to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    with suppress(OSError, ImageCms.PyCMSError):  # none, or one that viewers ignore too
        source = ImageCms.ImageCmsProfile(BytesIO(profile))
        if "srgb" not in ImageCms.getProfileDescription(source).lower():
            return ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
    return None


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


def _bits(pixels: np.ndarray) -> int:
    return next((bits for bits in (8, 12) if pixels.max() < 2**bits), 16)


def _pages(image: Image.Image) -> list[int]:
    """The frames that are pictures of their own, and no preview or depth map of the first."""
    frames = [*range(1 if image.format in ("MPO", "PSD") else getattr(image, "n_frames", 1))]
    if len(frames) > 1 and isinstance(image, TiffImagePlugin.TiffImageFile):
        shown = image.tell()
        # Iterating moves `image` itself from frame to frame.
        kinds = [image.tag_v2.get(SUBFILE_TYPE, 0) for _ in ImageSequence.Iterator(image)]
        frames = [frame for frame, kind in enumerate(kinds) if not kind & PREVIEW_OR_MASK] or [0]
        image.seek(shown)
    return frames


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
def _open(
    source: str | Path | BinaryIO | Image.Image, pages: bool = False
) -> Iterator[Image.Image]:
    name = source if isinstance(source, str | Path) else "in memory"
    _add_heif()  # whatever the name, since phones' HEIC files often end in .jpg
    try:
        with (
            nullcontext(source) if isinstance(source, Image.Image) else Image.open(source) as image
        ):
            _check_page(image, name)
            if not pages and (count := len(_pages(image))) > 1:
                raise ValueError(f"it has {count} pages or frames; save each as a file of its own")
            yield image
    except Image.DecompressionBombError as error:
        raise UserError(f"{name} is over the limit of {MAX_IMAGE_PIXELS:,} pixels.") from error
    except (OSError, EOFError, *MALFORMED) as error:
        reason = getattr(error, "strerror", None) or error
        raise UserError(f"Cannot read the image {name}: {reason}.") from error


def _check_page(image: Image.Image, name: str | Path) -> None:
    check_limit(f"The image {name}", image.width * image.height, "pixels", MAX_IMAGE_PIXELS)
    # Pillow opens the 16 bits of these two formats as 32.
    if image.mode == "F" or (image.mode == "I" and image.format not in ("PNG", "PPM")):
        raise ValueError("its 32-bit pixels have no fixed range; save it with 8 or 16 bits")
