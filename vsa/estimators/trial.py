"""Tries the remedy's steps on folds of the training objects."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.stats import mannwhitneyu

from vsa.estimators.effects import Discriminant, Moments, Whitened
from vsa.estimators.problem import FOLDS, Problem, Sample
from vsa.estimators.readout import Readout, side_by_side, split
from vsa.estimators.rehearsal import Outcome, Rehearsal
from vsa.estimators.softmax import Solver, mean_loss
from vsa.estimators.ties import SIGNIFICANCE, Tie

HELD_OUT_ROWS = 2500  # folds are held out until there are this many
PLAIN_PENALTY = 0.01
# The seen accuracy that rare objects may cost, by whether they show themselves to be real.
MAY_COST = {False: 0.01, True: 0.25}


@dataclass(frozen=True)
class Plan:
    """Which steps the remedy takes."""

    shrinkage: float
    erase: bool
    recalibrate: bool
    boost: bool
    ignored: tuple[tuple[str, ...], ...]  # for each attribute, names of changes

    def fit(self, model: Whitened, problem: Problem) -> Readout:
        changes = ({name: problem.changes[name] for name in names} for names in self.ignored)
        return side_by_side([model.read(k, self.erase, each)[0] for k, each in enumerate(changes)])


class Trial:
    """The validation objects, if there are any, are held out along with the first fold."""

    def __init__(self, problem: Problem, ties: Sequence[Tie], width: int, share: float) -> None:
        self.problem, train, sizes = problem, problem.train, problem.sizes
        folds, count = problem.folds(), min(FOLDS, -(-FOLDS * HELD_OUT_ROWS // len(train)))
        self._rests = [folds != fold for fold in range(count)]
        self._parts = [train[~rest] for rest in self._rests]
        self.moments = Moments.of(train, sizes)
        rests = (self.moments - Moments.of(part, sizes) for part in self._parts)
        self._models = [Discriminant(moments, sizes, ties, width) for moments in rests]
        if (given := problem.validation) is not None:
            usable = np.flatnonzero((given.codes >= 0).all(1))
            some = given[usable[:: len(usable) // HELD_OUT_ROWS + 1]]
            self._parts[0] = Sample.joined([self._parts[0], some])
        self.held_out = Sample.joined(self._parts)
        self._rehearse = Rehearsal(self.held_out.codes, sizes, ties, share, problem.seed)
        self._whitened: dict[float, list[Whitened]] = {}

    def whitened(self, plan: Plan) -> list[Whitened]:
        if plan.shrinkage not in self._whitened:
            self._whitened[plan.shrinkage] = [m.shrunk(plan.shrinkage) for m in self._models]
        return self._whitened[plan.shrinkage]

    def scores(self, plan: Plan) -> np.ndarray:
        """(held-out objects, C), each from a fit that never saw it."""
        fits = zip(self.whitened(plan), self._parts, strict=True)
        return np.vstack([plan.fit(m, self.problem).scores(part.features) for m, part in fits])

    def run(self, plan: Plan) -> Outcome:
        return self._rehearse(self.scores(plan), plan.recalibrate, plan.boost)

    def run_plain(self) -> float:
        """The merit of plain training in the same rehearsal."""
        return self._rehearse(self._plain_scores, recalibrate=False, boost=False).merit

    def rests_on_slips(self, plan: Plan, outcome: Outcome) -> bool:
        """Whether the rare objects seem to be wrongly labelled, and `plan` pays for believing them.

        A real counterexample leaves plain training in doubt, where a slip looks like any object.
        """
        codes, is_rare, sizes = self.held_out.codes, self._rehearse.is_rare, self.problem.sizes
        parts = split(self._plain_scores, sizes)
        plain = np.transpose([part.argmax(1) for part in parts])
        ours = outcome.readout.predict(self.scores(plan))
        cost = np.subtract(*((each == codes).all(1)[~is_rare].mean() for each in (plain, ours)))
        leads = np.min([np.ptp(np.sort(part)[:, -2:], axis=1) for part in parts], 0)
        doubt = (
            mannwhitneyu(leads[is_rare], leads[~is_rare], alternative="less")
            if is_rare.any()
            else None
        )
        return bool(cost > MAY_COST[bool(doubt and doubt.pvalue < SIGNIFICANCE)])

    @cached_property
    def _plain_scores(self) -> np.ndarray:
        scores, sizes = [], self.problem.sizes
        for rows, part in zip(self._rests, self._parts, strict=True):
            rest = self.problem.train[rows]
            fit = Solver(rest.features, sizes)(mean_loss(rest, sizes), PLAIN_PENALTY)
            scores.append(fit.scores(part.features))
        return np.vstack(scores)
