"""Asks a reader for its replies, and keeps each at once so that a stopped audit can go on."""

from __future__ import annotations

import json
import re
import time
import traceback
from functools import cache
from pathlib import Path
from typing import Any

from vsa import UserError
from vsa.audit import Journal
from vsa_reading.audit.pairs import CONTEXTS, Pairs
from vsa_reading.audit.subjects import Subject

JOURNAL = "replies.jsonl"

Reply = dict[str, Any]  # pair, context, reply, seconds, cpu_seconds


def used_embedded_digits(folder: Path) -> bool:
    """Whether release 0.2 began an audit there, on the 1,000 digits that were its default."""
    return b'"MNIST": 1000}' in _journal(folder)


def stored_kinds(folder: Path) -> list[str]:
    """The kinds of exercise of an audit that has replies there. Release 0.2 had only sums."""
    found = re.findall(rb'"--kinds": (\[[a-z", ]*\])', journal := _journal(folder))
    return (json.loads(found[-1]) if found else ["sums"]) if b'"reply"' in journal else []


def _journal(folder: Path) -> bytes:
    return (folder / JOURNAL).read_bytes() if (folder / JOURNAL).is_file() else b""


class Replies(Journal):
    """With `keep`, stored replies count although the model has changed or their audit has ended."""

    def __init__(self, subject: Subject, pairs: Pairs, folder: Path, keep: bool) -> None:
        super().__init__(folder / JOURNAL, {"model": subject.identity, **pairs.identity}, keep)
        self._name, self._load, self._pairs = subject.name, cache(subject.load), pairs
        self._header.setdefault("--kinds", stored_kinds(folder))
        if self.stored and (changed := [key for key in self.changed if key != "model" or not keep]):
            raise UserError(
                f"{folder} holds an audit with another {changed[0]}, or one that has changed since."
                " Choose a new --output" + ", or add --keep-replies" * (changed == ["model"]) + "."
            )

    def read(self, line: Any) -> None:
        is_bare = isinstance(line, dict) and "pair" in line  # as release 0.2 wrote a reply
        super().read([f"{line['pair']} {line['context']}", line] if is_bare else line)

    def gist(self, answer: Reply) -> str:
        return answer["reply"]

    def to_pairs(self, count: int) -> list[Reply]:
        """The replies to the first `count` pairs, in order."""
        self._load()  # a reader that does not load must not cost the stored replies
        keys = [f"{pair} {context}" for pair in range(count) for context in CONTEXTS]
        return self.collect(keys, self._ask, "Reading pictures")

    def _ask(self, position: int) -> Reply:
        index, context = position // len(CONTEXTS), CONTEXTS[position % len(CONTEXTS)]
        transcribe, picture = self._load(), self._pairs.picture(self._pairs[index], context)
        started, cpu_started = time.perf_counter(), time.process_time()
        try:
            reply = transcribe(picture)
        except (Exception, SystemExit) as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            raise UserError(
                f"{self._name} failed on picture {position + 1}, with {error!r} at "
                f"{place.filename}, line {place.lineno}. The same command goes on from there; "
                "add --keep-replies if you mend the function first."
            ) from error
        if not isinstance(reply, str | None):
            raise UserError(f"{self._name} must return text, not {type(reply).__name__}.")
        return {
            "pair": index,
            "context": context,
            "reply": reply or "",
            "seconds": round(time.perf_counter() - started, 4),
            "cpu_seconds": round(time.process_time() - cpu_started, 4),
        }
