"""Reads a model's predictions from a table, and matches its rows to the labelled objects."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from vsa.audit.objects import Objects
from vsa.audit.problems import Problems
from vsa.errors import UserError
from vsa.labels.images import NameIndex
from vsa.labels.sheet import ID_COLUMNS, IMAGE_COLUMNS, are_shares, box_columns, read_boxes
from vsa.sheets import read_table, spelling
from vsa.structures import match_boxes, normalize_answer

PREDICTED = ("prediction", "predicted", "pred")


class PredictionsFile:
    """The order of its rows changes no result."""

    def __init__(self, path: Path, objects: Objects) -> None:
        self.path, self.objects = path, objects
        named = (*IMAGE_COLUMNS, *ID_COLUMNS)
        table = read_table(path, [named])
        self.columns, self.lines = table.columns, table.lines
        self._names = next(self.columns[name] for name in named if name in self.columns)
        self._said = {
            name: cells for name in objects.concepts if (cells := self._column(name)) is not None
        }
        if not self._said:
            raise UserError(
                f"{path} needs a column for at least one of {', '.join(objects.concepts)}. It has "
                f"{', '.join(self.columns)}."
            )
        # An image is known by the last of its rows among the objects.
        last_rows = dict(zip(objects.names, range(len(objects.names)), strict=True))
        self._images = np.fromiter(map(last_rows.get, objects.names), int)  # (N,) of each object
        self._targets = _find_images(self._names, last_rows)  # (lines,) or -1
        if (self._targets < 0).all():
            example = f", such as {self._names[0]}" if len(self._targets) else ""
            raise UserError(
                f"No row of {path} names a labelled image{example}. The labels name images like "
                f"{objects.names[0]}."
            )

    def _column(self, attribute: str) -> list[str] | None:
        """Beside a column of predictions, one of the attribute's own name holds the truth."""
        names = [f"{attribute}_{word}" for word in PREDICTED]
        names += [f"{word}_{attribute}" for word in PREDICTED]
        names += PREDICTED * (len(self.objects.concepts) == 1)
        return next((self.columns[n] for n in (*names, attribute) if n in self.columns), None)

    def covers(self, rows: np.ndarray) -> bool:
        """Whether it has anything to say of the objects `rows`."""
        return bool(np.isin(self._images[rows], self._targets).any())

    def read(self, rows: np.ndarray, problems: Problems) -> dict[str, np.ndarray]:
        """For each attribute, the codes (n,) that it predicts for the objects `rows`."""
        # Each object and each line has a slot, which is an image or, in scenes, an object.
        slots, targets = self._images[rows], self._targets
        used = np.isin(targets, slots)  # the other lines are of other splits, or extra
        is_crowded = len(np.unique(slots)) < len(slots)
        if self.objects.has_boxes and (is_crowded or box_columns(self.columns)):
            slots, targets = rows, self._match_boxes(rows, used)
            used &= targets >= 0
        problems.add(
            "extra_rows", [self._names[line] for line in np.flatnonzero(targets < 0).tolist()]
        )
        lines, targets = np.flatnonzero(used), targets[used]
        counts = np.bincount(targets, minlength=len(self._images))
        names = self.objects.names
        problems.add("missing_rows", [names[row] for row in rows[counts[slots] == 0]])
        repeats = np.repeat(np.arange(len(counts)), (counts - 1).clip(0))
        problems.add("repeated_rows", [names[row] for row in repeats.tolist()])

        predictions, conflicts = {}, np.zeros(len(counts), bool)
        for attribute, cells in self._said.items():
            said = np.array(cells, object)[lines]
            codes = code_concepts(said, attribute, self.objects.concepts, problems)
            chosen = np.full(len(counts), -1)
            chosen[targets] = codes
            disputed = targets[chosen[targets] != codes]
            chosen[disputed], conflicts[disputed] = -1, True
            predictions[attribute] = chosen[slots]
        problems.add("conflicting_rows", [names[row] for row in np.flatnonzero(conflicts).tolist()])
        return predictions

    def _match_boxes(self, rows: np.ndarray, used: np.ndarray) -> np.ndarray:
        """The targets, with each of the `used` lines matched to one of `rows`, or to -1."""
        if not (sides := box_columns(self.columns)):
            raise UserError(
                f"{self.path}: the images hold several objects, so each row needs its box, in the "
                "columns x0, y0, x1 and y1."
            )
        boxes = read_boxes(self.path, sides, self.columns)
        in_shares = are_shares(boxes)
        objects_of, lines_of, targets = defaultdict(list), defaultdict(list), self._targets.copy()
        for row in rows.tolist():
            objects_of[self._images[row]].append(row)
        for line in np.flatnonzero(used).tolist():
            lines_of[targets[line]].append(line)
        for image, lines in lines_of.items():
            photo = self.objects.photo(objects_of[image][0], side=1)
            true = self.objects.boxes(objects_of[image], photo)
            assert true is not None
            given, which = np.unique(boxes[lines], axis=0, return_inverse=True)
            matched = np.full(len(given), -1)
            for found, index in match_boxes(given / (1 if in_shares else photo.size * 2), true):
                matched[found] = objects_of[image][index]
            targets[lines] = matched[which]
        return targets


def code_concepts(
    said: Sequence[str] | np.ndarray,
    attribute: str,
    concepts: Mapping[str, Sequence[str]],
    problems: Problems,
) -> np.ndarray:
    """(n,) the code of each word, or -1 for one that is no concept of the attribute."""
    find = concept_finder(concepts[attribute])
    # A concept learner spells an ambiguous concept with its attribute.
    lookup = {word: find(word.removeprefix(f"{attribute}=")) for word in set(said)}
    codes = np.fromiter(map(lookup.get, said), int)
    unknown = [f"{attribute} {said[index]!r}" for index in np.flatnonzero(codes < 0).tolist()]
    problems.add("unknown_concepts", unknown)
    return codes


def concept_finder(concepts: Sequence[str]) -> Callable[[str], int]:
    """From a word to its position, or -1. Another spelling does if it fits only one concept."""

    def as_number(word: str) -> str:  # a spreadsheet or a model turns 007 into 7
        return re.sub(r"^0+(?=\d+$)", "", concept_key(word))

    ways: list[tuple[Callable[[str], str], dict[str, int]]] = [
        (str, {}),
        (concept_key, {}),
        (as_number, {}),
    ]
    for spell, codes in ways:
        for code, concept in enumerate(concepts):
            codes[spell(concept)] = -1 if spell(concept) in codes else code
    return lambda word: next(
        (codes[spell(word)] for spell, codes in ways if spell(word) in codes), -1
    )


def concept_key(word: object) -> str:
    """One spelling for "Red" and "red", for True and "yes", and for 1 and "1.0"."""
    return normalize_answer(spelling(word)).removesuffix(".0")


def _find_images(names: Sequence[str], images: Mapping[str, int]) -> np.ndarray:
    """(len(names),) the image that each name means, or -1.

    It may differ in letter case, lack its suffix, and start in another folder than the labels'
    names do, as long as it fits only one image.
    """
    index = cache(lambda: NameIndex(images))

    def find(name: str) -> int:
        fitting = index().fitting(name, wholly=True)
        return images[fitting[0]] if len(fitting) == 1 else -1

    return np.array([images[name] if name in images else find(name) for name in names], int)
