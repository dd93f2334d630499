import errno
import json
import os
from contextlib import contextmanager

import pytest
import torch

from support import FULL_CHAIN, ROOT, assert_same_weights, tiny_cfg, tiny_overrides, toy_cfg
from vsa import UserError, engine
from vsa.cli import main
from vsa.engine.run_folder import RunFolder
from vsa.engine.solver import learning_rate
from vsa.engine.trainer import Trainer
from vsa.evaluation import Evaluation
from vsa.modeling.weights import read_checkpoint


@contextmanager
def before_each_step(action):
    run_step = Trainer.run_step
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Trainer, "run_step", lambda t, batch: (action(t), run_step(t, batch)))
        yield


def interrupt(cfg, step):
    def press_ctrl_c(trainer):
        if trainer.step == step:
            raise KeyboardInterrupt

    with before_each_step(press_ctrl_c), pytest.raises(KeyboardInterrupt):
        engine.train(cfg, resume=True)


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    engine.train(toy_cfg(folder, "SOLVER.MAX_ITER", 30))
    return folder


def test_a_run_learns_and_fills_its_folder(tmp_path):
    results = engine.train(toy_cfg(tmp_path, "SOLVER.MAX_ITER", 150, "TEST.EVAL_PERIOD", 100))
    assert read_checkpoint(tmp_path)["model"]["slope"].item() == pytest.approx(3, abs=0.05)
    assert json.loads((tmp_path / "results.json").read_text()) == results
    assert len((tmp_path / "predictions/points.jsonl").read_text().splitlines()) == 11
    lines = [json.loads(line) for line in (tmp_path / "metrics.json").read_text().splitlines()]
    assert [line["iteration"] for line in lines if "points/accuracy" in line] == [99, 149]
    assert len(list(tmp_path.glob("model_0*.pth"))) == 3
    assert list(tmp_path.glob("events.out.tfevents.*"))
    assert "Step 100: points/accuracy" in (tmp_path / "log.txt").read_text()


def test_a_learner_resumes_exactly_before_at_and_after_the_lesson_boundary(tmp_path):
    settings = (*FULL_CHAIN, "SOLVER.CHECKPOINT_PERIOD", 3, "QUASI_CENTER.MIN_SAMPLES", 1)
    expected = engine.train(tiny_cfg(tmp_path / "whole", *settings))
    for step in 2, 5, 8, 14:
        interrupt(tiny_cfg(tmp_path / "broken", *settings), step)
    resumed = tiny_cfg(tmp_path / "broken", *settings, "DATALOADER.NUM_WORKERS", 1)
    assert engine.train(resumed, resume=True) == expected
    assert_same_weights(tmp_path / "whole", tmp_path / "broken")
    assert len({(tmp_path / run / "metrics.json").read_text() for run in ("whole", "broken")}) == 1


@pytest.mark.parametrize("damage", ["cut", "flipped"])
def test_resume_falls_back_from_a_damaged_checkpoint(tmp_path, unbroken, caplog, damage):
    interrupt(toy_cfg(tmp_path), 17)
    newest = tmp_path / "model_0000014.pth"
    content = newest.read_bytes()
    newest.write_bytes(content[:500] if damage == "cut" else content.replace(b"slope", b"slopf"))
    engine.train(toy_cfg(tmp_path), resume=True)
    assert "model_0000014.pth is damaged" in caplog.text
    assert_same_weights(tmp_path, unbroken)


def test_resume_never_restarts_over_damaged_checkpoints(tmp_path):
    interrupt(toy_cfg(tmp_path), 7)
    (tmp_path / "model_0000004.pth").write_bytes(b"?")
    with pytest.raises(UserError, match=r"No checkpoint .* opens"):
        engine.train(toy_cfg(tmp_path), resume=True)
    assert (tmp_path / "model_0000004.pth").read_bytes() == b"?"


