"""Which rows train, which choose and which test, and the combinations that are held out."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from hashlib import blake2b

import numpy as np

from vsa.config import CfgNode, require
from vsa.data import LabelTable
from vsa.errors import UserError, suggest
from vsa.labels.layout import EVAL, SKIP, SPLITS, UNKNOWN, read_folders, split_named
from vsa.labels.patterns import columns_from_pattern
from vsa.labels.rows import Rows
from vsa.labels.spellings import folded
from vsa.sheets import spelling

logger = logging.getLogger(__name__)

NUMBERED_SPLITS = {"0": "train", "1": "val", "2": "test"}  # Waterbirds, SubpopBench and CelebA
FLAGS = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}
MOST_SPLITS = 8

Naming = Callable[[str], str]  # one spelling for each way to write an image's name


def read_splits(rows: Rows, attributes: Sequence[str], keys: CfgNode) -> list[str]:
    """Each row's split: from a column, or else from a folder such as `valid`.

    It is `SKIP` for a row that is left out, and starts with `UNKNOWN` in a folder of unclear use.
    """
    require(keys.DEFAULT_SPLIT in SPLITS, "LABELS.DEFAULT_SPLIT", "train, val or test")
    cells = _split_column(rows, attributes, keys)
    splits = [""] * len(rows.images)
    if cells is not None:
        known = {cell: _split_in(cell, keys) for cell in set(cells)}
        if unknown := [cell for cell, split in known.items() if cell and not split]:
            row = min(map(cells.index, unknown))
            place = f"{keys.FILE}, line {rows.lines[row]}" if rows.lines else keys.FILE
            raise UserError(f"{place} has the split {cells[row]!r}. {_how_to_state(cells[row])}")
        splits = [known[cell] for cell in cells]
    if cells is None or ("" in splits and keys.VERSION > 1):
        folders = read_folders(rows.images, keys)
        splits = [split or place for split, (place, _) in zip(splits, folders, strict=True)]
    named = set(splits)
    # Where other rows are marked for training, an unmarked one may be anything.
    is_unclear = "train" in named and keys.VERSION > 1
    unmarked = SKIP if is_unclear else "train" if named - {"", SKIP} else keys.DEFAULT_SPLIT
    meant = {"": unmarked, EVAL: "val" if "test" in named else "test"}
    if keys.VERSION == 1:
        meant |= {split: "train" for split in named if split.startswith(UNKNOWN)}
    if "" in named and named - {"", SKIP}:
        fate = "are left out" if is_unclear else "train"
        logger.warning(
            "%s: %d rows, such as %s, name no split, so they %s.",
            *(keys.FILE, splits.count(""), rows.images[splits.index("")], fate),
        )
    if SKIP in named:
        example = rows.images[splits.index(SKIP)]
        logger.info("%s: left out %d rows, such as %s.", keys.FILE, splits.count(SKIP), example)
    if named <= {SKIP}:
        raise UserError(f"Every row of {keys.FILE} is left out. Check LABELS.SPLITS.")
    return [meant.get(split, split) for split in splits]


def _split_column(rows: Rows, attributes: Sequence[str], keys: CfgNode) -> list[str] | None:
    """The one that is named, or called `split`, or else holds only the names of splits."""
    if name := spelling(keys.SPLIT_COLUMN):
        rows.column(name, keys.FILE)
        return rows.columns.pop(name)
    if keys.PATTERN and "{split}" in keys.PATTERN.lower():
        return columns_from_pattern(rows, keys.PATTERN)["split"]
    if "split" in rows.columns or keys.VERSION == 1:
        return rows.columns.get("split")
    found = {}
    for name, cells in rows.columns.items():
        if name not in attributes and len(values := set(cells) - {""}) <= MOST_SPLITS:
            named = {split_named(value, keys) for value in values}
            flags = {value: FLAGS.get(folded(value)) for value in values}
            if len(named) > 1 and "" not in named:
                found[name] = cells
            elif name.startswith("is") and split_named(name, keys) and None not in flags.values():
                marked = split_named(name, keys)  # as in is_train and fastai's is_valid
                other = "test" if marked == "train" else "train"
                found[name] = [cell and (marked if flags[cell] else other) for cell in cells]
    for name in found:
        del rows.columns[name]
    if len(found) < 2:
        return next(iter(found.values()), None)
    problem = f"The columns {' and '.join(found)} hold splits. Name one as LABELS.SPLIT_COLUMN."
    if keys.VAL_SHARE or keys.TEST_SHARE:
        raise UserError(problem)
    logger.warning("%s Until then, all rows count as one split.", problem)
    return None


def _split_in(cell: str, keys: CfgNode) -> str:
    known = NUMBERED_SPLITS | {"dev": "val"}
    return split_named(cell, keys) or known.get(re.sub(r"[.,]0+$", "", spelling(cell)), "")


def _how_to_state(name: str) -> str:
    return f'Say what it is, as in LABELS.SPLITS "{name}=test", with train, val, test or skip.'


def check_splits(rows: Rows, attributes: Sequence[str], keys: CfgNode) -> np.ndarray:
    """(rows,) all but those of a split that has no label at all, as Kaggle's test folders."""
    splits = np.array(rows.columns["split"], object)
    is_labelled = np.any([np.array(rows.columns[name], object) != "" for name in attributes], 0)
    labelled = set(splits[is_labelled])
    for name in sorted(split[1:] for split in labelled if split.startswith(UNKNOWN)):
        raise UserError(
            f"{keys.FILE} has the folder {name} among its splits. {_how_to_state(name)}"
        )
    kept = np.ones(len(splits), bool)
    for split in sorted(set(splits) - labelled) if labelled and keys.VERSION > 1 else ():
        kept &= splits != split
        logger.warning("%s: %s has no labels, and is left out.", keys.FILE, split.lstrip(UNKNOWN))
    return kept


