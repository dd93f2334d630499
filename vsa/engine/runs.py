"""A whole run, from a config to results.json."""

from __future__ import annotations

import logging
from contextlib import closing
from functools import cache
from itertools import product
from typing import Any

import torch

from vsa.config import CfgNode, require
from vsa.data import Dataset, ImageDataset
from vsa.engine.checks import (
    adopt_reading,
    check_config,
    check_resume,
    check_training_config,
    overrides_for_testing,
)
from vsa.engine.hooks import Checkpointer, LossWatcher, StageFinisher, Validator
from vsa.engine.metrics import MetricsLog
from vsa.engine.processes import on_main, share_buffers
from vsa.engine.results import (
    changed_datasets,
    content_keys,
    prepare_tests,
    refuse_changed_data,
    run_tests,
    warn_of_overlap,
)
from vsa.engine.run_folder import RunFolder
from vsa.engine.trainer import Trainer
from vsa.errors import UserError
from vsa.evaluation.evaluator import Evaluation, load_dataset
from vsa.modeling import Model
from vsa.modeling.model import build_model, build_ready_model, model_class
from vsa.modeling.weights import grow_checkpoint, load_state, read_checkpoint, restore_model

logger = logging.getLogger(__name__)


def train(cfg: CfgNode, resume: bool = False) -> dict[str, Any]:
    """Trains, tests on `DATASETS.TEST` and returns the content of results.json."""
    cfg = check_training_config(cfg)
    folder = RunFolder(cfg.OUTPUT_DIR)
    on_main(lambda: folder.refuse_if_used(resume))
    start_from = _read_weights(cfg) if cfg.MODEL.WEIGHTS and not folder.checkpoints() else None
    with folder.claim():
        on_main(lambda: folder.refuse_if_used(resume))  # another run may have ended meanwhile
        resumed = folder.newest_checkpoint()
        if earlier := resumed or start_from:
            adopt_reading(cfg, earlier["config"])
        if resumed:
            check_resume(cfg, resumed, folder.path)
        elif resume:
            logger.info("%s holds no checkpoint: starting a new run.", folder.path)
        if resumed and "trainer" not in resumed:
            refuse_changed_data(cfg, folder.path, (*cfg.DATASETS.TRAIN, *cfg.DATASETS.VAL))
            logger.info("Training has already finished.")
            model = restore_model(cfg, resumed, folder.final)
            return run_tests(model, prepare_tests(model), folder, {})
        dataset = load_dataset(cfg, cfg.DATASETS.TRAIN[0])
        torch.manual_seed(cfg.SEED)
        folder.data_keys = content_keys([dataset])
        if resumed:
            _refuse_other_data(folder, resumed)
        found, grown = model_class(cfg).read_vocabulary(cfg, dataset), None
        if cfg.MODEL.WEIGHTS and earlier:
            grown = model_class(cfg).grow_vocabulary(earlier["vocabulary"], found)
        model = build_model(cfg, grown or found)
        if resumed:
            load_state(model, resumed, folder.path)
        elif start_from:
            start_from = grow_checkpoint(start_from, model) if grown else start_from
            load_state(model, start_from, f"MODEL.WEIGHTS {cfg.MODEL.WEIGHTS}")
        else:
            model.initialize()
        tests = prepare_tests(model)  # now, so that a faulty test set cannot waste the training
        _fit(model, dataset, tests, folder, resumed)
        return run_tests(model, tests, folder, {})


