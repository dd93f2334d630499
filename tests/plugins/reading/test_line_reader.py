"""The line reader, which stored runs need, and its generated lines."""

import json
from random import Random

import numpy as np
import pytest
import torch

import vsa
from vsa import engine
from vsa.cli import main
from vsa.data import build_dataset
from vsa_reading.stored.dataset import random_sum, true_sum
from vsa_reading.stored.network import LineNetwork
from vsa_reading.stored.symbols import FRAME_WIDTH, STRIP_HEIGHT, SYMBOLS
from vsa_reading.writing.exercises import arithmetic
from vsa_reading.writing.pen import thin
from written import holds


@pytest.mark.parametrize(("text", "least", "most"), [(true_sum, 1, 1), (random_sum, 0.03, 0.13)])
def test_how_many_sums_are_true(text, least, most):
    random = Random(0)
    assert least <= np.mean([holds(text(random)) for _ in range(500)]) <= most


def test_training_lines_are_true_only_by_chance():
    random = Random(0)
    lines = [
        line for _ in range(2000) if not set(line := "".join(arithmetic(random))) & set("÷/<>")
    ]
    verdicts = [verdict for line in lines if (verdict := holds(line)) is not None]
    assert len(verdicts) > 300 and np.mean(verdicts) < 0.02


@pytest.mark.parametrize(("config", "pixels"), [("reader", 65), ("sums_wide", 273)])
def test_how_far_a_frame_sees(config, pixels):
    torch.manual_seed(0)
    network = LineNetwork(vsa.get_cfg(f"reading/{config}.yaml").READING.DILATIONS).eval()
    strip = torch.rand(STRIP_HEIGHT, 400, requires_grad=True)
    network(strip)[0][200 // FRAME_WIDTH, 0].backward()
    seen = strip.grad.abs().sum(0).nonzero()
    assert seen.max() - seen.min() + 1 == pixels


def test_a_thick_bar_thins_to_its_middle():
    bar = np.zeros((11, 40), bool)
    bar[3:8, 2:38] = True
    x, y = thin(bar).T
    assert set(y[(x > 6) & (x < 33)]) == {5} and np.ptp(x) > 28


def test_lines_repeat_hold_every_symbol_and_have_ink_in_their_boxes():
    lines = build_dataset(vsa.get_cfg(), "lines_val")
    samples = [lines.sample(0, np.random.default_rng(seed)) for seed in [0, *range(100)]]
    np.testing.assert_array_equal(samples[0].strip, samples[1].strip)
    batch = lines.collate(samples)
    assert set(batch.classes.tolist()) == set(range(len(SYMBOLS)))
    boxes = batch.boxes.round().int().clamp(min=0).tolist()
    darkest = [
        batch.strip[y0 : y1 + 1, x0 : x1 + 1].numpy().max(initial=0) for x0, y0, x1, y1 in boxes
    ]
    assert np.mean(np.array(darkest) > 0.3) > 0.97


def test_a_run_trains_on_from_the_shipped_line_reader_and_reads(tmp_path, capsys):
    overrides = {
        "DATASETS.TRAIN": "lines_val",
        "DATASETS.VAL": [],
        "DATASETS.TEST": "sums_random_val",
        "TEST.EVAL_PERIOD": 0,
        "MODEL.WEIGHTS": "shipped://reading/reader.pth",
        "SOLVER.MAX_ITER": 3,
        "SOLVER.BASE_LR": 1e-5,
        "OUTPUT_DIR": str(tmp_path),
    }
    engine.train(
        vsa.get_cfg("reading/reader.yaml", [w for pair in overrides.items() for w in pair])
    )
    results = json.loads((tmp_path / "results.json").read_text())
    assert results["datasets"]["sums_random_val"]["accuracy"] > 70
    assert main(["read", "shipped://reading/worksheet.png", "--run", str(tmp_path)]) == 0
    assert "91+36=127" in capsys.readouterr().out
