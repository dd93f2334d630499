"""Where `vsa read` writes. None of these files is ever one of the user's."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from vsa import UserError
from vsa.files import check_trace_file, is_trace, is_users_own
from vsa.sheets import read_table
from vsa_reading.marking.marks import Row
from vsa_reading.marking.pictures import SUFFIXES, Picture
from vsa_reading.marking.report import TITLE

FILE_SUFFIXES = (*SUFFIXES, ".html", ".json", ".ods", ".tsv", ".txt", ".xls", ".xlsx")
TABLES = (Row._fields, Row._fields[: Row._fields.index("pupil")])  # release 0.2 wrote the second


class Outputs(NamedTuple):
    table: Path | None = None
    report: Path | None = None
    pages: Path | None = None

    def holds(self, path: Path) -> bool:
        """Whether an earlier run with the same `--output` wrote the file."""
        if self.pages and path.resolve().is_relative_to(self.pages.resolve()):
            return is_trace(path)
        return any(file and file.resolve() == path.resolve() for file in (self.table, self.report))

    def plan_pages(self, pictures: Sequence[Picture]) -> dict[Picture, Path]:
        if not self.pages:
            return {}
        # A PNG of a photograph is large, and slow to write.
        files = {picture: self.pages / picture.named(".jpg") for picture in pictures}
        inputs = {picture.path.resolve() for picture in pictures}
        for file in files.values():
            _refuse(file, (file.exists() and not is_trace(file)) or file.resolve() in inputs)
        return files


def plan_outputs(output: Path | None) -> Outputs:
    if output is None:
        return Outputs()
    if output.suffix.lower() == ".csv" and not output.is_dir():
        _check_table(output)
        return Outputs(output)
    if not output.is_dir() and (output.exists() or output.suffix.lower() in FILE_SUFFIXES):
        raise UserError(f"--output {output} must be a folder, or a table that ends in .csv.")
    _check_table(table := output / "marks.csv")
    _refuse(report := output / "report.html", is_users_own(report, f"<title>{TITLE} · vsa"))
    _refuse(pages := output / "pages", pages.is_file())
    return Outputs(table, report, pages)


def plan_traces(trace: Path | None, pictures: Sequence[Picture], many: bool) -> dict[Picture, Path]:
    if trace is None:
        return {}
    if many and (trace.suffix.lower() == ".png" or trace.is_file()):
        raise UserError(f"--trace {trace} must name a folder, for many images or pages.")
    if trace.resolve() in {each.path.resolve().parent for each in pictures}:
        raise UserError(f"--trace {trace} holds the images. Keep their traces apart.")
    files = [trace / each.named(".png") for each in pictures] if many else [trace]
    if {file.resolve() for file in files} & {each.path.resolve() for each in pictures}:
        raise UserError(f"--trace {trace} would overwrite an image. Choose another name.")
    for file in files:
        check_trace_file(file)
    return dict(zip(pictures, files, strict=True))


def _refuse(path: Path, is_taken: bool) -> None:
    if is_taken:
        raise UserError(f"--output would overwrite {path}. Choose a new --output.")


def _check_table(path: Path) -> None:
    try:
        is_ours = not path.exists() or tuple(read_table(path, TABLES[1]).columns) in TABLES
    except UserError:
        is_ours = not path.stat().st_size
    if not is_ours:
        raise UserError(f"{path} holds another table. Choose a new --output.")
