"""The models beside the concept learner, in two CPU processes on loopback against one."""

import json
import subprocess
import sys
from importlib.util import find_spec

import pytest
import torch

import vsa
from plugins.language.text_questions import small_language
from support import ROOT
from vsa import engine
from vsa.modeling.weights import read_checkpoint

SHARED = {
    "MODEL.DEVICE": "cpu",
    "MODEL.FREEZE_BATCH_NORM": True,
    # SGD keeps the gradients in its state, and does not blow up rounding errors as AdamW does.
    "SOLVER.OPTIMIZER": "sgd",
    "SOLVER.BASE_LR": 0.001,
    "SOLVER.MAX_ITER": 3,
    # Neither a training batch nor the test batches can be shared evenly.
    "SOLVER.IMS_PER_BATCH": 5,
    "TEST.IMS_PER_BATCH": 7,
    "TEST.EVAL_PERIOD": 3,
}
BLOBS = {
    "PLUGINS": [str(ROOT / "tests/plugins/detectron2/blobs_plugin.py")],
    "MODEL.META_ARCHITECTURE": "detector",
    "DATASETS.TRAIN": "blobs",
}
# Each process has random draws of its own, so dropout and augmentation are off.
MODELS = {
    "detectron2": BLOBS
    | {
        "MODEL.DETECTOR": "detectron2",
        "DETECTRON2.OPTIONS": ["MODEL.RETINANET.SCORE_THRESH_TEST 0.0"],
    },
    "yolo_v1": BLOBS
    | {
        "MODEL.DETECTOR": "yolo_v1",
        "CORRECTNESS.YOLO.IMAGE_SIZE": [56, 84],
    },
    "seq2seq": {
        "PLUGINS": [str(ROOT / "tests/plugins/language/text_questions.py")],
        "MODEL.META_ARCHITECTURE": "parser",
        "DATASETS.TRAIN": "text_train",
        "SEQ2SEQ.DROPOUT": 0,
        "SEQ2SEQ.WORD_DIM": 16,
        "SEQ2SEQ.HIDDEN_DIM": 8,
    },
    "symbol_cnn": {
        "MODEL.META_ARCHITECTURE": "symbol_cnn",
        "DATASETS.TRAIN": "subtraction_correct_val",
        "CORRECTNESS.CNN.DROPOUT": 0,
        "CORRECTNESS.CNN.DISTORTION": 0,
    },
}
if not find_spec("detectron2"):
    del MODELS["detectron2"]

TRAIN_EACH = """
import json, sys, vsa
from vsa import engine
from vsa.engine.processes import join_processes

configs = [vsa.get_cfg(None, overrides) for overrides in json.loads(sys.argv[1])]
with join_processes(configs[0]):
    for cfg in configs:
        engine.train(cfg)
"""


def overrides(root, model, run):
    settings = SHARED | MODELS[model] | {"OUTPUT_DIR": str(root / model / run)}
    settings["DATASETS.VAL"] = settings["DATASETS.TEST"] = settings["DATASETS.TRAIN"]
    if model == "seq2seq":
        settings["TEXT.TRAIN"] = [str(root / "questions.json")]
    return [part for pair in settings.items() for part in pair]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """Holds MODEL/two for each model. One launch trains them all, since starting is slow."""
    root = tmp_path_factory.mktemp("every_model")
    (root / "questions.json").write_text(json.dumps({"questions": list(small_language())}))
    runs = json.dumps([overrides(root, model, "two") for model in MODELS])
    loopback = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", *loopback]
    command = [*torchrun, "--no-python", sys.executable, "-c", TRAIN_EACH, runs]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return root


@pytest.mark.parametrize("model", MODELS)
def test_gradients_are_those_of_one_process(root, model):
    engine.train(vsa.get_cfg(None, [*overrides(root, model, "one"), "DATASETS.TEST", []]))

    def gradient(run):
        checkpoint = read_checkpoint(root / model / run / "model_0000002.pth")
        states = checkpoint["trainer"]["optimizer"]["state"]
        return torch.cat([states[index]["momentum_buffer"].flatten() for index in sorted(states)])

    one, two = gradient("one"), gradient("two")
    assert (one - two).norm() < 0.005 * one.norm()


@pytest.mark.parametrize("model", MODELS)
def test_results_are_those_of_one_process_with_the_same_weights(root, model):
    two, again = root / model / "two", root / model / "again"
    cfg = vsa.get_cfg(None, [*overrides(root, model, "again"), "MODEL.WEIGHTS", two])
    results = engine.evaluate(cfg)["datasets"]
    assert results == json.loads((two / "results.json").read_text())["datasets"]
    name = f"predictions/{cfg.DATASETS.TEST[0]}.jsonl"
    assert (two / name).read_text() == (again / name).read_text() != ""


@pytest.mark.parametrize("model", MODELS)
def test_a_model_trains_in_bf16(root, model):
    settings = [*overrides(root, model, "bf16"), "SOLVER.AMP", "bf16", "DATASETS.TEST", []]
    engine.train(vsa.get_cfg(None, settings))
    weights = read_checkpoint(root / model / "bf16")["model"].values()
    assert all(tensor.dtype != torch.bfloat16 and tensor.isfinite().all() for tensor in weights)