def test_a_full_disk_leaves_the_last_checkpoint_whole(tmp_path, unbroken):
    def fill_disk(trainer):
        def no_space(descriptor):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

        if trainer.step == 12:
            patch.setattr(os, "fsync", no_space)

    with (
        pytest.MonkeyPatch.context() as patch,
        before_each_step(fill_disk),
        pytest.raises(UserError, match=r"model_0000014\.pth: No space left"),
    ):
        engine.train(toy_cfg(tmp_path))
    assert not list(tmp_path.glob("*0000014*"))
    engine.train(toy_cfg(tmp_path), resume=True)
    assert_same_weights(tmp_path, unbroken)


def test_resume_refuses_a_changed_setting_by_name(tmp_path):
    interrupt(toy_cfg(tmp_path), 7)
    with pytest.raises(UserError, match=r"SOLVER\.BASE_LR was 0\.1 and is now 0\.2"):
        engine.train(toy_cfg(tmp_path, "SOLVER.BASE_LR", 0.2), resume=True)


def test_a_finished_run_is_only_tested_again(unbroken):
    with before_each_step(pytest.fail):
        results = engine.train(toy_cfg(unbroken), resume=True)
    assert results == engine.evaluate(toy_cfg(unbroken))


def test_a_used_folder_is_not_overwritten(unbroken):
    before = snapshot(unbroken)
    with pytest.raises(UserError, match=r"already holds a run.*--resume"):
        engine.train(toy_cfg(unbroken))
    assert snapshot(unbroken) == before


def test_two_runs_cannot_share_a_folder(tmp_path):
    with RunFolder(str(tmp_path)).claim(), pytest.raises(UserError, match="Another run is using"):
        engine.train(toy_cfg(tmp_path), resume=True)


def test_the_results_of_other_weights_are_not_replaced(tmp_path, unbroken):
    engine.train(toy_cfg(tmp_path, "SEED", 1))
    with pytest.raises(UserError, match="results of other weights"):
        engine.evaluate(toy_cfg(tmp_path, "MODEL.WEIGHTS", unbroken / "model_final.pth"))
    with pytest.raises(UserError, match="results of other weights"):
        engine.evaluate(toy_cfg(tmp_path, "MODEL.WEIGHTS", tmp_path / "model_0000019.pth"))
    engine.evaluate(toy_cfg(tmp_path / "tested", "MODEL.WEIGHTS", unbroken))
    with pytest.raises(UserError, match="results of other weights"):
        engine.train(toy_cfg(tmp_path / "tested"), resume=True)


def test_results_name_their_overrides_and_are_not_replaced_by_unlike_ones(tmp_path, unbroken):
    with pytest.raises(UserError, match=r"measured with another TEST\.BOX_JITTER"):
        engine.evaluate(toy_cfg(unbroken, "TEST.BOX_JITTER", 0.1))
    cfg = toy_cfg(tmp_path, "MODEL.WEIGHTS", unbroken, "TEST.BOX_JITTER", 0.1, "SEED", 5)
    for _ in range(2):
        assert engine.evaluate(cfg)["datasets"]["points"]["overrides"] == {"TEST.BOX_JITTER": 0.1}


def test_a_run_that_started_from_weights_is_tested_with_its_own(tmp_path, unbroken):
    cfg = toy_cfg(tmp_path, "MODEL.WEIGHTS", unbroken)
    assert engine.train(cfg) == engine.evaluate(cfg) != engine.evaluate(toy_cfg(unbroken))


def test_weights_that_turn_nan_in_the_last_step_are_not_saved(tmp_path):
    def poison(trainer):
        if trainer.step == 29:
            trainer.model.slope.register_hook(lambda gradient: gradient * torch.nan)

    with before_each_step(poison), pytest.raises(UserError, match="became NaN at step 30"):
        engine.train(toy_cfg(tmp_path))
    assert max(tmp_path.glob("*.pth")).name == "model_0000024.pth"


