"""The remedy."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from vsa.estimators.base import Estimator
from vsa.estimators.baselines import plain_readout
from vsa.estimators.calibration import calibrated
from vsa.estimators.effects import SHRINKAGE, Discriminant, Moments, harmless_changes
from vsa.estimators.problem import DataError, Problem
from vsa.estimators.readout import Readout, side_by_side, split
from vsa.estimators.rehearsal import Outcome
from vsa.estimators.ties import Tie, find_ties
from vsa.estimators.trial import Plan, Trial

OTHER_SHRINKAGES = (2.0, 0.25)
# A default gives way to a gain in merit of this over the root of the number of held-out objects.
CLEARLY = 0.4
HARMLESS = 0.003  # the merit that ignoring a change may cost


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
            return plain_readout(problem)
        ties = [replace(tie, pair=(*map(tied.index, tie.pair),)) for tie in ties]
        if (treated := self._treat(_completed(problem.only(tied)), ties)) is None:
            return plain_readout(problem)
        if not (free := [k for k in every if k not in tied]):
            return treated
        return _merged(treated, plain_readout(problem.only(free)), tied, free)

    def _treat(self, problem: Problem, ties: Sequence[Tie]) -> Readout | None:
        """The readout of tied attributes, or None if plain training does as well."""
        width, sizes = problem.train.features.shape[1], problem.sizes
        problem, widen = problem.narrowed()
        trial = Trial(problem.smaller(), ties, width, self.unseen_share)
        plan, best = self._choose(trial)
        merits = {"plain": trial.run_plain(), "robust": best.merit}
        self.choices_["rehearsal"] = {name: round(100 * each, 1) for name, each in merits.items()}
        if any(tie.is_fragile for tie in ties) and trial.rests_on_slips(plan, best):
            self.choices_["slips"] = True
        if merits["plain"] >= best.merit or "slips" in self.choices_:
            return None
        self._note(plan, problem.names, ties)
        moments = trial.moments if trial.problem is problem else Moments.of(problem.train, sizes)
        fit = plan.fit(Discriminant(moments, sizes, ties, width).shrunk(plan.shrinkage), problem)
        last = calibrated(best.readout, trial.scores(plan), trial.held_out.codes)
        return replace(last, weight=widen(fit.weight @ last.weight), bias=fit.bias @ last.weight)

    def _choose(self, trial: Trial) -> tuple[Plan, Outcome]:
        """Starts from every step, and departs from that only where the rehearsal says so."""
        nothing = ((),) * len(trial.problem.sizes)
        plan = Plan(SHRINKAGE, self.erase, self.recalibrate, self.boost, nothing)
        best, clearly = trial.run(plan), CLEARLY / len(trial.held_out) ** 0.5

        def consider(other: Plan, margin: float) -> None:
            nonlocal plan, best
            if (outcome := trial.run(other)).merit > best.merit + margin:
                plan, best = other, outcome

        for shrinkage in OTHER_SHRINKAGES:
            consider(replace(plan, shrinkage=shrinkage), clearly)
        consider(replace(plan, erase=False), clearly)
        consider(replace(plan, recalibrate=False), clearly)
        # The gain from ignoring a change lies in conditions that no fold holds, so it needs none.
        for k, names in enumerate(harmless_changes(trial.whitened(plan)[0], trial.problem.changes)):
            for name in names:
                ignored = [(*each, name) if j == k else each for j, each in enumerate(plan.ignored)]
                consider(replace(plan, ignored=tuple(ignored)), -HARMLESS)
        return plan, best

    def _note(self, plan: Plan, names: Sequence[str], ties: Sequence[Tie]) -> None:
        for k, name in enumerate(names):
            partners = [names[sum(tie.pair) - k] for tie in ties if k in tie.pair]
            self.choices_["attributes"][name] = {"tied_to": partners, "ignores": [*plan.ignored[k]]}
        steps = [step for step in ("erase", "recalibrate", "boost") if getattr(plan, step)]
        self.choices_ |= {"steps": steps, "shrinkage": plan.shrinkage}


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
    codes = np.where(train.codes >= 0, train.codes, plain_readout(problem).predict(train.features))
    return replace(problem, train=replace(train, codes=codes))
