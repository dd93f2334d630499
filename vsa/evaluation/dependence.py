"""What a table of counts says about two attributes: tied or not, and what is missing from it.

A table has a row for each concept of one attribute and a column for each concept of the other.
"""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from vsa.evaluation.sources import source_p_value

SIGNIFICANCE = 0.01  # the chance of a false alarm, over all pairs together
TIED_FROM = 0.2  # Cramér's V
RARE_BELOW = 0.25  # of the count that independence predicts
CHI_SQUARED_FROM = 5  # with a smaller expected count in any cell, χ² is not distributed as χ²
DRAWS = 500  # random tables at a time
TO_COLLECT = 3
LARGE_FROM = 10_000  # cells; such a table is not simulated, and its empty cells are not all listed

Concepts = Mapping[str, Sequence[str]]  # attribute -> its concepts
Pair = tuple[str, str]  # of attributes
Tables = Mapping[Pair, np.ndarray]
Dependence = Sequence[Mapping[str, Any]]  # as `measure_dependence` returns it


def count_pairs(concepts: Concepts, codes: np.ndarray) -> dict[tuple[str, str], np.ndarray]:
    """The table of each pair of attributes, from `codes` (N, K), in which -1 is no label."""
    tables = {}
    for (i, first), (j, second) in combinations(enumerate(concepts), 2):
        shape = len(concepts[first]) + 1, len(concepts[second]) + 1
        cells = (codes[:, i].astype(np.int64) + 1) * shape[1] + codes[:, j] + 1
        counts = np.bincount(cells, minlength=shape[0] * shape[1])
        tables[first, second] = counts.reshape(shape)[1:, 1:]
    return tables


def source_p_values(
    concepts: Concepts, codes: np.ndarray, sources: np.ndarray | None
) -> dict[Pair, float]:
    """For each pair of attributes, the p-value when `sources` (N,) count in place of objects.

    It is 0 where each object is its own source, since the counts then say all.
    """
    found = dict.fromkeys(combinations(concepts, 2), 0.0)
    if sources is not None and len(np.unique(sources)) < len(sources):
        for (i, first), (j, second) in combinations(enumerate(concepts), 2):
            rows = (codes[:, i] >= 0) & (codes[:, j] >= 0)
            found[first, second] = source_p_value(codes[rows, i], codes[rows, j], sources[rows])
    return found


def find_ties(
    concepts: Concepts, codes: np.ndarray, sources: np.ndarray | None = None, exact: bool = True
) -> list[dict[str, Any]]:
    """`measure_dependence` of objects with `codes` (N, K), from `sources` (N,)."""
    by_source = source_p_values(concepts, codes, sources)
    return measure_dependence(concepts, count_pairs(concepts, codes), exact, by_source)


def is_tied(counts: ArrayLike, pairs: int = 1, by_source: float = 0.0) -> bool:
    """Whether two attributes depend on each other beyond chance, and enough to matter.

    `pairs` is the number of tables that the caller examines, for which the test is corrected.
    `by_source` is the pair's entry of `source_p_values`.
    """
    table = _occupied(counts)
    return _p_value(table, pairs, by_source) < SIGNIFICANCE and _matters(table)


def is_connected(counts: ArrayLike) -> bool:
    """Whether seen combinations link all concepts that occur, as red cube, red ball, blue ball do.

    Where they do not, nothing in the data tells one attribute from the other.
    """
    return len(np.unique(_components(_occupied(counts) > 0))) <= 1


def measure_dependence(
    concepts: Concepts,
    tables: Tables,
    exact: bool = True,
    by_source: Mapping[Pair, float] | None = None,
) -> list[dict[str, Any]]:
    """An entry for each of `tables`, as `dependence` in results.json and audit.json has them.

    Counts that are not `exact` are a model's judgements. A rare combination may then be a few
    mistakes, and so connects nothing. `by_source` is what `source_p_values` gave for the objects.
    """
    entries, by_source = [], by_source or {}
    for (first, second), counts in tables.items():
        rows = np.array(concepts[first], object)[counts.any(1)]
        columns = np.array(concepts[second], object)[counts.any(0)]
        table = _occupied(counts)
        p_value = _p_value(
            table, len(tables), by_source.get((first, second), by_source.get((second, first), 0))
        )
        biased = p_value < SIGNIFICANCE and _matters(table)
        rare = (table > 0) & _scarce(table) & biased
        links = (table > 0) & (exact | ~rare)
        cells: dict[str, Any] = {
            "missing": np.argwhere(table == 0)[:LARGE_FROM],
            "rare": np.argwhere(rare),
            "collect": _to_collect(table, links) if biased else [],
        }
        is_small = table.size <= LARGE_FROM
        entries.append(
            {
                "attributes": [first, second],
                "cramers_v": round(cramers_v(table), 4),
                "p_value": float(f"{p_value:.4g}"),
                "biased": biased,
                "connected": is_connected(links),
                **{key: [[rows[i], columns[j]] for i, j in found] for key, found in cells.items()},
                "counts": {
                    row: {c: n for c, n in zip(columns, line, strict=True) if n or is_small}
                    for row, line in zip(rows, table.tolist(), strict=True)
                },
                "exact": exact,
            }
        )
    return entries