def test_a_nan_loss_stops_training_and_is_never_saved(tmp_path):
    def poison(trainer):
        if trainer.step == 7:
            trainer.model.slope.data.fill_(torch.nan)

    with before_each_step(poison), pytest.raises(UserError, match="loss fit became nan at step 8"):
        engine.train(toy_cfg(tmp_path))
    assert [path.name for path in tmp_path.glob("*.pth")] == ["model_0000004.pth"]


def test_early_stopping_keeps_the_best_weights_across_a_resume(tmp_path, monkeypatch):
    scores = iter([1, 5, 4, 3])
    monkeypatch.setattr(Evaluation, "score", lambda self: next(scores))
    cfg = toy_cfg(tmp_path, "TEST.EVAL_PERIOD", 5, "SOLVER.PATIENCE", 2, "SOLVER.KEEP_BEST", True)
    interrupt(cfg, 17)
    engine.train(cfg, resume=True)
    assert_same_weights(tmp_path, tmp_path / "model_0000009.pth")
    assert max(tmp_path.glob("model_0*")).name == "model_0000019.pth"


class RunsCode:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_faulty_weights_are_refused_and_nothing_in_them_runs(tmp_path, unbroken):
    good = read_checkpoint(unbroken)
    cases = {
        "could run code": good | {"extra": RunsCode(tmp_path / "ran")},
        "not a vsa checkpoint": good["model"],
        "Upgrade vsa": good | {"format_version": 2},
        "another architecture": good | {"model": {"slope": torch.zeros(2)}},
    }
    for message, content in cases.items():
        torch.save(content, tmp_path / "weights.pth")
        with pytest.raises(UserError, match=message):
            engine.evaluate(toy_cfg(tmp_path / "run", "MODEL.WEIGHTS", tmp_path / "weights.pth"))
    with pytest.raises(UserError, match="META_ARCHITECTURE was 'line'"):
        engine.evaluate(tiny_cfg(tmp_path / "run", "MODEL.WEIGHTS", unbroken))
    with pytest.raises(UserError, match="no weights to evaluate"):
        engine.evaluate(toy_cfg(tmp_path / "run"))
    assert [path.name for path in tmp_path.iterdir()] == ["weights.pth"]


@pytest.mark.parametrize(
    ("decay", "rates"),
    [
        ("linear", [0.5, 1, 1, 0.775]),
        ("cosine", [0.5, 1, 1, 0.868198]),
        ("step", [0.5, 1, 0.1, 0.1]),
    ],
)
def test_learning_rates_worked_out_by_hand(decay, rates):
    keys = {"MAX_ITER": 10, "BASE_LR": 1, "WARMUP_FRACTION": 0.2, "GAMMA": 0.1, "DECAY": decay}
    solver = toy_cfg("unused", *(x for k, v in keys.items() for x in (f"SOLVER.{k}", v))).SOLVER
    assert [learning_rate(solver, step) for step in (0, 1, 6, 7)] == pytest.approx(rates)


def test_the_command_prints_the_hierarchy_and_the_accuracy(tmp_path, capsys):
    overrides = tiny_overrides(tmp_path)
    assert main(["train", *overrides[:2], "--config-file", "quickstart.yaml", *overrides[2:]]) == 0
    printed = capsys.readouterr().out
    accuracy = json.loads((tmp_path / "results.json").read_text())["datasets"]["rendered_valA"]
    assert "shape: cube, cylinder, sphere" in printed and "majority baseline" in printed
    assert f"{accuracy['accuracy']:.2f}" in printed


def test_a_mistake_exits_with_status_2_and_one_message(capsys):
    assert main(["train", "--config-file", str(ROOT / "tests/toy.yaml"), "SEDE", "1"]) == 2
    assert (
        capsys.readouterr().err == "error: Unknown key SEDE in the overrides. Did you mean SEED?\n"
    )
