"""The pictures that `vsa read` is given, and where their traces go."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from vsa import UserError
from vsa.data import IMAGE_SUFFIXES, check_images, count_pages
from vsa.files import check_trace_file, is_trace

logger = logging.getLogger(__name__)


class Picture(NamedTuple):
    path: Path
    name: Path  # below the folder that was given
    page: int  # from 1; 0 in a file of one page

    def __str__(self) -> str:
        return f"{self.path}, page {self.page}" if self.page else str(self.path)


def find_pictures(given: list[Path]) -> list[Picture]:
    """Each page of each image once. Whatever else a folder holds is named as skipped."""
    names: dict[Path, Path] = {}
    for root in given:
        if not root.is_dir():
            names.setdefault(root, Path(root.name))
        elif found := {path: path.relative_to(root) for path in _images_in(root, set())}:
            names |= found
        else:
            raise UserError(f"The folder {root} holds no images.")
    firsts = {path.resolve(): path for path in reversed(names)}
    paths = [path for path in names if firsts[path.resolve()] == path]
    check_images(paths, pages=True)
    return [
        Picture(path, names[path], page if count > 1 else 0)
        for path, count in zip(paths, map(count_pages, paths), strict=True)
        for page in range(1, count + 1)
    ]


def _images_in(folder: Path, seen: set[Path]) -> Iterator[Path]:
    seen.add(folder.resolve())
    for path in sorted(folder.iterdir()):
        if path.name.startswith("."):
            reason = "it is hidden"
        elif not path.exists():
            reason = "it is a link that leads nowhere"
        elif path.is_dir():
            yield from () if path.resolve() in seen else _images_in(path, seen)
            continue
        elif path.suffix.lower() not in IMAGE_SUFFIXES or not path.is_file():
            is_pdf = path.suffix.lower() == ".pdf"
            reason = "save its pages as images first" if is_pdf else "it is not named as an image"
        elif is_trace(path):
            reason = "it is a trace"
        else:
            yield path
            continue
        logger.warning("Skipped %s: %s.", path, reason)


def plan_traces(trace: Path, pictures: list[Picture], many: bool) -> dict[Picture, Path]:
    """The file for each picture's trace. None of them is a file of the user's."""
    if many and (trace.suffix.lower() == ".png" or trace.is_file()):
        raise UserError(f"--trace {trace} must name a folder, for many images or pages.")
    if trace.resolve() in {each.path.resolve().parent for each in pictures}:
        raise UserError(f"--trace {trace} holds the images. Keep their traces apart.")
    names = (f"{each.name}{f'-{each.page}' if each.page else ''}.png" for each in pictures)
    files = [trace / name for name in names] if many else [trace]
    if len(set(files)) < len(files):
        raise UserError("Two images have one name, so --trace cannot keep both. Rename one.")
    if {file.resolve() for file in files} & {each.path.resolve() for each in pictures}:
        raise UserError(f"--trace {trace} would overwrite an image. Choose another name.")
    for file in files:
        check_trace_file(file)
    return dict(zip(pictures, files, strict=True))
