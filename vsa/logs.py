"""Sends the log of the core and of every `vsa_*` plugin to the console and to a run's log.txt."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from vsa.progress import console


class _ConsoleHandler(logging.Handler):
    """Prints above any progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        console.print(prefix + record.getMessage(), soft_wrap=True, emoji=False)


class _FileHandler(logging.FileHandler):
    def handleError(self, record: logging.LogRecord) -> None:
        """On a full disk the line is lost, and the next file that matters says so once."""


def _is_worth_showing(record: logging.LogRecord) -> bool:
    return record.name.lstrip("_").startswith("vsa") or record.levelno >= logging.WARNING


def _attach(handler: logging.Handler) -> None:
    handler.addFilter(_is_worth_showing)
    root = logging.getLogger()
    root.addHandler(handler)
    root.setLevel(min(root.level, logging.INFO))


@cache
def log_to_console() -> None:
    is_main = os.environ.get("RANK", "0") == "0"
    _attach(_ConsoleHandler(logging.INFO if is_main else logging.ERROR))


@contextmanager
def log_to_file(path: Path) -> Iterator[None]:
    handler = _FileHandler(path, encoding="utf-8", errors="backslashreplace")
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    level = logging.getLogger().level
    _attach(handler)
    try:
        yield
    finally:
        logging.getLogger().removeHandler(handler)
        logging.getLogger().setLevel(level)
        with suppress(OSError):
            handler.close()
