"""A rehearsal of the field: held-out objects, and stand-ins for the combinations never seen.

A stand-in is a held-out object whose scores are moved towards those of an unseen combination.
Real attributes are not quite additive, so it is moved only part of the way.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from vsa.estimators.readout import MAX_COMBINATIONS, Readout, every_combination, one_hot, split
from vsa.estimators.ties import Tie

STAND_INS = 3000
TRUST = 2.0  # a stand-in's share of the way is drawn from Beta(TRUST + evidence, 1)
RARE_WORTH = 50  # this many real objects of rare combinations count as much as all stand-ins
SOFTNESS = 0.05  # of the lead between two concepts; a margin within it is partly right
RIDGE = 0.05
RESTRAINT = 0.05  # the cost of the offsets' mean squared departure from an even boost


class Outcome(NamedTuple):
    merit: float  # the accuracy to expect in the field, from 0 to 1
    readout: Readout  # from the scores to better scores


class Rehearsal:
    """`codes` (N, K) are the labels of the held-out objects."""

    def __init__(
        self,
        codes: np.ndarray,
        sizes: tuple[int, ...],
        ties: Sequence[Tie],
        unseen_share: float,
        seed: int,
    ) -> None:
        self.sizes, self._ties, rng = sizes, ties, np.random.default_rng(seed)
        self._design = one_hot(codes, sizes).astype(float)
        self._fitter = np.linalg.pinv(self._design.T @ self._design, 1e-9) @ self._design.T
        self.is_rare = is_rare = self._is_unseen(codes)
        self._origins, wanted = self._cast(codes, np.flatnonzero(~is_rare), rng)
        _, groups, counts = np.unique(codes, axis=0, return_inverse=True, return_counts=True)
        # Spare groups and rare objects have already bent the effects to what really happens.
        spare = len(counts) - np.linalg.matrix_rank(self._design.T @ self._design)
        shares = rng.beta(TRUST + spare + is_rare.sum() / 2, 1, (len(wanted), 1))
        self._moves = shares * (one_hot(wanted, sizes) - self._design[self._origins])
        self._targets = np.vstack([codes, wanted])

        # The field will not have training's proportions, so a small group counts for more.
        seen = ~is_rare / np.sqrt(counts[groups.ravel()])
        unseen = np.r_[is_rare, np.full(len(wanted), RARE_WORTH / STAND_INS)]
        self._weights = np.r_[seen / max(seen.sum(), 1e-9), np.zeros(len(wanted))]
        if unseen.any():
            self._weights += unseen_share * (unseen / unseen.sum() - self._weights)

    def _is_unseen(self, codes: np.ndarray) -> np.ndarray:
        return np.any([tie.unseen[tuple(codes[:, tie.pair].T)] for tie in self._ties], axis=0)

    def _cast(
        self, codes: np.ndarray, seen: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each stand-in's object (S,), which has one of its concepts already, and its labels."""
        cells = [(tie.pair, cell) for tie in self._ties for cell in np.argwhere(tie.unseen)]
        origins, wanted = [np.empty(0, int)], [codes[:0]]
        for at in rng.permutation(len(cells))[:STAND_INS]:
            pair, cell = cells[at]
            if len(near := seen[(codes[seen][:, pair] == cell).any(1)]):
                origins.append(rng.choice(near, max(STAND_INS // len(cells), 1)))
                wanted.append(codes[origins[-1]])
                wanted[-1][:, pair] = cell
        return np.concatenate(origins), np.vstack(wanted)

    def __call__(self, scores: np.ndarray, recalibrate: bool, boost: bool) -> Outcome:
        """What can be made of the held-out objects' `scores` (N, C)."""
        effects = self._fitter @ scores  # (C, C) of each concept on the scores
        played = np.vstack([scores, scores[self._origins] + self._moves @ effects])
        mix, bias = np.eye(len(effects)), np.zeros(len(effects))
        if np.prod(self.sizes, dtype=float) > MAX_COMBINATIONS:
            mix /= self._lead(effects)
            parts = zip(split(played @ mix / SOFTNESS, self.sizes), self._targets.T, strict=True)
            right = [softmax(part, axis=1)[np.arange(len(part)), codes] for part, codes in parts]
            return Outcome(float(self._weights @ np.prod(right, 0)), Readout(mix, bias, self.sizes))

        combinations = every_combination(self.sizes)
        members = one_hot(combinations, self.sizes)  # (Z, C)
        offsets = np.zeros(len(members))
        if recalibrate:
            mix, offsets = self._recalibrate(scores, effects, members)
        lead = self._lead(effects @ mix)
        mix, offsets = mix / lead, offsets / lead
        joint = (played @ mix).astype(np.float32) @ members.T + offsets.astype(np.float32)
        merit, more = self._place_boundaries(joint, self._is_unseen(combinations), boost)
        return Outcome(merit, Readout(mix, bias, self.sizes, (offsets + more).reshape(self.sizes)))

    def _lead(self, effects: np.ndarray) -> float:
        """By how much a change of concept moves the margin, halved: 1 for a perfect readout."""
        blocks = [split(rows.T, self.sizes)[k] for k, rows in enumerate(split(effects, self.sizes))]
        leads = [(np.trace(each) - each.mean(0).sum()) / (len(each) - 1) for each in blocks]
        return max(float(np.mean(leads)), 1e-6)

    def _recalibrate(
        self, scores: np.ndarray, effects: np.ndarray, members: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The mean of the scores and of Fisher's discriminant of them, fitted out of sample.

        Held-out scores show what a fit to few objects hides: how far a tied attribute still
        moves them.
        """
        noise = np.atleast_2d(np.cov((scores - self._design @ effects).T, bias=True))
        noise += (RIDGE * noise.diagonal().mean() + 1e-9) * np.eye(len(noise))
        mix = np.linalg.solve(noise, effects.T)
        offsets = -((members @ effects @ mix) * members).sum(1) / 2
        scale = self._lead(effects @ mix)
        return mix / scale + np.eye(len(mix)) / self._lead(effects), offsets / scale

    def _place_boundaries(
        self, joint: np.ndarray, is_unseen: np.ndarray, boost: bool
    ) -> tuple[float, np.ndarray]:
        """The merit, and the (Z,) offsets that maximise it, for `joint` scores (rows, Z)."""
        targets = np.ravel_multi_index(tuple(self._targets.T), self.sizes)
        odds = np.exp(((joint - joint.max(1, keepdims=True)) / SOFTNESS).clip(-60))
        own = odds[np.arange(len(odds)), targets]

        def merit(offsets: np.ndarray) -> tuple[float, np.ndarray]:
            factors = np.exp(offsets / SOFTNESS)
            totals = odds @ factors.astype(np.float32)
            right = self._weights * own * factors[targets] / totals
            lost = (right / totals).astype(np.float32) @ odds * factors
            return float(right.sum()), (np.bincount(targets, right, len(offsets)) - lost) / SOFTNESS

        if not boost:
            return merit(nothing := np.zeros(len(is_unseen)))[0], nothing
        even = max((step * is_unseen for step in np.arange(0, 1, 0.05)), key=lambda o: merit(o)[0])

        def cost(departures: np.ndarray) -> tuple[float, np.ndarray]:
            value, slopes = merit(even + departures)
            pull = RESTRAINT * departures / len(departures)
            return pull @ departures - value, 2 * pull - slopes

        bounds, options = [(-0.6, 0.6)] * len(even), {"maxiter": 30, "ftol": 1e-5}
        found = minimize(cost, 0 * even, jac=True, bounds=bounds, options=options).x
        return merit(even + found)[0], even + found
