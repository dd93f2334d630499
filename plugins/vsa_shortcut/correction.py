"""Subtracting a shortcut. The paper does not say in which space, so both are here.

Each function takes log p(Y | object) and log p(Y | X), and gives scores to be normalised again.
"""

import math
from collections.abc import Callable

from torch import Tensor


def in_probability_space(log_p: Tensor, shortcut: Tensor, strength: float, floor: float) -> Tensor:
    """p - strength * p(Y | X), cut off at zero.

    Where everything is cut off, the trace of p that is kept lets the first estimate stand.
    """
    p = log_p.exp()
    return ((p - strength * shortcut.exp()).clamp(min=0) + 1e-4 * p + 1e-30).log()


def in_log_space(log_p: Tensor, shortcut: Tensor, strength: float, floor: float) -> Tensor:
    """p / p(Y | X) ** strength. The floor bounds the gain of a combination never seen."""
    return log_p - strength * shortcut.clamp(min=math.log(floor))


def soften(log_p: Tensor, shortcut: Tensor, strength: float, floor: float) -> Tensor:
    """p ** (1 - strength), whatever the shortcut says.

    A control: what this gains comes from being less sure, and not from knowing the bias.
    """
    return log_p * max(1 - strength, 0)


Correction = Callable[[Tensor, Tensor, float, float], Tensor]
CORRECTIONS: dict[str, Correction] = {
    "probability": in_probability_space,
    "log": in_log_space,
    "temperature": soften,
}
