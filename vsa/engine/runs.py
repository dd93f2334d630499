"""A whole run, from a config to results.json."""

from __future__ import annotations

import logging
from contextlib import closing
from functools import cache
from typing import Any

import torch

from vsa.config import CfgNode, require
from vsa.data import Dataset
from vsa.distributed import world_size
from vsa.engine.hooks import Checkpointer, LossWatcher, Validator
from vsa.engine.metrics import MetricsLog
from vsa.engine.processes import on_main
from vsa.engine.run_folder import RunFolder
from vsa.engine.solver import check_solver
from vsa.engine.trainer import Trainer
from vsa.errors import UserError
from vsa.evaluation.evaluator import Evaluation, load_dataset
from vsa.files import read_json, write_json
from vsa.modeling import Model
from vsa.modeling.model import build_model, model_class, pick_device
from vsa.modeling.weights import load_state, read_checkpoint
from vsa.plugins import registries

logger = logging.getLogger(__name__)

RESULTS_VERSION = 1


def train(cfg: CfgNode, resume: bool = False) -> dict[str, Any]:
    """Trains, tests on `DATASETS.TEST` and returns the content of results.json."""
    cfg = check_training_config(cfg)
    folder = RunFolder(cfg.OUTPUT_DIR)
    if not resume:
        on_main(folder.refuse_if_used)
    start_from = None
    if cfg.MODEL.WEIGHTS and not folder.checkpoints():
        start_from = _read_weights(cfg)
    with folder.claim():
        if not resume:
            on_main(folder.refuse_if_used)  # another run may have finished since the first look
        resumed = folder.newest_checkpoint(cfg)
        if resumed and "trainer" not in resumed:
            logger.info("Training has already finished.")
            model = _restore(cfg, resumed, folder.final)
            return _test(model, _tests(model), folder)
        dataset = load_dataset(cfg, cfg.DATASETS.TRAIN[0])
        torch.manual_seed(cfg.SEED)
        model = build_model(cfg, model_class(cfg).read_vocabulary(cfg, dataset))
        if resumed:
            load_state(model, resumed, folder.path)
        elif start_from:
            load_state(model, start_from, f"MODEL.WEIGHTS {cfg.MODEL.WEIGHTS}")
        else:
            model.initialize()
        tests = _tests(model)  # now, so that a faulty test set cannot waste the training
        _fit(model, dataset, folder, resumed["trainer"] if resumed else None)
        return _test(model, tests, folder)


def evaluate(cfg: CfgNode) -> dict[str, Any]:
    """Tests `MODEL.WEIGHTS`, or else the finished run in `OUTPUT_DIR`, on `DATASETS.TEST`."""
    cfg = _check_config(cfg)
    require(len(cfg.DATASETS.TEST) > 0, "DATASETS.TEST", "at least one dataset")
    folder = RunFolder(cfg.OUTPUT_DIR)
    if not cfg.MODEL.WEIGHTS:
        if not folder.final.exists():
            raise UserError(
                f"There are no weights to evaluate: {folder.final} does not exist. "
                "Set MODEL.WEIGHTS."
            )
        cfg.MODEL.WEIGHTS = str(folder.final.resolve())
    model = _restore(cfg, _read_weights(cfg), f"MODEL.WEIGHTS {cfg.MODEL.WEIGHTS}")
    tests = _tests(model)
    with folder.claim():
        on_main(lambda: folder.refuse_other_weights(model))
        if not folder.checkpoints():
            folder.write_config(cfg)
        _calibrate(model)
        return _test(model, tests, folder)


def check_training_config(cfg: CfgNode) -> CfgNode:
    """A checked copy of `cfg`. It reads no data."""
    cfg = _check_config(cfg)
    solver, datasets = cfg.SOLVER, cfg.DATASETS
    check_solver(solver)
    require(len(datasets.TRAIN) == 1, "DATASETS.TRAIN", "exactly one dataset")
    require(len(datasets.VAL) <= 1, "DATASETS.VAL", "at most one dataset")
    require(world_size() <= solver.IMS_PER_BATCH, "SOLVER.IMS_PER_BATCH", "one or more a process")
    if solver.KEEP_BEST or solver.PATIENCE:
        needed = "set for SOLVER.KEEP_BEST and SOLVER.PATIENCE"
        require(bool(datasets.VAL), "DATASETS.VAL", needed)
        require(cfg.TEST.EVAL_PERIOD > 0, "TEST.EVAL_PERIOD", needed)
    return cfg


