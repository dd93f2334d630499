"""A split's image files, and the names that other files give them."""

import logging
import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path, PureWindowsPath
from unicodedata import normalize
from urllib.parse import unquote

from vsa.data import IMAGE_SUFFIXES
from vsa.errors import UserError
from vsa.labels.facts import ImageFacts, inspect_images, is_file

logger = logging.getLogger(__name__)

HIDDEN = (".", "__MACOSX", "@eaDir", "$RECYCLE.BIN")
OTHER_PICTURES = (
    *(
        ".pdf",
        ".svg",
        ".eps",
        ".psd",
        ".jp2",
        ".jxl",
        ".exr",
        ".dcm",
        ".nii",
        ".npy",
        ".zip",
        ".gz",
    ),
    *(".dng", ".cr2", ".cr3", ".nef", ".arw", ".mp4", ".mov", ".avi", ".mkv", ".tar", ".parquet"),
)
PLAIN_NAME = re.compile(r"[\w-][\w.-]*(/[\w-][\w.-]*)*", re.ASCII)


class ImageFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._prefixes = [normalize("NFC", f"{p.as_posix()}/") for p in (path, path.resolve())]
        self._plain_names: dict[str, dict[str, list[str]]] = {}  # of each folder looked into

    def name(self, written: str) -> str:
        r"""One spelling for `a/b.png`, `./a/b.png`, `a\b.png` and the file's absolute path."""
        if PLAIN_NAME.fullmatch(written):  # most are, and tables have millions
            return written
        name = PureWindowsPath(normalize("NFC", written.strip())).as_posix()
        return min((name.removeprefix(prefix) for prefix in self._prefixes), key=len)

    def known_name(self, written: str) -> str:
        """`name`, or else that of the one file that differs only by a labelling tool's marks."""
        name = self.name(written)
        if is_file(self.file(name)):
            return name
        home, _, last = name.rpartition("/")
        if home not in self._plain_names:
            self._plain_names[home] = _by_plain_name(self.path / home)
        fitting = self._plain_names[home].get(_plain(last), [])
        # Two exports of one photograph, such as its augmented copies, are not each other.
        is_clear = len(fitting) == 1 and _plain(last) in (unquote(last), fitting[0])
        return f"{home}/{fitting[0]}".removeprefix("/" * (not home)) if is_clear else name

    def exported_name(self, written: str) -> str:
        """The longest end of a path that is in the folder: labelling tools write their own path."""
        name = self.name(written)
        if not is_file(self.file(name)) and ("%" in name or "?d=" in name):
            name = self.name(unquote(name.rpartition("?d=")[2]))
        parts = name.split("/")
        ends = (parts[start:] for start in range(len(parts)))
        inside = ("/".join(end) for end in ends if end[0] and ".." not in end)
        found = next((end for end in map(self.known_name, inside) if is_file(self.file(end))), name)
        # Splits often number their images alike: val/1.png is not the 1.png of train beside it.
        beside = self.path.parent / name
        is_beside = parts[0] not in ("", "..", self.path.name) and is_file(beside)
        return name if is_beside else found

    def file(self, name: str) -> Path:
        """Files that come from macOS have their accents as separate characters."""
        path = self.path / name
        if name.isascii() or is_file(path):
            return path
        path = self.path
        for part in Path(name).parts:
            path /= part if os.path.lexists(path / part) else normalize("NFD", part)
        return path

    def locate(self, written: str) -> Path:
        """The file, also if a table has the absolute path that it had on another machine."""
        path = self.file(self.known_name(written))
        is_foreign = PureWindowsPath(written).anchor and not is_file(path)
        return self.file(self.exported_name(written)) if is_foreign else path

    def inspect(self, names: Sequence[str]) -> list[ImageFacts]:
        return inspect_images([*map(self.file, names)])


def _plain(name: str) -> str:
    """001.png, from Label Studio's cb0618f6-001.png and Roboflow's 001_png.rf.<hash>.jpg."""
    name = re.sub(r"^[0-9a-f]{8}-", "", unquote(name))
    return re.sub(r"_([A-Za-z]{3,4})\.rf\.[0-9A-Za-z]{16,}\.\w+$", r".\1", name)


def _by_plain_name(folder: Path) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    with suppress(OSError, ValueError):
        for path in folder.iterdir():
            found.setdefault(_plain(path.name), []).append(path.name)
    return found


class NameIndex:
    """Finds images by names that may lack folders or a suffix, or start somewhere else."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_stem: dict[str, list[tuple[str, list[str]]]] = {}
        for name in names:
            parts = _backwards(name)
            self._by_stem.setdefault(parts[0], []).append((name, parts))

    def fitting(self, written: str, wholly: bool = False) -> list[str]:
        """Those that end most like `written`. With `wholly`, one path must end in the other."""
        parts, scores = _backwards(written), {}
        for name, known in self._by_stem.get(parts[0], ()):
            shared = sum(takewhile(bool, map(str.__eq__, parts, known)))
            if not wholly or shared == min(len(parts), len(known)):
                scores[name] = shared, name.endswith(written.strip()[-4:]), shared == len(known)
        best = max(scores.values(), default=None)
        return [name for name, score in scores.items() if score == best]


def _backwards(name: str) -> list[str]:
    """A path's parts from the last on, in one spelling and without an image's suffix."""
    text = normalize("NFC", name.strip()).casefold().replace("\\", "/")
    stem, suffix = os.path.splitext(text)  # noqa: PTH122 (a Path is slow for millions of names)
    parts = (stem if suffix in IMAGE_SUFFIXES else text).split("/")[::-1]
    return [part for part in parts if part not in ("", ".", "..")] or [""]


def files_under(root: Path, suffixes: Iterable[str]) -> list[Path]:
    """In order, without the hidden files and folders that systems and archives leave.

    Links to folders are followed, unless they lead to one that is read anyway.
    """
    wanted, found, links, visited = tuple(suffixes), [], [root], set()

    def refuse(error: OSError) -> None:
        raise UserError(f"Cannot read the folder {error.filename}: {error.strerror}.")

    for start in links if root.is_dir() else ():  # the links are added on the way, and come last
        if start != root and root.resolve().is_relative_to(start.resolve()):
            continue
        for folder, folders, names in os.walk(start, onerror=refuse):
            if (real := os.path.realpath(folder)) in visited:
                logger.info("%s is %s, which is read once.", folder, real)
                folders.clear()
                continue
            visited.add(real)
            folders[:] = sorted(name for name in folders if not name.startswith(HIDDEN))
            links += filter(Path.is_symlink, (Path(folder, name) for name in folders))
            kept = (n for n in names if n.lower().endswith(wanted) and not n.startswith("."))
            found += [Path(folder, name) for name in kept]
    return sorted(found, key=Path.as_posix)


def warn_of_skipped(root: Path, files: Iterable[Path]) -> None:
    """Names the files that may hold pictures, but are no images that can be read."""
    if skipped := [path for path in files if path.suffix.lower() in OTHER_PICTURES]:
        kinds = ", ".join(sorted({path.suffix.lower() for path in skipped}))
        logger.warning(
            "%s: skipped %d files that are no images (%s), such as %s.",
            *(root, len(skipped), kinds, skipped[0].relative_to(root)),
        )
