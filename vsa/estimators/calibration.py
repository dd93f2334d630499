"""Confidences that mean what they say."""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from vsa.estimators.readout import Readout


def calibrated(readout: Readout, features: np.ndarray, codes: np.ndarray) -> Readout:
    """With the `sharpness` under which the labels of held-out objects are likeliest.

    This is temperature scaling (Guo et al., 2017). As in Platt's, N labels that are all right are
    taken for N + 1 of N + 2, so that a perfect score does not claim certainty.
    """
    factors = np.ones(len(readout.sizes))
    for k, scores in enumerate(replace(readout, sharpness=None).log_probabilities(features)):
        if (is_labelled := codes[:, k] >= 0).any():
            factors[k] = _likeliest_factor(scores[is_labelled], codes[is_labelled, k])
    return replace(readout, sharpness=factors)


def _likeliest_factor(scores: np.ndarray, labels: np.ndarray) -> float:
    rows, doubt = np.arange(len(labels)), 1 / (len(labels) + 2)
    rivals = np.where(labels[:, None] == np.arange(scores.shape[1]), -np.inf, scores).argmax(1)

    def loss(log_factor: float) -> float:
        log_p = log_softmax(np.exp(log_factor) * scores, axis=1)
        return -((1 - doubt) * log_p[rows, labels] + doubt * log_p[rows, rivals]).mean()

    return float(np.exp(minimize_scalar(loss, bounds=(-7, 7), method="bounded").x))
