"""The sections that every run has."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import groupby
from typing import Any

from vsa.config import get_cfg
from vsa.evaluation import describe_groups
from vsa.report.blocks import Block, Headline, Note, Picture, Table
from vsa.report.figures import new_figure
from vsa.report.run import Run

NOT_CURVES = ("iteration", "stage", "lr", "total_loss")


def results(run: Run) -> list[Block]:
    entries = run.results["datasets"]
    if not entries:
        return ["This run has not been tested: its DATASETS.TEST is empty."]
    warnings = dict.fromkeys(w for entry in entries.values() for w in entry.get("warnings", ()))
    changed = [
        f"{name} was tested with other settings than training's: {spell_settings(overrides)}."
        for name, entry in entries.items()
        if (overrides := entry.get("overrides"))
    ]
    tables = [side_by_side(entries, "In all. Scores are percentages.")]
    for key in dict.fromkeys(k for entry in entries.values() for k in entry if k.startswith("by_")):
        details = {name: entry.get(key, {}) for name, entry in entries.items()}
        tables.append(side_by_side(details, key.replace("_", " ").capitalize()))
    # An evaluator puts its main score before its other fractional figures.
    headlines = [
        Headline(entry[key], f"{key.replace('_', ' ')} on {name}")
        for name, entry in entries.items()
        for key in [key for key, value in entry.items() if isinstance(value, float)][:1]
    ]
    headlines += [
        Headline(entry["unseen"]["accuracy"], f"on the unseen combinations of {name}")
        for name, entry in entries.items()
        if describe_groups(entry) and "unseen" in entry
    ]
    groups = [
        f"On {name}: {' '.join(lines)}"
        for name, entry in entries.items()
        if (lines := describe_groups(entry))
    ]
    return [*headlines, *groups, *map(Note, [*changed, *warnings]), *tables]


def side_by_side(entries: dict[str, dict[str, Any]], caption: str) -> Table:
    """A column for each test set, and a row for each plain value that one of them has."""
    keys = dict.fromkeys(
        key
        for entry in entries.values()
        for key, value in entry.items()
        if not isinstance(value, dict | list)
    )
    rows = [
        [key.replace("_", " "), *(entry.get(key) for entry in entries.values())] for key in keys
    ]
    return Table(["", *entries], rows, caption)


def curves(run: Run) -> list[Block]:
    lines = list(run.metrics())
    names = dict.fromkeys(name for line in lines for name in line if name not in NOT_CURVES)
    losses = [name for name in names if name.startswith("loss_")]
    groups = {"Losses": losses, "Validation": [name for name in names if name not in losses]}
    groups = {title: group for title, group in groups.items() if group}
    if not groups:
        return []
    figure, panels = new_figure(len(groups), width=5.2 if len(groups) > 1 else 7)
    for axes, (title, group) in zip(panels, groups.items(), strict=True):
        for name in group:
            points = [(line["iteration"] + 1, line[name]) for line in lines if name in line]
            marker = "o" if len(points) < 20 else ""
            axes.plot(*zip(*points, strict=True), marker=marker, label=name.removeprefix("loss_"))
        _mark_stages(axes, lines)
        axes.set(xlabel="step", ylabel=title.lower(), xlim=(0, None))
        axes.legend()
    if losses:
        panels[0].set_yscale("log")
        panels[0].yaxis.set_major_formatter("{x:g}")
        panels[0].yaxis.set_minor_formatter("")
    return [Picture(figure)]


def _mark_stages(axes: Any, lines: list[dict[str, Any]]) -> None:
    start = 0
    for stage, group in groupby(lines, lambda line: line["stage"]):
        if start:
            axes.axvline(start, color="#9aa3ad", linestyle="--", linewidth=1)
        axes.text(start, 1.02, f" {stage}", color="#5b6672", transform=axes.get_xaxis_transform())
        start = max(line["iteration"] for line in group) + 1


def settings(run: Run) -> list[Block]:
    defaults = get_cfg(overrides=["PLUGINS", run.cfg.PLUGINS]).flat()
    rows = [
        [key, spell_setting(value)]
        for key, value in run.cfg.flat().items()
        if value != defaults.get(key) and key != "OUTPUT_DIR"
    ]
    return [Table(["Key", "Value"], rows, "Those that differ from the defaults.")]


def spell_settings(settings: Mapping[str, Any]) -> str:
    return "; ".join(f"{key} {spell_setting(value)}" for key, value in settings.items())


def spell_setting(value: Any) -> str:
    """As a config file would have it."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(spell_setting, value))}]"
    return str(value)
