import numpy as np
import pytest
import torch
from PIL import ImageColor

from support import WORDS
from vsa.concepts.trace import Trace, TracedStep, find_warnings, read_steps
from vsa.report.drawing import HIGHLIGHT, draw_boxes
from vsa.structures import Program, Step
from vsa.structures.steps import trace_confidence

SCENE = torch.full((2,), 10.0)


def logits(*probabilities):
    return torch.tensor(probabilities).logit()


def test_confidence_of_a_query_by_hand():
    program = Program.parse("query[color](unique(filter[cube](scene)))")
    words = torch.tensor([0.1, 0.6, 0.1, 0.1, 0.1]).log()
    values = [SCENE, logits(0.2, 0.9), torch.tensor([0.0, 1]), words]
    assert trace_confidence(program, values) == pytest.approx(0.8 * 0.9 * 0.6)
    steps = read_steps(program, values, WORDS, object_count=2)
    assert [step.objects for step in steps] == [(0, 1), (1,), (1,), (1,)]
    assert (str(steps[3]), steps[3].value, find_warnings(steps)) == (
        "query[color](#2)",
        "blue",
        [],
    )


def test_comparing_counts_is_as_sure_as_the_counts():
    program = Program.parse("less_than(count(filter[red](scene)), count(scene))")
    one, two = torch.tensor([1.0, 2])
    values = [SCENE, logits(0.7, 0.1), one, SCENE, two, torch.tensor(0.1)]
    assert trace_confidence(program, values) == pytest.approx(0.7 * 0.9, abs=1e-3)


def test_a_step_that_the_answer_does_not_read_costs_no_confidence():
    program = Program([Step("scene"), Step("unique", (0,)), Step("exist", (0,))])
    values = [SCENE, torch.tensor([0.0, 1]), logits(0.8)[0]]
    assert trace_confidence(program, values) == pytest.approx(0.8)


def test_a_warning_names_the_likeliest_object_only_if_the_answer_uses_it():
    start = [TracedStep("scene", "", (), (0, 1), None), TracedStep("unique", "", (0,), (1,), None)]
    warning = '"The object" matches 2 objects.'
    assert find_warnings([*start, TracedStep("exist", "", (0,), (0, 1), "yes")]) == [warning]
    assert find_warnings([*start, TracedStep("has", "red", (1,), (1,), "yes")]) == [
        f"{warning} The answer takes the likeliest, object 1."
    ]


def test_boxes_are_scaled_with_the_image():
    picture = draw_boxes(np.zeros((10, 20, 3), np.uint8), np.array([[2, 1, 8, 6]]), long_side=100)
    rows, columns = np.nonzero((np.array(picture) == ImageColor.getrgb(HIGHLIGHT)).all(-1))
    assert picture.size == (100, 50)
    assert (columns.min(), rows.min(), columns.max(), rows.max()) == (10, 5, 40, 30)


def test_a_trace_without_steps_still_shows_the_objects():
    boxes = np.array([[100, 100, 900, 900]])
    trace = Trace("1", None, Program.parse("count(scene)"), boxes, (), ())
    sheet = np.array(trace.draw(np.zeros((1000, 2000, 3), np.uint8), "<script> é 漢"))
    _, columns = np.nonzero((sheet == ImageColor.getrgb(HIGHLIGHT)).all(-1))
    assert np.ptp(columns) == pytest.approx(800 * 320 / 2000, abs=1)
