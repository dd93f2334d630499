"""Gathers the results of a study's runs into study.json."""

from __future__ import annotations

import math
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations
from typing import Any

from vsa.errors import suggest
from vsa.evaluation.statistics import CONFIDENCE, compare, summarize
from vsa.report.study import STUDY_VERSION
from vsa.study.design import Cell, Comparison, Study
from vsa.study.grid import Trial, changes

Scores = dict[tuple[Cell, str], dict[int, float]]  # (cell, metric) -> seed -> value


def summarize_study(
    study: Study, trials: Sequence[Trial], failures: Mapping[tuple[str, int], str]
) -> dict[str, Any]:
    scores: Scores = defaultdict(dict)
    for trial in trials:
        for dataset, entry in trial.results().items():
            for path, value in _numbers(entry):
                scores[Cell(trial.variant, dataset), path][trial.seed] = value
    paths = dict.fromkeys(path for _, path in scores)
    chosen = {m: [p for p in paths if f"{p}.".startswith(f"{m}.")] for m in study.metrics}
    metrics = list(dict.fromkeys(path for found in chosen.values() for path in found))
    firsts = {trial.variant: trial for trial in trials if trial.seed == study.seeds[0]}
    cells = [Cell(name, d) for name, trial in firsts.items() for d in trial.testing.DATASETS.TEST]
    tests = [{"name": name, **_test(t, scores, firsts)} for name, t in study.tests.items()]
    return {
        "format_version": STUDY_VERSION,
        "title": study.title,
        "seeds": list(study.seeds),
        "confidence": CONFIDENCE,
        "variants": _distinguishing_settings(firsts),
        "notes": {name: variant.note for name, variant in study.variants.items() if variant.note},
        "cells": [
            cell._asdict()
            | {"metric": metric, "seeds": list(values), "values": list(values.values())}
            | summarize(list(values.values()))
            for metric in metrics
            for cell in cells
            if (values := scores.get((cell, metric)))
        ],
        "tests": tests,
        "runs": [_run(trial, study, failures.get((trial.variant, trial.seed))) for trial in trials],
        "warnings": [*_unfound(chosen, [*paths]), *_doubts(tests, chosen), *_drift(trials)],
    }


def _unfound(chosen: Mapping[str, list[str]], paths: Sequence[str]) -> Iterator[str]:
    for metric, found in chosen.items():
        if paths and not found:
            yield f"No result has the metric {metric}. {suggest(metric, paths)}"


def _doubts(tests: Sequence[Mapping[str, Any]], chosen: Mapping[str, list[str]]) -> Iterator[str]:
    for test in tests:
        name, found = test["name"], chosen[test["metric"]]
        if found and test["metric"] not in found:
            yield f"The test {name} needs one number as its METRIC, such as {found[0]}."
        if test["verdict"] not in ("untested", "not supported") and test["effect_size"] is None:
            yield f"In the test {name} the seeds do not vary, so its verdict is only a limit."


def _drift(trials: Sequence[Trial]) -> Iterator[str]:
    if variants := dict.fromkeys(trial.variant for trial in trials if trial.drift):
        settings = dict.fromkeys(setting for trial in trials for setting in trial.drift)
        yield (
            f"Runs of {', '.join(variants)} were trained under other defaults: "
            f"{', '.join(settings)}. Delete a run's folder to train it again."
        )


def _numbers(entry: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, float]]:
    for key, value in entry.items():
        if isinstance(value, dict):
            yield from _numbers(value, f"{prefix}{key}.")
        elif isinstance(value, int | float) and math.isfinite(value):
            yield f"{prefix}{key}", value


def _distinguishing_settings(trials: Mapping[str, Trial]) -> dict[str, dict[str, Any]]:
    """For each variant, its value of every key on which the variants do not all agree."""
    first = next(iter(trials.values())).testing
    pairs = (pair for t in trials.values() for pair in permutations((t.testing, first)))
    keys = sorted({key for pair in pairs for key in changes(*pair)})  # only one may have the key
    flat = {name: trial.testing.flat() for name, trial in trials.items()}
    return {name: {key: values.get(key) for key in keys} for name, values in flat.items()}


def _test(test: Comparison, scores: Scores, trials: Mapping[str, Trial]) -> dict[str, Any]:
    one_model = trials[test.a.variant].weights_folder == trials[test.b.variant].weights_folder
    method = test.method or ("paired" if one_model else "welch")
    a, b = (scores.get((cell, test.metric), {}) for cell in (test.a, test.b))
    if method == "paired":
        a, b = ({seed: side[seed] for seed in a if seed in b} for side in (a, b))
    return {
        "a": test.a._asdict(),
        "b": test.b._asdict(),
        "metric": test.metric,
        "hypothesis": test.hypothesis,
        "margin": test.margin,
        "method": method,
        **compare([*a.values()], [*b.values()], test.hypothesis, method == "paired", test.margin),
    }


def _run(trial: Trial, study: Study, error: str | None) -> dict[str, Any]:
    return {
        "variant": trial.variant,
        "seed": trial.seed,
        "folder": os.path.relpath(trial.results_folder, study.folder.resolve()),
        "status": "failed" if error else "pending" if trial.missing() else "finished",
        "error": error,
    }
