import numpy as np
import pytest
import torch

from support import FULL_CHAIN, learner_and_batch, plane_space, scores_of, tiny_cfg
from vsa import UserError, engine, get_cfg
from vsa.modeling.weights import read_checkpoint
from vsa_shortcut.scorer import ShortcutScorer

RED_OBJECT = [[0.9, 0.1, 0.5, 0.4, 0.1]]


def build(*overrides):
    """A shortcut whose h is the identity, so that it takes red (1, 0) for a cube (1, 0)."""
    space = plane_space()
    settings = ["SHORTCUT.HIDDEN_DIM", 2, "DATASETS.VAL", "rendered_devA", *overrides]
    cfg = get_cfg(None, settings)
    ShortcutScorer.check_config(cfg)
    scorer = ShortcutScorer.from_config(cfg, space)
    for layer in scorer.shortcuts[0].h[::2]:
        layer.weight.data, layer.bias.data = torch.eye(2), torch.zeros(2)
    return scorer, space


SHAPE_GIVEN_RED = np.exp([4, 0, -4]) / np.exp([4, 0, -4]).sum()


def test_equation_9():
    scorer, space = build()
    learned = scorer.summary(space)["shortcut"]["pairs"][0]["probabilities"]
    assert list(learned["red"].values()) == pytest.approx(SHAPE_GIVEN_RED, abs=1e-4)
    assert max(learned["blue"], key=learned["blue"].get) == "ball"


@pytest.mark.parametrize(
    ("kind", "shapes"),
    [
        ("probability", np.array([0.5, 0.4, 0.1]) - 0.25 * SHAPE_GIVEN_RED),
        ("log", np.array([0.5, 0.4, 0.1]) / SHAPE_GIVEN_RED.clip(0.01) ** 0.25),
        ("temperature", np.array([0.5, 0.4, 0.1]) ** 0.75),
    ],
)
def test_the_correction_changes_the_target_only_and_only_at_test_time(kind, shapes):
    fixed = ("SHORTCUT.CHOOSE_STRENGTH", False, "SHORTCUT.STRENGTH", 0.25, "SHORTCUT.FLOOR", 0.01)
    scorer, space = build("SHORTCUT.SPACE", kind, *fixed)
    scores = scores_of(space, [[[1, 0], [1, 0]]], RED_OBJECT)
    assert scorer.train()(scores, space) is scores
    corrected = scorer.eval()(scores, space).concepts[0, 0].exp()
    assert corrected.tolist() == pytest.approx([0.9, 0.1, *shapes / shapes.sum()], abs=1e-4)


def test_the_largest_strength_within_the_tolerance_is_chosen():
    scorer, _ = build()
    scorer.calibrate(lambda: 99 - scorer.strength**2)  # 0.5 costs 0.25 points, and 0.6 costs 0.36
    assert scorer.strength == 0.5
    scorer.calibrate(pytest.fail)  # the same settings need no second search
    assert scorer.strength == 0.5
    scorer.observe(step=None)  # but further training does
    scorer.calibrate(lambda: 99)
    assert scorer.strength == 1


def test_the_shortcut_and_the_model_get_gradients_from_their_own_losses_only():
    learner, batch = learner_and_batch(*FULL_CHAIN, "MODEL.LOSSES", "answer")
    losses = learner(batch)

    def reached(loss):
        names, parameters = zip(*learner.named_parameters(), strict=True)
        gradients = torch.autograd.grad(loss, parameters, retain_graph=True, allow_unused=True)
        return {name for name, g in zip(names, gradients, strict=True) if g is not None and g.any()}

    phi = {name for name, _ in learner.named_parameters() if name.startswith("scorers.shortcut")}
    assert reached(losses["shortcut"]) == phi
    assert reached(losses["answer"]) and not reached(losses["answer"]) & phi


def test_the_bias_audit_counts_without_the_correction(tmp_path):
    def combinations(strength):
        fixed = ("SHORTCUT.CHOOSE_STRENGTH", False, "SHORTCUT.STRENGTH", strength)
        results = engine.train(tiny_cfg(tmp_path / str(strength), *FULL_CHAIN, *fixed))
        assert results["shortcut"]["strength"] == strength
        return read_checkpoint(tmp_path / str(strength))["model"]["combinations"]

    assert torch.equal(combinations(0), combinations(50))


def test_another_correction_needs_no_retraining(tmp_path):
    engine.train(tiny_cfg(tmp_path / "run", *FULL_CHAIN))
    weights = ("MODEL.WEIGHTS", tmp_path / "run", "SHORTCUT.SPACE", "probability")
    results = engine.evaluate(
        tiny_cfg(
            tmp_path / "test",
            *FULL_CHAIN,
            *weights,
            "SHORTCUT.TOLERANCE",
            100,
            "SHORTCUT.STRENGTH",
            0.7,
        )
    )
    assert (results["shortcut"]["space"], results["shortcut"]["strength"]) == ("probability", 0.7)


@pytest.mark.parametrize(
    ("pairs", "message"),
    [("[[colour, shape]]", "Did you mean color"), ("[color, shape]", "a list of pairs")],
)
def test_a_faulty_pair_is_refused(pairs, message):
    with pytest.raises(UserError, match=message):
        build("SHORTCUT.PAIRS", pairs)
