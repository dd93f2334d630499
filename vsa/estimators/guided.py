"""Training against shortcuts that were only guessed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils import Tags

from vsa.estimators.base import Estimator
from vsa.estimators.baselines import plain_readout
from vsa.estimators.calibration import calibrated
from vsa.estimators.effects import CHANGE_WEIGHT, ERASURE, Discriminant, Moments
from vsa.estimators.problem import FOLDS, Problem, Sample
from vsa.estimators.readout import Readout, one_hot
from vsa.estimators.robust import Robust

HELD_OUT_ROWS = 1000  # folds are held out until there are this many
LINKED_WITHIN = 0.7  # see `_is_linked`; a single counterexample gives 1
RARE_BELOW = 0.2  # of its class; an object with such a word is a counterexample
COUNTEREXAMPLES_WORTH = 10  # this many count half as much as they would if there were plenty
SHRINKAGE = 16.0
# The held-out accuracy that a step may cost, since its gain lies in what no fold holds.
MAY_COST = {"groups": 0.02, "embedding": 0.01, "names": 0.01}
EMBEDDING_WEIGHT = 0.5  # beside the remedy, which wrong guesses can mislead
# Each weight of `start`, and the accuracy that it needs alone in its worst class to be tried.
NAME_WEIGHTS = ((3.0, 0.9), (1.0, 0.75), (0.3, 0.5))


class Guided(Estimator):
    """Learns the first column of `y`, and takes any others for guesses of its shortcuts.

    It takes the first of three methods that keeps up with plain training on held-out folds, where
    the counterexamples count for up to half:

    - `groups`: `remedy` on the guessed groups, if counterexamples link the classes. Half of
      the next method is added to it.
    - `embedding`: Fisher's discriminant of the last features, blind to `shifts`, if any are given.
      Deep features hold more of the object and less of its look.
    - `plain`.

    It then adds as much of `start` as the folds allow. `choices_` says what was kept.

    Parameters
    ----------
    remedy : Estimator, optional
        By default, `Robust`. That does not recalibrate here, since a few wrong guesses would pass
        for the counterexamples that it learns from.
    embedding : int
        How many of the last features the second method reads; 0 for all.
    shifts : (m, features) array, optional
        Directions in which the shortcuts move the features.
    start : (features, concepts) array, optional
        A classifier that owes nothing to the training data, such as one made of the classes' names.
    random_state : int, RandomState or None

    Examples
    --------
    >>> import numpy as np
    >>> wolf, snow = np.repeat([[0, 0], [1, 1], [0, 1], [1, 0]], [80, 80, 4, 4], axis=0).T
    >>> X = np.c_[wolf + snow, 5 * snow] + np.random.default_rng(0).normal(0, 0.1, (168, 2))
    >>> Guided().fit(X, np.c_[wolf, snow]).predict([[1, 0], [1, 5]])
    array([1, 0])
    >>> Guided().fit(X, np.c_[wolf, snow]).score(X, np.c_[wolf, snow]) > 0.95
    True
    """

    def __init__(
        self,
        remedy: Estimator | None = None,
        embedding: int = 0,
        shifts: np.ndarray | None = None,
        start: np.ndarray | None = None,
        random_state: Any = 0,
    ) -> None:
        self.remedy, self.embedding, self.shifts = remedy, embedding, shifts
        self.start, self.random_state = start, random_state

    def fit(self, X: Any, y: Any, **options: Any) -> Self:
        """As for any estimator, but all that it predicts and scores is the first column."""
        super().fit(X, y, **options)
        if not self._is_flat:
            self.classes_, self._is_flat = self.classes_[0], True
        return self

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        labels = np.asarray(y, object)
        return super().score(X, labels.reshape(len(labels), -1)[:, 0], sample_weight)

    def solve(self, problem: Problem) -> Readout:
        methods: dict[str, Callable[[Problem], Readout]] = {}
        guessed = range(1, len(problem.sizes))
        if linked := [k for k in guessed if _is_linked(problem.train, problem.sizes, k)]:
            methods["groups"] = lambda problem: self._groups(problem.only([0, *linked]))
        if guessed and self._has_shifts:
            methods["embedding"] = self._embedding
        folds = _Folds(problem.smaller())
        name, scores = "plain", folds.scores(_plain)
        merits = {"plain": folds.merit(scores)}
        for other, method in methods.items():
            merits[other] = folds.merit(tried := folds.scores(method))
            if merits[other] >= merits["plain"] - MAY_COST[other]:
                name, scores = other, tried
                break

        readout, weight = _in_leads(methods.get(name, _plain)(problem), problem.train), 0.0
        if self.start is not None:
            start = _in_leads(self._standardised_start(problem.sizes[0]), problem.train)
            named = start.scores(folds.held_out.features)
            needed = max(merits["plain"], merits[name]) - MAY_COST["names"] * bool(guessed)
            for factor, recall in NAME_WEIGHTS[not guessed :]:
                merit = folds.merit(scores + factor * named)
                if merit >= needed and folds.worst_recall(named) >= recall:
                    weight, merits["names"] = factor, merit
                    break
            readout, scores = _added(readout, start, weight), scores + weight * named
        held_out = {step: round(100 * merit, 1) for step, merit in merits.items()}
        self.choices_ = {"method": name, "names_weight": weight, "held_out": held_out}
        as_they_are = Readout(np.eye(size := problem.sizes[0]), np.zeros(size), (size,))
        sharpness = calibrated(as_they_are, scores, folds.held_out.codes).sharpness
        return replace(readout, sharpness=np.resize(np.asarray(sharpness), len(readout.sizes)))

    @property
    def _has_shifts(self) -> bool:
        return self.shifts is not None and len(self.shifts) > 0

    def _groups(self, problem: Problem) -> Readout:
        remedy = clone(self.remedy) if self.remedy else Robust()
        remedy.choices_ = {}
        if isinstance(remedy, Robust):
            remedy.recalibrate = False
        both = remedy.solve(problem), self._embedding(problem)
        treated, steady = (_in_leads(readout, problem.train) for readout in both)
        return _added(replace(treated, hidden=len(problem.sizes) - 1), steady, EMBEDDING_WEIGHT)

    def _embedding(self, problem: Problem) -> Readout:
        train, last = problem.only([0]).train, slice(-self.embedding, None)
        train = replace(train, features=train.features[:, last])[train.codes[:, 0] >= 0]
        sizes, width = problem.sizes[:1], train.features.shape[1]
        model = Discriminant(Moments.of(train, sizes), sizes, (), width).shrunk(SHRINKAGE)
        blind = {}
        if self.shifts is not None and self._has_shifts:
            factor = (ERASURE / CHANGE_WEIGHT * len(self.shifts)) ** 0.5
            blind["shifts"] = factor * (self.shifts * self._scale)[:, last]
        readout, unread = model.read(0, False, blind)[0], len(self._scale) - width
        return replace(readout, weight=np.pad(readout.weight, [(unread, 0), (0, 0)]))

    def _standardised_start(self, size: int) -> Readout:
        assert self.start is not None
        deviation = np.divide(1, self._scale, out=0 * self._scale, where=self._scale > 0)
        return Readout(self.start * deviation[:, None], self._mean @ self.start, (size,))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = False
        return tags


class _Folds:
    """The validation objects, if there are any, are held out along with the first fold."""

    def __init__(self, problem: Problem) -> None:
        train, folds = problem.train, problem.folds()
        count = min(FOLDS, -(-FOLDS * HELD_OUT_ROWS // len(train)))
        classes = train.codes[:, 0]
        # A class whose objects are all in one fold must stay in training.
        is_spread = np.array([len({*folds[classes == c]}) > 1 for c in range(problem.sizes[0])])
        is_out = [(folds == fold) & is_spread[classes] for fold in range(count)]
        self._problems = [replace(problem, train=train[~out], validation=None) for out in is_out]
        self._parts = [train[out] if is_spread.any() else train for out in is_out]
        if problem.validation is not None:
            self._parts[0] = Sample.joined([self._parts[0], problem.validation])
        self._parts = [part[part.codes[:, 0] >= 0] for part in self._parts]
        self.held_out = Sample.joined(self._parts)

        codes, is_rare = self.held_out.codes, np.zeros(len(self.held_out), bool)
        for k in range(1, len(problem.sizes)):
            counts = _counts(train, problem.sizes, k)
            is_rare |= (counts < RARE_BELOW * counts.sum(1, keepdims=True))[
                codes[:, 0], codes[:, k]
            ]
        share = 0.5 * is_rare.sum() / (is_rare.sum() + COUNTEREXAMPLES_WORTH)
        even = (1 - share) / max((~is_rare).sum(), 1)
        self._weights = np.where(is_rare, max(share / max(is_rare.sum(), 1), even), even)

    def scores(self, method: Callable[[Problem], Readout]) -> np.ndarray:
        """(held-out objects, concepts), each from a fit that never saw it."""
        return np.vstack(
            [
                _in_leads(method(problem), problem.train).log_probabilities(part.features)[0]
                for problem, part in zip(self._problems, self._parts, strict=True)
                if len(part)
            ]
        )

    def worst_recall(self, scores: np.ndarray) -> float:
        classes = self.held_out.codes[:, 0]
        recalls = [np.mean(scores[classes == c].argmax(1) == c) for c in np.unique(classes)]
        return float(np.quantile(recalls, 0.05, method="lower"))  # of many, some always fail

    def merit(self, scores: np.ndarray) -> float:
        is_right = scores.argmax(1) == self.held_out.codes[:, 0]
        return float(np.average(is_right, weights=self._weights))


def _plain(problem: Problem) -> Readout:
    return plain_readout(problem.only([0]))


def _in_leads(readout: Readout, train: Sample) -> Readout:
    """Scaled so that an object's class leads the others by 1 on average, whatever the method."""
    readout, train = replace(readout, sharpness=None), train[train.codes[:, 0] >= 0]
    scores = readout.log_probabilities(train.features)[0]
    leads = scores[np.arange(len(train)), train.codes[:, 0]] - scores.mean(1)
    lead = max(float(leads.mean()) / (1 - 1 / readout.sizes[0]), 1e-9)
    offsets = None if readout.offsets is None else readout.offsets / lead
    return replace(readout, weight=readout.weight / lead, bias=readout.bias / lead, offsets=offsets)


