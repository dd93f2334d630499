"""Tests a trained model and keeps results.json, where no figure is replaced by an unlike one."""

import logging
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from vsa.config import CfgNode
from vsa.data import Dataset, build_dataset
from vsa.engine.checks import adopt_reading
from vsa.engine.processes import on_main
from vsa.engine.run_folder import RunFolder
from vsa.errors import UserError
from vsa.evaluation import Evaluation
from vsa.files import read_versioned, write_json
from vsa.modeling import Model

logger = logging.getLogger(__name__)

RESULTS_VERSION = 1


def read_results(path: Path) -> dict[str, Any]:
    results = read_versioned(path, RESULTS_VERSION)
    if not isinstance(results.get("datasets"), dict):
        raise UserError(f"{path} is damaged: it lacks `datasets`. Delete it, and test again.")
    return results


def content_keys(datasets: Iterable[Dataset]) -> dict[str, str]:
    return {dataset.name: key for dataset in datasets if (key := dataset.content_key)}


def changed_datasets(before: Mapping[str, str], now: Mapping[str, str]) -> str:
    return " and ".join(name for name, key in now.items() if before.get(name, key) != key)


def refuse_changed_data(cfg: CfgNode, folder: Path, names: Iterable[str]) -> None:
    """Keeps a finished run from standing for data that it never saw. Data that is gone passes."""
    path = folder / "results.json"
    now: dict[str, str] = {}
    before = read_results(path).get("data_keys", {}) if path.exists() else {}
    if stored := RunFolder(str(folder)).recorded_config():
        adopt_reading(cfg := cfg.clone(), stored)
    for name in before.keys() & set(names):
        with suppress(UserError):
            now |= content_keys([build_dataset(cfg, name)])
    if changed := changed_datasets(before, now):
        raise UserError(
            f"The data of {changed} has changed since the run in {folder} ended. Restore it, "
            "delete that run, or choose another OUTPUT_DIR (for a study, RUNS_DIR)."
        )


def prepare_tests(model: Model) -> list[Evaluation]:
    for name in set(model.cfg.DATASETS.VAL).intersection(model.cfg.DATASETS.TEST):
        warn_of_overlap(name, name)
    return [Evaluation(model.cfg, model, name) for name in model.cfg.DATASETS.TEST]


def warn_of_overlap(validation: str, test: str) -> None:
    logger.warning(
        "DATASETS.VAL (%s) and DATASETS.TEST (%s) overlap. Choices are made on the first, so "
        "figures on the second may be too good.",
        *(validation, test),
    )


def run_tests(
    model: Model, tests: list[Evaluation], folder: RunFolder, overrides: dict[str, Any]
) -> dict[str, Any]:
    """The results. `overrides` are the settings that differ from those of training."""
    path = folder.path / "results.json"
    earlier = read_results(path) if path.exists() else {"datasets": {}}
    keys = content_keys(test.dataset for test in tests)
    if changed := changed_datasets(earlier.get("data_keys", {}), keys):
        raise UserError(
            f"{folder.path} holds results on {changed}, whose data has changed since. To keep "
            "them, choose another OUTPUT_DIR, with MODEL.WEIGHTS."
        )
    for name in model.cfg.DATASETS.TEST:
        if name in earlier["datasets"]:
            _refuse_to_replace(
                name, earlier["datasets"][name].get("overrides", {}), overrides, folder
            )
    scores = {}
    for test in tests:
        entry = test.run(folder.path / "predictions" / f"{test.dataset.name}.jsonl")
        scores[test.dataset.name] = entry | ({"overrides": overrides} if overrides else {})
    for warning in dict.fromkeys(w for entry in scores.values() for w in entry.get("warnings", ())):
        logger.warning(warning)
    measured = {"datasets": scores} | ({"data_keys": folder.data_keys | keys} if keys else {})
    results = {"format_version": RESULTS_VERSION, **model.summary(), **measured}
    merged = {key: earlier.get(key, {}) | entries for key, entries in measured.items()}
    on_main(lambda: write_json(path, results | earlier | merged))
    return results


def _refuse_to_replace(
    dataset: str, before: dict[str, Any], now: dict[str, Any], folder: RunFolder
) -> None:
    if keys := sorted(key for key in before | now if before.get(key) != now.get(key)):
        raise UserError(
            f"{folder.path} holds results on {dataset} that were measured with another "
            f"{', '.join(keys)}. To keep them, choose another OUTPUT_DIR, with MODEL.WEIGHTS."
        )
