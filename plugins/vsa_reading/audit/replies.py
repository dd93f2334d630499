"""Asks a reader for its replies, and keeps each at once so that a stopped audit can go on."""

from __future__ import annotations

import json
import time
import traceback
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from vsa import UserError
from vsa.files import atomic_write, read_text
from vsa.progress import track
from vsa_reading.audit.pairs import CONTEXTS, Pairs
from vsa_reading.audit.subjects import Subject

LOG = "replies.jsonl"  # a line of settings, and then a line for each picture
RESULTS = ("audit.json", "report.html")

Reply = dict[str, Any]  # pair, context, reply, seconds, cpu_seconds


def collect_replies(
    subject: Subject, pairs: Pairs, count: int, folder: Path, keep: bool
) -> list[Reply]:
    """The replies to the first `count` pairs, in order. Only those not in `folder` are asked.

    With `keep`, stored replies count although the model has changed since.
    """
    log, settings = folder / LOG, {"model": subject.identity, **pairs.identity}
    if not log.exists() and (taken := [name for name in RESULTS if (folder / name).exists()]):
        raise UserError(f"{folder} already holds another {taken[0]}. Choose a new --output.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock", timeout=0):
            required = pairs.identity if keep else settings
            replies = _stored(log, required)
            if missing := range(len(replies), count * len(CONTEXTS)):
                _ask(subject, pairs, missing, log, [settings, *replies])
            return _stored(log, required)[: count * len(CONTEXTS)]
    except Timeout as error:
        raise UserError(f"Another audit is writing to {folder}.") from error
    except OSError as error:
        raise UserError(f"Cannot write to {folder}: {error.strerror}.") from error


def _stored(log: Path, settings: dict[str, Any]) -> list[Reply]:
    if not log.exists():
        return []
    try:
        # A line that a kill cut short has no end, and is asked again.
        earlier, *replies = map(json.loads, read_text(log).split("\n")[:-1])
        changed = [key for key in settings if earlier[key] != settings[key]]
        in_order = all(
            (r["pair"], CONTEXTS.index(r["context"])) == divmod(position, len(CONTEXTS))
            for position, r in enumerate(replies)
        )
    except (ValueError, KeyError, TypeError):
        in_order = False
    if not in_order:
        raise UserError(f"{log} is damaged or not ours. Remove it, or choose a new --output.")
    if replies and changed:
        raise UserError(
            f"{log.parent} holds an audit with another {changed[0]}, or one that has changed since."
            " Choose a new --output" + ", or add --keep-replies" * (changed == ["model"]) + "."
        )
    return replies


def _ask(subject: Subject, pairs: Pairs, positions: range, log: Path, kept: list[Any]) -> None:
    transcribe = subject.load()
    with atomic_write(log) as whole:
        whole.write("".join(f"{json.dumps(line)}\n" for line in kept).encode())
    with log.open("a", encoding="utf-8", buffering=1) as stream:
        for position in track(positions, "Reading pictures"):
            index, context = position // len(CONTEXTS), CONTEXTS[position % len(CONTEXTS)]
            picture = pairs.picture(pairs[index], context)
            started, cpu_started = time.perf_counter(), time.process_time()
            try:
                reply = transcribe(picture)
            except (Exception, SystemExit) as error:
                place = traceback.extract_tb(error.__traceback__)[-1]
                raise UserError(
                    f"{subject.name} failed on picture {position + 1}, with {error!r} at "
                    f"{place.filename}, line {place.lineno}. The same command goes on from there; "
                    "add --keep-replies if you mend the function first."
                ) from error
            if not isinstance(reply, str | None):
                raise UserError(f"{subject.name} must return text, not {type(reply).__name__}.")
            line = {
                "pair": index,
                "context": context,
                "reply": reply or "",
                "seconds": round(time.perf_counter() - started, 4),
                "cpu_seconds": round(time.process_time() - cpu_started, 4),
            }
            stream.write(f"{json.dumps(line)}\n")
