"""A split's image files."""

from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from vsa.data import cached_folder, check_images, digest, file_stamp
from vsa.files import read_json, write_json


def image_key(name: str) -> str:
    r"""One spelling for `a/b.png`, `./a/b.png` and `a\b.png`."""
    return PureWindowsPath(name.strip()).as_posix()


def survey_images(paths: Sequence[Path]) -> tuple[str, list[list[int]]]:
    """A fingerprint of the files, and each one's [width, height]. Refuses any that is damaged."""
    fingerprint = digest([_stamp(path) for path in paths])

    def measure(folder: Path) -> None:
        write_json(folder / "sizes.json", check_images(paths))

    return fingerprint, read_json(cached_folder("image-sizes", fingerprint, measure) / "sizes.json")


def _stamp(path: Path) -> object:
    try:
        return file_stamp(path)
    except (OSError, ValueError):
        return None  # `check_images` says what is wrong
