"""The estimator that a config names."""

from __future__ import annotations

import ast
from typing import Any

import numpy as np
from sklearn.base import clone

from vsa.config import CfgNode
from vsa.errors import UserError, suggest
from vsa.estimators import Estimator, Problem, Readout
from vsa.estimators.readout import side_by_side
from vsa.plugins import registries


def build_estimator(cfg: CfgNode) -> Estimator:
    """`ESTIMATOR.NAME` with its options, seeded by `SEED`."""
    estimator = registries(cfg).estimators.get(cfg.ESTIMATOR.NAME)()
    known = estimator.get_params()
    options = {"random_state": cfg.SEED % 2**32} if "random_state" in known else {}
    for option in cfg.ESTIMATOR.OPTIONS:
        name, _, text = str(option).strip().partition(" ")
        if name not in known or not text:
            raise UserError(
                f"{option!r} in ESTIMATOR.OPTIONS is not a parameter of {cfg.ESTIMATOR.NAME} and "
                f"its value. {suggest(name, known)}"
            )
        options[name] = _value(text.strip(), known[name])
    estimator.set_params(**options)
    return estimator if isinstance(estimator, Estimator) else EachAttribute(estimator)


def _value(text: str, default: Any) -> Any:
    """As Python writes it, or else as YAML does, and of the kind of its `default`."""
    try:
        value = ast.literal_eval(text)
    except (ValueError, SyntaxError):
        value = {"true": True, "false": False, "null": None}.get(text, text)
    if isinstance(default, tuple) and not isinstance(value, list | tuple):
        value = [value]
    is_numeric = isinstance(default, tuple | int | float)
    if is_numeric and not all(
        isinstance(each, int | float) for each in np.array(value, object).flat
    ):
        raise UserError(f"{text!r} in ESTIMATOR.OPTIONS must be a value such as {default}.")
    return value


class EachAttribute(Estimator):
    """Fits a linear classifier of scikit-learn to each attribute."""

    def __init__(self, classifier: Any, random_state: Any = 0) -> None:
        self.classifier, self.random_state = classifier, random_state

    def solve(self, problem: Problem) -> Readout:
        readouts, train = [], problem.train
        for codes, size in zip(train.codes.T, problem.sizes, strict=True):
            fit = clone(self.classifier).fit(train.features[codes >= 0], codes[codes >= 0])
            if not hasattr(fit, "coef_"):
                raise UserError(
                    f"A run stores a linear map, and {type(fit).__name__} has no `coef_`. Use it "
                    "from Python, on the features of vsa.ImageFeatures."
                )
            rows = np.c_[
                np.atleast_2d(fit.coef_), np.broadcast_to(fit.intercept_, size - (size == 2))
            ]
            rows = np.vstack([-rows, rows]) / 2 if size == 2 else rows
            readouts.append(Readout(rows[:, :-1].T, rows[:, -1], (size,)))
        return side_by_side(readouts)
