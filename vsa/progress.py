"""Progress of long work: a bar on a terminal, occasional lines in a log or pipe."""

import os
import time
from collections.abc import Iterable, Iterator, Sized
from datetime import timedelta
from typing import TypeVar

from rich.console import Console
from rich.markup import escape
from rich.progress import MofNCompleteColumn, Progress

__all__ = ["console", "track"]

T = TypeVar("T")

SECONDS_BETWEEN_LINES = 15

console = Console(stderr=True, markup=False, highlight=False)


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Yields `items`, showing how many are done and the time left."""
    if total is None and isinstance(items, Sized):
        total = len(items)
    if os.environ.get("RANK", "0") != "0":
        yield from items
    elif console.is_terminal:
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(*columns, console=console, transient=True) as bar:
            yield from bar.track(items, total=total, description=escape(description))
    else:
        yield from _track_in_lines(items, description, total)


def _track_in_lines(items: Iterable[T], description: str, total: int | None) -> Iterator[T]:
    started = shown = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if (now := time.monotonic()) - shown >= SECONDS_BETWEEN_LINES:
            shown, line = now, f"{description}: {done}"
            if total:
                left = timedelta(seconds=round((now - started) / done * (total - done)))
                line += f"/{total}, ETA {left}"
            console.print(line, soft_wrap=True)
