"""An audit's report, for a reader who has had no explanation."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from vsa.audit.leaks import MIN_GAIN, SIGNIFICANCE, gain
from vsa.audit.objects import Objects
from vsa.audit.problems import Problems
from vsa.audit.questions import Asked
from vsa.audit.shortcut_page import confusion_blocks, shortcut_blocks
from vsa.audit.summary import describe_shortcuts
from vsa.discovery.cues import WORKING_SIDE
from vsa.discovery.families import CUES
from vsa.report import (
    Heading,
    Headline,
    Note,
    Picture,
    Section,
    Table,
    dependence_blocks,
    draw_boxes,
    group_blocks,
    heat_map,
    thumbnail,
    write_page,
)

HEADLINES = {
    "questions": "% right in all",
    "seen": "% on seen combinations",
    "unseen": "% on unseen combinations",
    "worst_group": "% on the worst group",
}
MAX_HEADLINES = 6  # for single attributes
MAX_CONCEPTS = 12  # named for each attribute
MAX_ILLUSTRATED = 16  # leaks
SCENE_SIDE = 240
EXAMPLE_SIDE = 124  # two strips of four fit across the page
GAP = 4

Results = Mapping[str, Any]


def write_audit_page(
    path: Path,
    results: Results,
    objects: Objects | None,
    asked: Sequence[Asked] | None,
    searched: Objects | None,
) -> None:
    """`searched` are the objects in which the shortcuts were found."""

    def strip(rows: Sequence[int], caption: str) -> list[Picture]:
        pictures = [_object(searched, row) for row in rows] if searched else []
        size = EXAMPLE_SIDE, EXAMPLE_SIDE
        return _strip([ImageOps.contain(each, size) for each in pictures if each], caption)

    sections = [
        Section("Findings", _findings(results)),
        Section("Shortcuts", shortcut_blocks(results, strip)),
        Section("The data", _data(results)),
        Section("The model", _model(results, objects, asked)),
        Section("Interventions", _flips(results.get("flips", ()))),
        Section("Tied attributes", dependence_blocks(results["dependence"])),
    ]
    if objects:
        sections.append(
            Section("Leaks", leak_blocks(results["leaks"], objects, not results["shortcuts"]))
        )
        sections.append(Section("Near-duplicates", _duplicates(results["duplicates"], objects)))
    kind = f"Audit of {results['model']['name']} on" if "model" in results else "Audit of"
    source = Path(results["source"])
    title = "/".join(source.parts[-2:]) if source.suffix else source.name or str(source)
    write_page(path, title, kind, [section for section in sections if section.blocks])


def leak_blocks(leaks: Sequence[Results], objects: Objects, illustrated: bool = True) -> list[Any]:
    if not leaks:
        return []
    cells = {(leak["attribute"], leak["cue"]): leak for leak in leaks}
    chances = {leak["attribute"]: leak["chance"] for leak in leaks}
    cues = list(dict.fromkeys(leak["cue"] for leak in leaks))
    grid = [[cells[attribute, cue] for cue in cues] for attribute in chances]
    values = [[row[0]["chance"], *(leak["accuracy"] for leak in row)] for row in grid]
    shades = [[0, *(leak["found"] * gain(leak) for leak in row)] for row in grid]
    blocks: list[Any] = [
        "A leak is something that should not matter but gives an attribute away. A small "
        "classifier was shown one cue at a time, and tested by cross-validation on "
        f"{max(leak['count'] for leak in leaks):,} objects of {objects.training}. A cell is shaded "
        f"if chance does not explain it (p below {SIGNIFICANCE}, corrected for the number of "
        f"cells) and it gets {MIN_GAIN:.0%} of the way from chance to 100.",
        heat_map(
            values,
            list(chances),
            ["chance", *cues],
            "Accuracy, with concepts weighted equally",
            shades,
        ),
    ]
    found = [leak for leak in leaks if leak["found"] and illustrated]
    found.sort(key=lambda leak: (CUES[leak["cue"]].may_be_the_attribute, -gain(leak)))
    for leak in found[:MAX_ILLUSTRATED]:
        cue = CUES[leak["cue"]]
        hint = f" On average, {leak['hint']}." if leak["hint"] else ""
        blocks.append(Heading(f"The {leak['cue']} predicts {leak['attribute']}"))
        blocks.append(f"The classifier saw only {cue.meaning}.{hint} These are its clearest cases.")
        for concept, rows in leak["examples"].items():
            pictures = [_object(objects, row, whole=not cue.may_be_the_attribute) for row in rows]
            blocks += _strip(pictures, f"{leak['attribute']}: {concept}")
    return blocks


def _findings(results: Results) -> list[Any]:
    headlines = [Headline(results[k]["accuracy"], HEADLINES[k]) for k in HEADLINES if k in results]
    each = [*results.get("each_attribute", {}).items()][:MAX_HEADLINES]
    headlines[:0] = [Headline(figure["accuracy"], f"% right on {name}") for name, figure in each]
    findings = [Note(f["text"]) if f["needs_attention"] else f["text"] for f in results["findings"]]
    causes = len([*describe_shortcuts(results)])
    return [*findings[:causes], *headlines, *findings[causes:], *map(Note, results["warnings"])]


def _data(results: Results) -> list[Any]:
    if not (splits := results.get("splits")):
        return [f"The questions and their answers are those of {results['source']}."]
    training, *_ = splits
    uses: dict[str, list[str]] = {name: [] for name in splits}
    uses[training].append("searched for ties and leaks")
    if model := results.get("model"):
        for name in [model["split"]] if "split" in model else splits:
            uses[name].append("tests the model")
    for entry in results["duplicates"]:
        uses[entry["split"]].append("searched for near-duplicates")
    rows = [
        [
            name,
            split["images"],
            split["objects"],
            split["source"],
            "; ".join(uses[name]) or "not used",
        ]
        for name, split in splits.items()
    ]
    concepts = [
        [attribute, *(_spell_counts(split["concepts"][attribute]) for split in splits.values())]
        for attribute in splits[training]["concepts"]
    ]
    return [
        f"The labels come from {results['source']}. An object is a labelled image or box. It has "
        "one concept, such as red, of each attribute, such as colour. A group is all objects with "
        "one combination of concepts.",
        Table(["Split", "Images", "Objects", "Source", "In this audit"], rows),
        Table(["Attribute", *(f"Objects in {name}" for name in splits)], concepts),
    ]


def _spell_counts(counts: Mapping[str, int]) -> str:
    named = [f"{concept}\N{NO-BREAK SPACE}({count:,})" for concept, count in counts.items()]
    more = f", and {len(named) - MAX_CONCEPTS:,} more" if len(named) > MAX_CONCEPTS else ""
    return ", ".join(named[:MAX_CONCEPTS]) + more


def _model(results: Results, objects: Objects | None, asked: Sequence[Asked] | None) -> list[Any]:
    if asked:
        conditions = results["conditions"]
        rows = [
            [name, rate["accuracy"], "{:.1f} to {:.1f}".format(*rate["interval"]), rate["count"]]
            for name, rate in conditions["accuracy"].items()
        ]
        header = [conditions["attribute"].capitalize(), "Accuracy", "95% interval", "Questions"]
        return [Table(header, rows), *group_blocks(results, results, partial(_scene, asked))]
    if objects is None or "model" not in results:
        return []
    predicted = " and ".join(results["model"]["predicts"])
    text = f"An object counts as right when the model has its {predicted} right."
    if "unseen" in results:
        text += f" Unseen combinations are those that are missing or rare in {objects.training}."
    if ungrouped := results.get("ungrouped"):
        text += f" {ungrouped:,} objects lack a label, and so are in no group."
    groups = group_blocks(results, results, lambda mistake: _object(objects, mistake["row"]))
    return [text, *groups[:1], *confusion_blocks(results["confusion"]), *groups[1:]]


def _flips(flips: Sequence[Results]) -> list[Any]:
    if not flips:
        return []
    shares = {(flip["attribute"], flip["intervention"]): flip["flipped"] for flip in flips}
    attributes, changes = (list(dict.fromkeys(side)) for side in zip(*shares, strict=True))
    values = np.array(
        [[shares[attribute, change] for change in changes] for attribute in attributes]
    )
    return [
        f"{flips[0]['count']:,} objects were changed by each intervention, and shown to the model "
        "again. A prediction should flip only where the change alters the attribute itself, as "
        "recolouring alters colour.",
        heat_map(values, attributes, changes, "Predictions that flip, in percent", values / 100),
    ]


def _duplicates(entries: Sequence[Results], objects: Objects) -> list[Any]:
    if not entries:
        return []
    rows = [[entry["split"], entry["images"], entry["alike"]] for entry in entries]
    blocks: list[Any] = [
        "Images that look the same as one of an earlier split when both are made very small, or "
        "that have its source. audit.json lists the pairs.",
        Table(["Split", "Images compared", "Near-duplicates"], rows),
    ]
    for pair in (pair for entry in entries for pair in entry["examples"]):
        caption = " and ".join(f"{objects.names[row]} ({objects.splits[row]})" for row in pair)
        photos = [objects.try_photo(row, WORKING_SIDE, Problems()) for row in pair]
        blocks += _strip([_whole(photo.pixels) for photo in photos if photo], caption)
    return blocks


def _object(objects: Objects, row: int, whole: bool = False) -> Image.Image | None:
    """The object or, if `whole`, its place in the image."""
    if not (photo := objects.try_photo(row, 2 * WORKING_SIDE, Problems())):
        return None
    if (shares := objects.boxes([row], photo)) is None:
        return thumbnail(photo.pixels)
    boxes = shares * np.tile(photo.pixels.shape[1::-1], 2)
    return _whole(photo.pixels, boxes) if whole else thumbnail(photo.pixels, boxes[0])


def _scene(asked: Sequence[Asked], mistake: Results) -> Image.Image:
    return _whole(asked[mistake["row"]].pixels())


def _whole(pixels: np.ndarray, boxes: np.ndarray | None = None) -> Image.Image:
    return draw_boxes(pixels, np.empty((0, 4)) if boxes is None else boxes, long_side=SCENE_SIDE)


def _strip(pictures: Sequence[Image.Image | None], caption: str) -> list[Picture]:
    """The pictures side by side, as one."""
    if not (shown := [picture for picture in pictures if picture]):
        return []
    lefts = np.cumsum([0, *(picture.width + GAP for picture in shown)]).tolist()
    strip = Image.new("RGB", (lefts[-1] - GAP, max(picture.height for picture in shown)), "white")
    for left, picture in zip(lefts, shown, strict=False):
        strip.paste(picture, (left, 0))
    return [Picture(strip, caption)]
