"""The blocks of an audit, which a run's report and `vsa audit` share."""

from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np
from PIL import Image

from vsa.evaluation.dependence import RARE_BELOW, SIGNIFICANCE, TIED_FROM, Dependence, table_of
from vsa.evaluation.findings import count_missing, spell_group
from vsa.evaluation.groups import worst_first
from vsa.report.blocks import Block, Picture, Table, heat_map

MAX_ROWS = 20  # of a table of pairs or groups; the JSON file has them all
MAX_CELLS = 600  # of a heat map
MAX_HEAT_MAPS = 6

JUDGED = (
    "These counts use no label. They are the model's own judgements of a sample of its training "
    "objects, so a rare combination may be only its mistakes."
)

Figures = Mapping[str, Any]
SLICES = {
    "objects": "All",
    "seen": "Seen combinations",
    "unseen": "Unseen combinations",
    "without_duplicates": "All but near-duplicates of training",
}


def dependence_blocks(dependence: Dependence) -> list[Block]:
    """Every pair of attributes, and the counts of the tied ones."""
    if not dependence:
        return []
    pairs = sorted(dependence, key=lambda pair: (not pair["biased"], -pair["cramers_v"]))
    header = ["Attributes", "Tied", "Cramér's V", "p", "Missing", "Rare", "Connected"]
    rows = [
        [
            " and ".join(pair["attributes"]),
            _yes_or_no(pair["biased"]),
            pair["cramers_v"],
            _spell_p(pair["p_value"]),
            count_missing(pair),
            len(pair["rare"]),
            _yes_or_no(pair["connected"]),
        ]
        for pair in pairs[:MAX_ROWS]
    ]
    tied = [pair for pair in pairs if pair["biased"]]
    shown = tied or (pairs if len(pairs) == 1 and pairs[0]["counts"] else [])
    return [
        "Two attributes are tied when one tells much about the other, so that a model can guess "
        "it without looking. Cramér's V runs from 0, independent, to 1. A pair is tied if chance "
        f"does not explain it (p below {SIGNIFICANCE}, corrected for the number of pairs), and V "
        f"reaches {TIED_FROM} or a combination is missing or rare. Rare is under {RARE_BELOW:.0%} "
        "of what independence predicts. Connected means that the seen combinations link all "
        "concepts, which any remedy needs.",
        *[JUDGED] * (not pairs[0]["exact"]),
        Table(header, rows, _first_of("The most dependent pairs", len(pairs))),
        *(table for pair in shown[:MAX_HEAT_MAPS] for table in _counts(pair)),
    ]


def group_blocks(
    figures: Figures, errors: Figures, show: Callable[[Figures], Image.Image | None]
) -> list[Block]:
    """Accuracy by group, from `group_figures` and `explain_errors`.

    `show` gives the picture of a mistake, if there is one.
    """
    blocks: list[Block] = [_slices(figures)] if "objects" in figures else []
    if suggested := errors.get("suggested_errors"):
        blocks += _suggested_errors(suggested)
    if groups := figures.get("groups"):
        blocks += [
            "Each group, with the worst first. The lowest of many small groups is low partly by "
            "chance, so read it with its interval.",
            _groups(groups),
            *_group_map(groups),
        ]
    for group, mistakes in groupby(errors.get("mistakes", ()), lambda mistake: mistake["group"]):
        shown = [(picture, mistake) for mistake in mistakes if (picture := show(mistake))]
        if shown:
            blocks.append(f"Mistakes on {spell_group(group)}, with what the model said:")
            blocks += [Picture(picture, _said(mistake["predicted"])) for picture, mistake in shown]
    return blocks


def _counts(pair: Figures) -> list[Table]:
    counts = pair["counts"]
    rows, columns = list(counts), [*dict.fromkeys(c for line in counts.values() for c in line)]
    values = table_of(pair, dict(zip(pair["attributes"], (rows, columns), strict=True)))
    return grid(
        values, values / values.max(), rows, columns, pair["attributes"], "Training objects"
    )


def _slices(figures: Figures) -> Table:
    attributes = list(figures["objects"]["by_attribute"])
    attributes = attributes if 1 < len(attributes) <= MAX_HEAT_MAPS else []
    rows = [
        [title, *_rate(figures[key]), *map(figures[key]["by_attribute"].get, attributes)]
        for key, title in SLICES.items()
        if "accuracy" in figures.get(key, ())
    ]
    return Table(
        ["", "Accuracy", "95% interval", "Count", *(f"{a} alone" for a in attributes)], rows
    )


def _groups(groups: Sequence[Figures]) -> Table:
    ordered = sorted(groups, key=worst_first)[:MAX_ROWS]
    rows = [[spell_group(group["group"]), *_rate(group)] for group in ordered]
    header = ["Group", "Accuracy", "95% interval", "Count"]
    if "seen" in groups[0]:
        header.append("In training")
        for row, group in zip(rows, ordered, strict=True):
            row.append("seen" if group["seen"] else "unseen")
    return Table(header, rows, _first_of("The worst groups", len(groups)))


def _group_map(groups: Sequence[Figures]) -> list[Table]:
    """Only groups of two attributes lie on a grid."""
    if len(attributes := list(groups[0]["group"])) != 2:
        return []
    found = {tuple(group["group"].values()): group["accuracy"] for group in groups}
    rows, columns = (sorted(set(side)) for side in zip(*found, strict=True))
    if len(rows) * len(columns) > MAX_CELLS:
        return []
    values = np.array([[found.get((a, b), np.nan) for b in columns] for a in rows])
    return grid(values, 1 - values / 100, rows, columns, attributes, "Accuracy (darker is worse)")


def grid(
    values: np.ndarray,
    shades: np.ndarray,
    rows: list[str],
    columns: list[str],
    attributes: Sequence[str],
    title: str,
) -> list[Table]:
    """A heat map over two attributes, unless it would be too large to read."""
    if values.size > MAX_CELLS:
        return []
    caption = f"{title}, by {attributes[0]} (down) and {attributes[1]} (across)"
    if len(columns) < len(rows) <= MAX_ROWS / 2:  # the page is wide
        caption = f"{title}, by {attributes[1]} (down) and {attributes[0]} (across)"
        return [heat_map(values.T, columns, rows, caption, shades.T)]
    return [heat_map(values, rows, columns, caption, shades)]


def _suggested_errors(entries: Sequence[Figures]) -> list[Block]:
    header = ["Errors on", "Suggested by", "Share", "95% interval", "Errors", "Share by chance"]
    rows = [
        [entry["attribute"], entry["given"], *_rate(entry, "share"), entry["by_chance"]]
        for entry in entries[:MAX_ROWS]
    ]
    return [
        "How many errors are a concept that most often goes with the object's other attribute "
        "in training. A share well above chance means that the model leans on the tie.",
        Table(header, rows),
    ]


def _rate(figure: Figures, name: str = "accuracy") -> list[Any]:
    low, high = figure["interval"]
    return [float(figure[name]), f"{low:.1f} to {high:.1f}", figure["count"]]


def _said(predicted: Mapping[str, str | None]) -> str:
    return ", ".join(f"{name}: {word or 'no valid answer'}" for name, word in predicted.items())


def _first_of(title: str, total: int) -> str:
    return f"{title}: {MAX_ROWS} of {total:,}" if total > MAX_ROWS else ""


def _spell_p(p_value: float) -> str:
    return "< 0.001" if p_value < 0.001 else f"{p_value:.3f}"


def _yes_or_no(value: bool) -> str:
    return "yes" if value else "no"
