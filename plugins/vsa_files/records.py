"""Reads a table of records from CSV, TSV, JSON or JSON Lines."""

import csv
import json
from collections.abc import Iterator, Sequence
from io import StringIO
from pathlib import Path
from typing import Any, NamedTuple

from vsa.errors import UserError
from vsa.files import read_json, read_text
from vsa_files.spelling import spelling

DELIMITERS = ",;\t|"
HEADER_WITHIN = 20  # lines; spreadsheets often have a title above the header


class Record(NamedTuple):
    number: int  # its line, or in a JSON list its position from 1
    place: str  # "train.csv, line 7", for messages
    fields: dict[str, Any]  # by lower-case name


def read_records(path: Path, required: Sequence[str]) -> list[Record]:
    """The file's records. A CSV file's header is the first line with the `required` columns."""
    suffix = path.suffix.lower()
    if suffix == ".json":
        return list(_read_json(path))
    if suffix in (".jsonl", ".ndjson"):
        return list(_read_json_lines(path))
    if suffix in (".csv", ".tsv", ".txt"):
        return list(_read_table(path, required))
    raise UserError(f"Cannot read {path}. Save it as .csv, .tsv, .json or .jsonl.")


def _read_json(path: Path) -> Iterator[Record]:
    content = read_json(path)
    entries = content.get("questions") if isinstance(content, dict) else content
    if not isinstance(entries, list):
        raise UserError(f'{path} must hold a list, or {{"questions": [...]}}.')
    for number, entry in enumerate(entries, 1):
        yield _record(number, f"{path}, entry {number}", entry)


def _read_json_lines(path: Path) -> Iterator[Record]:
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            place = f"{path}, line {number}"
            try:
                yield _record(number, place, json.loads(line))
            except (ValueError, RecursionError) as error:
                raise UserError(f"{place} is not valid JSON: {error}.") from error


def _record(number: int, place: str, entry: Any) -> Record:
    if not isinstance(entry, dict):
        raise UserError(f'{place} must be an object, as in {{"image": ..., "question": ...}}.')
    # NaN, which equals nothing, is how pandas leaves an empty cell.
    fields = {spelling(name): value for name, value in entry.items() if value == value}
    return Record(number, place, fields)


def _read_table(path: Path, required: Sequence[str]) -> Iterator[Record]:
    lines = StringIO(read_text(path)).readlines()
    start, delimiter, header = _find_header(path, lines, required)
    for name in filter(None, header):
        if header.count(name) > 1:
            raise UserError(f"{path} has two columns named {name!r}. Rename one.")
    width = max(column for column, name in enumerate(header, 1) if name)
    rows = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        number = start + rows.line_num + 1
        place = f"{path}, line {number}"
        try:
            row = next(rows)
        except StopIteration:
            return
        except csv.Error as error:
            raise UserError(f"{place}: {error}. Check its quotation marks.") from error
        cells = [cell.strip() for cell in row]
        if any(cells[width:]):
            raise UserError(
                f"{place} has more cells than the header. Put text that holds {delimiter!r} "
                "in double quotes."
            )
        if any(cells) and [*map(spelling, cells)] != header:  # joined files repeat the header
            yield Record(number, place, dict(zip(header, cells, strict=False)))


def _find_header(
    path: Path, lines: list[str], required: Sequence[str]
) -> tuple[int, str, list[str]]:
    """The header's line number, its delimiter and its names."""
    for number, line in enumerate(lines[:HEADER_WITHIN], 1):
        for delimiter in DELIMITERS:
            names = [spelling(cell).strip("\"' ") for cell in line.split(delimiter)]
            if set(required) <= set(names):
                [cells] = csv.reader([line], delimiter=delimiter, skipinitialspace=True)
                return number, delimiter, [*map(spelling, cells)]
    raise UserError(f"{path} needs a header line with the columns {' and '.join(required)}.")
