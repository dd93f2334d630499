"""A question as a program, in the spelling of the official release."""

from __future__ import annotations

from typing import Any

from vsa_clevr.questions.families import Question
from vsa_clevr.questions.groups import Clause, Group

Steps = list[dict[str, Any]]


def write_program(question: Question) -> Steps:
    steps: Steps = []
    if question.kind in ("count", "exist"):
        _add(steps, question.kind, [_group(steps, question.groups[0])])
    elif question.kind in ("query", "equal"):
        query = f"query_{question.attribute}"
        values = [_add(steps, query, [_unique(steps, group)]) for group in question.groups]
        if question.kind == "equal":
            _add(steps, f"equal_{question.attribute}", values)
    else:
        counts = [_add(steps, "count", [_group(steps, group)]) for group in question.groups]
        _add(steps, question.kind, counts)
    return steps


def _add(steps: Steps, function: str, inputs: list[int], *values: str) -> int:
    """Append a step and return its position, as the functions below do for their last one."""
    steps.append({"inputs": inputs, "function": function, "value_inputs": list(values)})
    return len(steps) - 1


def _group(steps: Steps, group: Group) -> int:
    last = _clause(steps, group.clause) if group.clause else _add(steps, "scene", [])
    for attribute, word in group.words:
        last = _add(steps, f"filter_{attribute}", [last], word)
    return last


def _unique(steps: Steps, group: Group) -> int:
    return _add(steps, "unique", [_group(steps, group)])


def _clause(steps: Steps, clause: Clause) -> int:
    if clause.kind == "relate":
        return _add(steps, "relate", [_unique(steps, clause.parts[0])], clause.value)
    if clause.kind == "same":
        return _add(steps, f"same_{clause.value}", [_unique(steps, clause.parts[0])])
    write_part = _clause if clause.kind == "intersect" else _group
    return _add(steps, clause.kind, [write_part(steps, part) for part in clause.parts])
