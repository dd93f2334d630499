"""The remedy."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from vsa.estimators.base import Estimator
from vsa.estimators.baselines import Plain
from vsa.estimators.calibration import calibrated
from vsa.estimators.effects import SHRINKAGE, Discriminant, Moments, Whitened, harmless_changes
from vsa.estimators.problem import FOLDS, DataError, Problem, Sample
from vsa.estimators.readout import Readout, side_by_side, split
from vsa.estimators.rehearsal import Outcome, Rehearsal
from vsa.estimators.softmax import Solver, mean_loss
from vsa.estimators.ties import Tie, find_ties

OTHER_SHRINKAGES = (4.0, 1.0, 0.1)
# A default gives way to a gain in merit of this over the root of the number of held-out objects.
CLEARLY = 0.4
HARMLESS = 0.003  # the merit that ignoring a change may cost
HELD_OUT_ROWS = 2500  # folds are held out until there are this many
PLAIN_PENALTY = 0.01


class Robust(Estimator):
    """Reads tied attributes apart from each other, also in combinations that were never seen.

    It models features as the sum of one effect for each attribute, and reads each with Fisher's
    discriminant. Every further step is tried on held-out folds of the training data, in a
    rehearsal with stand-ins for the unseen combinations, and is dropped if it hurts there. So is
    the whole method, if plain training does as well. Attributes that are tied to no other are
    left to `Plain`. `choices_` says what was kept.

    Parameters
    ----------
    unseen_share : float
        The share of the objects to come that you expect in unseen combinations.
    erase : bool
        Whether to try making each attribute blind to the effects of those tied to it.
    recalibrate : bool
        Whether to try correcting the scores by how they behave on held-out objects.
    boost : bool
        Whether to move the boundaries between combinations to where the rehearsal goes best.
    random_state : int, RandomState or None

    Examples
    --------
    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> red, ball = np.repeat([[0, 0], [1, 0], [1, 1]], 50, axis=0).T  # no blue ball
    >>> X = np.c_[5 * red, red + ball] + rng.normal(0, 0.1, (150, 2))
    >>> y = np.c_[np.where(red, "red", "blue"), np.where(ball, "ball", "cube")]
    >>> Robust().fit(X, y).predict([[0, 1]]).tolist()
    [['blue', 'ball']]
    """

    def __init__(
        self,
        unseen_share: float = 0.5,
        erase: bool = True,
        recalibrate: bool = True,
        boost: bool = True,
        random_state: Any = 0,
    ) -> None:
        self.unseen_share, self.random_state = unseen_share, random_state
        self.erase, self.recalibrate, self.boost = erase, recalibrate, boost

    def solve(self, problem: Problem) -> Readout:
        if not 0 <= self.unseen_share < 1:
            raise DataError(f"unseen_share must be from 0 to below 1, not {self.unseen_share}.")
        self.choices_ = {"attributes": {}}
        ties, every = find_ties(problem.train, problem.sizes), range(len(problem.sizes))
        tied = sorted({k for tie in ties for k in tie.pair})
        if not ties:
            return _plain(problem)
        ties = [replace(tie, pair=(*map(tied.index, tie.pair),)) for tie in ties]
        if (treated := self._treat(_completed(problem.only(tied)), ties)) is None:
            return _plain(problem)
        if not (free := [k for k in every if k not in tied]):
            return treated
        return _merged(treated, _plain(problem.only(free)), tied, free)

    def _treat(self, problem: Problem, ties: Sequence[Tie]) -> Readout | None:
        """The readout of tied attributes, or None if plain training does as well."""
        width = problem.train.features.shape[1]
        problem, basis = problem.narrowed()
        trial = _Trial(problem.smaller(), ties, width, self.unseen_share)
        every = range(len(problem.sizes))
        plan = _Plan(SHRINKAGE, self.erase, self.recalibrate, self.boost, ((),) * len(every))
        best, clearly = trial.run(plan), CLEARLY / len(trial.held_out) ** 0.5

        def consider(other: _Plan, margin: float) -> bool:
            nonlocal plan, best
            if is_better := (outcome := trial.run(other)).merit > best.merit + margin:
                plan, best = other, outcome
            return is_better

        for shrinkage in OTHER_SHRINKAGES:
            if not consider(replace(plan, shrinkage=shrinkage), clearly):
                break
        consider(replace(plan, erase=False), clearly)
        consider(replace(plan, recalibrate=False), clearly)
        # The gain from ignoring a change lies in conditions that no fold holds, so it needs none.
        for k, names in enumerate(harmless_changes(trial.whitened(plan)[0], problem.changes)):
            for name in names:
                ignored = [(*each, name) if j == k else each for j, each in enumerate(plan.ignored)]
                consider(replace(plan, ignored=tuple(ignored)), -HARMLESS)

        plain = trial.run_plain()
        self.choices_["rehearsal"] = {
            "plain": round(100 * plain, 1),
            "robust": round(100 * best.merit, 1),
        }
        if plain >= best.merit:
            return None
        self._note(plan, problem.names, ties)
        moments = (
            trial.moments if trial.problem is problem else Moments.of(problem.train, problem.sizes)
        )
        fit = plan.fit(
            Discriminant(moments, problem.sizes, ties, width).shrunk(plan.shrinkage), problem
        )
        last = calibrated(best.readout, trial.scores(plan), trial.held_out.codes)
        return replace(last, weight=basis(fit.weight @ last.weight), bias=fit.bias @ last.weight)

    def _note(self, plan: _Plan, names: Sequence[str], ties: Sequence[Tie]) -> None:
        for k, name in enumerate(names):
            partners = [names[sum(tie.pair) - k] for tie in ties if k in tie.pair]
            self.choices_["attributes"][name] = {"tied_to": partners, "ignores": [*plan.ignored[k]]}
        steps = [step for step in ("erase", "recalibrate", "boost") if getattr(plan, step)]
        self.choices_ |= {"steps": steps, "shrinkage": plan.shrinkage}


@dataclass(frozen=True)
class _Plan:
    shrinkage: float
    erase: bool
    recalibrate: bool
    boost: bool
    ignored: tuple[tuple[str, ...], ...]  # for each attribute, names of changes

    def fit(self, model: Whitened, problem: Problem) -> Readout:
        return side_by_side(
            [
                model.read(k, self.erase, {name: problem.changes[name] for name in names})[0]
                for k, names in enumerate(self.ignored)
            ]
        )


class _Trial:
    """Runs plans on folds of the training objects, and on the validation objects."""

    def __init__(self, problem: Problem, ties: Sequence[Tie], width: int, share: float) -> None:
        self.problem, train, sizes = problem, problem.train, problem.sizes
        folds, count = problem.folds(), min(FOLDS, -(-FOLDS * HELD_OUT_ROWS // len(train)))
        self._rests = [folds != fold for fold in range(count)]
        self._parts = [train[~rest] for rest in self._rests]
        self.moments = Moments.of(train, sizes)
        self._models = [
            Discriminant(self.moments - Moments.of(part, sizes), sizes, ties, width)
            for part in self._parts
        ]
        if (given := problem.validation) is not None:
            usable = np.flatnonzero((given.codes >= 0).all(1))
            self._parts[0] = Sample.joined(
                [self._parts[0], given[usable[:: len(usable) // HELD_OUT_ROWS + 1]]]
            )
        self.held_out = Sample.joined(self._parts)
        self._rehearse = Rehearsal(self.held_out.codes, sizes, ties, share, problem.seed)
        self._whitened: dict[float, list[Whitened]] = {}

    def whitened(self, plan: _Plan) -> list[Whitened]:
        if plan.shrinkage not in self._whitened:
            self._whitened[plan.shrinkage] = [m.shrunk(plan.shrinkage) for m in self._models]
        return self._whitened[plan.shrinkage]

    def scores(self, plan: _Plan) -> np.ndarray:
        """(held-out objects, C), each from a fit that never saw it."""
        fits = zip(self.whitened(plan), self._parts, strict=True)
        return np.vstack([plan.fit(m, self.problem).scores(part.features) for m, part in fits])

    def run(self, plan: _Plan) -> Outcome:
        return self._rehearse(self.scores(plan), plan.recalibrate, plan.boost)

    def run_plain(self) -> float:
        scores, sizes = [], self.problem.sizes
        for rows, part in zip(self._rests, self._parts, strict=True):
            rest = self.problem.train[rows]
            fit = Solver(rest.features, sizes)(mean_loss(rest, sizes), PLAIN_PENALTY)
            scores.append(fit.scores(part.features))
        return self._rehearse(np.vstack(scores), recalibrate=False, boost=False).merit


def _plain(problem: Problem) -> Readout:
    plain = Plain()
    plain.choices_ = {}
    return plain.solve(replace(problem, changes={}))


def _merged(treated: Readout, rest: Readout, tied: list[int], free: list[int]) -> Readout:
    """One readout of the attributes `tied` and `free`, in their first order."""
    both, places = side_by_side([treated, rest]), np.argsort(tied + free)
    parts = split(np.arange(len(both.bias)), both.sizes)
    columns = np.concatenate([parts[place] for place in places])
    return Readout(
        both.weight[:, columns],
        both.bias[columns],
        tuple(both.sizes[place] for place in places),
        None if treated.offsets is None else np.expand_dims(treated.offsets, tuple(free)),
        np.r_[treated.sharpness, rest.sharpness][places],
    )


def _completed(problem: Problem) -> Problem:
    """With plain training's guess for each label that is missing."""
    train = problem.train
    if (train.codes >= 0).all():
        return problem
    codes = np.where(train.codes >= 0, train.codes, _plain(problem).predict(train.features))
    return replace(problem, train=replace(train, codes=codes))
