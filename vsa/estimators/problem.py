"""The arrays that an estimator learns from. Shapes are as in `readout`, with G groups."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import qr

from vsa.errors import UserError

FOLDS = 4
CHECKED_ROWS = 12_000  # choices are made on at most this many, and the last fit has them all


class DataError(UserError, ValueError):
    """Arrays that cannot be learned from. scikit-learn expects a `ValueError`."""


@dataclass(frozen=True)
class Sample:
    """Labelled objects.

    Parameters
    ----------
    features : (N, F) float32 array
        Standardised by the training objects' mean and deviation.
    codes : (N, K) int array
        Each object's concept of each attribute, counted from 0; -1 where it has no label.
    sources : (N,) int array
        Equal for objects that are not independent, such as those of one photograph.

    Examples
    --------
    >>> import numpy as np
    >>> sample = Sample(np.zeros((3, 5)), np.array([[0, 1], [1, 1], [0, 1]]), np.arange(3))
    >>> sample.groups, sample.group_sizes
    (array([0, 1, 0]), array([2, 1]))
    """

    features: np.ndarray
    codes: np.ndarray
    sources: np.ndarray

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: np.ndarray) -> Sample:
        return Sample(self.features[rows], self.codes[rows], self.sources[rows])

    @classmethod
    def joined(cls, samples: Sequence[Sample]) -> Sample:
        columns = zip(*((s.features, s.codes, s.sources) for s in samples), strict=True)
        return cls(*map(np.concatenate, columns))

    @cached_property
    def groups(self) -> np.ndarray:
        """(N,) a number for each distinct row of `codes`."""
        groups = np.zeros(len(self), np.int64)
        for column in self.codes.T + 1:  # several times quicker than `np.unique` along an axis
            groups = np.unique(groups * (column.max(initial=0) + 1) + column, return_inverse=True)[
                1
            ]
        return groups

    @cached_property
    def group_sizes(self) -> np.ndarray:
        """(G,) the objects in each."""
        return np.bincount(self.groups)


@dataclass(frozen=True)
class Problem:
    """What `Estimator.solve` is given.

    Parameters
    ----------
    train : Sample
    validation : Sample or None
        The objects that the user set aside for choices.
    sizes : tuple of int
        The number of concepts of each attribute.
    names : tuple of str
        The attributes' names.
    changes : mapping from str to (m, F) array
        For each intervention, how it moved some objects' features. Reading one may encode images.
    seed : int

    Examples
    --------
    >>> import numpy as np
    >>> train = Sample(np.zeros((8, 5)), np.arange(8)[:, None] % 2, np.arange(8))
    >>> Problem(train, None, (2,), ("shape",), {}, 0).for_choices().validation.codes.ravel().sum()
    np.int64(1)
    """

    train: Sample
    validation: Sample | None
    sizes: tuple[int, ...]
    names: tuple[str, ...]
    changes: Mapping[str, np.ndarray]
    seed: int

    def only(self, attributes: list[int]) -> Problem:
        """The problem of some of the attributes."""
        problem = self._each(lambda sample: replace(sample, codes=sample.codes[:, attributes]))
        sizes = tuple(self.sizes[k] for k in attributes)
        return replace(problem, sizes=sizes, names=tuple(self.names[k] for k in attributes))

    def narrowed(self) -> tuple[Problem, Callable[[np.ndarray], np.ndarray]]:
        """Turned into the span of the objects, where features far outnumber them.

        Also gives the function that turns (features, ·) weights back.
        """
        if self.train.features.shape[1] < 1.3 * len(self.train) + 500:
            return self, lambda weight: weight
        rows = np.vstack([self.train.features, *self.changes.values()])
        basis = qr(rows.T, mode="economic", check_finite=False)[0]
        problem = self._each(lambda sample: replace(sample, features=sample.features @ basis))
        changes = {name: moves @ basis for name, moves in self.changes.items()}
        return replace(problem, changes=changes), lambda weight: basis @ weight

    def _each(self, change: Callable[[Sample], Sample]) -> Problem:
        validation = None if self.validation is None else change(self.validation)
        return replace(self, train=change(self.train), validation=validation)

    def folds(self) -> np.ndarray:
        """(N,) each training object's fold. Sources stay whole, and each group is dealt evenly."""
        train, rng = self.train, np.random.default_rng(self.seed)
        _, sources = np.unique(train.sources, return_inverse=True)
        if sources.max() < 2 * FOLDS:  # too few to hold any out
            sources = np.arange(len(train))
        # A source goes with its rarest group, which most needs to be in every fold.
        rarity = train.group_sizes[train.groups] * len(train.group_sizes) + train.groups
        rarest = np.full(sources.max() + 1, rarity.max())
        np.minimum.at(rarest, sources, rarity)
        places = np.lexsort((rng.random(len(rarest)), rarest)).argsort()
        return places[sources] % FOLDS

    def smaller(self) -> Problem:
        """With about `CHECKED_ROWS` training objects at most, taken from the largest groups."""
        train = self.train
        if len(train) <= CHECKED_ROWS:
            return self
        shares = np.maximum(CHECKED_ROWS / len(train), 200 / train.group_sizes)
        shares *= min(1, 2 * CHECKED_ROWS / (shares.clip(max=1) @ train.group_sizes))
        lots = np.random.default_rng(self.seed).random(len(train))
        return replace(self, train=train[lots < shares[train.groups]])

    def for_choices(self) -> Problem:
        """A problem with `validation`: the user's, or else a fold of the training objects."""
        problem = self.smaller()
        if problem.validation is not None:
            return problem
        is_held_out = problem.folds() == FOLDS - 1
        if not is_held_out.any():
            return replace(problem, validation=problem.train)
        train = problem.train
        return replace(problem, train=train[~is_held_out], validation=train[is_held_out])
