"""Fits one attribute against the shortcuts that a search finds in its training data."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from vsa.classifier.estimator import build_estimator
from vsa.config import CfgNode
from vsa.discovery import View, rows_to_search, search
from vsa.discovery.names import embed_names
from vsa.discovery.training import guessed_columns, shifts, treatable
from vsa.discovery.wording import describe_shortcut
from vsa.estimators import Estimator, Guided, Labels


class Guide:
    """Searches `view`, all the training objects, whose labels are `codes` (N,) among `names`."""

    def __init__(self, cfg: CfgNode, view: View, names: Sequence[str], codes: np.ndarray) -> None:
        self.cfg, self.names, [self.attribute] = cfg, names, view.table.concepts
        rows = rows_to_search(cfg, view.table, view.rows)
        self._found, self._codes = search(cfg, view.part(rows)), codes[rows]
        self._against = treatable(self._found, cfg.DISCOVERY.ALLOW)
        columns = guessed_columns(self._against, view)
        varies = np.ptp(columns, axis=0) > 0
        self._against = [each for each, kept in zip(self._against, varies, strict=True) if kept]
        self.labels = self._labels(codes, columns[:, varies])
        self._objects = len(view)

    def with_guesses(self, view: View, codes: np.ndarray) -> Labels:
        """The labels `codes` (N,) of other objects, and their guessed columns."""
        return self._labels(codes, guessed_columns(self._against, view))

    def estimator(self) -> Estimator:
        """The config's own, if there is nothing to guide it by."""
        remedy, view, start = build_estimator(self.cfg), self._found.view, self._start()
        if not self._against and start is None:
            return remedy
        assert view.extractor is not None
        moves, embedding = shifts(self._against, view), view.extractor.backbone.dims[-1]
        return Guided(remedy, embedding, moves, start, self.cfg.SEED % 2**32)

    def summary(self, choices: Mapping[str, Any]) -> dict[str, Any]:
        """For results.json, given the estimator's `choices`."""
        is_treated, found = choices.get("method", "plain") != "plain", self._found
        return {
            "shortcuts": [each.entry(self.attribute) for each in found.shortcuts],
            "trained_against": {
                each.family: [*dict.fromkeys(w for words in each.ties.values() for w in words)]
                for each in self._against * is_treated
            },
            "discovery": {
                "searched": len(found.view),
                "objects": self._objects,
                "families": found.families,
                "with_words": found.tower is not None,
                "allowed": [*self.cfg.DISCOVERY.ALLOW],
            },
        }

    def _labels(self, codes: np.ndarray, columns: np.ndarray) -> Labels:
        names = [self.attribute, *(f"guessed {each.family}" for each in self._against)]
        return Labels(np.c_[codes, np.where(codes[:, None] >= 0, columns, -1)], names)

    def _start(self) -> np.ndarray | None:
        """(F, K) scores the classes by their names alone."""
        tower, view = self._found.tower, self._found.view
        if not (tower and self.cfg.DISCOVERY.CLASS_NAMES):
            return None
        if (named := embed_names(tower, self.names, view.features, self._codes)) is None:
            return None
        return np.pad(named.T, [(view.features.shape[1] - named.shape[1], 0), (0, 0)])


def describe_guidance(summary: Mapping[str, Any]) -> list[str]:
    """What a run's search found, and what it trained against."""
    if not (searched := summary.get("discovery")):
        return []
    if not searched["searched"]:
        return ["There are too few images of each class to search for shortcuts."]
    lines = [describe_shortcut(entry) for entry in summary["shortcuts"]]
    lines = lines or ["The search found no shortcut."]
    if searched["searched"] < searched["objects"]:
        lines.append("It searched {searched:,} of {objects:,} training objects.".format(**searched))
    if not searched["with_words"]:
        lines.append("It tried no words, which need a frozen SigLIP as the backbone.")
    if against := [*summary["trained_against"]]:
        lines.append(
            f"The run trained against the guessed {' and '.join(against)}. If that is honest "
            f'evidence, train again with DISCOVERY.ALLOW "{",".join(against)}".'
        )
    if allowed := [e["family"] for e in summary["shortcuts"] if e["family"] in searched["allowed"]]:
        lines.append(f"DISCOVERY.ALLOW lets the model use the {' and '.join(allowed)}.")
    return lines