def draw_missing_splits(table: LabelTable, naming: Naming, keys: CfgNode) -> LabelTable:
    """Moves whole training sources to a split that has none, whatever the order of the rows."""
    shares = {"test": keys.TEST_SHARE, "val": keys.VAL_SHARE}
    is_valid = min(shares.values()) >= 0 and sum(shares.values()) < 1
    require(is_valid, "LABELS.VAL_SHARE and TEST_SHARE", "at least 0, and below 1 together")
    missing = [name for name, share in shares.items() if share and name not in table.splits]
    training = np.flatnonzero(table.splits == "train")
    if not (missing and len(training)):
        return table
    lots = _lots([naming(table.images[row]) for row in training.tolist()], "split")
    order = np.argsort(lots, kind="stable")
    # Each source takes the place of its first image. Its rows, and its images' lots:
    waiting: dict[int, tuple[list[int], set[float]]] = {}
    columns = training[order], table.sources[training[order]], lots[order]
    for row, source, lot in zip(*(column.tolist() for column in columns), strict=True):
        rows, images = waiting.setdefault(source, ([], set()))
        rows.append(row)
        images.add(lot)
    labels = [
        [label for label in enumerate(codes) if label[1] >= 0] for codes in table.codes.tolist()
    ]
    left = Counter(label for row in training.tolist() for label in labels[row])
    splits, total = table.splits.copy(), len(np.unique(lots))
    for name in missing:
        wanted = max(round(shares[name] * total), 1)
        # A source that would overshoot by far is taken only if no other is.
        for may_overshoot in (False, True):
            for source, (rows, images) in [*waiting.items()]:
                if wanted <= 0 or (len(images) > 2 * wanted and not may_overshoot):
                    continue
                taken = Counter(label for row in rows for label in labels[row])
                if keys.VERSION == 1 or all(left[label] > n for label, n in taken.items()):
                    splits[rows], wanted = name, wanted - len(images)
                    left.subtract(taken)
                    del waiting[source]
            if name in splits:
                break
    return replace(table, splits=splits, drawn_splits=tuple(missing))


def hold_out(table: LabelTable, naming: Naming, keys: CfgNode) -> LabelTable:
    """Takes the combinations of `HOLD_OUT` out of training and validation, but for `KEEP`."""
    require(0 <= keys.KEEP <= 1, "LABELS.KEEP", "a share from 0 to 1")
    held = np.zeros(len(table), bool)
    for entry in keys.HOLD_OUT:
        words = re.split(r"[\s+]+", entry.strip()) if isinstance(entry, str) else entry
        places = [
            _find(table, str(word).strip(), place, len(words)) for place, word in enumerate(words)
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
    labels = [
        (text, (column, code))
        for column, (attribute, concepts) in enumerate(table.concepts.items())
        for code, concept in enumerate(concepts)
        for text in (concept, f"{attribute}={concept}")
    ]
    found = [place for text, place in labels if text == word]
    found = found or [place for text, place in labels if folded(text) == folded(word)]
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
