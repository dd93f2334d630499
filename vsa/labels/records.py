"""Reads a table of records from CSV, TSV, JSON or JSON Lines."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from vsa.errors import UserError
from vsa.files import read_json, read_text
from vsa.sheets import read_table, spelling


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
    sheet = read_table(path, required)
    for row, line in enumerate(sheet.lines):
        fields = {name: cells[row] for name, cells in sheet.columns.items()}
        yield Record(line, f"{path}, line {line}", fields)
