"""Writes the config, command and API references from the code: `make docs`."""

import argparse
import inspect
import json
import linecache
import runpy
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
Each command is shown with its required arguments. `KEY VALUE` sets a
[config key](config-reference.md). A mistake exits with status 2."""
# The config's nodes under each heading. "" stands for the keys that are in no node.
TOPICS = {
    "General": ("", "MODEL"),
    "Training": ("CURRICULUM", "INPUT", "DATALOADER", "SOLVER", "TEST"),
    "Data": ("DATASETS", "CLEVR", "FILES", "LABELS"),
    "Detectors and parsers": ("DETECTRON2", "LANGUAGE", "SEQ2SEQ"),
    "Concept learner": ("NSCL", "QUASI_CENTER", "SHORTCUT", "RECOLOR"),
    "Photographs": ("PRETRAINED", "ESTIMATOR", "DISCOVERY", "ROBUST", "BASELINES"),
    "Everyday questions": ("OPEN_WORLD",),
    "Arithmetic": ("MNIST", "CORRECTNESS", "READING"),
}
# In place of a help text that lists what another page explains.
LINKED = {("generate", "NAME"): "a [rendered dataset](datasets.md#rendered-datasets)"}


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    escaped = ([cell.replace("|", r"\|") for cell in line] for line in [header, *rows])
    first, *rest = (f"| {' | '.join(cells)} |" for cells in escaped)
    return "\n".join([first, "|---" * len(header) + "|", *rest])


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
    topics = {node: topic for topic, nodes in TOPICS.items() for node in nodes}
    sections: dict[str, list[list[str]]] = {topic: [] for topic in TOPICS}
    explained: dict[tuple[str, str, str], str] = {}
    for key, default, comment in documented_keys():
        node = key.partition(".")[0] if "." in key else ""
        # Keys made in a loop, such as those of each split, are explained once.
        first = explained.setdefault((key.rpartition(".")[2], spell(default), comment), key)
        row = [f"`{key}`", f"`{spell(default)}`", comment if first == key else f"As `{first}`."]
        sections.setdefault(topics.get(node, node), []).append(row)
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
    usage, items = [f"vsa {name}"], []
    for action in parser._actions:
        if isinstance(action, argparse._HelpAction):
            continue
        if not action.help:
            raise SystemExit(f"vsa {name}: {synopsis(action)} needs a help text.")
        optional = not action.required if action.option_strings else action.nargs in ("*", "?")
        if not optional:
            usage.append(synopsis(action))
        meaning = LINKED.get((name, synopsis(action))) or action.help % vars(action)
        if action.default and "%(default)" not in action.help:
            meaning += f" (default: `{action.default}`)"
        items.append(f"- `{synopsis(action)}`: {meaning}")
    opening = f"`{' '.join(usage)}`: {summary}."
    return "\n\n".join([f"## vsa {name}", opening, "\n".join(items)]).rstrip()


def cli_reference() -> str:
    [commands] = (a for a in build_parser()._actions if isinstance(a, argparse._SubParsersAction))
    sections = [
        command_section(entry.dest, str(entry.help), commands.choices[entry.dest])
        for entry in commands._choices_actions
    ]
    return page("Command reference", CLI_INTRODUCTION, *sections)


def api_reference() -> str:
    sections = runpy.run_path(str(ROOT / "tools/api_reference.py"))["api_sections"]()
    return page("API reference", *sections)


PAGES = {
    "docs/config-reference.md": config_reference,
    "docs/cli-reference.md": cli_reference,
    "docs/api-reference.md": api_reference,
}


def main() -> None:
    for path, write in PAGES.items():
        (ROOT / path).write_text(write(), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
