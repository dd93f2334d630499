from dataclasses import replace

import pytest
import torch

from support import learner_and_batch, tiny_cfg
from vsa import UserError, engine
from vsa_recolor.interventions import DRAWS, mixing_matrices


def test_mixing_keeps_greys_and_can_turn_red_into_any_hue_or_grey():
    matrices = mixing_matrices(torch.rand(500, DRAWS, generator=torch.Generator().manual_seed(0)))
    torch.testing.assert_close(matrices @ torch.full((3,), 0.4), torch.full((500, 3), 0.4))
    reds = matrices @ torch.tensor([1.0, 0, 0])
    saturation = reds.amax(1) - reds.amin(1)
    assert set(reds[saturation > 0.5].argmax(1).tolist()) == {0, 1, 2}
    assert (saturation < 1e-6).any()


def test_the_consistency_term_is_zero_exactly_when_recolouring_changes_nothing():
    learner, batch = learner_and_batch("RECOLOR.ANSWER_WEIGHT", 0)
    assert learner(batch)["recolor"] > 1e-3
    grey = batch.objects.inputs[:, :1].expand_as(batch.objects.inputs)
    grey_batch = replace(batch, objects=replace(batch.objects, inputs=grey))
    assert learner(grey_batch)["recolor"].item() == pytest.approx(0, abs=1e-5)


def test_the_recoloured_attribute_is_free_to_change():
    learner, batch = learner_and_batch("RECOLOR.ANSWER_WEIGHT", 0)
    learner(batch)["recolor"].backward()
    by_attribute = learner.space.mappings.weight.grad.view(4, -1).abs().amax(1)
    assert learner.vocabulary.attributes[0] == "color"
    assert by_attribute[0] < 1e-3 * by_attribute[1:].min()


@pytest.mark.parametrize(
    ("override", "message"),
    [
        (("MODEL.ENCODER", "frozen_roi"), "recolor alters pixels.*frozen_roi"),
        (("RECOLOR.ATTRIBUTE", "colour"), "Did you mean color"),
    ],
)
def test_a_config_that_cannot_recolour_is_refused(tmp_path, override, message):
    with pytest.raises(UserError, match=message):
        engine.train(tiny_cfg(tmp_path, *override))
