"""Each image file's size, turn and hash, found once, and whether boxes agree with them."""

import hashlib
import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from vsa.data import ItemCache, bits_in_use, check_images, digest, is_turned
from vsa.errors import UserError
from vsa.progress import track

logger = logging.getLogger(__name__)

DEEP_SUFFIXES = (".pgm", ".png", ".tif", ".tiff")
SAMPLED = 100
UNTURN = "remove the tag, as in: exiftool -Orientation= FOLDER"


class ImageFacts(NamedTuple):
    size: tuple[int, int]  # width and height, upright
    key: str  # a hash of the file's bytes
    turned: bool  # by its EXIF tag


def check_turns(source: Path, names: Sequence[str], facts: Sequence[ImageFacts]) -> None:
    """Boxes are taken to be drawn on the upright image, but some tools ignore the EXIF tag."""
    if turned := [name for name, each in zip(names, facts, strict=True) if each.turned]:
        logger.warning(
            "%s: %d images, such as %s, are turned upright by their EXIF tag, and their boxes are "
            "taken to be drawn on the upright image. If they were not, %s",
            *(source, len(set(turned)), turned[0], UNTURN),
        )


def check_size(source: Path, name: str, given: Sequence[float], facts: ImageFacts) -> None:
    """Refuses boxes that were drawn on an image of another size."""
    if tuple(given) != facts.size:
        is_unturned = facts.turned and tuple(given) == facts.size[::-1]
        advice = (
            f"Its EXIF tag turns it, and the boxes were drawn on the unturned pixels: {UNTURN}"
            if is_unturned
            else "Export the boxes again for the images as they are now."
        )
        raise UserError(
            f"{source} gives {name} as {given[0]:g}x{given[1]:g}, but the file is "
            f"{facts.size[0]}x{facts.size[1]}. {advice}"
        )


def inspect_images(paths: Sequence[Path]) -> list[ImageFacts]:
    """Refuses missing and damaged files. A file is read once, whichever datasets name it."""
    distinct, cache = [*dict.fromkeys(paths)], ItemCache("image-facts", 3)
    stamps = {path: stamp(path) for path in distinct}
    facts = dict(zip(distinct, cache.get(stamps.values()), strict=True))
    if new := [path for path in distinct if facts[path] is None]:
        sizes = check_images(new, among=len(distinct))
        for path, size in zip(track(new, "Reading images"), sizes, strict=True):
            key = hashlib.sha256(path.read_bytes()).hexdigest()[:32]
            facts[path] = f"{size[0]} {size[1]} {key} {is_turned(path):d}".encode()
        cache.put({stamps[path]: facts[path] or b"" for path in new})
    words = ((facts[path] or b"").decode().split() for path in paths)
    return [ImageFacts((int(w), int(h)), key, turned == "1") for w, h, key, turned in words]


def bits_of_set(paths: Sequence[Path]) -> int:
    """`bits_in_use`, so that all 16-bit images of a set get one scale. Most sets have none."""
    deep = [path for path in paths if path.suffix.lower() in DEEP_SUFFIXES]
    if not bits_in_use(deep[:: len(deep) // SAMPLED + 1]):
        return 0
    cache, key = ItemCache("image-bits", 1), digest([*map(stamp, deep)])
    if not (bits := cache.get([key])[0]):
        cache.put({key: (bits := bytes([bits_in_use(track(deep, "Finding the images' range"))]))})
    return bits[0]


def stamp(path: Path) -> str:
    """A size and a date can be copied to another file, but not its number and time of change."""
    if not is_file(path):  # `check_images` says what is wrong
        return ""
    status = path.stat()  # not `file_stamp`, whose resolving of links is slow for many files
    return digest([path, status.st_size, status.st_mtime_ns, status.st_ino, status.st_ctime_ns])


def is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (`Path.is_file` raises on a name that is too long)
