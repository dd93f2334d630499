"""A split's image files, and the names that other files give them."""

import os
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from unicodedata import normalize

from vsa.data import cached_folder, check_images, digest, file_stamp
from vsa.files import read_json, write_json


class ImageFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._prefixes = [normalize("NFC", f"{p.as_posix()}/") for p in (path, path.resolve())]

    def name(self, written: str) -> str:
        r"""One spelling for `a/b.png`, `./a/b.png`, `a\b.png` and the file's absolute path."""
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

    def survey(self, names: Sequence[str]) -> tuple[str, list[list[int]]]:
        """A fingerprint of the files, and each one's [width, height]. Refuses damaged ones."""
        paths = [self.file(name) for name in names]
        # `check_images` says what is wrong with a file that is not there.
        fingerprint = digest([_is_file(path) and file_stamp(path) for path in paths])

        def measure(folder: Path) -> None:
            write_json(folder / "sizes.json", check_images(paths))

        folder = cached_folder("image-sizes", fingerprint, measure)
        return fingerprint, read_json(folder / "sizes.json")


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (`Path.is_file` raises on a name that is too long)
