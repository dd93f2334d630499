"""The shipped learner on the example image, whose true objects are listed here."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image

import vsa
from support import toy_cfg
from vsa import UserError, engine
from vsa.features import as_pixels

EXAMPLE = "shipped://example.png"
BOXES = [
    [90, 103, 124, 143],  # 0 small brown rubber cylinder
    [96, 129, 129, 161],  # 1 small red rubber sphere
    [148, 212, 191, 255],  # 2 small gray rubber sphere
    [157, 88, 187, 124],  # 3 small brown rubber cylinder
    [195, 53, 251, 124],  # 4 large red metal cylinder
    [231, 121, 263, 153],  # 5 small blue rubber sphere
    [223, 156, 306, 239],  # 6 large brown metal sphere
    [313, 173, 369, 232],  # 7 small blue metal cube
    [351, 114, 424, 184],  # 8 large green metal sphere
]
QUESTION = "What color is the cube to the right of the big brown ball?"


@pytest.fixture(scope="module")
def predictor():
    return vsa.Predictor()


@pytest.fixture(scope="module")
def ask(predictor):
    """Asks with the true boxes, so that no detector is needed."""
    return lambda question, boxes=BOXES: predictor.ask(EXAMPLE, question, boxes)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (QUESTION, "blue"),
        ("How many red things?", "2"),
        ("is the cube shiny", "yes"),
        ("IS THE CUBE SHINY?", "yes"),
        ("Are there more cylinders than spheres?", "no"),
        ("what colour is the big cylinder", "red"),
    ],
)
def test_answers(ask, question, answer):
    trace = ask(question)
    assert (trace.answer, trace.steps[-1].value, trace.warnings) == (answer, answer, ())


def test_each_step_names_its_objects(ask):
    objects = {step.argument: step.objects for step in ask(QUESTION).steps}
    assert [objects[word] for word in ("sphere", "right", "color")] == [(6,), (7, 8), (7,)]


@pytest.mark.parametrize(
    ("question", "warning"),
    [
        ("How big is the red cube?", '"The red cube" matches no object.'),
        ("How big is the brown cylinder?", '"The brown cylinder" matches 2 objects.'),
        (
            "How big is the cube left of the gray ball?",
            '"The cube left of the gray sphere" matches no',
        ),
    ],
)
def test_a_description_of_none_or_several_is_answered_with_a_warning(ask, question, warning):
    trace = ask(question)
    assert trace.answer in ("small", "large")
    assert [text[: len(warning)] for text in trace.warnings] == [warning]
    assert trace.confidence < 0.5 < ask("How big is the cube?").confidence


@pytest.mark.parametrize("predicate", ["red", "not red", "big and red", "behind the cube"])
def test_the_subject_of_a_yes_or_no_question_is_checked_too(ask, predicate):
    (warning,) = ask(f"Is the yellow ball {predicate}?").warnings
    assert warning.startswith('"The yellow sphere" matches no object.')
    assert ask(f"Is the green ball {predicate}?").warnings == ()


def test_an_unknown_word_is_refused_and_a_slip_corrected(ask):
    with pytest.raises(UserError, match=r"hemispheres.*sphere"):
        ask("How many hemispheres are there?")
    trace = ask("How many cilinders are there?")
    assert (trace.answer, trace.warnings) == ("3", ("Read 'cilinders' as 'cylinders'.",))


@pytest.mark.parametrize(
    ("question", "warning"),
    [
        (
            "What is the most common color of the large things?",
            "tie between brown and green and red",
        ),
        ("What color are the cylinders?", "assumes uniform[color](#1), which does not hold"),
        ("What color are the yellow balls?", '"The yellow sphere" matches no object'),
        ("Is the cube red or green?", "No concept fits"),
        ("Which shape appears seven times?", "No concept fits"),
    ],
)
def test_an_answer_about_several_objects_says_when_they_disagree(ask, question, warning):
    (given,) = ask(question).warnings
    assert warning in given


@pytest.mark.parametrize(
    "question",
    ["What is the least common size?", "Which shape appears once?", "Is the cube red or blue?"],
)
def test_a_concept_that_fits_is_not_warned_of(ask, question):
    assert ask(question).warnings == ()
    assert ask("What shape are the small brown things?").warnings == ()


def test_a_description_holds_each_objects_concepts_and_the_relations(predictor):
    scene = json.loads(json.dumps(predictor.describe(EXAMPLE, BOXES).to_dict()))
    cube = scene["objects"][7]
    assert cube["box"] == BOXES[7]
    assert cube["concepts"] == {
        "color": "blue",
        "material": "metal",
        "shape": "cube",
        "size": "small",
    }
    assert cube["probabilities"]["shape"].keys() == {"cube", "cylinder", "sphere"}
    assert sum(cube["probabilities"]["color"].values()) == pytest.approx(1, abs=1e-3)
    assert scene["relations"]["right"][6] == [7, 8]
    empty = predictor.describe(EXAMPLE, [])
    assert (empty.objects, empty.warnings) == ((), ("No object was found in the image.",))
    assert "<img" in empty._repr_html_()


def test_an_image_is_encoded_again_only_when_something_changed():
    predictor, image, encoded = vsa.Predictor(), as_pixels(EXAMPLE).copy(), []
    predictor.learner.encoder.register_forward_hook(lambda *_: encoded.append(1))

    def encodings(boxes):
        predictor.ask(image, "How many red things?", boxes)
        predictor.ask(image, "Is there a cube?", boxes)
        predictor.describe(image, boxes)
        return len(encoded)

    assert [encodings(BOXES), encodings(BOXES), encodings(BOXES[1:])] == [1, 1, 2]
    image[:] = image[..., ::-1].copy()
    assert encodings(BOXES[1:]) == 3
    with torch.no_grad():
        predictor.learner.space.concept_vectors.neg_()
    assert encodings(BOXES[1:]) == 4


def test_a_notebook_shows_pictures_and_keeps_words_as_text(predictor, ask):
    trace = replace(ask("How many red things?"), warnings=("<script>",))
    assert re.findall(r"<p>(.*?)[ <]|<(img)", trace._repr_html_()) == [
        *(("2", ""), ("&lt;script&gt;", ""), ("count(filter[red](scene))", ""), ("", "img"))
    ]
    page = predictor.describe(EXAMPLE, BOXES)._repr_html_()
    assert (page.count("<img"), page.count("<tr>")) == (1, 2 * (1 + len(BOXES)))


def test_an_image_without_objects(ask):
    count, query = ask("How many things are there?", []), ask("What color is the cube?", [])
    assert (count.answer, count.warnings) == ("0", ("No object was found in the image.",))
    assert ask("Is there a cube?", []).answer == "no"
    assert (query.confidence, query.warnings[1]) == (0, '"The cube" matches no object.')


def test_boxes_are_clipped_and_empty_ones_dropped_with_a_count(ask, caplog):
    boxes = [[440, 300, 500, 400], [5, 5, 5, 50], [600, 0, 700, 50], [np.nan, 0, 9, 9]]
    trace = ask("How many things are there?", boxes)
    assert (trace.answer, trace.boxes.tolist()) == ("1", [[440, 300, 480, 320]])
    assert "Dropped 3 boxes" in caplog.text


def test_limits_and_malformed_inputs_are_named(predictor, ask):
    with pytest.raises(UserError, match="101 objects; the limit is 100"):
        ask(QUESTION, BOXES[:1] * 101)
    with pytest.raises(UserError, match="limit"):
        ask("red " * 300)
    for boxes in ([1, 2, 3, 4, 5], [[1, 2, 3, 4], [1, 2]], [{"x0": 1}]):
        with pytest.raises(UserError, match="x0, y0, x1, y1"):
            ask(QUESTION, boxes)
    with pytest.raises(UserError, match="uint8"):
        predictor.ask(np.zeros((8, 8, 3)), QUESTION)
    with pytest.raises(UserError, match="pixels; the limit"):
        predictor.ask(np.broadcast_to(np.uint8(0), (9000, 9000, 3)), QUESTION)


def test_a_run_must_exist_and_be_a_concept_learner(tmp_path):
    with pytest.raises(UserError, match="does not exist"):
        vsa.Predictor(tmp_path)
    engine.train(cfg := toy_cfg(tmp_path, "SOLVER.MAX_ITER", 1))
    with pytest.raises(UserError, match="not a concept_learner"):
        vsa.Predictor(tmp_path, ["PLUGINS", cfg.PLUGINS])


def test_overrides_reach_the_learner_and_draws_are_left_alone():
    before = torch.get_rng_state()
    executor = vsa.Predictor(overrides=["MODEL.EXECUTOR", "symbolic"]).learner.executor
    assert type(executor).__name__ == "SymbolicExecutor"
    assert torch.equal(before, torch.get_rng_state())


@pytest.mark.parametrize(
    ("mode", "size", "name"),
    [
        ("RGBA", (480, 320), "une scène.png"),
        ("P", (480, 320), "palette.png"),
        ("L", (480, 320), "grey.png"),
        ("RGB", (1200, 800), "large.jpg"),
        ("RGB", (300, 200), "small.png"),
    ],
)
def test_any_kind_of_image_from_pixels_alone(predictor, tmp_path, mode, size, name):
    image = Image.fromarray(as_pixels(EXAMPLE)).resize(size)
    image = image.convert(mode, palette=Image.Palette.ADAPTIVE)
    image.save(tmp_path / name)
    for given in (tmp_path / name, image):
        trace = predictor.ask(given, "How many large things are there?")
        assert trace.answer == "3"
        rightmost = trace.boxes[-1] * 480 / size[0]
        np.testing.assert_allclose(rightmost, BOXES[-1], atol=4)


@pytest.mark.parametrize("shape", [(320, 480), (1, 1), (2, 3000), (30000, 1)])
def test_a_blank_image_of_any_shape_holds_nothing(predictor, shape):
    blank = np.full((*shape, 3), 120, np.uint8)
    assert predictor.ask(blank, "How many things are there?").answer == "0"