def _check_config(cfg: CfgNode) -> CfgNode:
    cfg = cfg.checked()
    values = cfg.flat()
    require(bool(cfg.OUTPUT_DIR), "OUTPUT_DIR", "a folder")
    require(cfg.TEST.IMS_PER_BATCH > 0, "TEST.IMS_PER_BATCH", "at least 1")
    for key in ("SEED", "TEST.EVAL_PERIOD", *(f"DATALOADER.{name}" for name in cfg.DATALOADER)):
        require(values[key] >= 0, key, "at least 0")
    for key in ("INPUT.BOX_JITTER", "TEST.BOX_JITTER"):
        require(0 <= values[key] < 0.5, key, "at least 0 and below 0.5")
    for name in (*cfg.DATASETS.TRAIN, *cfg.DATASETS.VAL, *cfg.DATASETS.TEST):
        registries(cfg).datasets.get(name)
    pick_device(cfg)
    model_class(cfg).check_config(cfg)
    return cfg


def _read_weights(cfg: CfgNode) -> dict[str, Any]:
    try:
        return read_checkpoint(cfg.MODEL.WEIGHTS)
    except UserError as error:
        raise UserError(f"MODEL.WEIGHTS: {error}") from error


def _restore(cfg: CfgNode, checkpoint: dict[str, Any], source: Any) -> Model:
    trained_as = checkpoint["config"]["MODEL"]["META_ARCHITECTURE"]
    if trained_as != cfg.MODEL.META_ARCHITECTURE:
        raise UserError(f"{source} holds a {trained_as}, not a {cfg.MODEL.META_ARCHITECTURE}.")
    model = build_model(cfg, checkpoint["vocabulary"])
    load_state(model, checkpoint, source)
    return model


def _fit(model: Model, dataset: Dataset, folder: RunFolder, state: dict[str, Any] | None) -> None:
    cfg = model.cfg
    stages = model.stages(dataset)
    with closing(MetricsLog(folder.path)) as metrics:
        validators = [Validator(Evaluation(cfg, model, name), metrics) for name in cfg.DATASETS.VAL]
        trainer = Trainer(model, stages, [LossWatcher(metrics), *validators, Checkpointer(folder)])
        if state:
            trainer.load_state_dict(state)
        folder.write_config(cfg)
        metrics.open(trainer.step)
        logger.info("Training on %s, on %s.", dataset.name, model.device)
        trainer.train()
    for validator in validators:
        validator.restore_best(model)
    model.eval()
    with torch.no_grad():
        model.conclude(dataset)
    _calibrate(model)
    folder.save_final(model)


def _calibrate(model: Model) -> None:
    @cache  # most models choose nothing, and then need no validation data
    def validation() -> Evaluation:
        require(bool(model.cfg.DATASETS.VAL), "DATASETS.VAL", "set, for this model's choices")
        return Evaluation(model.cfg, model, model.cfg.DATASETS.VAL[0])

    with torch.no_grad():
        model.eval().calibrate(lambda: validation().score())


def _tests(model: Model) -> list[Evaluation]:
    return [Evaluation(model.cfg, model, name) for name in model.cfg.DATASETS.TEST]


def _test(model: Model, tests: list[Evaluation], folder: RunFolder) -> dict[str, Any]:
    scores = {
        test.dataset.name: test.run(folder.path / "predictions" / f"{test.dataset.name}.jsonl")
        for test in tests
    }
    for warning in dict.fromkeys(w for entry in scores.values() for w in entry.get("warnings", ())):
        logger.warning(warning)
    results = {"format_version": RESULTS_VERSION, **model.summary(), "datasets": scores}

    def save() -> None:
        path = folder.path / "results.json"
        earlier = read_json(path)["datasets"] if path.exists() else {}
        write_json(path, results | {"datasets": earlier | scores})

    on_main(save)
    return results
