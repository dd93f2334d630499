"""A verdict on each line that was read, or the reason for giving none."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from vsa_reading.checking.notation import verdict
from vsa_reading.lines import Doubt, Line
from vsa_reading.symbols import OTHER


def judge(lines: Sequence[Line]) -> dict[str, Any]:
    """What `vsa read --json` prints for a picture."""
    equations = substituted([line.text for line in lines])
    judged = [_judge_line(*pair) for pair in zip(lines, equations, strict=True)]
    verdicts = {line["true"] for line in judged}
    return {
        "symbols": [symbol for line in judged for symbol in line["symbols"]],
        "equation": ", ".join(line["equation"] for line in judged),
        "true": None if None in verdicts or not verdicts else all(verdicts),
        "lines": judged,
    }


def substituted(texts: Sequence[str]) -> list[str]:
    """`texts` with the value for the letter a, if a last line such as "a=-2" gives one."""
    solution = re.fullmatch(r"a=([+-]?\d+)", texts[-1]) if len(texts) > 1 else None
    return [text.replace("a", f"({solution[1]})") if solution else text for text in texts]


def _judge_line(line: Line, equation: str) -> dict[str, Any]:
    true, reason = verdict(equation)
    doubts = [doubt for doubt in line.doubts if true is False or not doubt.only_if_false]
    if OTHER in line.text:
        doubts.insert(0, Doubt(line.text.index(OTHER), "is not one that the reader knows"))
    doubtful = doubts[0].symbol if doubts else None
    if doubtful is not None:
        true, name = None, line.text[doubtful]
        reason = f'symbol {doubtful + 1}, read as "{name}", {doubts[0].reason}'
    boxes = np.array([symbol.box for symbol in line.symbols]).round().astype(int)
    return {
        "equation": line.text,
        "true": true,
        "reason": reason,
        "doubtful": doubtful,
        "box": line.box.round().astype(int).tolist(),
        "symbols": [
            {"symbol": symbol.name, "box": box, "confidence": round(symbol.confidence, 4)}
            for symbol, box in zip(line.symbols, boxes.tolist(), strict=True)
        ],
    }
