"""A study's charts: variants against test sets, and a curve where one setting is swept."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from vsa.report.blocks import Picture
from vsa.report.figures import new_figure
from vsa.report.study import Summary, by_name, distinct

SWEEP_POINTS = 3  # the fewest that make a curve
MAX_PANELS = 12
LOG_FROM = 100  # a sweep's largest value over its least


def study_charts(summary: Summary) -> list[Picture]:
    if not summary["cells"]:
        return []
    key, swept = find_sweep(summary["variants"])
    if swept:
        return [_curves(summary, dataset, key, swept) for dataset in distinct(summary, "dataset")]
    return [_interaction(summary, distinct(summary, "metric")[0])]


def find_sweep(variants: Mapping[str, Mapping[str, Any]]) -> tuple[str, dict[str, float]]:
    """The largest set of variants that differ in one number only: its key, and their values."""
    groups: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
    for name, settings in variants.items():
        for key, value in settings.items():
            if type(value) in (int, float):
                groups[key, json.dumps({**settings, key: None})][name] = value
    sweeps = [(k, g) for (k, _), g in groups.items() if len(set(g.values())) >= SWEEP_POINTS]
    return max(sweeps, key=lambda sweep: len(sweep[1]), default=("", {}))


def _interaction(summary: Summary, metric: str) -> Picture:
    """With two variants and two test sets, this is the plot of a 2x2 design."""
    cells, variants = by_name(summary), distinct(summary, "variant")
    datasets = [
        d for d in distinct(summary, "dataset") if any((v, d, metric) in cells for v in variants)
    ]
    figure, (axes,) = new_figure(width=min(3.6 + 1.9 * len(datasets), 11), height=3.4)
    for position, variant in enumerate(variants):
        shift = 0.06 * (position - (len(variants) - 1) / 2)
        line = [cells.get((variant, dataset, metric)) for dataset in datasets]
        _plot(axes, np.arange(len(datasets)) + shift, line, f"C{position}", variant)
    axes.set_xticks(range(len(datasets)), datasets, rotation=15 * (len(datasets) > 4))
    axes.set(ylabel=metric, xlim=(-0.5, len(datasets) - 0.5))
    figure.legend(loc="outside right center")
    caption = "Means with their intervals. Small dots are single seeds."
    return Picture(figure, caption if len(summary["seeds"]) > 1 else "")


def _curves(summary: Summary, dataset: str, key: str, swept: Mapping[str, float]) -> Picture:
    cells, order = by_name(summary), sorted(swept, key=swept.__getitem__)
    values = [swept[variant] for variant in order]
    metrics = distinct(summary, "metric")[:MAX_PANELS]
    references = [variant for variant in summary["variants"] if variant not in swept]
    figure, panels = new_figure(len(metrics), width=3.5 if len(metrics) > 1 else 5.2, height=2.5)
    for axes, metric in zip(panels, metrics, strict=True):
        _plot(axes, values, [cells.get((variant, dataset, metric)) for variant in order], "C0")
        for position, variant in enumerate(references, 1):
            if cell := cells.get((variant, dataset, metric)):
                axes.axhline(cell["mean"], color=f"C{position}", linestyle="--", label=variant)
        if values[0] >= 0 and values[-1] >= LOG_FROM * (least := min(filter(None, values))):
            axes.set_xscale("symlog", linthresh=least)  # logarithmic, with room for a 0
            axes.minorticks_off()
        axes.set_xticks(values, [f"{value:g}" for value in values])
        axes.set(title=metric, xlabel=key)
    if panels[0].get_legend_handles_labels()[0]:
        panels[0].legend()
    return Picture(figure, f"On {dataset}")


def _plot(axes: Any, xs: Any, cells: Sequence[Any], color: str, label: str | None = None) -> None:
    means = [cell["mean"] if cell else np.nan for cell in cells]
    axes.plot(xs, means, marker="o", color=color, label=label)
    for x, cell in zip(xs, cells, strict=True):
        if cell and cell["interval"]:
            axes.plot([x, x], cell["interval"], marker="_", color=color, linewidth=1)
            axes.plot([x] * len(cell["values"]), cell["values"], ".", color=color, alpha=0.5)
