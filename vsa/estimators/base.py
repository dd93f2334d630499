"""scikit-learn's contract, around a method that sees only standardised features and codes."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_array, check_consistent_length, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from vsa.estimators.calibration import calibrated
from vsa.estimators.problem import DataError, Problem, Sample
from vsa.estimators.readout import Readout

FLOATS = (np.float32, np.float64)  # any other type becomes the first


@dataclass(frozen=True)
class Labels:
    """A `y` of numbered concepts, with as much of a DataFrame as an estimator reads.

    Parameters
    ----------
    codes : (objects, attributes) int array
        -1 is a missing label.
    columns : sequence of str
        The attributes' names.

    Examples
    --------
    >>> import numpy as np
    >>> np.asarray(Labels(np.array([[2, -1]]), ["color", "shape"])).tolist()
    [[2, None]]
    """

    codes: np.ndarray
    columns: Sequence[str]

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        return np.where(self.codes >= 0, self.codes, None)  # type: ignore[call-overload]


class Estimator(ClassifierMixin, BaseEstimator, ABC):
    """A linear classifier of one attribute or several. A subclass implements `solve`.

    Parameters
    ----------
    random_state : int, RandomState or None
        Draws the folds on which choices are made.

    Attributes
    ----------
    classes_ : array, or a list with one for each column of `y`
    readout_ : Readout
        The fitted map, from the features as they were given.
    choices_ : dict
        What the method chose, in JSON's types.

    Examples
    --------
    >>> import numpy as np
    >>> class NearestMean(Estimator):
    ...     def solve(self, problem):
    ...         features, codes = problem.train.features, problem.train.codes
    ...         means = np.array([
    ...             features[codes[:, k] == concept].mean(0)
    ...             for k, size in enumerate(problem.sizes) for concept in range(size)
    ...         ])
    ...         return Readout(means.T, -(means**2).sum(1) / 2, problem.sizes)
    >>> NearestMean().fit([[0], [1], [8], [9]], ["dark", "dark", "pale", "pale"]).predict([[7]])
    array(['pale'], dtype='<U4')
    """

    def __init__(self, random_state: Any = 0) -> None:
        self.random_state = random_state

    @abstractmethod
    def solve(self, problem: Problem) -> Readout:
        """The map from standardised features. It may note its choices in `self.choices_`."""

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        *,
        validation: tuple[ArrayLike, ArrayLike] | None = None,
        changes: Mapping[str, np.ndarray] | None = None,
        sources: ArrayLike | None = None,
    ) -> Self:
        """Learns every column of `y` from `X` (objects, features).

        `y` is a column of labels, or an array, list of rows or DataFrame with a column for each
        attribute; None is a missing label. `validation` is an `(X, y)` to make choices on, which
        are otherwise made on folds of the training objects. `changes` maps the name of an
        intervention to the (m, features) differences that it made to some objects, as
        `ImageFeatures.changes` gives them. `sources` is equal for objects of one photograph.
        """
        X = validate_data(self, X, dtype=FLOATS)
        labels, self._is_flat = _as_columns(y)
        check_consistent_length(X, labels, sources)
        names = tuple(map(str, getattr(y, "columns", range(labels.shape[1]))))
        classes = [_concepts(column, name) for column, name in zip(labels.T, names, strict=True)]
        self.classes_: Any = classes[0] if self._is_flat else classes
        self._label_type = labels.dtype

        mean = X.mean(0, dtype=np.float64)
        features = np.subtract(X, mean, out=np.empty(X.shape, np.float32), casting="same_kind")
        deviation = np.sqrt(np.einsum("nf,nf->f", features, features, dtype=np.float64) / len(X))
        # A feature that is constant but for rounding must not be blown up.
        scale = np.where(deviation > 1e-6 * np.abs(mean), 1 / deviation.clip(1e-30), 0)
        features *= scale.astype(np.float32)
        self._mean, self._scale = mean, scale
        origins = (
            np.arange(len(X)) if sources is None else np.unique(sources, return_inverse=True)[1]
        )
        train, held_out = Sample(features, _encode(labels, classes), origins), None
        if not (is_labelled := (train.codes >= 0).any(1)).all():
            train = train[is_labelled]
        if validation is not None:
            others = validate_data(self, validation[0], dtype=FLOATS, reset=False)
            codes = self._codes(validation[1], len(others))
            standardised = ((others - mean) * scale).astype(np.float32)
            held_out = Sample(standardised, codes, np.arange(len(codes)))

        seed = int(check_random_state(self.random_state).randint(2**31))
        sizes, scaled = tuple(map(len, classes)), _Scaled(changes or {}, scale)
        self.choices_: dict[str, Any] = {}
        found = self.solve(Problem(train, held_out, sizes, names, scaled, seed))
        if found.sharpness is None and held_out is not None:
            found = calibrated(found, held_out.features, held_out.codes)
        weight = found.weight * scale[:, None]
        self.readout_ = replace(found, weight=weight, bias=found.bias - mean @ weight)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Labels, shaped as `y` was."""
        codes = self._fitted().predict(validate_data(self, X, dtype=FLOATS, reset=False))
        if self._is_flat:
            return self.classes_[codes[:, 0]]
        labels = np.empty(codes.shape, self._label_type)
        for k, concepts in enumerate(self.classes_):
            labels[:, k] = concepts[codes[:, k]]
        return labels

    def predict_proba(self, X: Any) -> Any:
        """(objects, concepts) in the order of `classes_`; a list of them if `y` had columns."""
        readout, X = self._fitted(), validate_data(self, X, dtype=FLOATS, reset=False)
        probabilities = [*map(np.exp, readout.log_probabilities(X))]
        return probabilities[0] if self._is_flat else probabilities

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The share of objects whose labels are all predicted right."""
        predicted = self._fitted().predict(validate_data(self, X, dtype=FLOATS, reset=False))
        is_missing = np.equal(_as_columns(y)[0].astype(object), None)  # type: ignore[call-overload]
        is_right = (predicted == self._codes(y, len(predicted))) | is_missing
        return float(np.average(is_right.all(1), weights=sample_weight))  # type: ignore[arg-type]

    def _fitted(self) -> Readout:
        check_is_fitted(self, "readout_")
        return self.readout_

    def _codes(self, y: ArrayLike, rows: int) -> np.ndarray:
        labels, classes = _as_columns(y)[0], [self.classes_] if self._is_flat else self.classes_
        if labels.shape != (rows, len(classes)):
            raise DataError(f"y must have the shape {(rows, len(classes))}, not {labels.shape}.")
        return _encode(labels, classes)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


@dataclass(frozen=True)
class _Scaled(Mapping[str, np.ndarray]):
    """Changes in standardised units. Each is read only when a method asks for it."""

    changes: Mapping[str, np.ndarray]
    scale: np.ndarray
    _read: dict[str, np.ndarray] = field(default_factory=dict)

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self._read:
            moves = check_array(self.changes[name], dtype=FLOATS, input_name=f"changes[{name!r}]")
            if moves.shape[1] != len(self.scale):
                raise DataError(f"changes[{name!r}] must have X's {len(self.scale)} columns.")
            self._read[name] = (moves * self.scale).astype(np.float32)
        return self._read[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.changes)

    def __len__(self) -> int:
        return len(self.changes)


def _as_columns(y: Any) -> tuple[np.ndarray, bool]:
    """(N, K) labels, and whether `y` was flat."""
    if y is None:
        raise DataError("This estimator requires y to be passed, but the target y is None.")
    labels = np.asarray(y, dtype=None if hasattr(y, "__array__") else object)
    if labels.ndim not in (1, 2) or not labels.size or np.ndim(labels.flat[0]):
        raise DataError("y must be a column of labels, or rows with one label for each attribute.")
    if hasattr(y, "isna") and labels.dtype == object:  # pandas turns None among text into NaN
        labels = np.where(np.asarray(y.isna()), None, labels)  # type: ignore[call-overload]
    # NumPy would turn the numbers of a row such as ["red", 2] into text.
    if not hasattr(y, "__array__") and len({type(label) for label in labels.flat}) == 1:
        labels = np.asarray(y)
    return labels.reshape(len(labels), -1), labels.ndim == 1


def _concepts(column: np.ndarray, name: str) -> np.ndarray:
    given = column
    if column.dtype == object:
        distinct = {*column.tolist()} - {None}
        if any(label != label for label in distinct):
            raise DataError(f"Column {name} of y contains NaN. Write a missing label as None.")
        if len({isinstance(label, str) for label in distinct}) > 1:
            raise DataError(f"Column {name} of y mixes text with other labels.")
        given = np.array([*distinct])
    concepts = np.unique(check_array(given, dtype=None, ensure_2d=False, input_name="y"))
    check_classification_targets(np.repeat(concepts, 3))  # repeated, or it warns of unique labels
    if len(concepts) < 2:
        raise DataError(f"Column {name} of y has only one class, so there is nothing to learn.")
    return concepts.astype(column.dtype)


def _encode(labels: np.ndarray, classes: list[np.ndarray]) -> np.ndarray:
    """(N, K) positions in `classes`; -1 for a label that is missing or unknown."""
    codes = np.empty(labels.shape, np.int64)
    for k, concepts in enumerate(classes):
        positions = {concept: position for position, concept in enumerate(concepts.tolist())}
        codes[:, k] = [positions.get(label, -1) for label in labels[:, k].tolist()]
    return codes
