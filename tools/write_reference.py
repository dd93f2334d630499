"""Writes docs/config-reference.md and docs/cli-reference.md from the code: `make docs`."""

import argparse
import inspect
import json
import linecache
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any
from unittest.mock import patch

from vsa.cli import build_parser
from vsa.config import CfgNode
from vsa.config.defaults import add_core_keys
from vsa.plugins import load_plugins

ROOT = Path(__file__).resolve().parents[1]
NOTICE = "<!-- Written by `make docs` from the code. Edit the code, not this page. -->"
CONFIG_INTRODUCTION = """\
Set a key in a config file, or as `KEY VALUE` after a command. A value takes the type of its key's
default, and a list may be written `a,b` or `[a, b]`. A file inherits from those that it names
under `_BASE_`. A config name that is not a file is looked up among the packaged
[configs](../configs)."""
CLI_INTRODUCTION = """\
A mistake in a config, file or question prints one message and exits with status 2. `KEY VALUE`
pairs are those of the [config reference](config-reference.md)."""


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    escaped = ([cell.replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in escaped)


def page(title: str, *parts: str) -> str:
    return "\n\n".join([NOTICE, f"# {title}", *parts]) + "\n"


def comment_above(filename: str, line: int) -> str:
    above = (linecache.getline(filename, number).strip() for number in range(line - 1, 0, -1))
    comments = [text[1:].strip() for text in takewhile(lambda text: text[:1] == "#", above)]
    return " ".join(reversed(comments))


def documented_keys() -> Iterator[tuple[str, Any, str]]:
    """Each key, its default, and the comment above the line that first set it.

    The defaults are watched as they are built, so keys made in loops and helpers are found too.
    """
    comments: dict[tuple[int, str], str] = {}
    assign = CfgNode.__setattr__

    def watch(node: CfgNode, name: str, value: Any) -> None:
        caller = inspect.stack(0)[1]
        comments.setdefault((id(node), name), comment_above(caller.filename, caller.lineno))
        assign(node, name, value)

    def walk(node: CfgNode, prefix: str) -> Iterator[tuple[str, Any, str]]:
        for name, value in node.items():
            if isinstance(value, CfgNode):
                yield from walk(value, f"{prefix}{name}.")
            elif comment := comments.get((id(node), name)):
                yield prefix + name, value, comment
            else:
                raise SystemExit(f"{prefix}{name} needs a comment above the line that sets it.")

    cfg = CfgNode()
    with patch.object(CfgNode, "__setattr__", watch):
        add_core_keys(cfg)
        load_plugins(()).call("register_config", cfg=cfg)
    return walk(cfg, "")


def spell(value: Any) -> str:
    """A default as it would be written in a config."""
    if isinstance(value, tuple | list):
        return f"[{', '.join(map(spell, value))}]"
    return value if value and isinstance(value, str) else json.dumps(value)


def config_reference() -> str:
    sections: dict[str, list[list[str]]] = {}
    for key, default, comment in documented_keys():
        section = key.partition(".")[0] if "." in key else "Top level"
        sections.setdefault(section, []).append([f"`{key}`", f"`{spell(default)}`", comment])
    parts = [
        f"## {name}\n\n{table(['Key', 'Default', 'Meaning'], rows)}"
        for name, rows in sections.items()
    ]
    return page("Config reference", CONFIG_INTRODUCTION, *parts)


def synopsis(action: argparse.Action) -> str:
    """Written here, since argparse's own changes with Python's version and the terminal's width."""
    value = str(action.metavar or action.dest.upper())
    if action.nargs in ("*", "+"):
        value += " ..."
    return " ".join([*action.option_strings[-1:], *([] if action.nargs == 0 else [value])])


def command_section(name: str, summary: str, parser: argparse.ArgumentParser) -> str:
    usage, rows = [f"vsa {name}"], []
    for action in parser._actions:
        if isinstance(action, argparse._HelpAction):
            continue
        if not action.help:
            raise SystemExit(f"vsa {name}: {synopsis(action)} needs a help text.")
        optional = not action.required if action.option_strings else action.nargs in ("*", "?")
        usage.append(f"[{synopsis(action)}]" if optional else synopsis(action))
        meaning = action.help % vars(action)
        if action.default and "%(default)" not in action.help:
            meaning += f" (default: `{action.default}`)"
        rows.append([f"`{synopsis(action)}`", meaning])
    parts = [f"## vsa {name}", f"{summary[0].upper()}{summary[1:]}.", f"`{' '.join(usage)}`"]
    return "\n\n".join([*parts, *([table(["Argument", "Meaning"], rows)] if rows else [])])


def cli_reference() -> str:
    [commands] = (a for a in build_parser()._actions if isinstance(a, argparse._SubParsersAction))
    sections = [
        command_section(entry.dest, str(entry.help), commands.choices[entry.dest])
        for entry in commands._choices_actions
    ]
    return page("Command reference", CLI_INTRODUCTION, *sections)


PAGES = {"docs/config-reference.md": config_reference, "docs/cli-reference.md": cli_reference}


def main() -> None:
    for path, write in PAGES.items():
        (ROOT / path).write_text(write(), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
