"""Generated exercises, and the networks that learn to spot their symbols."""

import json
from random import Random

import numpy as np
import pytest
import torch

import vsa
from vsa import engine
from vsa.cli import main
from vsa.data import build_dataset
from vsa_reading.checking import judge
from vsa_reading.lines import Line, Symbol
from vsa_reading.loading import SHIPPED
from vsa_reading.spotting.dataset import SIZES
from vsa_reading.spotting.network import CELL, REACH, Finder, close_ups
from vsa_reading.spotting.targets import mark_bar, share_votes
from vsa_reading.symbols import BAR, ROOT, SYMBOLS, Role
from vsa_reading.tree import plain
from vsa_reading.writing.exercises import any_exercise


@pytest.fixture(scope="module")
def exercises():
    return build_dataset(vsa.get_cfg(), "exercises_val")


def test_training_equations_are_true_only_by_chance():
    random, symbols = Random(0), [Symbol("0", np.zeros(4), 1.0)]
    rows = [row for _ in range(700) if not set(plain(row := any_exercise(random))) & set("<>≤≥≈")]
    verdicts = [judge([Line(symbols, (), row)])["true"] for row in rows]
    assert verdicts.count(False) > 100 and verdicts.count(True) < 0.04 * verdicts.count(False)


def test_exercises_repeat_hold_every_symbol_and_have_ink_in_their_boxes(exercises):
    samples = [exercises.sample(0, np.random.default_rng(seed)) for seed in [0, *range(900)]]
    np.testing.assert_array_equal(samples[0].ink, samples[1].ink)
    batch = exercises.collate(samples)
    assert {SYMBOLS[index] for index in batch.names} == set(SYMBOLS)
    assert set(batch.roles.tolist()) == set(Role)
    boxes = (batch.boxes + torch.tensor([-1, -1, 2, 2])).round().int().clamp(min=0).tolist()
    darkest = [batch.picture[y0:y1, x0:x1].numpy().max(initial=0) for x0, y0, x1, y1 in boxes]
    assert np.mean(np.array(darkest) > 0.25) > 0.98
    assert {SYMBOLS[index] for index in batch.names[batch.boxes[:, 0] == batch.boxes[:, 2]]} <= {
        BAR,
        ROOT,
    }


def test_each_symbol_has_one_vote_in_all_and_it_lies_at_the_symbol():
    anchors, sizes = (
        np.array([[21.0, 30], [26, 31], [70, 41]]),
        np.array([[3.0, 20], [3, 20], [30, 70]]),
    )
    votes, owners = share_votes(anchors, sizes, 24, 24)
    for symbol, anchor in enumerate(anchors):
        cells = np.argwhere(owners == symbol)[:, ::-1]
        assert votes[owners == symbol].sum() == pytest.approx(1)
        assert votes[owners == symbol] @ cells * CELL == pytest.approx(anchor, abs=CELL / 2)


def test_the_steps_along_a_bar_lead_to_its_end():
    steps = np.full((12, 40, 4), 99, np.float32)
    mark_bar(steps, np.linspace((10, 20), (110, 30), 50, dtype=np.float32))
    point, count = np.array([10.0, 20]), 0
    while (count := count + 1) < 20:
        cell = np.rint(point / CELL).astype(int)
        *step, is_last, _ = steps[cell[1], cell[0]]
        point = CELL * cell + step
        if is_last:
            break
    assert point == pytest.approx([110, 30]) and count == -(-100 // REACH)


def test_a_close_up_shows_a_shape_alike_at_any_size():
    picture = torch.zeros(100, 200)
    picture[20:41, 20:26], picture[35:41, 20:41] = 1, 1
    picture[40:81, 100:111], picture[70:81, 100:141] = 1, 1
    small, large = close_ups(picture, torch.tensor([[20.0, 20, 40, 40], [100, 40, 140, 80]]))[:, 0]
    assert small.sum() > 100 and ((small > 0.5) != (large > 0.5)).float().mean() < 0.06


def test_a_cell_sees_no_more_than_five_digits_heights_to_a_side():
    torch.manual_seed(0)
    picture = torch.rand(32, 400, requires_grad=True)
    Finder().eval()(picture).votes[4, 200 // CELL].backward()
    assert 60 < (picture.grad.abs().sum(0).nonzero() - 200).abs().max() < 105


@pytest.mark.parametrize("key", ["FONTS", "HAND_FONTS", "SCANS", "STROKES"])
@pytest.mark.parametrize("is_there", [False, True])
def test_a_missing_or_damaged_source_is_named(key, is_there, tmp_path):
    (tmp_path / "bad.ttf").write_text("neither a font nor an archive")
    path = tmp_path / ("absent" if not is_there else "" if "FONTS" in key else "bad.ttf")
    with pytest.raises(vsa.UserError, match=key):
        build_dataset(vsa.get_cfg(None, [f"READING.{key}", str(path)]), "exercises_train")


def test_a_run_trains_on_from_the_shipped_reader_and_reads(tmp_path, capsys, monkeypatch):
    monkeypatch.setitem(SIZES, "val", 48)
    overrides = {
        "DATASETS.TRAIN": "exercises_val",
        "DATASETS.TEST": "exercises_val",
        "MODEL.WEIGHTS": str(SHIPPED),
        "SOLVER.MAX_ITER": 2,
        "SOLVER.BASE_LR": 1e-5,
        "OUTPUT_DIR": str(tmp_path),
    }
    engine.train(
        vsa.get_cfg("reading/symbols.yaml", [w for pair in overrides.items() for w in pair])
    )
    results = json.loads((tmp_path / "results.json").read_text())
    assert results["datasets"]["exercises_val"]["accuracy"] > 80
    assert main(["read", "shipped://reading/worksheet.png", "--run", str(tmp_path)]) == 0
    assert "91+36=127" in capsys.readouterr().out
