"""Subtraction and algebra problems, their leak-free splits, and the conditions on their answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from vsa_correctness.data.catalog import SPLITS

MAX_SOLUTION = 5

Triple = tuple[int, int, int]


@dataclass(frozen=True)
class Equation:
    """A problem and its written answer, such as "63-56=" and "07". A prompt may have two lines."""

    prompt: str
    answer: str
    solution: str
    # The equation that the answer was written for. An answer that moves keeps its handwriting.
    answer_id: int

    @property
    def text(self) -> str:
        return self.prompt + self.answer


def split_groups(groups: Sequence[Sequence[Triple]], split: str) -> list[Triple]:
    """Deal whole groups to train, val and test, so that their members are shared 2:1:1."""
    total = sum(map(len, groups))
    dealt: dict[str, list[Triple]] = {name: [] for name in SPLITS}
    for index in np.random.default_rng(0).permutation(len(groups)):
        group = groups[index]
        has_room = (name for name in ("test", "val") if len(dealt[name]) + len(group) <= total // 4)
        dealt[next(has_room, "train")].extend(group)
    return dealt[split]


def subtraction_tuples(split: str) -> list[Triple]:
    """The split's (a, b, c) with a - b = c and a > b. The twin (a, c, b) is in the same split."""
    twins: dict[tuple[int, int], list[Triple]] = {}
    for a in range(100):
        for b in range(a):
            twins.setdefault((a, min(b, a - b)), []).append((a, b, a - b))
    return split_groups(list(twins.values()), split)


def subtraction_equations(split: str) -> list[Equation]:
    return [
        Equation(f"{a:02}-{b:02}=", f"{c:02}", f"{c:02}", index)
        for index, (a, b, c) in enumerate(subtraction_tuples(split))
    ]


def algebra_tuples(split: str) -> list[Triple]:
    """The split's (p, q, r) for which pa + q = r has a whole solution between -5 and 5."""
    problems = [
        [(p, q, r)]
        for p, q, r in product(range(-9, 10), repeat=3)
        if p != 0 and (r - q) % p == 0 and abs((r - q) // p) <= MAX_SOLUTION
    ]
    return split_groups(problems, split)


def commuted_forms(p: int, q: int, r: int) -> list[str]:
    sums = (f"{p}a{q:+}", f"{q}{p:+}a")
    return [f"{terms}={r}" for terms in sums] + [f"{r}={terms}" for terms in sums]


def algebra_equations(split: str) -> list[Equation]:
    solved = [
        (form, str((r - q) // p))
        for p, q, r in algebra_tuples(split)
        for form in commuted_forms(p, q, r)
    ]
    return [
        Equation(f"{form}\na=", solution, solution, index)
        for index, (form, solution) in enumerate(solved)
    ]


Condition = Callable[[list[Equation], np.random.Generator], list[Equation]]


def correct(equations: list[Equation], rng: np.random.Generator) -> list[Equation]:
    return equations


def permuted(equations: list[Equation], rng: np.random.Generator) -> list[Equation]:
    """Shuffle the answers among the equations, which keeps their distribution."""
    donors = (equations[index] for index in rng.permutation(len(equations)))
    return [
        replace(equation, answer=donor.answer, answer_id=donor.answer_id)
        for equation, donor in zip(equations, donors, strict=True)
    ]


def uniform(equations: list[Equation], rng: np.random.Generator) -> list[Equation]:
    """Draw each answer uniformly from the range of the algebra solutions."""
    return [
        replace(equation, answer=str(rng.integers(-MAX_SOLUTION, MAX_SOLUTION + 1)))
        for equation in equations
    ]


def near_miss(equations: list[Equation], rng: np.random.Generator) -> list[Equation]:
    """Put one digit of each answer off by one, as a forgotten borrow or a miscount does."""
    return [replace(equation, answer=_slip(equation.answer, rng)) for equation in equations]


def _slip(answer: str, rng: np.random.Generator) -> str:
    slips = [
        f"{answer[:place]}{digit}{answer[place + 1 :]}"
        for place, symbol in enumerate(answer)
        if symbol.isdigit()
        for digit in (int(symbol) - 1, int(symbol) + 1)
        if 0 <= digit <= 9
    ]
    return str(rng.choice([slip for slip in slips if slip != "-0"]))
