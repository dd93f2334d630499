"""Accuracy for each group, and on seen and unseen combinations, as plain functions of records."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from vsa.evaluation.dependence import Concepts, Dependence, table_of
from vsa.evaluation.intervals import rate, rates


@dataclass(frozen=True)
class Records:
    """What is true of N objects, and what a model made of them. A code indexes `concepts`."""

    concepts: Concepts  # each of K attributes -> its concepts
    truth: np.ndarray  # (N, K) codes; -1 where there is no label
    # (N,) codes for each attribute that the model predicts; the others only form groups.
    # -1 is no answer or an unknown concept, and is wrong.
    predictions: Mapping[str, np.ndarray]
    sources: np.ndarray | None = None  # (N,) codes; objects that share one are not independent
    repeated: np.ndarray | None = None  # (N,) whether training has an object of the same source

    def select(self, rows: np.ndarray) -> "Records":
        return replace(
            self,
            truth=self.truth[rows],
            predictions={name: codes[rows] for name, codes in self.predictions.items()},
            sources=self.sources_of(rows),
            repeated=None if self.repeated is None else self.repeated[rows],
        )

    def sources_of(self, rows: np.ndarray) -> np.ndarray | None:
        return None if self.sources is None else self.sources[rows]

    def labels(self, attribute: str) -> np.ndarray:
        return self.truth[:, list(self.concepts).index(attribute)]

    def right(self) -> np.ndarray:
        """(N,) whether each object's labelled attributes are all predicted right."""
        right = np.ones(len(self.truth), bool)
        for attribute, predicted in self.predictions.items():
            right &= (predicted == self.labels(attribute)) | (self.labels(attribute) < 0)
        return right


def group_figures(records: Records, training: Dependence = ()) -> dict[str, Any]:
    """`objects`, `seen`, `unseen`, `worst_group` and `groups`, less those that have no object.

    Each has an `accuracy`, a `count` and an `interval`. A group is a combination of all the
    attributes, so an object that lacks a label is in none; `ungrouped` counts those. A group is
    unseen if any two of its concepts are missing or rare together in `training`.

    `each_attribute` has such a figure for each attribute alone. If some objects are `repeated`,
    `without_duplicates` has both kinds for the others, and the number `left_out`.
    """
    scored = np.zeros(len(records.truth), bool)
    for attribute in records.predictions:
        scored |= records.labels(attribute) >= 0
    if not scored.any():
        return {}
    figures: dict[str, Any] = {"objects": _figure(records.select(scored))}
    figures["each_attribute"] = _each_attribute(records)
    if records.repeated is not None and (left_out := int(records.repeated[scored].sum())):
        fresh = records.select(scored & ~records.repeated)
        figures["without_duplicates"] = {"left_out": left_out} | (
            _figure(fresh) | {"each_attribute": _each_attribute(fresh)} if len(fresh.truth) else {}
        )
    # An attribute that labels no object would leave every object out.
    columns = np.flatnonzero((records.truth >= 0).any(0))
    rows = np.flatnonzero((records.truth[:, columns] >= 0).all(1))
    if ungrouped := int(scored.sum()) - len(rows):
        figures["ungrouped"] = ungrouped
    if not len(rows):
        return figures

    members, membership = _distinct(records.truth[rows])
    by_group = rates(records.right()[rows], membership, records.sources_of(rows))
    words = list(records.concepts.items())
    groups = [
        {"group": {words[k][0]: words[k][1][codes[k]] for k in columns}} | figure
        for codes, figure in zip(members.tolist(), by_group, strict=True)
    ]
    if (seen := _are_seen(records.concepts, members, training)) is not None:
        for group, is_seen in zip(groups, seen.tolist(), strict=True):
            group["seen"] = is_seen
        for name, chosen in ("seen", seen), ("unseen", ~seen):
            if chosen.any():
                figures[name] = _figure(records.select(rows[chosen[membership]]))
    return figures | {"worst_group": min(groups, key=worst_first), "groups": groups}


def worst_first(group: Mapping[str, Any]) -> tuple[float, int]:
    """A sort key. Of two equally bad groups, the larger is the surer."""
    return group["accuracy"], -group["count"]


def _figure(records: Records) -> dict[str, Any]:
    by_attribute = {name: each["accuracy"] for name, each in _each_attribute(records).items()}
    return rate(records.right(), sources=records.sources) | {"by_attribute": by_attribute}


def _each_attribute(records: Records) -> dict[str, dict[str, Any]]:
    figures = {}
    for attribute, predicted in records.predictions.items():
        if (rows := records.labels(attribute) >= 0).any():
            right = predicted[rows] == records.labels(attribute)[rows]
            figures[attribute] = rate(right, sources=records.sources_of(rows))
    return figures


def _distinct(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows (G, K) of `codes`, and (N,) which one each row is.

    A column at a time, which is several times quicker than `np.unique` along an axis.
    """
    membership = np.zeros(len(codes), np.int64)
    for column in codes.T.astype(np.int64) + 1:
        membership = np.unique(membership * (column.max() + 1) + column, return_inverse=True)[1]
    members = np.empty((membership.max() + 1, codes.shape[1]), codes.dtype)
    members[membership] = codes
    return members, membership


def _are_seen(concepts: Concepts, members: np.ndarray, training: Dependence) -> np.ndarray | None:
    """(G,) for `members` (G, K), or None if `training` has counted no pair of their attributes."""
    codes = {name: row for name, row in zip(concepts, members.T, strict=True) if row[0] >= 0}
    verdicts = [
        table_of(pair, concepts, with_rare=False)[tuple(codes[name] for name in pair["attributes"])]
        for pair in training
        if pair["counts"] and set(pair["attributes"]) <= codes.keys()
    ]
    return np.all(verdicts, 0) if verdicts else None
