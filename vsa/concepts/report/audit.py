"""A concept learner's bias audit."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from PIL import Image

from vsa.concepts.report.hierarchy import learner
from vsa.concepts.report.images import small_image
from vsa.errors import UserError
from vsa.report import Run, dependence_blocks, group_blocks, thumbnail
from vsa.report.audit import MAX_HEAT_MAPS, grid
from vsa.report.blocks import Block, Heading, Table
from vsa.report.overview import side_by_side

Entry = Mapping[str, Any]


def audit(run: Run) -> list[Block]:
    # A plugin's evaluator need not audit.
    entries = {name: entry for name, entry in run.results["datasets"].items() if "audit" in entry}
    if not entries:
        return []
    pairs = next(iter(entries.values()))["audit"]["dependence"]  # of training, so all agree
    if any("counts" not in pair for pair in pairs):  # release 0.1 kept them only in the weights
        pairs = learner(run).training_dependence(run.results["hierarchy"])
    blocks = dependence_blocks(pairs)
    audits = {name: e["audit"] for name, e in entries.items() if e["audit"].get("by_attribute")}
    if audits:
        by_attribute = {name: found["by_attribute"] for name, found in audits.items()}
        blocks += [
            "The objects of the test sets, judged against their labels. Good answers to "
            "questions can hide one attribute that is mostly wrong.",
            side_by_side(by_attribute, "Accuracy on objects"),
        ]
    biased = [pair["attributes"] for pair in pairs if pair["biased"]][:MAX_HEAT_MAPS]
    for name, found in audits.items():
        entry = entries[name]
        blocks.append(Heading(f"The objects of {name}"))
        if len(entry.get("worst_group", {}).get("group", ())) != 2:  # or the groups show this
            blocks += [table for pair in biased for table in _accuracies(run, found, pair)]
        blocks += group_blocks(entry, found, partial(_show, run, name))
    return blocks


def _accuracies(run: Run, audited: Entry, attributes: list[str]) -> list[Table]:
    if not (found := audited["by_combination"].get("/".join(sorted(attributes)))):
        return []
    rows, columns = (run.results["hierarchy"][name] for name in attributes)
    values = np.array(
        [[found.get(f"{a} {b}", found.get(f"{b} {a}", np.nan)) for b in columns] for a in rows]
    )
    return grid(values, 1 - values / 100, rows, columns, attributes, "Both right (darker is worse)")


def _show(run: Run, name: str, mistake: Entry) -> Image.Image | None:
    try:
        pixels, scale = small_image(run, name, mistake["image"])
        return thumbnail(pixels, scale * run.dataset(name).boxes(mistake["image"])[mistake["box"]])
    except (UserError, LookupError):  # the data is gone or changed, and the figures still hold
        return None
