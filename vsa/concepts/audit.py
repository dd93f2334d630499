"""A concept learner's bias audit: its judgements of objects, as records for `vsa.evaluation`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from vsa.concepts.learner import ConceptLearner
from vsa.data import Labels, QuestionDataset
from vsa.evaluation import (
    Records,
    count_pairs,
    describe_bias,
    explain_errors,
    group_figures,
    percent,
)
from vsa.structures import match_boxes


class Judged(NamedTuple):
    """The objects that the learner was shown in one image."""

    boxes: np.ndarray  # (n, 4)
    concepts: np.ndarray  # (n, K) each one's likeliest concept of each attribute


def audit_learner(
    learner: ConceptLearner, dataset: QuestionDataset, judged: Mapping[int, Judged]
) -> dict[str, Any]:
    """The keys `audit` and `warnings` of a dataset's results and, with labels, its groups."""
    hierarchy = learner.space.hierarchy()
    audit: dict[str, Any] = {"dependence": learner.training_dependence(hierarchy)}
    warnings = [
        describe_bias(pair, is_treated=any(s.treats(*pair["attributes"]) for s in learner.chain))
        for pair in audit["dependence"]
        if pair["biased"]
    ]
    if (labels := dataset.labels()) is None:
        return {"audit": audit, "warnings": warnings}

    placed = [
        word in hierarchy.get(attribute, ())
        for attribute, words in labels.hierarchy.items()
        for word in words
        if word in learner.vocabulary.concepts and attribute in hierarchy
    ]
    if placed:
        audit["hierarchy_accuracy"] = percent(placed)
    places, guesses, matching = _match(dataset, labels, judged, len(hierarchy))
    images = [image for image, _ in places]
    records = replace(
        _records(learner, labels, places, guesses),
        sources=dataset.sources()[images],
        repeated=dataset.repeated()[images],
    )
    # The labels say which concepts belong together, even where the learner has that wrong.
    known = {name: words for name, words in records.concepts.items() if name in hierarchy}
    training = learner.training_dependence(known)
    figures = group_figures(records, training)
    audit |= _by_attribute(records, guesses[:, 0] >= 0) | {"matching": matching}
    audit |= explain_errors(records, figures.get("groups", ()), training)
    for mistake in audit["mistakes"]:
        mistake["image"], mistake["box"] = places[mistake.pop("row")]
    if matching["missed"]:
        warnings.append(
            f"{dataset.name}: no box matches {matching['missed']:,} of {len(places):,} labelled "
            "objects. They count as wrong in the figures of groups."
        )
    return figures | {"audit": audit, "warnings": warnings}


def _match(
    dataset: QuestionDataset, labels: Labels, judged: Mapping[int, Judged], attributes: int
) -> tuple[list[tuple[int, int]], np.ndarray, dict[str, int]]:
    """Each labelled object's image and box, its judged concepts (N, K) or -1, and the counts."""
    places, guesses = [], []
    matching = dict.fromkeys(("matched", "missed", "not_asked_about", "extra_boxes"), 0)
    for image, truths in enumerate(labels.objects):
        labelled = [box for box, truth in enumerate(truths) if truth]
        if image not in judged or (true_boxes := dataset.boxes(image)) is None:
            matching["not_asked_about"] += len(labelled)
            continue
        boxes, concepts = judged[image]
        found = {true: row for row, true in match_boxes(boxes, true_boxes).tolist()}
        matching["extra_boxes"] += len(boxes) - len(found)
        for box in labelled:
            matching["matched" if box in found else "missed"] += 1
            places.append((image, box))
            guesses.append(concepts[found[box]] if box in found else np.full(attributes, -1))
    return places, np.array(guesses, np.int64).reshape(-1, attributes), matching


def _records(
    learner: ConceptLearner, labels: Labels, places: list[tuple[int, int]], guesses: np.ndarray
) -> Records:
    """An attribute outside the learner's vocabulary is not predicted, but still forms groups."""
    truths, vocabulary = [labels.objects[image][box] for image, box in places], learner.vocabulary
    listed = {name: dict.fromkeys(words) for name, words in labels.hierarchy.items()}
    for truth in truths:
        for name, word in truth.items():
            listed.setdefault(name, {})[word] = None
    labelled = {word for words in listed.values() for word in words}
    for name, words in learner.space.hierarchy().items():  # training may have more concepts
        if name in listed:
            listed[name] |= dict.fromkeys(word for word in words if word not in labelled)
    codes, predictions = np.empty((len(truths), len(listed)), np.int64), {}
    for column, name in enumerate(listed):
        code = {word: index for index, word in enumerate(listed[name])}
        codes[:, column] = [code.get(truth.get(name, ""), -1) for truth in truths]
        if name in vocabulary.attributes:
            recoded = np.array([*(code.get(word, -1) for word in vocabulary.concepts), -1])
            predictions[name] = recoded[guesses[:, vocabulary.attributes.index(name)]]
    return Records({name: list(words) for name, words in listed.items()}, codes, predictions)


def _by_attribute(records: Records, matched: np.ndarray) -> dict[str, Any]:
    """Accuracy on the matched objects, for each attribute and each pair of concepts."""
    concepts = {name: records.concepts[name] for name in sorted(records.predictions)}
    truth = np.empty((matched.sum(), len(concepts)), np.int64)
    right, by_attribute = np.empty(truth.shape, bool), {}
    for k, name in enumerate(concepts):
        truth[:, k] = records.labels(name)[matched]
        right[:, k] = records.predictions[name][matched] == truth[:, k]
        if (labelled := truth[:, k] >= 0).any():
            by_attribute[name] = percent(right[labelled, k])
    hits = count_pairs(concepts, np.where(right, truth, -1))
    by_combination = {
        f"{a}/{b}": {
            f"{concepts[a][i]} {concepts[b][j]}": percent(hits[a, b][i, j] / counts[i, j])
            for i, j in np.argwhere(counts)
        }
        for (a, b), counts in count_pairs(concepts, truth).items()
        if counts.any()
    }
    return {"by_attribute": by_attribute, "by_combination": by_combination}
