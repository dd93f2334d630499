"""Refuses a config before any data is read, alone and against the one a checkpoint has."""

import json
from collections.abc import Mapping
from typing import Any

from vsa.config import CfgNode, get_cfg, require
from vsa.config.loading import restore_cfg
from vsa.config.migrations import RELEASED
from vsa.config.paths import is_same_setting
from vsa.distributed import world_size
from vsa.engine.solver import check_solver
from vsa.errors import UserError
from vsa.modeling.model import model_class, pick_device
from vsa.plugins import registries

# Settings that play no part in what is learned, so that a resumed run may take new values.
FREE_ON_RESUME = (
    "OUTPUT_DIR",
    "PLUGINS",
    "MODEL.DEVICE",
    "DATASETS.TEST",
    "DATALOADER.NUM_WORKERS",
    "SOLVER.CHECKPOINT_PERIOD",
    "TEST.IMS_PER_BATCH",
)
TRAINING_ONLY = (
    *("SEED", "SOLVER.", "DATALOADER.", "DATASETS.TRAIN", "MODEL.WEIGHTS", "TEST.EVAL_PERIOD"),
)


def training_keys(cfg: CfgNode) -> tuple[str, ...]:
    """Keys, or their prefixes, that mean nothing once training has ended."""
    return *TRAINING_ONLY, *model_class(cfg).training_keys(cfg)


def check_config(cfg: CfgNode) -> CfgNode:
    """A checked copy of `cfg`, for testing."""
    cfg = cfg.checked()
    values = cfg.flat()
    require(bool(cfg.OUTPUT_DIR), "OUTPUT_DIR", "a folder")
    require(0 <= cfg.SEED < 2**63, "SEED", "from 0 to 2^63 - 1")
    require(cfg.TEST.IMS_PER_BATCH > 0, "TEST.IMS_PER_BATCH", "at least 1")
    for key in ("TEST.EVAL_PERIOD", *(f"DATALOADER.{name}" for name in cfg.DATALOADER)):
        require(values[key] >= 0, key, "at least 0")
    for key in ("INPUT.BOX_JITTER", "TEST.BOX_JITTER"):
        require(0 <= values[key] < 0.5, key, "at least 0 and below 0.5")
    for name in (*cfg.DATASETS.TRAIN, *cfg.DATASETS.VAL, *cfg.DATASETS.TEST):
        registries(cfg).datasets.get(name)
    pick_device(cfg)
    model_class(cfg).check_config(cfg)
    return cfg


def check_training_config(cfg: CfgNode) -> CfgNode:
    """A checked copy of `cfg`, for training."""
    cfg = check_config(cfg)
    solver, datasets = cfg.SOLVER, cfg.DATASETS
    check_solver(solver)
    require(len(datasets.TRAIN) == 1, "DATASETS.TRAIN", "exactly one dataset")
    require(len(datasets.VAL) <= 1, "DATASETS.VAL", "at most one dataset")
    require(world_size() <= solver.IMS_PER_BATCH, "SOLVER.IMS_PER_BATCH", "one or more a process")
    if solver.KEEP_BEST or solver.PATIENCE:
        needed = "set for SOLVER.KEEP_BEST and SOLVER.PATIENCE"
        require(bool(datasets.VAL), "DATASETS.VAL", needed)
        require(cfg.TEST.EVAL_PERIOD > 0, "TEST.EVAL_PERIOD", needed)
    if not model_class(cfg).needs_training:
        name = cfg.MODEL.META_ARCHITECTURE
        raise UserError(f"The model {name} has nothing to train. Test it with --eval-only.")
    model_class(cfg).check_training_config(cfg)
    return cfg


def adopt_reading(cfg: CfgNode, stored: Mapping[str, Any]) -> None:
    """Reads the data as the run with the `stored` config did, though the defaults have changed."""
    before, usual = restore_cfg(stored, cfg.PLUGINS).flat(), get_cfg().flat()
    for key in RELEASED:
        if cfg.flat()[key] == usual[key]:
            cfg.merge_from_list([key, before[key]])


def check_resume(cfg: CfgNode, checkpoint: dict[str, Any], source: object) -> None:
    changes = _changes(cfg, checkpoint)
    if not (cfg.SOLVER.KEEP_BEST or cfg.SOLVER.PATIENCE):
        changes.pop("TEST.EVAL_PERIOD", None)
    if changes:
        raise UserError(
            f"Cannot resume {source} with changed settings: {_describe(changes)}. Restore them, or "
            "start a new run in another OUTPUT_DIR (MODEL.WEIGHTS carries the weights over)."
        )


def overrides_for_testing(cfg: CfgNode, checkpoint: dict[str, Any]) -> dict[str, Any]:
    """What `cfg` changes about testing `checkpoint`, unless that makes it another model."""
    changes = _changes(cfg, checkpoint)
    defining = ("MODEL.META_ARCHITECTURE", *model_class(cfg).defining_keys(cfg))
    if misfits := {key: pair for key, pair in changes.items() if key.startswith(defining)}:
        raise UserError(
            f"MODEL.WEIGHTS {cfg.MODEL.WEIGHTS} is of another architecture: {_describe(misfits)}. "
            "Use the config.yaml of its run."
        )
    ignored = training_keys(cfg)
    overrides = {key: now for key, (_, now) in changes.items() if not key.startswith(ignored)}
    return json.loads(json.dumps(overrides))  # as results.json will give them back


def _changes(cfg: CfgNode, checkpoint: dict[str, Any]) -> dict[str, tuple[Any, Any]]:
    before = restore_cfg(checkpoint["config"], cfg.PLUGINS).flat()
    return {
        key: (before.get(key), value)
        for key, value in cfg.flat().items()
        if not is_same_setting(key, value, before.get(key)) and key not in FREE_ON_RESUME
    }


def _describe(changes: dict[str, tuple[Any, Any]]) -> str:
    return "; ".join(f"{key} was {old!r} and is now {new!r}" for key, (old, new) in changes.items())
