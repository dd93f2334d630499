"""The label reader `files`: from `LABELS.FILE` to a checked `LabelTable`."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vsa.config import CfgNode
from vsa.data import LabelTable
from vsa.errors import UserError, suggest
from vsa.labels.formats import read_rows
from vsa.labels.patterns import columns_from_classes, columns_from_pattern
from vsa.labels.rows import Rows
from vsa.labels.splits import draw_missing_splits, hold_out, read_splits
from vsa.sheets import spelling

logger = logging.getLogger(__name__)

MAX_CONCEPTS = 1000  # of one attribute
MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "<na>")  # as spreadsheets, R and pandas write it


def read_label_table(cfg: CfgNode) -> LabelTable:
    keys = cfg.LABELS
    rows = read_rows(keys)
    if not rows.images:
        raise UserError(f"LABELS.FILE {keys.FILE} holds no images with labels.")
    attributes = _add_attributes(rows, [*dict.fromkeys(map(spelling, keys.ATTRIBUTES))], keys)
    concepts, codes = zip(*(_number(name, rows.columns[name]) for name in attributes), strict=True)
    table = LabelTable(
        rows.images,
        rows.folder.locate,
        read_splits(rows, keys.FILE),
        dict(zip(attributes, concepts, strict=True)),
        np.stack(codes, axis=1),
    )
    if rows.boxes is not None:
        boxes = rows.boxes.clip(0, 1).astype(np.float32)
        has_area = (boxes[:, 2:] > boxes[:, :2]).all(1)
        if not has_area.all():
            logger.warning("%s: dropped %d boxes with no area.", keys.FILE, (~has_area).sum())
        table = replace(table, boxes=boxes).select(has_area)
    return hold_out(draw_missing_splits(table, rows.folder.name, keys), rows.folder.name, keys)


def _add_attributes(rows: Rows, wanted: list[str], keys: CfgNode) -> list[str]:
    """Adds the columns that names and paths hold, and returns the attributes to learn."""
    offered = [name for name in rows.columns if name != "split"]
    if keys.PATTERN:
        found = columns_from_pattern(rows, keys.PATTERN)
        rows.columns |= found
        offered = [name for name in found if name != "split"]
    elif rows.classes or not offered:
        if lacking := [name for name in wanted or ["class"] if name not in offered]:
            rows.columns |= columns_from_classes(rows, lacking)
        offered = lacking
    for name in wanted:
        if name not in rows.columns:
            raise UserError(f"{keys.FILE} has no column {name!r}. {suggest(name, rows.columns)}")
    return wanted or offered


def _number(attribute: str, cells: Sequence[str]) -> tuple[tuple[str, ...], np.ndarray]:
    """The attribute's concepts, and (rows,) each cell's position among them, or -1."""
    spelled = {cell: _concept(cell) for cell in set(cells)}
    concepts = sorted(set(spelled.values()) - {""})
    if len(concepts) < 2:
        found = f"only the value {concepts[0]!r}" if concepts else "no value"
        raise UserError(
            f"The attribute {attribute!r} has {found}, so there is nothing to tell apart. Name "
            "the attributes to use in LABELS.ATTRIBUTES."
        )
    if len(concepts) > min(MAX_CONCEPTS, max(len(cells) / 2, 20)):
        raise UserError(
            f"The attribute {attribute!r} has {len(concepts):,} different values in "
            f"{len(cells):,} rows, such as {concepts[0]!r}. An attribute has at most "
            f"{MAX_CONCEPTS:,}, each with several examples. Sort a measurement into a few classes, "
            "or name other attributes in LABELS.ATTRIBUTES."
        )
    if twins := [concept for concept in concepts if f"{concept}s" in concepts]:
        logger.warning(
            "The attribute %r has both %r and its plural, which count as two concepts. To drop "
            "the s, write s? after the field in LABELS.PATTERN.",
            *(attribute, twins[0]),
        )
    positions = {concept: position for position, concept in enumerate(concepts)}
    codes = {cell: positions.get(concept, -1) for cell, concept in spelled.items()}
    return tuple(concepts), np.fromiter(map(codes.__getitem__, cells), np.int64, len(cells))


def _concept(cell: str) -> str:
    """One spelling for "Red" and "red", and for 2 and the "2.0" of a column with gaps."""
    text = spelling(cell).replace("−", "-")
    if text in MISSING or re.fullmatch(r"#[a-z/0]+[!?]", text):  # such as #DIV/0!
        return ""
    is_number = re.fullmatch(r"-?\d+([.,]00?|([.,]\d+)?e\+\d\d)", text)
    number = float(text.replace(",", ".")) if is_number else None
    return str(int(number)) if number is not None and number.is_integer() else text
