"""Features that are known sums of effects, for the tests of estimators."""

from itertools import product

import numpy as np

EVERY = [*product(range(3), repeat=2)]
CHAIN = [(a, b) for a, b in EVERY if b - a in (0, 1)]
UNSEEN = [pair for pair in EVERY if pair not in CHAIN]


def effects(seed, width=20):
    """The second attribute is the louder, so that it is a shortcut to the first."""
    return np.random.default_rng(seed).normal(size=(2, 3, width)) * [[[0.5]], [[3]]]


def additive_world(seed, combinations, each=40, width=20, noise=0.4):
    codes = np.repeat(combinations, each, axis=0)
    own, tied = effects(seed, width)
    rng = np.random.default_rng([seed, len(codes)])
    return own[codes[:, 0]] + tied[codes[:, 1]] + rng.normal(0, noise, (len(codes), width)), codes
