"""A verdict on each line that was read, or the reason for giving none."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from vsa_reading.checking.exercises import RESTS_ON_DOUBT, Entry, check_page
from vsa_reading.checking.grammar import MAX_DEPTH, TOO_DEEP, spelled
from vsa_reading.checking.outcomes import OPEN, RIGHT, UNSURE, WRONG, Verdict, overall
from vsa_reading.checking.statements import check
from vsa_reading.lines import Doubt, Line
from vsa_reading.symbols import OTHER
from vsa_reading.tree import Column, Row, latex, plain

TRUTH = {RIGHT: True, WRONG: False, UNSURE: None, OPEN: None}


def judge(lines: Sequence[Line]) -> dict[str, Any]:
    """What `vsa read --json` prints for a picture."""
    judged: list[dict[str, Any]] = []
    exercises = []
    for verdicts in _check(lines):
        places = range(len(judged), len(judged) + len(verdicts))
        judged += [_described(lines[at], each) for at, each in zip(places, verdicts, strict=True)]
        whole = overall(Verdict(judged[at]["verdict"]) for at in places).word
        exercises.append({"label": lines[places[0]].label, "verdict": whole, "lines": [*places]})
    words = {exercise["verdict"] for exercise in exercises}
    is_known = words and OPEN not in words and all(line["verdict"] != UNSURE for line in judged)
    return {
        "symbols": [symbol for line in judged for symbol in line["symbols"]],
        "equation": ", ".join(line["equation"] for line in judged),
        "latex": ", ".join(line["latex"] for line in judged),
        "true": WRONG not in words if is_known else None,
        "lines": judged,
        "exercises": exercises,
    }


def _check(lines: Sequence[Line]) -> list[list[Verdict]]:
    entries = [*map(_entry, lines)]
    # The algebra detector reads no layout, and its last line gives the value of a in all others.
    is_bare = len(lines) > 1 and not any(line.tree or line.label or line.follows for line in lines)
    if not (solution := is_bare and re.fullmatch(r"a=([+-]?\d+)", lines[-1].text)):
        return check_page(entries)
    page = check_page([e._replace(text=e.text.replace("a", f"({solution[1]})")) for e in entries])
    return [
        [RESTS_ON_DOUBT if each.word == WRONG and "a" in line.text and lines[-1].doubts else each]
        for line, (each,) in zip(lines, page, strict=True)
    ]


def _entry(line: Line) -> Entry:
    row = _shallow_row(line)
    column = row[0] if isinstance(row[0], Column) else None
    is_sure = not line.doubts and OTHER not in line.text
    text = spelled(row) if row == line.row else OTHER
    return Entry(text, bool(line.label), line.follows, is_sure, column)


def _shallow_row(line: Line) -> Row:
    """The line's row, or its bare symbols if it is nested too deep to walk."""
    level: Sequence[Any] = line.row
    for _ in range(MAX_DEPTH + 1):
        nested = (node for node in level if not isinstance(node, str | Column))
        level = [inner for node in nested for row in vars(node).values() for inner in row]
    return tuple(line.text) if level else line.row


def _described(line: Line, verdict: Verdict) -> dict[str, Any]:
    if (row := _shallow_row(line)) != line.row:
        verdict = Verdict(UNSURE, TOO_DEEP)
    if verdict.word == WRONG and line.lead and check(line.lead + spelled(row)).word == RIGHT:
        verdict = Verdict(UNSURE, f"it holds if {line.lead} is part of it, and not its number")
    doubts = [doubt for doubt in line.doubts if verdict.word == WRONG or not doubt.only_if_false]
    if OTHER in line.text:
        doubts.insert(0, Doubt(line.text.index(OTHER), "is not one that the reader knows"))
    doubtful = doubts[0].symbol if doubts else None
    if doubtful is not None:
        name = line.symbols[doubtful].name
        verdict = Verdict(UNSURE, f'symbol {doubtful + 1}, read as "{name}", {doubts[0].reason}')
    boxes = np.array([symbol.box for symbol in line.symbols]).round().astype(int)
    return {
        "equation": plain(row),
        "latex": latex(row),
        "true": TRUTH[verdict.word],
        "verdict": verdict.word,
        "rounded": verdict.rounded,
        "reason": verdict.reason,
        "doubtful": doubtful,
        "box": line.box.round().astype(int).tolist(),
        "symbols": [
            {"symbol": symbol.name, "box": box, "confidence": round(symbol.confidence, 4)}
            for symbol, box in zip(line.symbols, boxes.tolist(), strict=True)
        ],
    }
