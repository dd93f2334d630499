"""Three-vectors as tuples, which Numba keeps in registers."""

import math
from typing import Any

import numba

Vector = tuple[float, float, float]

# Nothing here allocates, so Numba's reference counting, which is slow, can be off.
_OPTIONS: dict[str, Any] = {"fastmath": True, "error_model": "numpy", "_nrt": False}
# Only called from other compiled code, so no time goes into compiling a wrapper for Python.
_INNER: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}

compiled = numba.njit(**_OPTIONS, **_INNER)
kernel = numba.njit(nogil=True, cache=True, **_OPTIONS)


@compiled
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@compiled
def scale(a: Vector, factor: float) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


@compiled
def along(start: Vector, step: Vector, amount: float) -> Vector:
    """start + amount * step."""
    return start[0] + amount * step[0], start[1] + amount * step[1], start[2] + amount * step[2]


@compiled
def tint(a: Vector, b: Vector) -> Vector:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


@compiled
def unit(a: Vector) -> Vector:
    return scale(a, 1.0 / math.sqrt(dot(a, a) + 1e-20))


@compiled
def triple(values: Vector) -> Vector:
    """An array of three as a tuple."""
    return values[0], values[1], values[2]


@compiled
def smoothstep(x: float) -> float:
    x = min(max(x, 0.0), 1.0)
    return x * x * (3.0 - 2.0 * x)
