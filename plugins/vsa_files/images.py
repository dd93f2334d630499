"""A split's image files, and the names that other files give them."""

import hashlib
import os
import re
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from typing import NamedTuple
from unicodedata import normalize

from vsa.data import ItemCache, check_images, digest
from vsa.progress import track

PLAIN_NAME = re.compile(r"[\w-][\w.-]*(/[\w-][\w.-]*)*", re.ASCII)
IMAGE_SUFFIXES = (
    ".jpg",
    ".jpeg",
    ".png",
    ".bmp",
    ".gif",
    ".tif",
    ".tiff",
    ".webp",
    ".heic",
    ".ppm",
)


class ImageFacts(NamedTuple):
    size: tuple[int, int]  # width and height, upright
    key: str  # a hash of the file's bytes


class ImageFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._prefixes = [normalize("NFC", f"{p.as_posix()}/") for p in (path, path.resolve())]

    def name(self, written: str) -> str:
        r"""One spelling for `a/b.png`, `./a/b.png`, `a\b.png` and the file's absolute path."""
        if PLAIN_NAME.fullmatch(written):  # most are, and tables have millions
            return written
        name = PureWindowsPath(normalize("NFC", written.strip())).as_posix()
        return min((name.removeprefix(prefix) for prefix in self._prefixes), key=len)

    def exported_name(self, written: str) -> str:
        """The longest end of a path that is in the folder: labelling tools write their own path."""
        name = self.name(written)
        parts = name.split("/")
        ends = (parts[start:] for start in range(len(parts)))
        inside = ("/".join(end) for end in ends if end[0] and ".." not in end)
        found = next((end for end in inside if _is_file(self.file(end))), name)
        # Splits often number their images alike: val/1.png is not the 1.png of train beside it.
        beside = self.path.parent / name
        is_beside = parts[0] not in ("", "..", self.path.name) and _is_file(beside)
        return name if is_beside else found

    def file(self, name: str) -> Path:
        """Files that come from macOS have their accents as separate characters."""
        path = self.path / name
        if name.isascii() or _is_file(path):
            return path
        path = self.path
        for part in Path(name).parts:
            path /= part if os.path.lexists(path / part) else normalize("NFD", part)
        return path

    def locate(self, written: str) -> Path:
        return self.file(self.name(written))

    def inspect(self, names: Sequence[str]) -> list[ImageFacts]:
        return inspect_images([*map(self.file, names)])


def inspect_images(paths: Sequence[Path]) -> list[ImageFacts]:
    """Refuses missing and damaged files. A file is read once, whichever datasets name it."""
    distinct, cache = [*dict.fromkeys(paths)], ItemCache("image-facts", 1)
    # `check_images` says what is wrong with a file that is not there.
    stamps = {path: digest(_is_file(path) and _stamp(path)) for path in distinct}
    facts = dict(zip(distinct, cache.get(stamps.values()), strict=True))
    if new := [path for path in distinct if facts[path] is None]:
        sizes = check_images(new, among=len(distinct))
        for path, size in zip(track(new, "Reading images"), sizes, strict=True):
            key = hashlib.sha256(path.read_bytes()).hexdigest()[:32]
            facts[path] = f"{size[0]} {size[1]} {key}".encode()
        cache.put({stamps[path]: facts[path] or b"" for path in new})
    words = ((facts[path] or b"").decode().split() for path in paths)
    return [ImageFacts((int(width), int(height)), key) for width, height, key in words]


def _stamp(path: Path) -> tuple[str, int, int]:
    status = path.stat()  # not `file_stamp`, whose resolving of links is slow for many files
    return str(path), status.st_size, status.st_mtime_ns


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (`Path.is_file` raises on a name that is too long)
