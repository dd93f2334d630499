"""The field's methods that infer groups from features alone, and then train as `GroupDRO` does."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA

from vsa.estimators.base import Estimator
from vsa.estimators.baselines import PENALTIES, GroupDRO
from vsa.estimators.problem import Problem, Sample
from vsa.estimators.readout import Readout, side_by_side

COMPONENTS = 16
MOMENTUM = 0.9


class _Inferred(Estimator):
    penalties: Sequence[float]

    @abstractmethod
    def _environments(self, features: np.ndarray, codes: np.ndarray, seed: int) -> np.ndarray:
        """(N,) codes from 0. A group is the objects of one class in one environment."""

    def solve(self, problem: Problem) -> Readout:
        each = [self._solve_one(problem.only([k])) for k in range(len(problem.sizes))]
        sharpness = np.concatenate([np.asarray(readout.sharpness) for readout in each])
        return replace(side_by_side(each), sharpness=sharpness)

    def _solve_one(self, problem: Problem) -> Readout:
        """The validation objects get their groups too, so that the worst makes the choices."""
        given = [s[s.codes[:, 0] >= 0] for s in (problem.train, problem.validation) if s]
        both = Sample.joined(given)
        environments = self._environments(both.features, both.codes[:, 0], problem.seed)
        train, *held_out = (
            _Grouped(sample.features, sample.codes, sample.sources, own)
            for sample, own in zip(given, np.split(environments, [len(given[0])]), strict=False)
        )
        dro = GroupDRO(self.penalties)
        validation = next(filter(len, held_out), None)
        readout = dro.solve(replace(problem, train=train, validation=validation, changes={}))
        self.choices_ = dro.choices_ | {"groups": len(train.group_sizes)}
        return readout


class _Grouped(Sample):
    """Objects whose groups are finer than their labels."""

    def __init__(
        self, features: np.ndarray, codes: np.ndarray, sources: np.ndarray, environments: np.ndarray
    ) -> None:
        super().__init__(features, codes, sources)
        groups = Sample(features, np.c_[codes, environments], sources).groups
        vars(self).update(environments=environments, groups=groups)

    def __getitem__(self, rows: np.ndarray) -> Sample:
        columns = self.features, self.codes, self.sources, vars(self)["environments"]
        return _Grouped(*(column[rows] for column in columns))


class Clusters(_Inferred):
    """Takes the clusters within each class for its groups, as GEORGE does (Sohoni et al., 2020).

    Parameters
    ----------
    clusters : int
        Of each class, by k-means on its main components.
    penalties : sequence of float
        The strengths to try. The worst validation cluster chooses one.
    random_state : int, RandomState or None

    Examples
    --------
    >>> Clusters(2).fit([[0]] * 20 + [[3]] * 4 + [[9]] * 8, [0] * 24 + [1] * 8).predict([[4]])
    array([0])
    """

    def __init__(
        self, clusters: int = 4, penalties: Sequence[float] = PENALTIES, random_state: Any = 0
    ) -> None:
        self.clusters, self.penalties, self.random_state = clusters, penalties, random_state

    def _environments(self, features: np.ndarray, codes: np.ndarray, seed: int) -> np.ndarray:
        found = np.zeros(len(codes), np.int64)
        for rows in (codes == code for code in np.unique(codes)):
            if (count := min(self.clusters, len(np.unique(features[rows], axis=0)))) > 1:
                reduction = PCA(min(COMPONENTS, *features[rows].shape), random_state=seed)
                points = reduction.fit_transform(features[rows])
                found[rows] = KMeans(count, n_init=3, random_state=seed).fit_predict(points)
        return found


class XRM(_Inferred):
    """Cross-risk minimisation (Pezeshki et al., 2024).

    Twin classifiers each train on a random half, with the classes weighted equally. After each
    step, an object's label may flip to what the twin that does not train on it predicts, the more
    likely the surer that twin is. So the twins come to learn only the easiest pattern, and an
    object that either gets wrong in the end is in the minority environment.

    Parameters
    ----------
    rates : sequence of float
        The twins' learning rates to try. As in the paper, the one that flips most labels is taken.
    steps : int
    penalties : sequence of float
        The final model's strengths to try. The worst inferred validation group chooses one.
    random_state : int, RandomState or None

    Examples
    --------
    >>> XRM().fit([[0]] * 20 + [[9]] * 8, [0] * 20 + [1] * 8).predict([[8]])
    array([1])
    """

    def __init__(
        self,
        rates: Sequence[float] = (0.03, 0.3, 3.0),
        steps: int = 50,
        penalties: Sequence[float] = PENALTIES,
        random_state: Any = 0,
    ) -> None:
        self.rates, self.steps = rates, steps
        self.penalties, self.random_state = penalties, random_state

    def _environments(self, features: np.ndarray, codes: np.ndarray, seed: int) -> np.ndarray:
        tried = [self._twins(features, codes, rate, seed) for rate in self.rates]
        return max(tried, key=lambda each: each[0])[1].astype(np.int64)

    def _twins(
        self, features: np.ndarray, codes: np.ndarray, rate: float, seed: int
    ) -> tuple[float, np.ndarray]:
        """The share of labels that end flipped, and (N,) whether either twin is wrong."""
        rng, size, rows = np.random.default_rng(seed), codes.max() + 1, np.arange(len(codes))
        inputs = np.c_[features / features.shape[1] ** 0.5, np.ones(len(codes))].astype(np.float32)
        own, labels = rng.permutation(len(codes)) % 2, codes.copy()  # the twin that trains on it
        weights, speeds = np.zeros((2, 2, inputs.shape[1], size), np.float32)
        probabilities = softmax(inputs @ weights, axis=2)  # (2, N, classes)
        for _ in range(self.steps):
            cells = own * size + labels
            shares = (own == [[0], [1]]) / np.bincount(cells)[cells] / size
            slopes = shares[..., None] * (probabilities - np.eye(size)[labels])
            speeds = MOMENTUM * speeds + inputs.T @ slopes.astype(np.float32)
            weights = weights - rate * speeds
            probabilities = softmax(inputs @ weights, axis=2)
            held_out = probabilities[1 - own, rows]
            flips = rng.random(len(codes)) < (held_out.max(1) * size - 1) / max(size - 1, 1)
            labels = np.where(flips, held_out.argmax(1), labels)
        # Twins that have lost a class have flipped much, and found nothing.
        flipped = np.mean(labels != codes) * (len({*labels}) == len({*codes}))
        return float(flipped), (probabilities.argmax(2) != codes).any(0)
