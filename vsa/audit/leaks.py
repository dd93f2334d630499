"""Finds attributes that can be predicted, under cross-validation, from what should not matter."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from vsa.audit.objects import Objects
from vsa.audit.problems import Problems
from vsa.data import number_distinct
from vsa.discovery import View
from vsa.discovery.cues import WORKING_SIDE, Features, measure_cues
from vsa.evaluation import spell_group
from vsa.progress import track

LEAKS = (
    *("background", "box position", "box shape", "brightness", "sharpness"),
    *("image size", "file type"),
)
FOLDS = 5
MIN_SOURCES = 5  # of a concept, for it to be probed
MAX_CONCEPTS = 100  # probed for each attribute
SIGNIFICANCE = 0.01  # over all cues and attributes together
MIN_GAIN = 0.2  # of the way from chance to 100%
HINT_FROM = 0.5  # standard deviations between two concepts
SHOWN_CONCEPTS = 4
SHOWN_OBJECTS = 4


def find_leaks(
    objects: Objects, limit: int, problems: Problems, view: View | None = None
) -> list[dict[str, Any]]:
    """An entry for each cue and attribute, from about `limit` training objects, or from `view`."""
    leaks = []
    if view:
        rows, measured = view.rows, {cue: view.cues[cue] for cue in LEAKS if cue in view.cues}
    else:
        rows, measured = _measure(objects, limit, problems)
    sources = number_distinct(objects.sources[rows].tolist())
    if len(set(sources)) < 2 * MIN_SOURCES:
        return []
    # Each attribute's commonest concepts, and the codes (n, K) of the objects among those.
    kept = [
        np.sort(np.argsort(-np.bincount(c[c >= 0], minlength=1), kind="stable")[:MAX_CONCEPTS])
        for c in objects.codes[rows].T
    ]
    pairs = zip(objects.codes[rows].T, kept, strict=True)
    codes = np.stack([np.where(np.isin(c, each), each.searchsorted(c), -1) for c, each in pairs], 1)
    for cue in track([cue for cue in measured if any(measured[cue])], "Probing for leaks"):
        names = list(dict.fromkeys(name for features in measured[cue] for name in features))
        values = np.array([[found.get(name, 0.0) for name in names] for found in measured[cue]])
        evidence = _cross_validate(values, codes, sources, [*map(len, kept)])
        for k, (attribute, words) in enumerate(objects.concepts.items()):
            concepts = [words[code] for code in kept[k]]
            if not (score := _score(evidence[k], codes[:, k], sources)):
                continue
            leaks.append({"attribute": attribute, "cue": cue, **score})
            leaks[-1]["hint"] = _hint(values, names, codes[:, k], attribute, concepts)
            leaks[-1]["examples"] = _examples(evidence[k], codes[:, k], rows, concepts)
    for leak in leaks:
        leak["p_value"] = float(f"{min(leak['p_value'] * len(leaks), 1):.4g}")  # Bonferroni
        leak["found"] = leak["p_value"] < SIGNIFICANCE and gain(leak) >= MIN_GAIN
        if not leak["found"]:
            del leak["hint"], leak["examples"]
    return leaks


def gain(leak: Mapping[str, Any]) -> float:
    """0 at chance, and 1 if the cue gives every object away."""
    return (leak["accuracy"] - leak["chance"]) / (100 - leak["chance"])


def _measure(
    objects: Objects, limit: int, problems: Problems
) -> tuple[np.ndarray, dict[str, list[Features]]]:
    """The sampled rows and their features for each cue."""
    rows: list[int] = []
    measured: dict[str, list[Features]] = {cue: [] for cue in LEAKS}
    is_part = []
    if objects.has_images or objects.has_boxes:
        sample = objects.sample_images(objects.training, limit)
        for together in track(sample, "Measuring cues"):
            photo = objects.try_photo(together[0], WORKING_SIDE, problems)
            if photo is None and objects.has_images:
                continue
            cues_of = measure_cues(photo, boxes := objects.boxes(together, photo))
            is_part.append(boxes is not None and not np.allclose(boxes, (0, 0, 1, 1)))
            for index, row in enumerate(together):
                rows.append(row)
                for cue, features in cues_of(index).items():
                    measured[cue].append(features)
    if not any(is_part):  # such boxes would only repeat the image's size
        del measured["box position"], measured["box shape"]
    return np.array(rows, int), measured


def _cross_validate(
    values: np.ndarray, codes: np.ndarray, sources: np.ndarray, sizes: Sequence[int]
) -> list[np.ndarray]:
    """For each attribute, (N, concepts) p(concept | cue) / p(concept), fitted on other sources.

    Dividing by the prior makes the best guess the one that is best when concepts count equally.
    One forest serves all attributes, as a regression on their one-hot labels.
    """
    from sklearn.dummy import DummyRegressor
    from sklearn.ensemble import ExtraTreesRegressor
    from sklearn.model_selection import PredefinedSplit, cross_val_predict

    targets = np.hstack([codes[:, [k]] == np.arange(size) for k, size in enumerate(sizes)])
    forest = ExtraTreesRegressor(
        25, min_samples_leaf=2 + len(codes) // 500, max_features=0.7, random_state=0
    )
    prior, folds = DummyRegressor(), PredefinedSplit(sources % FOLDS)
    with_cue, without = (
        cross_val_predict(model, values, targets.astype(float).squeeze(), cv=folds)
        for model in (forest if np.ptp(values, axis=0).any() else prior, prior)
    )
    ratios = (with_cue / without.clip(1e-9)).reshape(targets.shape)
    return np.split(ratios, np.cumsum(sizes)[:-1], 1)


def _score(evidence: np.ndarray, truth: np.ndarray, sources: np.ndarray) -> dict[str, Any]:
    """Balanced accuracy against chance, or nothing if under two concepts have enough sources."""
    from scipy.special import ndtr

    # Objects of one source share its background, so the sources are what is independent.
    sizes = [
        np.unique(sources[truth == c], return_counts=True)[1] for c in range(evidence.shape[1])
    ]
    support = np.array([each.sum() ** 2 / max(int(each @ each), 1) for each in sizes])  # Kish's
    if len(probed := np.flatnonzero(support >= MIN_SOURCES)) < 2:
        return {}
    rows = np.isin(truth, probed)
    truth, guess = truth[rows], probed[evidence[rows][:, probed].argmax(1)]
    accuracy = float(np.mean([np.mean(guess[truth == code] == code) for code in probed]))
    # By chance, a concept's recall is binomial about how often it is guessed. Folds train on
    # each other, which up to doubles the variance.
    guessed = np.array([np.mean(guess == code) for code in probed])
    variance = 2 * (guessed * (1 - guessed) / support[probed]).sum() / len(probed) ** 2
    return {
        "accuracy": round(100 * accuracy, 4),
        "chance": round(100 / len(probed), 4),
        "count": len(truth),
        "p_value": ndtr((1 / len(probed) - accuracy) / np.sqrt(variance)) if variance else 1.0,
    }


def _hint(
    values: np.ndarray,
    names: Sequence[str],
    truth: np.ndarray,
    attribute: str,
    concepts: Sequence[str],
) -> str:
    """The feature in which concepts differ most, as in "white lies further left than black"."""
    codes = np.flatnonzero(np.bincount(truth[truth >= 0]) >= MIN_SOURCES)
    if len(codes) < 2:
        return ""
    means = np.array([values[truth == code].mean(0) for code in codes])
    speakable = [not name.startswith("_") for name in names]
    gaps = speakable * np.ptp(means, axis=0) / (values.std(0) + 1e-9)
    if gaps[feature := int(gaps.argmax())] < HINT_FROM:
        return ""
    low, *_, high = (
        spell_group({attribute: concepts[code]})
        for code in codes[means[:, feature].argsort()].tolist()
    )
    return f"{high} {names[feature]} than {low}"


def _examples(
    evidence: np.ndarray, truth: np.ndarray, rows: np.ndarray, concepts: Sequence[str]
) -> dict[str, list[int]]:
    """For the concepts that the cue gives away best, the rows in which it does so most clearly."""
    own = {code: np.flatnonzero(truth == code) for code in set(truth.tolist()) - {-1}}
    recall = {code: np.mean(evidence[found].argmax(1) == code) for code, found in own.items()}
    examples = {}
    for code in sorted(own, key=lambda code: (len(own[code]) < MIN_SOURCES, -recall[code]))[
        :SHOWN_CONCEPTS
    ]:
        clearest = own[code][np.argsort(-evidence[own[code], code], kind="stable")]
        examples[concepts[code]] = rows[clearest[:SHOWN_OBJECTS]].tolist()
    return examples
