"""The field's methods against tied attributes. A group is the objects of one combination."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any, ClassVar

import numpy as np
from scipy.special import log_softmax, logsumexp, softmax
from sklearn.linear_model import LogisticRegression

from vsa.estimators.base import Estimator
from vsa.estimators.calibration import calibrated
from vsa.estimators.effects import SHRINKAGE, Discriminant, Moments, harmless_changes
from vsa.estimators.problem import DataError, Problem, Sample
from vsa.estimators.readout import MAX_COMBINATIONS, Readout, every_combination, one_hot, split
from vsa.estimators.softmax import Ignored, Solver, cross_entropies, mean_loss
from vsa.estimators.ties import find_ties

PENALTIES = (0.1, 0.01, 1.0, 0.001)  # of equally good ones, the first is taken


class _Searched(Estimator):
    """Tries each setting, and keeps the one that does best on the validation objects."""

    judged_by: ClassVar[str]  # "objects", "groups" or "worst_group"

    def __init__(self, penalties: Sequence[float] = PENALTIES, random_state: Any = 0) -> None:
        self.penalties, self.random_state = penalties, random_state

    def _grid(self) -> dict[str, Sequence[Any]]:
        return {"penalty": self.penalties}

    @abstractmethod
    def _train(self, solver: Solver, train: Sample, **settings: Any) -> Readout: ...

    def solve(self, problem: Problem) -> Readout:
        grid, trial = self._grid(), problem.for_choices()
        if not all(len(values) and min(values) >= 0 for values in grid.values()):
            raise DataError(f"{type(self).__name__} needs values of at least 0 to try: {grid}.")
        assert trial.validation is not None
        names, ignored = _ignorable(trial)
        solver, tried = Solver(trial.train.features, problem.sizes, ignored), []
        for values in product(*grid.values()):
            settings = dict(zip(grid, values, strict=True))
            tried.append((self._train(solver, trial.train, **settings), settings))
        readout, settings = max(tried, key=lambda each: self._merit(each[0], trial.validation))
        if ignored:  # they too must not hurt
            bare = self._train(Solver(trial.train.features, problem.sizes), trial.train, **settings)
            if self._merit(bare, trial.validation) > self._merit(readout, trial.validation):
                readout, names, ignored = bare, {}, ()
        self.choices_ = settings | {"ignores": names}
        readout = calibrated(readout, trial.validation.features, trial.validation.codes)
        if trial.train is problem.train:
            return readout
        solver = Solver(problem.train.features, problem.sizes, ignored)
        return replace(self._train(solver, problem.train, **settings), sharpness=readout.sharpness)

    def _merit(self, readout: Readout, held_out: Any) -> tuple[float, ...]:
        right = ~_errors(readout, held_out)
        by_group = np.bincount(held_out.groups, right) / held_out.group_sizes
        return {
            "objects": (right.mean(),),
            "groups": (by_group.mean(),),
            "worst_group": (by_group.min(), by_group.mean()),
        }[self.judged_by]


class Plain(_Searched):
    """Plain training: softmax regression for each attribute, with an L2 penalty.

    Parameters
    ----------
    penalties : sequence of float
        The strengths to try, on the mean loss. Accuracy on validation objects chooses one.
    random_state : int, RandomState or None

    Examples
    --------
    >>> Plain().fit([[0], [1], [8], [9]], ["dark", "dark", "pale", "pale"]).score([[7]], ["pale"])
    1.0
    """

    judged_by = "objects"

    def _train(self, solver: Solver, train: Sample, **settings: Any) -> Readout:
        return solver(mean_loss(train, solver.sizes), **settings)


class Balanced(_Searched):
    """Gives every group the same weight in the loss.

    Parameters
    ----------
    penalties : sequence of float
        The strengths to try. The mean accuracy of the validation groups chooses one.
    random_state : int, RandomState or None

    Examples
    --------
    >>> Balanced().fit([[0]] * 20 + [[9]] * 4, [0] * 20 + [1] * 4).predict([[5]])
    array([1])
    """

    judged_by = "groups"

    def _train(self, solver: Solver, train: Sample, **settings: Any) -> Readout:
        weights = 1 / train.group_sizes[train.groups]
        return solver(mean_loss(train, solver.sizes, weights), **settings)


class LogitAdjustment(_Searched):
    """Adds log p(concept | the object's other concepts) in training (Menon et al., 2021).

    The bias then explains what it can, and the scores, used without it, learn only the rest.

    Parameters
    ----------
    penalties : sequence of float
        The strengths to try. The mean accuracy of the validation groups chooses one.
    smoothing : float
        Added to every count, which keeps the logarithm finite.
    random_state : int, RandomState or None

    Examples
    --------
    >>> LogitAdjustment().fit([[0]] * 20 + [[9]] * 4, [0] * 20 + [1] * 4).predict([[6]])
    array([1])
    """

    judged_by = "groups"

    def __init__(
        self, penalties: Sequence[float] = PENALTIES, smoothing: float = 0.1, random_state: Any = 0
    ) -> None:
        self.penalties, self.smoothing, self.random_state = penalties, smoothing, random_state

    def _train(self, solver: Solver, train: Sample, **settings: Any) -> Readout:
        counts = conditional_counts(train, solver.sizes)
        offsets = np.log(counts + self.smoothing, dtype=np.float32)
        return solver(mean_loss(train, solver.sizes, offsets=offsets), **settings)


class GroupDRO(_Searched):
    """Minimises the loss of the worst group (Sagawa et al., 2020).

    The paper's weights q_g, multiplied by exp(η L_g) at each step, approach the solution of a
    convex problem. This solves it directly, with q = softmax(20 L).

    Parameters
    ----------
    penalties : sequence of float
        The strengths to try. The worst validation group chooses one.
    adjustments : sequence of float
        The values of C to try. C / sqrt(n_g) is added to a group's loss, as in the paper.
    random_state : int, RandomState or None

    Examples
    --------
    >>> GroupDRO().fit([[0]] * 20 + [[9]] * 4, [0] * 20 + [1] * 4).predict([[6]])
    array([1])
    """

    judged_by = "worst_group"
    HARDNESS = 20.0

    def __init__(
        self,
        penalties: Sequence[float] = PENALTIES,
        adjustments: Sequence[float] = (1.0, 0.0, 3.0),
        random_state: Any = 0,
    ) -> None:
        self.penalties, self.adjustments, self.random_state = penalties, adjustments, random_state

    def _grid(self) -> dict[str, Sequence[Any]]:
        return {"penalty": self.penalties, "adjustment": self.adjustments}

    def _train(self, solver: Solver, train: Sample, **settings: Any) -> Readout:
        measure, groups, sizes = (
            cross_entropies(train, solver.sizes),
            train.groups,
            train.group_sizes,
        )

        def worst_loss(scores: np.ndarray) -> tuple[float, np.ndarray]:
            losses, slopes = measure(scores)
            risks = np.bincount(groups, losses) / sizes + settings["adjustment"] / np.sqrt(sizes)
            shares = softmax(self.HARDNESS * risks) / sizes
            return logsumexp(self.HARDNESS * risks) / self.HARDNESS, shares[groups, None] * slopes

        return solver(worst_loss, settings["penalty"])


class JTT(_Searched):
    """Just Train Twice: a weak model's errors are repeated in training afresh (Liu et al., 2021).

    Parameters
    ----------
    penalties : sequence of float
        The second model's strengths to try. The worst validation group makes every choice.
    first_penalties : sequence of float
        The first model's, which hold it back as brief training would.
    repeats : sequence of float
        The values of λ to try: how often each error counts.
    random_state : int, RandomState or None

    Examples
    --------
    >>> JTT().fit([[0]] * 20 + [[9]] * 4, [0] * 20 + [1] * 4).predict([[8]])
    array([1])
    """

    judged_by = "worst_group"

    def __init__(
        self,
        penalties: Sequence[float] = PENALTIES[:3],
        first_penalties: Sequence[float] = (3.0, 30.0),
        repeats: Sequence[float] = (20.0, 5.0, 100.0),
        random_state: Any = 0,
    ) -> None:
        self.penalties, self.first_penalties = penalties, first_penalties
        self.repeats, self.random_state = repeats, random_state

    def _grid(self) -> dict[str, Sequence[Any]]:
        return {"first": self.first_penalties, "repeats": self.repeats, "penalty": self.penalties}

    def _train(self, solver: Solver, train: Sample, **settings: Any) -> Readout:
        if (first := settings["first"]) not in solver.fits:
            solver.fits[first] = solver(mean_loss(train, solver.sizes), first)
        errors = _errors(solver.fits[first], train)
        weights = np.where(errors, settings["repeats"], 1.0)
        return solver(mean_loss(train, solver.sizes, weights), settings["penalty"])


class CRM(_Searched):
    """Compositional risk minimisation (Mahajan et al., 2025).

    A combination's energy E is the sum of one linear term for each attribute. A softmax over the
    seen combinations is trained with the logits -E + log p(z) - B(z), and B is then extrapolated
    to every combination.

    Parameters
    ----------
    penalties : sequence of float
        The strengths to try. The mean accuracy of the validation groups chooses one.
    random_state : int, RandomState or None

    Examples
    --------
    >>> X, y = [[0, 0], [1, 0], [1, 1]] * 8, [[0, 0], [1, 0], [1, 1]] * 8
    >>> CRM().fit(X, y).predict([[0, 1]])
    array([[0, 1]])
    """

    judged_by = "groups"

    def _train(self, solver: Solver, train: Sample, **settings: Any) -> Readout:
        sizes, is_whole = solver.sizes, (train.codes >= 0).all(1)
        if np.prod(sizes, dtype=float) > MAX_COMBINATIONS or not is_whole.any():
            raise DataError(
                f"CRM needs wholly labelled objects, and at most {MAX_COMBINATIONS:,} combinations."
            )
        seen, targets = np.unique(train.codes[is_whole], axis=0, return_inverse=True)
        targets, concepts = targets.ravel(), sum(sizes)
        spread = np.vstack([one_hot(seen, sizes).T, -np.eye(len(seen), dtype=np.float32)])
        log_prior, rows = np.log(np.bincount(targets) / len(targets)), np.arange(len(targets))

        def loss(scores: np.ndarray) -> tuple[float, np.ndarray]:
            log_p = log_softmax(scores[is_whole] @ spread + log_prior, axis=1)
            residuals, slopes = np.exp(log_p), np.zeros_like(scores)
            residuals[rows, targets] -= 1
            slopes[is_whole] = residuals @ spread.T / len(rows)
            return -log_p[rows, targets].mean(), slopes

        fit = solver(loss, settings["penalty"], constants=len(seen))
        scores = fit.scores(train.features)
        every = scores[:, :concepts] @ one_hot(every_combination(sizes), sizes).T
        offsets = -extrapolated_offsets(every, scores @ spread + log_prior).reshape(sizes)
        return Readout(fit.weight[:, :concepts], fit.bias[:concepts], sizes, offsets)


class DFR(Estimator):
    """Deep feature reweighting (Kirichenko et al., 2023). It trains on the validation objects.

    Every group is cut to the smallest, an L1 logistic regression is fitted, and such fits are
    averaged. Without `validation`, it takes the training objects.

    Parameters
    ----------
    Cs : sequence of float
        The inverse strengths to try, each fitted on one half and judged on the other's worst group.
    fits : int
        The number that are averaged.
    random_state : int, RandomState or None

    Examples
    --------
    >>> DFR().fit([[0]] * 20 + [[9]] * 8, [0] * 20 + [1] * 8).predict([[8]])
    array([1])
    """

    judged_by, _merit = "worst_group", _Searched._merit

    def __init__(
        self, Cs: Sequence[float] = (1.0, 10.0, 0.3, 0.1), fits: int = 20, random_state: Any = 0
    ) -> None:
        self.Cs, self.fits, self.random_state = Cs, fits, random_state

    def solve(self, problem: Problem) -> Readout:
        pool = problem.train if problem.validation is None else problem.validation
        pool, rng = pool[(pool.codes >= 0).all(1)], np.random.default_rng(problem.seed)
        if not one_hot(pool.codes, problem.sizes).any(0).all():
            raise DataError("DFR trains on the validation objects, which lack some concept.")
        names, ignored = _ignorable(problem.smaller())
        # The first of each group stays in the half that is fitted, so that none is empty there.
        is_fitted = replace(problem, train=pool).folds() % 2 == 0
        is_fitted[np.unique(pool.groups, return_index=True)[1]] = True
        half, other = pool[is_fitted], pool if is_fitted.all() else pool[~is_fitted]

        def average(sample: Sample, C: float, fits: int) -> Readout:
            each = [self._fit_once(sample, problem.sizes, ignored, C, rng) for _ in range(fits)]
            mean = np.mean(each, axis=0)
            return Readout(mean[:-1], mean[-1], problem.sizes)

        C = max(self.Cs, key=lambda C: self._merit(average(half, C, 3), other))
        self.choices_ = {"C": C, "ignores": names}
        sharpness = calibrated(average(half, C, 3), other.features, other.codes).sharpness
        return replace(average(pool, C, self.fits), sharpness=sharpness)

    @staticmethod
    def _fit_once(
        sample: Sample, sizes: tuple[int, ...], ignored: Ignored, C: float, rng: np.random.Generator
    ) -> np.ndarray:
        """(F + 1, C) the weights, and a last row of biases."""
        members = [np.flatnonzero(sample.groups == g) for g in range(len(sample.group_sizes))]
        smallest = min(sample.group_sizes.min(), 5000)
        even = sample[np.concatenate([rng.choice(rows, smallest, False) for rows in members])]
        columns = []
        for k, labels in enumerate(split(one_hot(even.codes, sizes), sizes)):
            features = even.features
            if ignored and len(ignored[k]):  # each object is there again as a changed copy
                features = np.vstack([features, features + rng.choice(ignored[k], len(even))])
                labels = np.vstack([labels, labels])
            for is_concept in labels.T:  # one against the rest, as in the paper
                fit = _lasso(C).fit(features, is_concept)
                columns.append(np.r_[fit.coef_[0], fit.intercept_])
        return np.transpose(columns)


def plain_readout(problem: Problem) -> Readout:
    """Plain training, as a step of another method. It ignores no change."""
    return Plain().solve(replace(problem, changes={}))


def conditional_counts(sample: Sample, sizes: tuple[int, ...]) -> np.ndarray:
    """(N, C) for each object and concept, the objects that have it and this one's other labels."""
    counts = []
    for k, labels in enumerate(split(one_hot(sample.codes, sizes), sizes)):
        alike = replace(sample, codes=np.delete(sample.codes, k, axis=1)).groups
        counts += [np.bincount(alike, has)[alike] for has in labels.T]
    return np.transpose(counts)


def extrapolated_offsets(every: np.ndarray, seen_logits: np.ndarray) -> np.ndarray:
    """(Z,) CRM's B*, from -E (N, Z) and the training logits (N, seen combinations)."""
    return logsumexp(every - logsumexp(seen_logits, 1, keepdims=True), 0) - np.log(len(every))


def _lasso(C: float) -> LogisticRegression:
    if "alpha" in LogisticRegression().get_params():  # scikit-learn 1.10 retires C and liblinear
        return LogisticRegression(alpha=1 / C, l1_ratio=1, solver="newton-cd", tol=1e-2)
    return LogisticRegression(C=C, l1_ratio=1, solver="liblinear", random_state=0)


def _errors(readout: Readout, sample: Sample) -> np.ndarray:
    return ((readout.predict(sample.features) != sample.codes) & (sample.codes >= 0)).any(1)


def _ignorable(problem: Problem) -> tuple[dict[str, list[str]], Ignored]:
    """The changes that do not hide each attribute: by name, and as the solver takes them."""
    train, sizes = problem.train, problem.sizes
    if not problem.changes or not len(whole := train[(train.codes >= 0).all(1)]):
        return {}, ()
    width = train.features.shape[1]
    model = Discriminant(Moments.of(whole, sizes), sizes, find_ties(train, sizes), width)
    names = harmless_changes(model.shrunk(SHRINKAGE), problem.changes)
    ignored = [
        np.vstack([train.features[:0], *(problem.changes[n] for n in each)]) for each in names
    ]
    return dict(zip(problem.names, names, strict=True)), ignored
