"""Runs discovery for an audit, and holds a model's predictions against what it finds."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from vsa.audit.objects import TableObjects
from vsa.audit.problems import Problems
from vsa.config import CfgNode
from vsa.discovery import Search, Shortcut, View, rows_to_search, search
from vsa.discovery.search import independent_sources
from vsa.discovery.view import even_sample
from vsa.errors import UserError
from vsa.evaluation import rate
from vsa.features import Backbone, Extractor
from vsa.features.hub import ModelUnavailable
from vsa.labels import inspect_images
from vsa.modeling import pick_device

SHOWN_CLASSES, SHOWN_OBJECTS = 8, 4


class Inquiry:
    """Searches the training split of `objects`, which have one attribute."""

    def __init__(self, cfg: CfgNode, objects: TableObjects, problems: Problems) -> None:
        self.cfg, self.objects, self._problems = cfg, objects, problems
        [self.attribute], self._limit = objects.concepts, cfg.DISCOVERY.MAX_OBJECTS
        table, training = objects.table, objects.rows(objects.training)
        rows = self._readable(objects, rows_to_search(cfg, table, training))
        rows = rows_to_search(cfg, table, rows)  # a class may have lost too many
        self._labelled, self._left_out = int((table.codes[training] >= 0).sum()), ""
        self.found = self._search(rows)

    def _search(self, rows: np.ndarray) -> Search:
        cfg, table = self.cfg, self.objects.table
        extractor = Extractor(Backbone.from_config(cfg), pick_device(cfg))
        try:
            return search(cfg, View(table, rows, extractor))
        except ModelUnavailable as error:
            self._left_out = str(error)
            return search(cfg, View(table, rows, None))

    def results(self) -> dict[str, Any]:
        """`shortcuts` and `discovery`, as audit.json has them."""
        found = self.found
        entries = [
            each.entry(self.attribute) | {"examples": self._examples(each)}
            for each in found.shortcuts
        ]
        discovery = {
            "attribute": self.attribute,
            "split": self.objects.training,
            "searched": len(found.view),
            "objects": self._labelled,
            "families": found.families,
            "with_words": found.tower is not None,
            "left_out": self._left_out,
            "of_the_class": found.of_the_class,
            "suspects": [*self.cfg.DISCOVERY.SUSPECTS],
            "allowed": [*self.cfg.DISCOVERY.ALLOW],
        }
        return {"shortcuts": entries, "discovery": discovery}

    def test(
        self, objects: TableObjects, rows: np.ndarray, predictions: Mapping[str, np.ndarray]
    ) -> list[dict[str, Any]]:
        """For each shortcut, the accuracy `with` and `against` it of `predictions` for `rows`."""
        if not self.found.shortcuts or self.attribute not in predictions:
            return [{} for _ in self.found.shortcuts]
        view, figures = self._view(objects, rows), []
        truth = objects.codes[view.rows, 0]
        sources = independent_sources(self.cfg, objects.table)[view.rows]
        right = predictions[self.attribute][np.searchsorted(rows, view.rows)] == truth
        for shortcut in self.found.shortcuts if len(view) else ():
            codes = shortcut.codes_of(objects.concepts[self.attribute])[truth]
            is_usual = shortcut.usual[codes, shortcut.guess(view)]
            sides = {"with": is_usual & (codes >= 0), "against": ~is_usual & (codes >= 0)}
            figures.append(
                {
                    side: rate(right[chosen], sources=sources[chosen])
                    for side, chosen in sides.items()
                    if chosen.any()
                }
            )
        return figures

    def groups(self, objects: TableObjects) -> list[list[Any]]:
        """groups.csv, with its header: each object's guessed words, in a sample of each split."""
        shortcuts, boxes, lines = self.found.shortcuts, objects.table.boxes, {}
        for split in objects.split_names:
            is_searched = objects is self.objects and split == objects.training
            rows = objects.rows(split)
            is_whole = len(rows) <= self._limit
            if is_searched and len(self.found.view) and not (is_whole and shortcuts):
                view = self.found.view
            elif not shortcuts or not len(view := self._view(objects, rows)):
                continue
            columns = [np.array(each.guess.words)[each.guess(view)] for each in shortcuts]
            for place, row in enumerate(view.rows.tolist()):
                box = [] if boxes is None else [f"{share:.5f}" for share in boxes[row]]
                lines[row] = [objects.names[row], *box, *(str(c[place]) for c in columns)]
        header = ["image", *["x0", "y0", "x1", "y1"] * (boxes is not None)]
        return [header + [each.family for each in shortcuts], *map(lines.get, sorted(lines))]  # type: ignore[list-item]

    def _view(self, objects: TableObjects, rows: np.ndarray) -> View:
        rows = self._readable(objects, even_sample(rows, objects.codes[rows, 0], self._limit))
        return View(objects.table, rows, self.found.view.extractor)

    def _readable(self, objects: TableObjects, rows: np.ndarray) -> np.ndarray:
        """Faulty images are found by halving, since nearly always there is none."""
        try:
            inspect_images([*map(objects.table.file, rows.tolist())])
        except UserError:
            if len(rows) == 1:
                objects.try_photo(int(rows[0]), None, self._problems)  # which counts it
                return rows[:0]
            return np.concatenate(
                [self._readable(objects, half) for half in np.array_split(rows, 2)]
            )
        return rows

    def _examples(self, shortcut: Shortcut) -> dict[str, dict[str, list[int]]]:
        """For some classes, the rows of the clearest `typical` objects and `counterexamples`."""
        codes, words, rows = shortcut.classes.codes, shortcut.words, self.found.view.rows
        usual = shortcut.usual[codes]  # (N, W)
        best = [np.where(side, shortcut.evidence, -1e9).max(1) for side in (usual, ~usual)]
        clearest = np.argsort(-abs(best[0] - best[1]), kind="stable")
        is_usual, examples = usual[np.arange(len(words)), words][clearest], {}
        shares = (shortcut.shares * shortcut.tied).sum(1)
        for code in sorted(np.argsort(-shares, kind="stable")[:SHOWN_CLASSES]):
            is_own = codes[clearest] == code
            sides = {"typical": is_own & is_usual, "counterexamples": is_own & ~is_usual}
            examples[shortcut.names[code]] = {
                side: rows[clearest[chosen][:SHOWN_OBJECTS]].tolist()
                for side, chosen in sides.items()
            }
        return examples
