"""How the detector, the encoder and the pixels add up, where each is told what to see."""

import numpy as np
import pytest
from matplotlib.colors import to_rgb

import vsa
from painted_plugin import OVERRIDES, paint, vectors
from vsa.features import Proposals
from vsa_open_world.pixels import color_evidence

IMAGE, BOXES = paint([("dog", "red", 10 + 20 * place, 40) for place in range(4)])


@pytest.fixture
def ask(monkeypatch):
    predictor = vsa.Predictor(None, OVERRIDES)
    model = predictor._open_learner

    def ask(question, scores, seen, nouns=("dog",) * 4):
        """The first boxes have these `scores` for their nouns, and each crop shows `seen`."""
        keys = vectors(nouns[: len(scores)])
        keys *= 14 / np.square(keys).sum(1, keepdims=True)
        found = Proposals(np.float32(BOXES[: len(scores)]), keys, np.float32(scores) - 14)
        monkeypatch.setattr(model.detector, "propose", lambda *_: found)
        crop = 10 * vectors([seen])
        monkeypatch.setattr(model.encoder, "keys", lambda _, boxes: crop.repeat(len(boxes), 0))
        return predictor.ask(IMAGE, question).answer

    return ask


def test_the_crop_decides_only_where_the_detector_is_in_doubt(ask):
    assert ask("Is there a dog?", [-2.5], "dog") == "yes"
    assert ask("Is there a dog?", [-1.5], "cat") == "no"
    assert ask("Is there a dog?", [-6], "dog") == "no"
    assert ask("Is there a dog?", [3], "cat") == "yes"


def test_a_numeral_decides_only_where_the_boxes_leave_doubt(ask):
    fading = [3, 2.5, 1.8, 1]
    assert ask("How many dogs?", fading, "two") == "2"
    assert ask("How many dogs?", fading, "three") == "3"
    assert ask("How many dogs?", [3, 3, 3, 3], "two") == "4"
    assert ask("How many dogs?", [3, 3, -4, -4], "three") == "2"
    assert ask("How many dogs?", [-6, -6], "two") == "0"


def test_the_crop_has_a_say_on_contact_but_not_on_sides(ask):
    def answer(relation, seen):
        return ask(f"Is the dog {relation} the bus?", [5, 5], seen, ("dog", "bus"))

    assert (answer("touching", "touching"), answer("touching", "and")) == ("yes", "no")
    assert (answer("left of", "and"), answer("right of", "right")) == ("yes", "no")


def test_the_pixels_name_a_colour_that_the_encoder_cannot_see(ask):
    assert ask("What color is the dog?", [5], "") == "red"


@pytest.mark.parametrize("name", ["black", "white", "gray", "orange", "yellow", "green", "pink"])
def test_named_colours_get_their_names(name):
    image = np.full((40, 40, 3), (0, 0, 255), np.uint8)
    image[10:20, 10:30] = np.multiply(to_rgb(name), 255)
    evidence = color_evidence(image, np.float32([10, 10, 30, 20]))
    assert max(evidence, key=evidence.get) == name