def evaluate(cfg: CfgNode) -> dict[str, Any]:
    """Tests `MODEL.WEIGHTS`, or else the finished run in `OUTPUT_DIR`, on `DATASETS.TEST`."""
    cfg = check_config(cfg)
    require(len(cfg.DATASETS.TEST) > 0, "DATASETS.TEST", "at least one dataset")
    folder = RunFolder(cfg.OUTPUT_DIR)
    # A run that started from MODEL.WEIGHTS has that key in its config.yaml, and means its own.
    if folder.final.exists() and cfg.MODEL.WEIGHTS in ("", folder.recorded_weights()):
        cfg.MODEL.WEIGHTS = str(folder.final)
    if cfg.MODEL.WEIGHTS:
        checkpoint = _read_weights(cfg)
        adopt_reading(cfg, checkpoint["config"])
        overrides = overrides_for_testing(cfg, checkpoint)
        model = restore_model(cfg, checkpoint, f"MODEL.WEIGHTS {cfg.MODEL.WEIGHTS}")
    elif model_class(cfg).needs_training:
        raise UserError(
            f"There are no weights to evaluate: {folder.final} does not exist. Set MODEL.WEIGHTS."
        )
    else:
        overrides = overrides_for_testing(cfg, {"config": folder.recorded_config() or cfg})
        model = build_ready_model(cfg)
    on_main(lambda: folder.refuse_other_weights(cfg.MODEL.WEIGHTS))
    tests = prepare_tests(model)
    with folder.claim():
        if folder.recorded_weights() is None:
            folder.write_config(cfg)
        _calibrate(model)
        return run_tests(model, tests, folder, overrides)


def _read_weights(cfg: CfgNode) -> dict[str, Any]:
    try:
        return read_checkpoint(cfg.MODEL.WEIGHTS)
    except UserError as error:
        raise UserError(f"MODEL.WEIGHTS: {error}") from error


def _fit(
    model: Model,
    dataset: Dataset,
    tests: list[Evaluation],
    folder: RunFolder,
    resumed: dict[str, Any] | None,
) -> None:
    cfg = model.cfg
    stages = model.stages(dataset)
    with closing(MetricsLog(folder.path)) as metrics:
        validators = [Validator(_validation(model), metrics)] if cfg.DATASETS.VAL else []
        folder.data_keys |= content_keys(each.evaluation.dataset for each in validators)
        for validator, test in product(validators, tests):
            if _are_one_under_two_names(validator.evaluation.dataset, test.dataset):
                warn_of_overlap(cfg.DATASETS.VAL[0], test.dataset.name)
        logger.info("Training on %s, on %s.", dataset.name, model.device)
        if stages:
            hooks = [LossWatcher(metrics), StageFinisher(), *validators, Checkpointer(folder)]
            trainer = Trainer(model, stages, hooks)
            if resumed:
                _refuse_other_data(folder, resumed)
                trainer.load_state_dict(resumed["trainer"])
            folder.write_config(cfg)
            metrics.open(trainer.step)
            trainer.train()
    for validator in validators:
        validator.restore_best(model)
    share_buffers(model)
    with torch.no_grad():
        model.eval().conclude(dataset)
    _calibrate(model)
    folder.write_config(cfg)
    folder.save_final(model)


def _refuse_other_data(folder: RunFolder, checkpoint: dict[str, Any]) -> None:
    if changed := changed_datasets(checkpoint.get("data", {}), folder.data_keys):
        raise UserError(
            f"Cannot resume {folder.path}: the data of {changed} has changed. Restore it, or start "
            "a new run in another OUTPUT_DIR (MODEL.WEIGHTS carries the weights over)."
        )


def _are_one_under_two_names(first: Dataset, second: Dataset) -> bool:
    if not (isinstance(first, ImageDataset) and isinstance(second, ImageDataset)):
        return False
    return first.name != second.name and first.fingerprint == second.fingerprint


def _validation(model: Model) -> Evaluation:
    require(bool(model.cfg.DATASETS.VAL), "DATASETS.VAL", "set, for this model's choices")
    evaluation = Evaluation(model.cfg, model, model.cfg.DATASETS.VAL[0])
    require(evaluation.evaluator.can_score, "DATASETS.VAL", "a dataset with answers or labels")
    return evaluation


def _calibrate(model: Model) -> None:
    validation = cache(_validation)  # most models choose nothing, and need no validation data
    with torch.no_grad():
        model.eval().calibrate(lambda: validation(model).score())
