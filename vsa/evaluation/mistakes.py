"""Where a model's errors go."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from vsa.evaluation.dependence import Dependence, table_of
from vsa.evaluation.groups import Records, worst_first
from vsa.evaluation.intervals import rate

SUGGESTED_FROM = 0.75  # of the commonest concept's count
WORST_GROUPS = 3
MISTAKES_PER_GROUP = 6


def explain_errors(
    records: Records, groups: Sequence[Mapping[str, Any]], training: Dependence = ()
) -> dict[str, Any]:
    """`suggested_errors`, and a few `mistakes` in the worst of `groups`.

    A mistake has its `group`, its `row` in `records`, and the concepts `predicted` wrongly.
    """
    mistakes, wrong = [], np.flatnonzero(~records.right())
    for entry in sorted(groups, key=worst_first)[:WORST_GROUPS]:
        rows, group = wrong, entry["group"]
        for attribute, concept in group.items():
            rows = rows[
                records.labels(attribute)[rows] == records.concepts[attribute].index(concept)
            ]
        # Spread over the group, since neighbouring rows are often alike.
        for row in rows[:: max(len(rows) // MISTAKES_PER_GROUP, 1)][:MISTAKES_PER_GROUP].tolist():
            predicted = {
                attribute: records.concepts[attribute][codes[row]] if codes[row] >= 0 else None
                for attribute, codes in records.predictions.items()
                if attribute in group and codes[row] != records.labels(attribute)[row]
            }
            mistakes.append({"group": group, "row": row, "predicted": predicted})
    return {"suggested_errors": suggested_errors(records, training), "mistakes": mistakes}


def suggested_errors(records: Records, training: Dependence) -> list[dict[str, Any]]:
    """For each `attribute`, the `share` of its errors that are what a tied attribute suggests.

    The concept of the other attribute, `given`, suggests the one that it most often has in
    `training`, and any that it has nearly as often. `by_chance` is the share if errors fell
    evenly on objects and on wrong concepts.
    """
    entries = []
    for pair in (pair for pair in training if pair["biased"]):
        if not set(pair["attributes"]) <= records.concepts.keys():
            continue
        table, (first, second) = table_of(pair, records.concepts), pair["attributes"]
        for attribute, given, counts in (first, second, table), (second, first, table.T):
            if attribute not in records.predictions:
                continue
            truth, cue = records.labels(attribute), records.labels(given)
            rows = (truth >= 0) & (cue >= 0) & counts.any(0)[cue] & counts.any(1)[truth]
            truth, predicted = truth[rows], records.predictions[attribute][rows]
            is_suggested, cue = counts >= SUGGESTED_FROM * counts.max(0), cue[rows]
            if (wrong := predicted != truth).any():
                temptations = is_suggested.sum(0)[cue] - is_suggested[truth, cue]
                by_chance = 100 * float(temptations.mean()) / (len(counts) - 1)
                followed = is_suggested[predicted, cue] & (predicted >= 0)
                entries.append(
                    {"attribute": attribute, "given": given}
                    | rate(
                        followed[wrong], "share", records.sources_of(np.flatnonzero(rows)[wrong])
                    )
                    | {"by_chance": round(by_chance, 4)}
                )
    return entries