def table_of(pair: Mapping[str, Any], concepts: Concepts, with_rare: bool = True) -> np.ndarray:
    """The counts in an entry of `dependence`, in the order of `concepts`."""
    rows, columns = ({c: i for i, c in enumerate(concepts[name])} for name in pair["attributes"])
    table = np.zeros((len(rows), len(columns)), int)
    left_out = set() if with_rare else set(map(tuple, pair["rare"]))
    for a, line in pair["counts"].items():
        for b, count in line.items():
            if a in rows and b in columns and (a, b) not in left_out:
                table[rows[a], columns[b]] = count
    return table


def cramers_v(counts: ArrayLike) -> float:
    """How strongly rows and columns depend on each other, from 0 to 1, less what chance gives."""
    table = _occupied(counts)
    if min(table.shape) < 2:
        return 0.0
    test = _pearson(table)
    return float(np.sqrt(max(test.statistic - test.dof, 0) / table.sum() / (min(table.shape) - 1)))


def _pearson(table: np.ndarray) -> Any:
    from scipy.stats import chi2_contingency  # here, so that commands start quickly

    return chi2_contingency(table, correction=False)


def _p_value(table: np.ndarray, pairs: int, by_source: float) -> float:
    """Pearson's test of independence, with Bonferroni's correction for `pairs` tests.

    A tie must show among the sources as well as among the objects.
    """
    if min(table.shape) < 2 or pairs * by_source >= 1:
        return 1.0
    test = _pearson(table)
    if test.expected_freq.min() >= CHI_SQUARED_FROM:
        p_value = test.pvalue
    elif table.size <= LARGE_FROM:
        p_value = _simulated_p_value(table, max(4 * DRAWS, round(2 * pairs / SIGNIFICANCE)))
    else:
        cells = np.divmod(np.repeat(np.arange(table.size), table.ravel()), table.shape[1])
        p_value = source_p_value(*cells, np.arange(table.sum()))
    return min(1.0, pairs * max(float(p_value), by_source))


def _simulated_p_value(table: np.ndarray, draws: int) -> float:
    """The share of random tables with the same margins whose χ² is as large."""
    from scipy.stats import chisquare, random_table

    observed, _, _, expected = _pearson(table)
    tables = random_table(table.sum(1), table.sum(0), seed=0)
    as_large = drawn = 1  # the observed table is one of them
    while drawn < draws and as_large < DRAWS / 5:  # by then, p is known well enough
        simulated = chisquare(tables.rvs(DRAWS).reshape(DRAWS, -1), expected.ravel(), axis=1)
        as_large += int((simulated.statistic >= observed * (1 - 1e-9)).sum())  # or equal
        drawn += DRAWS
    return as_large / drawn


def _matters(table: np.ndarray) -> bool:
    has_gap = _scarce(table) & (_expected(table) >= CHI_SQUARED_FROM)
    return cramers_v(table) >= TIED_FROM or bool(has_gap.any())


def _to_collect(table: np.ndarray, links: np.ndarray) -> list[tuple[Any, ...]]:
    """The cells that connect the table, and then those that it is shortest of."""
    shortfall = _expected(table) - table
    parts, chosen = _components(links), []
    while (apart := parts[: len(table), None] != parts[len(table) :]).any():
        cell = np.unravel_index(np.where(apart, shortfall, -np.inf).argmax(), table.shape)
        parts[parts == parts[cell[0]]] = parts[len(table) + cell[1]]
        chosen.append(cell)
        shortfall[cell] = 0
    for position in np.argsort(-shortfall, None, "stable")[: max(TO_COLLECT - len(chosen), 0)]:
        if shortfall.flat[position] > 0:
            chosen.append(np.unravel_index(position, table.shape))
    return chosen


def _components(links: np.ndarray) -> np.ndarray:
    """(rows + columns,) the connected part that each concept belongs to."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    rows, columns = np.array(links.nonzero(), np.int32)  # SciPy 1.11 misreads 64-bit indices
    edges = np.ones(len(rows)), (rows, len(links) + columns)
    return connected_components(coo_array(edges, (sum(links.shape),) * 2), directed=False)[1]


def _occupied(counts: ArrayLike) -> np.ndarray:
    """Without the concepts that never occur."""
    table = np.asarray(counts).astype(np.int64)
    return table[table.any(1)][:, table.any(0)]


def _expected(table: np.ndarray) -> np.ndarray:
    return np.outer(table.sum(1), table.sum(0)) / max(table.sum(), 1)


def _scarce(table: np.ndarray) -> np.ndarray:
    return table < RARE_BELOW * _expected(table)
