"""Training steps on PyTorch's meta device, which stands in for a GPU.

Its tensors have shapes but no values, so a step that waits for a value from the device fails.
"""

from contextlib import nullcontext

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

import vsa
from support import FULL_CHAIN, TRUE_HIERARCHY, impose_hierarchy, tiny_cfg
from vsa.data import build_dataset
from vsa.data.loaders import training_batches
from vsa.engine.trainer import Trainer
from vsa.modeling.model import build_model, model_class

BACKBONE = (
    *("NSCL.BACKBONE.NAME", "resnet10t", "NSCL.BACKBONE.PRETRAINED", False),
    *("NSCL.BACKBONE.SHORT_SIDE", 32),
)


class OneDevice(TorchDispatchMode):
    """Refuses to mix devices in an operation, as CUDA does and the meta device does not."""

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        tensors = [x for x in tree_leaves((args, kwargs)) if torch.is_tensor(x) and x.dim()]
        if operation.overloadpacket is not torch.ops.aten.copy_:
            assert len({x.device for x in tensors}) <= 1, f"{operation} mixes devices"
        return operation(*args, **(kwargs or {}))


def step_on_meta(cfg, monkeypatch):
    # The meta device has neither autocast nor the fused kernels of AdamW and clipping.
    monkeypatch.setattr("torch.autocast", lambda *_, **__: nullcontext())
    cfg.SOLVER.OPTIMIZER, cfg.SOLVER.CLIP_NORM = "sgd", 0.0
    dataset = build_dataset(cfg, cfg.DATASETS.TRAIN[0])
    vocabulary = model_class(cfg).read_vocabulary(cfg, dataset)
    stages = build_model(cfg, vocabulary).stages(dataset)
    for stage in stages:
        on_meta = build_model(cfg, vocabulary)
        if stage is not stages[0]:
            impose_hierarchy(on_meta.space, TRUE_HIERARCHY)
        trainer = Trainer(on_meta.to("meta"), [stage])
        batch = next(training_batches(cfg, stage.feed, 0, range(1)))
        with OneDevice():
            trainer.run_step(batch)
        assert {loss.device.type for loss in trainer.losses.values()} == {"meta"}


@pytest.mark.parametrize(
    "encoder",
    [
        ("crop_cnn",),
        ("resnet_roi", *BACKBONE),
        ("frozen_roi", *BACKBONE, "MODEL.LOSSES", "answer,hierarchy"),
    ],
    ids=lambda settings: settings[0],
)
def test_a_concept_learners_step_never_waits_for_the_device(encoder, monkeypatch):
    step_on_meta(tiny_cfg("unused", *FULL_CHAIN, "MODEL.ENCODER", *encoder), monkeypatch)


@pytest.mark.parametrize("config", ["recognition", "remedy", "subtraction_yolo"])
def test_a_symbol_models_step_never_waits_for_the_device(config, monkeypatch):
    settings = ["CORRECTNESS.TRAIN_DRAWS", 1, "MODEL.DEVICE", "cpu"]
    step_on_meta(vsa.get_cfg(f"correctness/{config}.yaml", settings), monkeypatch)
