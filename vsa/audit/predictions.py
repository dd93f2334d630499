"""Reads a model's predictions from a table, and matches its rows to the labelled objects."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from vsa.audit.objects import Objects
from vsa.audit.problems import Problems
from vsa.errors import UserError
from vsa.sheets import read_table, spelling
from vsa.structures import match_boxes, normalize_answer

BOX_COLUMNS = ("x0", "y0", "x1", "y1")  # in pixels


class PredictionsFile:
    """Neither the order of its rows nor their letter case changes a result."""

    def __init__(self, path: Path, objects: Objects) -> None:
        self.path, self.objects = path, objects
        table = read_table(path, ["image"])
        self.columns, self.lines = table.columns, table.lines
        self.attributes = [name for name in objects.concepts if name in self.columns]
        if not self.attributes:
            raise UserError(
                f"{path} needs a column for at least one of {', '.join(objects.concepts)}. It has "
                f"{', '.join(self.columns)}."
            )
        # An image is known by the last of its rows among the objects.
        last_rows = dict(zip(objects.names, range(len(objects.names)), strict=True))
        self._images = np.fromiter(map(last_rows.get, objects.names), int)  # (N,) of each object
        self._targets = _find_images(self.columns["image"], last_rows, objects)  # (lines,) or -1
        if (self._targets < 0).all():
            example = f", such as {self.columns['image'][0]}" if len(self._targets) else ""
            raise UserError(
                f"No row of {path} names a labelled image{example}. The labels name images like "
                f"{objects.names[0]}."
            )

    def covers(self, rows: np.ndarray) -> bool:
        """Whether it has anything to say of the objects `rows`."""
        return bool(np.isin(self._images[rows], self._targets).any())

    def read(self, rows: np.ndarray, problems: Problems) -> dict[str, np.ndarray]:
        """For each attribute, the codes (n,) that it predicts for the objects `rows`."""
        # Each object and each line has a slot, which is an image or, in scenes, an object.
        slots, targets = self._images[rows], self._targets
        used = np.isin(targets, slots)  # the other lines are of other splits, or extra
        if self.objects.has_boxes and len(np.unique(slots)) < len(slots):
            slots, targets = rows, self._match_boxes(rows, used)
            used &= targets >= 0
        problems.add(
            "extra_rows", [self._name(line) for line in np.flatnonzero(targets < 0).tolist()]
        )
        lines, targets = np.flatnonzero(used), targets[used]
        counts = np.bincount(targets, minlength=len(self._images))
        names = self.objects.names
        problems.add("missing_rows", [names[row] for row in rows[counts[slots] == 0]])
        repeats = np.repeat(np.arange(len(counts)), (counts - 1).clip(0))
        problems.add("repeated_rows", [names[row] for row in repeats.tolist()])

        predictions, conflicts = {}, np.zeros(len(counts), bool)
        for attribute in self.attributes:
            said = np.array(self.columns[attribute], object)[lines]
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
        objects_of, lines_of, targets = defaultdict(list), defaultdict(list), self._targets.copy()
        for row in rows.tolist():
            objects_of[self._images[row]].append(row)
        for line in np.flatnonzero(used).tolist():
            lines_of[targets[line]].append(line)
        for image, lines in lines_of.items():
            photo = self.objects.photo(objects_of[image][0], side=1)
            true = self.objects.boxes(objects_of[image], photo)
            assert true is not None
            given, which = np.unique([*map(self._box, lines)], axis=0, return_inverse=True)
            matched = np.full(len(given), -1)
            for found, index in match_boxes(given / np.tile(photo.size, 2), true):
                matched[found] = objects_of[image][index]
            targets[lines] = matched[which]
        return targets

    def _box(self, line: int) -> list[float]:
        try:
            return [float(self.columns[name][line] or 0) for name in BOX_COLUMNS]
        except (KeyError, ValueError) as error:
            raise UserError(
                f"{self.path}, line {self.lines[line]}: the images hold several objects, so each "
                f"row needs its box, as numbers of pixels in {', '.join(BOX_COLUMNS)}."
            ) from error

    def _name(self, line: int) -> str:
        return self.columns["image"][line]


def code_concepts(
    said: Sequence[str] | np.ndarray,
    attribute: str,
    concepts: Mapping[str, Sequence[str]],
    problems: Problems,
) -> np.ndarray:
    """(n,) the code of each word, or -1 for one that is no concept of the attribute."""
    known = {concept_key(concept): code for code, concept in enumerate(concepts[attribute])}
    # A concept learner spells an ambiguous concept with its attribute.
    known |= {f"{attribute}={word}": code for code, word in enumerate(concepts[attribute])}
    lookup = {word: known.get(concept_key(word), -1) for word in set(said)}
    codes = np.fromiter(map(lookup.get, said), int)
    unknown = [
        f"{attribute} {concept_key(said[index])!r}" for index in np.flatnonzero(codes < 0).tolist()
    ]
    problems.add("unknown_concepts", unknown)
    return codes


def concept_key(word: object) -> str:
    """One spelling for "Red" and "red", for True and "yes", and for 1 and "1.0"."""
    return normalize_answer(spelling(word)).removesuffix(".0")


def _find_images(names: Sequence[str], images: Mapping[str, int], objects: Objects) -> np.ndarray:
    """(len(names),) the image that each name means, or -1.

    It may differ in letter case, and start in another folder than the labels' names do, as long
    as it fits only one image.
    """

    @cache
    def by_ending(length: int) -> dict[tuple[str, ...], list[int]]:
        endings = defaultdict(list)
        for image, parts in paths():
            endings[parts[-length:]].append(image)
        return endings

    @cache
    def paths() -> list[tuple[int, tuple[str, ...]]]:
        return [(image, _parts(objects.path(image))) for image in images.values()]

    @cache
    def by_folded_name() -> dict[str, int]:
        folded: dict[str, int] = {}
        for name, image in images.items():
            key = name.casefold()
            folded[key] = -1 if key in folded else image
        return folded

    def find(name: str) -> int:
        if (image := by_folded_name().get(name.casefold())) is not None:
            return image
        parts = _parts(name)
        for length in range(len(parts), 0, -1):
            fits = [
                image
                for image in by_ending(length).get(parts[-length:], ())
                if length == len(parts) or length >= len(_parts(objects.names[image]))
            ]
            if fits:
                return fits[0] if len(fits) == 1 else -1
        return -1

    return np.array([images[name] if name in images else find(name) for name in names], int)


def _parts(path: str) -> tuple[str, ...]:
    parts = path.casefold().replace("\\", "/").split("/")
    return tuple(part for part in parts if part not in ("", ".", ".."))
