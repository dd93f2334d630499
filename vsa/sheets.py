"""Tables in CSV and TSV files, as spreadsheets save and open them."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from io import StringIO
from pathlib import Path
from typing import Any
from unicodedata import normalize

from vsa.errors import UserError
from vsa.files import atomic_write, read_text

__all__ = ["Sheet", "read_table", "spelling", "write_csv"]

DELIMITERS = ",;\t|"
HEADER_WITHIN = 20  # lines; spreadsheets often have a title above the header
FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")  # the start of what a spreadsheet would run
NUMBER = re.compile(r"-?\d+(\.\d+)?")

Column = str | tuple[str, ...]  # a name, or names of which one will do


@dataclass(frozen=True)
class Sheet:
    columns: dict[str, list[str]]  # by `spelling` of the name; cells have no outer spaces
    lines: list[int]  # where each row starts in the file
    headings: dict[str, str] = field(default_factory=dict)  # each column's name as it was written


def spelling(word: object) -> str:
    """Lower case, single spaces, and one form of each accented or full-width character."""
    return " ".join(normalize("NFKC", str(word)).split()).lower()


def read_table(path: Path, required: Sequence[Column]) -> Sheet:
    """The rows below the first line that has the `required` columns, less the empty ones."""
    text = read_text(path)
    lines = StringIO(text).readlines()
    start, delimiter, written = _find_header(path, lines, required)
    header = [*map(spelling, written)]
    for name in filter(None, header):
        if header.count(name) > 1:
            raise UserError(f"{path} has two columns named {name!r}. Rename one.")
    numbers = []
    columns: list[list[str]] = [[] for _ in header]
    for number, cells in _rows(path, lines, start, delimiter, header):
        numbers.append(number)
        for column, cell in zip(columns, cells, strict=False):
            column.append(cell)
    if "'" in text:
        columns = [[*map(_unguarded, column)] for column in columns]
    named = {name: cells for name, cells in zip(header, columns, strict=True) if name}
    return Sheet(named, numbers, dict(zip(header, written, strict=True)))


def write_csv(
    path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]], encoding: str = "utf-8"
) -> None:
    """Text that a spreadsheet would run gets a leading apostrophe, which `read_table` drops."""
    text = StringIO()
    csv.writer(text).writerows([*map(_guarded, row)] for row in (header, *rows))
    with atomic_write(path) as stream:
        stream.write(text.getvalue().encode(encoding, "replace"))


def _guarded(cell: Any) -> Any:
    is_formula = isinstance(cell, str) and FORMULA.match(cell) and not NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula else cell


def _unguarded(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and FORMULA.match(cell, 1) else cell


def _rows(
    path: Path, lines: list[str], start: int, delimiter: str, header: list[str]
) -> Iterator[tuple[int, list[str]]]:
    """Each row's line and its cells, of which it has at least as many as the header."""
    rows = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    width, number = len(header), start + 1
    try:
        for row in rows:
            cells = [*map(str.strip, row)]
            if any(cells[width:]):
                raise UserError(
                    f"{path}, line {number} has more cells than the header. Put text that holds "
                    f"{delimiter!r} in double quotes."
                )
            cells += [""] * (width - len(cells))
            # Joined files repeat the header.
            is_header = cells[width - 1].lower() == header[-1] and header == [
                *map(spelling, cells[:width])
            ]
            if any(cells) and not is_header:
                yield number, cells
            number = start + rows.line_num + 1
    except csv.Error as error:
        raise UserError(f"{path}, line {number}: {error}. Check its quotation marks.") from error


def _find_header(
    path: Path, lines: list[str], required: Sequence[Column]
) -> tuple[int, str, list[str]]:
    """The header's line number, its delimiter and its names."""
    wanted = [(names,) if isinstance(names, str) else names for names in required]
    for number, line in enumerate(lines[:HEADER_WITHIN], 1):
        for delimiter in DELIMITERS:
            names = {spelling(cell).strip("\"' ") for cell in line.split(delimiter)}
            if all(names.intersection(choices) for choices in wanted):
                [cells] = csv.reader([line], delimiter=delimiter, skipinitialspace=True)
                header = [*map(str.strip, cells)]
                while not header[-1]:
                    header.pop()
                return number, delimiter, header
    needed = " and ".join(choices[0] for choices in wanted)
    raise UserError(
        f"{path} needs a header line with the column{'s' * (len(wanted) > 1)} {needed}."
    )
