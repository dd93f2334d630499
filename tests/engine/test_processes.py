"""Two CPU processes on loopback, against one process on the same global batch."""

import json
import subprocess
import sys

import pytest
import torch

from support import FULL_CHAIN, ROOT, assert_same_weights, tiny_cfg, tiny_overrides, toy_cfg
from vsa import UserError, engine
from vsa.engine.processes import launch
from vsa.modeling.weights import read_checkpoint

SETTINGS = (
    *FULL_CHAIN,
    *("MODEL.FREEZE_BATCH_NORM", True, "QUASI_CENTER.MIN_SAMPLES", 1),
    # SGD keeps the gradients in its state, and does not blow up rounding errors as AdamW does.
    *("SOLVER.OPTIMIZER", "sgd", "SOLVER.BASE_LR", 0.01, "SOLVER.CHECKPOINT_PERIOD", 3),
    # An odd batch, and test batches that do not divide evenly.
    *("SOLVER.IMS_PER_BATCH", 7, "TEST.IMS_PER_BATCH", 3, "TEST.EVAL_PERIOD", 8),
)


def train_in_two_processes(config, *arguments):
    command = [
        sys.executable,
        ROOT / "tools/train_net.py",
        "--config-file",
        config,
        "--num-gpus",
        2,
    ]
    done = subprocess.run(
        [*map(str, [*command, *arguments])], capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    root = tmp_path_factory.mktemp("processes")
    engine.train(tiny_cfg(root / "one", *SETTINGS))
    printed = train_in_two_processes("quickstart.yaml", *tiny_overrides(root / "two", *SETTINGS))
    assert printed.count("Hierarchy\n") == 1
    return root / "one", root / "two"


def test_gradients_weights_and_centres_are_those_of_one_process(runs):
    one, two = (read_checkpoint(run / "model_0000015.pth") for run in runs)
    gradients = [checkpoint["trainer"]["optimizer"]["state"] for checkpoint in (one, two)]
    torch.testing.assert_close(*gradients, atol=2e-4, rtol=1e-3)
    assert one["model"]["scorers.quasi_center.counts"].sum() > 10
    assert_same_weights(*runs, atol=1e-4)


def test_evaluation_counts_each_question_once(runs, tmp_path):
    # The same weights, since those of two runs differ by rounding, which may tip an answer.
    engine.evaluate(tiny_cfg(tmp_path, *SETTINGS, "MODEL.WEIGHTS", runs[1]))
    runs = tmp_path, runs[1]
    one, two = ((run / "predictions/rendered_valA.jsonl").read_text() for run in runs)
    assert one == two and len(one.splitlines()) == 80
    one, two = (json.loads((run / "results.json").read_text())["datasets"] for run in runs)
    assert one == two
    assert len(list(runs[1].glob("events.*"))) == 1


def test_two_processes_resume_exactly(runs, tmp_path):
    (tmp_path / "model_0000011.pth").write_bytes((runs[1] / "model_0000011.pth").read_bytes())
    train_in_two_processes("quickstart.yaml", "--resume", *tiny_overrides(tmp_path, *SETTINGS))
    assert "Resuming from" in (tmp_path / "log.txt").read_text()
    assert_same_weights(runs[1], tmp_path)


def test_a_plugins_dataset_works_in_several_processes_with_workers(tmp_path):
    train_in_two_processes(
        ROOT / "tests/toy.yaml", "OUTPUT_DIR", tmp_path, "DATALOADER.NUM_WORKERS", 1
    )
    assert json.loads((tmp_path / "results.json").read_text())["datasets"]["points"]["n"] == 11


def test_the_process_group_is_freed_before_python_exits(tmp_path):
    # A group that lives on keeps Gloo's threads, which now and then abort the process at exit.
    (tmp_path / "spy.py").write_text(
        "import weakref\nimport torch.distributed as dist\ndestroy = dist.destroy_process_group\n"
        "def spy():\n"
        "    group = weakref.ref(dist.group.WORLD)\n"
        "    destroy()\n"
        "    print(f'freed: {group() is None}')\n"
        "dist.destroy_process_group = spy\n"
    )
    overrides = tiny_overrides(tmp_path / "run", "PLUGINS", tmp_path / "spy.py")
    assert train_in_two_processes("quickstart.yaml", *overrides).count("freed: True") == 2


def test_more_gpus_than_the_machine_has_are_refused():
    with pytest.raises(UserError, match=r"--num-gpus is 99.*MODEL\.DEVICE cpu"):
        launch(toy_cfg("unused", "MODEL.DEVICE", "auto"), 99, [])


def test_a_mistake_that_the_processes_find_exits_with_status_2(runs):
    command = [
        "--config-file",
        "quickstart",
        "--num-gpus",
        "2",
        *tiny_overrides(runs[1], *SETTINGS),
    ]
    done = subprocess.run(
        [sys.executable, "-m", "vsa", "train", *command], capture_output=True, text=True
    )
    assert done.returncode == 2
    assert "already holds a run" in done.stderr and "Traceback" not in done.stderr
