"""The bias audit: what the training data ties together, and what that costs at test time."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from vsa.evaluation.evaluator import percent
from vsa.structures import Argument, Vocabulary

BIASED_FROM = 0.2  # Cramér's V
# The counts are the model's own judgements, so a combination that never occurs still collects a
# few mistakes. It is "missing" below this share of what independence predicts...
MISSING_BELOW = 0.1
MIN_EXPECTED = 10  # ...provided that independence predicts at least this many objects.

Judgement = tuple[Mapping[str, str], Mapping[str, str]]  # one object's guessed and true concepts


def cramers_v(table: np.ndarray) -> float:
    """How strongly rows and columns depend on each other, from 0 to 1.

    The part of χ² that chance alone gives is taken off, so that a small sample is not flagged.
    """
    table = table[table.any(1)][:, table.any(0)]
    if min(table.shape) < 2:
        return 0.0
    expected = _expected(table)
    by_chance = (table.shape[0] - 1) * (table.shape[1] - 1)
    excess = max(((table - expected) ** 2 / expected).sum() - by_chance, 0)
    return float(np.sqrt(excess / (table.sum() * (min(table.shape) - 1))))


def _expected(table: np.ndarray) -> np.ndarray:
    return np.outer(table.sum(1), table.sum(0)) / max(table.sum(), 1)


def audit_dependence(
    counts: np.ndarray, hierarchy: Mapping[str, Sequence[str]], vocabulary: Vocabulary
) -> list[dict[str, Any]]:
    """For each pair of superordinates, from `counts` (C, C) of training objects. Uses no label."""
    pairs = []
    for (first, rows), (second, columns) in combinations(hierarchy.items(), 2):
        indices = ([vocabulary.index(Argument.CONCEPT, w) for w in ws] for ws in (rows, columns))
        table = counts[np.ix_(*indices)]
        expected, strength = _expected(table), cramers_v(table)
        missing = np.argwhere((table < MISSING_BELOW * expected) & (expected >= MIN_EXPECTED))
        pairs.append(
            {
                "attributes": [first, second],
                "cramers_v": round(strength, 4),
                "biased": strength >= BIASED_FROM or len(missing) > 0,
                "missing": [[rows[row], columns[column]] for row, column in missing],
            }
        )
    return pairs


def describe_bias(pair: Mapping[str, Any]) -> str:
    missing = ", ".join(" ".join(words) for words in pair["missing"])
    return (
        f"In the training data, {' and '.join(pair['attributes'])} depend on each other "
        f"(Cramér's V {pair['cramers_v']:.2f})." + (f" Never seen: {missing}." if missing else "")
    )


def audit_attributes(judgements: Sequence[Judgement]) -> dict[str, Any]:
    """Accuracy for each attribute, and for each pair of concepts (both must be right)."""
    by_attribute, by_pair = defaultdict(list), defaultdict(list)
    for guess, truth in judgements:
        right = {name: guess[name] == truth[name] for name in sorted(truth.keys() & guess.keys())}
        for name, hit in right.items():
            by_attribute[name].append(hit)
        for first, second in combinations(right, 2):
            key = f"{first}/{second}", f"{truth[first]} {truth[second]}"
            by_pair[key].append(right[first] and right[second])
    by_combination: dict[str, dict[str, float]] = defaultdict(dict)
    for (attributes, words), hits in sorted(by_pair.items()):
        by_combination[attributes][words] = percent(hits)
    return {
        "by_attribute": {name: percent(hits) for name, hits in by_attribute.items()},
        "by_combination": dict(by_combination),
    }