def _added(readout: Readout, other: Readout, factor: float) -> Readout:
    """With `factor` times the scores of `other`, which has only the first attribute."""
    more = (0, len(readout.bias) - len(other.bias))
    weight, bias = np.pad(other.weight, [(0, 0), more]), np.pad(other.bias, more)
    return replace(
        readout, weight=readout.weight + factor * weight, bias=readout.bias + factor * bias
    )


def _counts(sample: Sample, sizes: tuple[int, ...], k: int) -> np.ndarray:
    """The objects of each class (down) with each word of column k (across)."""
    classes, words = (one_hot(sample.codes[:, [j]], (sizes[j],)) for j in (0, k))
    return (classes.T @ words).astype(float)


def _is_linked(sample: Sample, sizes: tuple[int, ...], k: int) -> bool:
    """Whether the effects of most pairs of classes can be told from those of column k.

    The variance of their difference, in units of one object's, is the resistance between them in a
    network where each object conducts from its class to its word.
    """
    counts = _counts(sample, sizes, k)
    links = np.diag(counts.sum(1)) - counts / counts.sum(0).clip(1) @ counts.T
    inverse = np.linalg.inv(links + 1e-6 * np.eye(len(links)))
    resistances = np.add.outer(inverse.diagonal(), inverse.diagonal()) - 2 * inverse
    return bool(np.median(resistances[np.triu_indices(len(links), 1)]) <= LINKED_WITHIN)
