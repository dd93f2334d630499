"""Tests a model of any kind on one split of the objects."""

from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from vsa.audit.answers import Answers
from vsa.audit.functions import Function
from vsa.audit.objects import Objects, TableObjects, some_of
from vsa.audit.predictions import PredictionsFile
from vsa.audit.problems import Problems
from vsa.audit.runs import TrainedRun
from vsa.config import CfgNode
from vsa.data import check_images
from vsa.errors import UserError, suggest
from vsa.evaluation import Records, explain_errors, group_figures, rate
from vsa.evaluation.dependence import Dependence
from vsa.evaluation.mistakes import suggested_errors


class Training(NamedTuple):
    """What the model is taken to have learned from. Both are empty where that is not known."""

    dependence: Dependence
    concepts: Mapping[str, Collection[str]]  # by attribute


class Examiner:
    """`split` may be left to be chosen. `conflicts` (N,) marks images that have two labels."""

    def __init__(
        self,
        objects: Objects,
        training: Training,
        split: str | None,
        conflicts: np.ndarray,
        problems: Problems,
    ) -> None:
        if split is not None and split not in objects.split_names:
            raise UserError(
                f"No object is in the split {split}. {suggest(split, objects.split_names)}"
            )
        self.objects, self.training, self.problems = objects, training, problems
        self._conflicts = conflicts
        self.tested: tuple[np.ndarray, Mapping[str, np.ndarray]] | None = None  # rows, predictions
        self._splits = [split] if split else objects.split_names[::-1]

    def predictions(self, path: Path) -> dict[str, Any]:
        file = PredictionsFile(path, self.objects)
        split, rows = self._rows(file.covers)
        return self._figures(path.name, split, rows, file.read(rows, self.problems))

    def function(self, answers: Answers, limit: int | None, cfg: CfgNode) -> dict[str, Any]:
        split, rows = self._rows()
        rows = rows[some_of(len(rows), limit)]
        if isinstance(self.objects, TableObjects):
            check_images(list(dict.fromkeys(map(self.objects.table.file, rows))))
        function = Function(answers, self.objects, self.problems)
        figures = self._figures(answers.name, split, rows, function.predict(rows))
        return figures | {"flips": function.flips(cfg)}

    def run(self, trained: TrainedRun, cfg: CfgNode) -> dict[str, Any]:
        split, rows = self._rows()
        predictions = trained.predict(cfg, self.objects, split, rows, self.problems)
        return self._figures(trained.name, split, rows, predictions)

    def _rows(self, is_covered: Callable[[np.ndarray], int] = len) -> tuple[str, np.ndarray]:
        """The last split that the model covers, and its labelled objects."""
        for split in self._splits:
            rows = self.objects.rows(split)
            if is_covered(rows := rows[(self.objects.codes[rows] >= 0).any(1)]):
                return split, rows
        raise UserError(
            f"The model has no labelled object of {' or '.join(self._splits)} to test on."
        )

    def _figures(
        self, name: str, split: str, rows: np.ndarray, predictions: Mapping[str, np.ndarray]
    ) -> dict[str, Any]:
        objects, ties = self.objects, self.training.dependence
        records = Records(
            objects.concepts,
            objects.codes[rows],
            predictions,
            objects.sources[rows],
            objects.repeated(rows),
        )
        if not (figures := group_figures(records, ties)):
            raise UserError(f"No object of {split} has a label for {', '.join(predictions)}.")
        self.tested, figures["confusion"] = (rows, predictions), _confusion(records)
        errors = explain_errors(records, figures.get("groups", ()), ties)
        new, is_new = self._new_concepts(records)
        if (explained := is_new | self._conflicts[rows]).any():
            rest = records.select(~explained)
            sides = {k: v for k, v in group_figures(rest, ties).items() if k in ("seen", "unseen")}
            figures["other_causes"] = {"new_concepts": new, "count": int(explained.sum())} | sides
            errors["suggested_errors"] = suggested_errors(rest, ties)
        for mistake in errors["mistakes"]:
            mistake["row"] = int(rows[mistake["row"]])
            mistake["image"] = self.objects.names[mistake["row"]]
        answered = np.all([codes >= 0 for codes in predictions.values()], 0)
        model = {"name": name, "split": split, "predicts": list(predictions)}
        model["does_not_predict"] = [a for a in self.objects.concepts if a not in predictions]
        return (
            {"model": model, "answered": rate(answered, "share", records.sources)}
            | figures
            | errors
        )

    def _new_concepts(self, records: Records) -> tuple[dict[str, list[str]], np.ndarray]:
        """The concepts of `records` that training lacks, and (n,) the objects that have one."""
        new, is_new = {}, np.zeros(len(records.truth), bool)
        for name, known in self.training.concepts.items():
            words, labels = records.concepts[name], records.labels(name)
            if codes := [c for c in np.unique(labels[labels >= 0]) if words[c] not in known]:
                new[name] = [words[code] for code in codes]
                is_new |= np.isin(labels, codes)
        return new, is_new


def _confusion(records: Records) -> dict[str, dict[str, dict[str, int]]]:
    """For each attribute and true concept, how often the model said each; "" is no valid answer."""
    tables: dict[str, dict[str, dict[str, int]]] = {}
    for name, said in records.predictions.items():
        words, truth = [*records.concepts[name], ""], records.labels(name)
        cells, counts = np.unique(
            (truth * len(words) + said % len(words))[truth >= 0], return_counts=True
        )
        for cell, count in zip(cells.tolist(), counts.tolist(), strict=True):
            line = tables.setdefault(name, {}).setdefault(words[cell // len(words)], {})
            line[words[cell % len(words)]] = count
    return tables
