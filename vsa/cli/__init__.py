"""The `vsa` command. Each module here is one command, and imports its work only when run."""

import argparse
import io
import os
import sys
from collections.abc import Sequence

from vsa.errors import UserError, naming_extras
from vsa.lazy import quick_imports
from vsa.plugins import load_plugins

__all__ = ["main", "quick_imports"]


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="vsa", description="Perception that stays right when its training data is biased."
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    load_plugins(()).call("register_commands", commands=commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Runs a command and returns its exit status: 2 for a user's mistake."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack a user's characters
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = build_parser()
    arguments, rest = parser.parse_known_args(argv)
    # argparse fills a positional only once, but KEY VALUE pairs may stand on both sides of a flag.
    if rest and (not hasattr(arguments, "overrides") or any(a.startswith("--") for a in rest)):
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    if rest:
        arguments.overrides += rest
    try:
        from vsa.logs import log_to_console

        log_to_console()
        with naming_extras():
            status = arguments.handler(arguments) or 0
        sys.stdout.flush()
        return status
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print(f"error: {place}{error.strerror or error}.", file=sys.stderr)
        return 2
    except UserError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130
