"""A classifier's accuracy for each attribute and group, and how far its confidences hold."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from vsa.classifier.feed import ObjectFeed, Objects
from vsa.classifier.model import Classifier, Judgement
from vsa.errors import UserError
from vsa.evaluation import Evaluator, Records, describe_bias, explain_errors, group_figures, percent
from vsa.evaluation.findings import spell_some
from vsa.labels.datasets import LabelledObjects

BINS = 10


class Record(NamedTuple):
    codes: np.ndarray  # (K,) among the model's concepts
    confidences: np.ndarray  # (K,)
    unfamiliar: bool


class LabelEvaluator(Evaluator):
    """An object is right when all its attributes are."""

    dataset: LabelledObjects
    model: Classifier
    feed: ObjectFeed

    def process(self, batch: Objects, outputs: Judgement) -> list[Record]:
        return [*map(Record, outputs.codes, outputs.confidences, outputs.unfamiliar.tolist())]

    def predictions(self, records: list[Record]) -> Iterator[dict[str, Any]]:
        table, known = self.dataset.table, self.model.concepts
        for row, (codes, confidences, unfamiliar) in enumerate(records):
            labels = zip(table.concepts.items(), table.codes[row], strict=True)
            yield {
                "image": table.images[row],
                "box": self.feed.crops[row].box,
                "prediction": {a: known[a][code] for a, code in zip(known, codes, strict=True)},
                "confidence": dict(zip(known, confidences.round(4).tolist(), strict=True)),
                "unfamiliar": unfamiliar,
                "labels": {a: concepts[code] for (a, concepts), code in labels if code >= 0},
            }

    def summarize(self, records: list[Record]) -> dict[str, Any]:
        codes, confidences, unfamiliar = map(np.array, zip(*records, strict=True))
        scored = self._scored(codes)
        training = self.model.training_dependence(
            {a: scored.concepts[a] for a in scored.predictions}
        )
        figures = group_figures(scored, training)
        audit = explain_errors(scored, figures.get("groups", ()), training)
        for mistake in audit["mistakes"]:
            mistake["image"], mistake["box"] = mistake.pop("row"), 0
        by_attribute = figures["objects"]["by_attribute"]
        treated = self.model.learned.get("choices", {}).get("attributes", {})
        return {
            "accuracy": figures["objects"]["accuracy"],
            "unfamiliar_share": percent(unfamiliar),
            **figures,
            "calibration_error": self._calibration(scored, confidences, figures.get("groups", ())),
            "audit": {"dependence": training, "by_attribute": by_attribute, "by_combination": {}}
            | audit,
            "warnings": [
                describe_bias(pair, is_treated=set(pair["attributes"]) <= treated.keys())
                for pair in training
                if pair["biased"]
            ]
            + self._unknown_labels(scored),
        }

    def _unknown_labels(self, scored: Records) -> list[str]:
        unknown = [
            f"{name} {concept}"
            for name in scored.predictions
            for code, concept in enumerate(scored.concepts[name])
            if concept not in self.model.concepts[name] and code in scored.labels(name)
        ]
        text = f"{self.dataset.name} has labels that training lacked, which count as wrong"
        return [f"{text}: {spell_some(unknown)}."] if unknown else []

    def _scored(self, codes: np.ndarray) -> Records:
        """In the table's concepts, which gain those of the model's that they lack."""
        table, predictions = self.dataset.table, {}
        concepts = {name: self.model.respelled(name, each) for name, each in table.concepts.items()}
        for (name, ours), column in zip(self.model.concepts.items(), codes.T, strict=True):
            if name in concepts:
                concepts[name] = [*dict.fromkeys([*concepts[name], *ours])]
                predictions[name] = np.array([*map(concepts[name].index, ours)])[column]
        if not predictions:
            raise UserError(
                f"{self.dataset.name} has no label for {', '.join(self.model.concepts)}."
            )
        return Records(concepts, table.codes, predictions, table.sources, table.repeated)

    def _calibration(self, scored: Records, confidences: np.ndarray, groups: Any) -> dict[str, Any]:
        """For the seen and the unseen objects, each attribute's expected calibration error."""
        unseen = {(*group["group"].values(),) for group in groups if not group.get("seen", True)}
        names = [*scored.concepts.values()]
        is_unseen = np.array(
            [
                (*(names[k][c] for k, c in enumerate(row) if c >= 0),) in unseen
                for row in scored.truth
            ]
        )
        errors: dict[str, Any] = {}
        for part, chosen in ("seen", ~is_unseen), ("unseen", is_unseen):
            for name, predicted in scored.predictions.items():
                if (rows := chosen & (scored.labels(name) >= 0)).any():
                    sure = confidences[rows, [*self.model.concepts].index(name)]
                    error = calibration_error(sure, predicted[rows] == scored.labels(name)[rows])
                    errors.setdefault(part, {})[name] = round(error, 4)
        return errors


def calibration_error(confidences: np.ndarray, right: np.ndarray) -> float:
    """By how much confidence and accuracy differ, on average over even bins of confidence."""
    bins = np.minimum((confidences * BINS).astype(int), BINS - 1)
    return float(np.abs(np.bincount(bins, confidences - right)).sum() / len(right))
