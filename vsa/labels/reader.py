"""The label reader `files`: from `LABELS.FILE` to a checked `LabelTable`."""

import logging
from collections import defaultdict

import numpy as np

from vsa.config import CfgNode, require
from vsa.data import LabelTable
from vsa.errors import UserError
from vsa.labels.formats import read_rows
from vsa.labels.layout import SKIP
from vsa.labels.patterns import columns_from_classes, columns_from_pattern
from vsa.labels.rows import IGNORED, SOURCE, Rows
from vsa.labels.sheet import fold_one_hot
from vsa.labels.sources import add_sources
from vsa.labels.spellings import read_cells
from vsa.labels.splits import check_splits, draw_missing_splits, hold_out, read_splits
from vsa.sheets import spelling

logger = logging.getLogger(__name__)

MAX_CONCEPTS = 1000  # of one attribute
VERSION = 2


def read_label_table(cfg: CfgNode) -> LabelTable:
    keys = cfg.LABELS
    require(1 <= keys.VERSION <= VERSION, "LABELS.VERSION", f"from 1 to {VERSION}")
    wanted = [*dict.fromkeys(map(spelling, keys.ATTRIBUTES))]
    rows, ignored = _without_ignored(read_rows(keys))
    if not rows.images:
        raise UserError(f"LABELS.FILE {keys.FILE} holds no images with labels.")
    if column := spelling(keys.SOURCE_COLUMN):
        rows.columns |= columns_from_pattern(rows, keys.PATTERN) if keys.PATTERN else {}
        rows.columns[SOURCE] = rows.column(column, keys.FILE)
    rows.columns["split"] = read_splits(rows, wanted, keys)
    rows = rows.select([split != SKIP for split in rows.columns["split"]])
    if keys.VERSION > 1:
        fold_one_hot(rows, wanted)
    attributes, named = _add_attributes(rows, wanted, keys)
    rows = rows.select(check_splits(rows, attributes, keys))
    if rows.boxes is not None:
        rows.boxes = rows.boxes.clip(0, 1).astype(np.float32)
        if not (has_area := (rows.boxes[:, 2:] > rows.boxes[:, :2]).all(1)).all():
            logger.warning("%s: dropped %d boxes with no area.", keys.FILE, (~has_area).sum())
        rows = rows.select(has_area)
    concepts, codes = zip(
        *(_number(name, rows, name not in named, keys) for name in attributes), strict=True
    )
    table = LabelTable(
        rows.images,
        rows.folder.locate,
        np.array(rows.columns["split"], "U5"),
        dict(zip(attributes, concepts, strict=True)),
        np.stack(codes, axis=1),
        rows.boxes,
        ignored=ignored,
    )
    logger.info("Read %s.\n%s", keys.FILE, table.describe())
    table = add_sources(table, rows.folder.name, rows.columns.get(SOURCE), keys.NEAR_DUPLICATES)
    return hold_out(draw_missing_splits(table, rows.folder.name, keys), rows.folder.name, keys)


def _without_ignored(rows: Rows) -> tuple[Rows, dict[str, np.ndarray]]:
    """The objects, and for each image the boxes (n, 4) that a detector may find or miss."""
    if rows.boxes is None or not any(flags := rows.columns.pop(IGNORED, [])):
        return rows, {}
    boxes = defaultdict(list)
    for row in np.flatnonzero(flags).tolist():
        boxes[rows.images[row]].append(rows.boxes[row])
    logger.info("%d crowds or difficult objects neither train nor count.", sum(map(bool, flags)))
    return rows.select([not flag for flag in flags]), {k: np.array(v) for k, v in boxes.items()}


def _add_attributes(rows: Rows, wanted: list[str], keys: CfgNode) -> tuple[list[str], list[str]]:
    """Adds the columns that names and paths hold. Returns the attributes, and those columns."""
    reserved = ("split", spelling(keys.SOURCE_COLUMN))
    offered = [name for name in rows.columns if name == name.lower() and name not in reserved]
    found: dict[str, list[str]] = {}
    if keys.PATTERN:
        found = columns_from_pattern(rows, keys.PATTERN)
    elif rows.classes and len(set(rows.classes)) == 1 and offered and not wanted:
        # One kind of object, whose attributes are the labels.
        offered = [name for name in offered if len(set(rows.columns[name])) > 1] or offered
    elif (rows.classes or not offered) and (
        lacking := [name for name in wanted or ["class"] if name not in offered]
    ):
        found = columns_from_classes(rows, lacking, keys)
    found = {name: cells for name, cells in found.items() if name not in reserved}
    rows.columns |= found
    for name in wanted:
        rows.column(name, keys.FILE)
    return wanted or [*found] or offered, [*found]


def _number(
    attribute: str, rows: Rows, is_typed: bool, keys: CfgNode
) -> tuple[tuple[str, ...], np.ndarray]:
    """The attribute's concepts, and (rows,) each cell's position among them, or -1."""
    cells, splits = rows.columns[attribute], rows.columns["split"]
    spelled = read_cells(attribute, cells, splits, is_typed, keys)
    concepts = sorted(set(spelled.values()) - {""})
    if len(concepts) < 1 + ("train" in splits):
        found = f"only the value {concepts[0]!r}" if concepts else "no value"
        raise UserError(
            f"The attribute {attribute!r} has {found}, so there is nothing to tell apart. Name "
            "the attributes to use in LABELS.ATTRIBUTES."
        )
    if len(concepts) > min(MAX_CONCEPTS, max(len(cells) / 2, 20) if is_typed else MAX_CONCEPTS):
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
