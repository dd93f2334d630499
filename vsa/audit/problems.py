"""What was wrong with the input. All of it is counted and named; nothing is skipped silently."""

from collections.abc import Sequence
from typing import Any

MAX_EXAMPLES = 5

MEANINGS = {
    "unreadable_images": "Images that could not be read, and were not searched for leaks",
    "conflicting_labels": "Images that are there under two labels, which no model can both give",
    "missing_rows": "Objects that have no row in the predictions, and count as wrong",
    "extra_rows": "Rows of the predictions that match no labelled object, and are not used",
    "repeated_rows": "Rows of the predictions that repeat an earlier row's object",
    "conflicting_rows": "Objects whose repeated rows disagree, and count as wrong",
    "unknown_concepts": "Predictions that are empty or no known concept, and count as wrong",
    "unknown_answers": "Answers that no question of the data has, and count as wrong",
    "raised": "Calls in which the function raised an error, and count as wrong",
    "raised_when_changed": "Calls on changed images that raised an error, and count as flips",
}


class Problems:
    def __init__(self) -> None:
        self.by_kind: dict[str, dict[str, Any]] = {}  # as audit.json has them
        self.unreadable: set[str] = set()  # images, so that each is counted once

    def add(self, kind: str, cases: Sequence[str]) -> None:
        if len(cases):
            entry = self.by_kind.setdefault(kind, {"count": 0, "examples": []})
            entry["count"] += len(cases)
            entry["examples"] = sorted({*entry["examples"], *cases})[:MAX_EXAMPLES]

    def describe(self) -> list[str]:
        return [
            f"{MEANINGS[kind]}: {entry['count']:,}, such as {'; '.join(entry['examples'])}"
            for kind, entry in self.by_kind.items()
        ]
