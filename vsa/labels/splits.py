"""Which rows train, which choose and which test, and the combinations that are held out."""

import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from hashlib import blake2b

import numpy as np

from vsa.config import CfgNode, require
from vsa.data import LabelTable
from vsa.errors import UserError, suggest
from vsa.labels.rows import SPLIT_NAMES, Rows, read_folders
from vsa.sheets import spelling

logger = logging.getLogger(__name__)

NUMBERED_SPLITS = {"0": "train", "1": "val", "2": "test"}  # Waterbirds, SubpopBench and CelebA

Naming = Callable[[str], str]  # one spelling for each way to write an image's name


def read_splits(rows: Rows, source: str) -> np.ndarray:
    """(rows,) from the column `split`, or else from a folder such as `valid`, or else "train"."""
    if (cells := rows.columns.get("split")) is None:
        return np.array([split or "train" for split, _ in read_folders(rows.images)], "U5")
    known = SPLIT_NAMES | NUMBERED_SPLITS | {"dev": "val", "": "train"}
    splits = {cell: known.get(re.sub(r"[.,]0+$", "", spelling(cell))) for cell in set(cells)}
    if None in splits.values():
        row = next(row for row, cell in enumerate(cells) if splits[cell] is None)
        place = f"{source}, line {rows.lines[row]}" if rows.lines else source
        raise UserError(f"{place} has the split {cells[row]!r}. Use train, val or test.")
    if "" in splits:
        logger.warning("%s: %d rows name no split, so they train.", source, cells.count(""))
    return np.array([splits[cell] for cell in cells], "U5")


def draw_missing_splits(table: LabelTable, naming: Naming, keys: CfgNode) -> LabelTable:
    """Moves whole training images to a split that has none, whatever the order of the rows."""
    shares = {"test": keys.TEST_SHARE, "val": keys.VAL_SHARE}
    is_valid = min(shares.values()) >= 0 and sum(shares.values()) < 1
    require(is_valid, "LABELS.VAL_SHARE and TEST_SHARE", "at least 0, and below 1 together")
    missing = [name for name, share in shares.items() if share and name not in table.splits]
    training = np.flatnonzero(table.splits == "train")
    if not (missing and len(training)):
        return table
    lots = _lots([naming(table.images[row]) for row in training.tolist()], "split")
    distinct, ranks = np.unique(lots, return_inverse=True)
    splits, start = table.splits.copy(), 0
    for name in missing:
        end = start + max(round(shares[name] * len(distinct)), 1)
        splits[training[(start <= ranks) & (ranks < end)]], start = name, end
    return replace(table, splits=splits, drawn_splits=tuple(missing))


def hold_out(table: LabelTable, naming: Naming, keys: CfgNode) -> LabelTable:
    """Takes the combinations of `HOLD_OUT` out of training and validation, but for `KEEP`."""
    require(0 <= keys.KEEP <= 1, "LABELS.KEEP", "a share from 0 to 1")
    held = np.zeros(len(table), bool)
    for entry in keys.HOLD_OUT:
        words = re.split(r"[\s+]+", entry.strip()) if isinstance(entry, str) else entry
        places = [
            _find(table, spelling(word), place, len(words)) for place, word in enumerate(words)
        ]
        if len({column for column, _ in places}) != len(places) or len(places) < 2:
            raise UserError(
                f"LABELS.HOLD_OUT: {' '.join(words)!r} must be concepts of different attributes, "
                "as in [[red, cube], [blue, sphere]]."
            )
        if len(places) > 2:
            logger.warning(
                "LABELS.HOLD_OUT: results call a combination unseen only if two of its concepts "
                "never meet. For %s, look at its group.",
                " ".join(words),
            )
        held |= np.all([table.codes[:, column] == code for column, code in places], axis=0)
    if not keys.HOLD_OUT:
        return table
    rows = np.flatnonzero(held & (table.splits != "test")).tolist()
    names = [naming(table.images[row]) for row in rows]
    if table.boxes is not None:
        names = [
            f"{name} {table.boxes[row].round(3)}" for name, row in zip(names, rows, strict=True)
        ]
    kept = np.ones(len(table), bool)
    kept[rows] = _lots(names, "keep") < keys.KEEP
    return table.select(kept)


def _find(table: LabelTable, word: str, place: int, words: int) -> tuple[int, int]:
    """The column and code of "red" or "color=red". A word that two columns have goes by place."""
    found = [
        (column, code)
        for column, (attribute, concepts) in enumerate(table.concepts.items())
        for code, concept in enumerate(concepts)
        if word in (concept, f"{attribute}={concept}")
    ]
    if not found:
        known = (concept for concepts in table.concepts.values() for concept in concepts)
        raise UserError(f"LABELS.HOLD_OUT: {word!r} is no label. {suggest(word, known)}")
    if len(found) > 1:
        found = [each for each in found if each[0] == place and words == len(table.concepts)]
    if not found:
        raise UserError(f"LABELS.HOLD_OUT: several attributes have {word!r}. Write NAME={word}.")
    return found[0]


def _lots(names: Sequence[str], purpose: str) -> np.ndarray:
    """(names,) a number in [0, 1) for each, which depends on nothing else."""
    hashes = (
        blake2b(n.encode(errors="replace"), digest_size=8, salt=purpose.encode()) for n in names
    )
    return np.frombuffer(b"".join(each.digest() for each in hashes), "<u8") / 2**64
