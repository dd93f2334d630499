"""The pages that `vsa read` is given, one at a time."""

from __future__ import annotations

import logging
import os
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vsa import UserError
from vsa.data import IMAGE_SUFFIXES, count_pages, read_pages
from vsa.files import is_trace
from vsa_reading.marking.pdf import count_pdf_pages, read_pdf_page

logger = logging.getLogger(__name__)

SUFFIXES = (*IMAGE_SUFFIXES, ".pdf")


class Picture(NamedTuple):
    path: Path
    name: Path  # below the folder that was given, and longer where two files would share it
    page: int  # from 1; 0 in a file of one page
    in_subfolder: bool

    def __str__(self) -> str:
        return f"{self.path}, page {self.page}" if self.page else str(self.path)

    def named(self, suffix: str) -> str:
        return f"{self.name}{f'-{self.page}' if self.page else ''}{suffix}"


def find_pictures(
    given: Sequence[Path], is_output: Callable[[Path], bool]
) -> tuple[list[Picture], list[str]]:
    """Each page of each file once, and a warning about all else that a folder holds."""
    names: dict[Path, Path] = {}
    skipped: list[str] = []
    for root in given:
        if not root.exists():
            raise UserError(f"{root} does not exist.")
        if not root.is_dir():
            names.setdefault(root, Path(root.name))
        elif found := [*_files_in(root, set(), is_output, skipped)]:
            names |= {path: path.relative_to(root) for path in found}
        else:
            raise UserError(f"The folder {root} holds no images or PDFs.")
    for warning in skipped:
        logger.warning(warning)
    firsts = {path.resolve(): path for path in reversed(names)}
    names = {path: name for path, name in names.items() if firsts[path.resolve()] == path}
    distinct = names
    # Two files, or two pupils' folders, that were found under one name.
    places = {
        (name.parts[0], path.absolute().parents[len(name.parts) - 1])
        for path, name in names.items()
    }
    if len({first for first, _ in places}) < len(places):
        common = os.path.commonpath([path.resolve() for path in names])
        distinct = {path: path.resolve().relative_to(common) for path in names}
    return [
        Picture(path, distinct[path], page if count > 1 else 0, len(names[path].parts) > 1)
        for path, count in zip(names, map(_count, names), strict=True)
        for page in range(1, count + 1)
    ], skipped


def load_pictures(pictures: Sequence[Picture]) -> Iterator[np.ndarray | UserError]:
    """The pixels of each picture, or why there are none."""
    for path, pages in groupby(pictures, lambda picture: picture.path):
        frames = read_pages(path)
        for index, _ in enumerate(pages):
            try:
                yield read_pdf_page(path, index) if _is_pdf(path) else next(frames)
            except UserError as error:
                yield error
            except StopIteration:
                yield UserError(f"Cannot read {path} beyond its damaged page.")


def _is_pdf(path: Path) -> bool:
    return path.suffix.lower() == ".pdf"


def _count(path: Path) -> int:
    try:
        return count_pdf_pages(path) if _is_pdf(path) else count_pages(path)
    except UserError:
        return 1  # reading it fails again, in its place among the marks


def _files_in(
    folder: Path, seen: set[Path], is_output: Callable[[Path], bool], skipped: list[str]
) -> Iterator[Path]:
    seen.add(folder.resolve())
    try:
        paths = sorted(folder.iterdir(), key=_by_number)
    except OSError as error:
        skipped.append(f"Skipped {folder}: {error.strerror}.")
        return
    for path in paths:
        if path.name.startswith("."):
            reason = "it is hidden"
        elif not path.exists():
            reason = "it is a link that leads nowhere"
        elif path.is_dir():
            yield from () if path.resolve() in seen else _files_in(path, seen, is_output, skipped)
            continue
        elif is_output(path):
            continue
        elif path.suffix.lower() not in SUFFIXES or not path.is_file():
            reason = "it is not named as an image or PDF"
        elif os.access(path, os.R_OK) and is_trace(path):
            reason = "it is a trace"
        else:
            yield path
            continue
        skipped.append(f"Skipped {path}: {reason}.")


def _by_number(path: Path) -> str:
    """Puts page 2 before page 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name)
