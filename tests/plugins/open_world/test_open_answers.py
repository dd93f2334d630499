"""The whole model on painted rectangles, against what was painted."""

import csv
import json

import numpy as np
import pytest
import torch
from PIL import Image

import vsa
from painted_plugin import OVERRIDES, PAINTS, SIDES, paint, random_things
from vsa import UserError, engine
from vsa.cli import main
from vsa_open_world import geometry
from vsa_open_world.parts import Contest
from vsa_open_world.scorers import ContextShortcut, Family, Similarity

STREET = [("person", "red", 10, 40), ("person", "blue", 60, 40), ("bus", "green", 200, 50)]
IMAGE, BOXES = paint([*STREET, ("person", "red", 300, 80)])


@pytest.fixture(scope="module")
def predictor():
    return vsa.Predictor(None, OVERRIDES)


def test_answers_agree_with_random_scenes(predictor):
    rng = np.random.default_rng(0)
    for _ in range(12):
        image, _ = paint(things := random_things(rng))
        nouns = [noun for noun, *_ in things]
        expected = {"How many things are there?": len(things), "Is there a zebra?": "no"}
        expected["How many animals are there?"] = nouns.count("dog")
        for noun in SIDES:
            color = rng.choice([*PAINTS])
            expected[f"How many {color} {noun}?"] = [t[:2] for t in things].count((noun, color))
            expected[f"Is there a {noun}?"] = "yes" if noun in nouns else "no"
            if nouns.count(noun) == 1:
                place = nouns.index(noun)
                expected[f"What color is the {noun}?"] = things[place][1]
                expected[f"How many people are left of the {noun}?"] = nouns[:place].count("person")
        answers = {question: predictor.ask(image, question).answer for question in expected}
        assert answers == {question: str(answer) for question, answer in expected.items()}


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Is this a beach?", "yes"),
        ("Is this a kitchen?", "no"),
        ("Is it sunny?", "yes"),
        ("Is there a bus in the distance?", "yes"),
        ("Is there a bus towing cars?", "no"),
        ("Is it raining?", "no"),
        ("Where is this?", "beach"),
        ("What vehicle is this?", "bus"),
        ("Is the bus red or green?", "green"),
        ("Is the bus right of the blue person?", "yes"),
        ("Are all the people red?", "no"),
        ("Are there at least 3 people?", "yes"),
        ("Is the bus the same color as the blue person?", "no"),
    ],
)
def test_each_form_runs(predictor, question, answer):
    trace = predictor.ask(IMAGE, question)
    assert trace.answer == answer and 0 <= trace.confidence <= 1


def test_the_trace_shows_each_steps_boxes(predictor):
    trace = predictor.ask(IMAGE, "How many people are left of the bus?")
    assert (trace.answer, trace.boxes.tolist(), trace.warnings) == ("2", BOXES, ())
    objects = {str(step).partition("(")[0]: step.objects for step in trace.steps}
    assert objects["filter[person]"] == (0, 1, 3)
    assert (objects["unique"], objects["intersect"]) == ((2,), (0, 1))
    assert trace.model == "shipped://everyday/model.yaml"


def test_what_is_absent_is_no_or_0_and_presuming_it_is_warned_of(predictor):
    for question, answer in ("Is there a dog?", "no"), ("How many dogs?", "0"):
        trace = predictor.ask(IMAGE, question)
        assert (trace.answer, trace.warnings, len(trace.boxes)) == (answer, (), 0)
    presuming = {
        "Is the dog red?": "no",
        "Is the dog near the bus?": "no",
        "How many people are left of the dog?": "0",
    }
    for question, answer in presuming.items():
        for image in IMAGE, paint([])[0]:
            trace = predictor.ask(image, question)
            assert trace.answer == answer
            assert any('"The dog" matches no object' in warning for warning in trace.warnings)


def test_a_long_clause_says_that_it_was_judged_on_the_whole_image(predictor):
    trace = predictor.ask(IMAGE, "How many people stroll along a beach?")
    assert trace.answer == "3" and "on the whole image" in trace.warnings[0]


def test_given_boxes_take_the_place_of_the_detectors(predictor):
    trace = predictor.ask(IMAGE, "How many people?", BOXES[:0:-1])
    assert (trace.answer, trace.boxes.tolist()) == ("2", BOXES[:0:-1])
    assert predictor.ask(IMAGE, "How many people?", []).answer == "0"


def test_the_commands_choose_the_model_and_say_which(tmp_path, capsys):
    Image.fromarray(IMAGE).save(file := str(tmp_path / "street.png"))
    picture = tmp_path / "trace.png"
    assert (
        main(["ask", file, "Is there a bus?", "--json", "--trace", str(picture), *OVERRIDES]) == 0
    )
    out, error = capsys.readouterr()
    assert json.loads(out)["boxes"] == [BOXES[2]] and picture.exists()
    assert error == "model: shipped://everyday/model.yaml\n"
    assert main(["describe", file, "--json", *OVERRIDES]) == 0
    scene = json.loads(capsys.readouterr().out)
    assert [tuple(x["concepts"].values()) for x in scene["objects"][:3]] == [x[:2] for x in STREET]
    assert scene["relations"]["left"][2] == [0, 1]


def test_overrides_reach_whichever_model_is_chosen(predictor):
    with pytest.raises(UserError, match="painted does not work with a concept learner"):
        predictor.ask("shipped://example.png", "How many cubes?")
    only_open = vsa.Predictor(None, [*OVERRIDES, "MODEL.FALLBACK_WEIGHTS", ""])
    assert only_open.ask("shipped://example.png", "Is there a dog?").model.endswith("model.yaml")


@pytest.mark.parametrize(
    ("config", "overrides", "named"),
    [
        ("files/everyday.yaml", ["MODEL.SCORERS", "nscl"], "nscl does not work"),
        ("files/everyday.yaml", ["MODEL.SCORERS", "family"], "cannot come first"),
        ("files/everyday.yaml", ["MODEL.PARSER", "grammar"], "takes any word"),
        ("files/everyday.yaml", ["OPEN_WORLD.SHARE_OF_BEST", 0], "SHARE_OF_BEST"),
        ("quickstart.yaml", ["MODEL.SCORERS", "similarity"], "with a concept learner"),
        ("quickstart.yaml", ["MODEL.ENCODER", "siglip"], "with a concept learner"),
    ],
)
def test_parts_that_do_not_fit_are_refused(config, overrides, named, tmp_path):
    with pytest.raises(UserError, match=named):
        engine.train(vsa.get_cfg(config, [*overrides, "OUTPUT_DIR", tmp_path / "run"]))
    assert not (tmp_path / "run").exists()


def test_the_scorers_against_values_worked_out_by_hand():
    keys, context = torch.tensor([[6.0, 2.0, 1.0]]).log(), torch.tensor([3.0, 0.0, 0.0])
    contest = Contest(keys, torch.zeros(1), torch.eye(3), context, rivalry=True, exhaustive=True)
    logits = Similarity()(torch.zeros(1, 3), contest)
    assert Family(0)(logits, contest)[0].exp().tolist() == pytest.approx([2, 2 / 7, 1 / 8], 1e-4)
    assert Family(1)(logits, contest)[0, 0].exp() == pytest.approx(6 / 1.5, 1e-4)
    with_none = Contest(**vars(contest) | {"exhaustive": False})
    assert Family(0)(logits, with_none)[0, 0].exp() == pytest.approx(6 / 4, 1e-4)
    change = ContextShortcut(0.5)(logits, contest) - logits
    assert change[0].tolist() == pytest.approx([-1, 0.5, 0.5])


def test_geometry_of_a_cup_on_a_table_under_a_lamp():
    cup, table, lamp = [0.4, 0.4, 0.5, 0.52], [0.2, 0.5, 0.8, 0.9], [0.35, 0.0, 0.5, 0.1]
    tables = geometry.relations(np.array([cup, table, lamp]))
    of_cup = [{name for name, t in tables.items() if t[landmark, 0] > 0} for landmark in (1, 2)]
    assert of_cup[0] == {"left", "above", "behind", "near", "outside", "on", "touching", "with"}
    assert of_cup[1] == {"right", "below", "front", "far", "outside", "off", "under"}
    herd = np.array([[0, 0, 10, 10], [0, 0, 4, 9], [5, 0, 9, 9], [5, 0, 9, 8.5]])
    assert geometry.distinct(herd, [2, 3, 1]) == [2, 1]
    assert geometry.are_groups(herd[:3]).tolist() == [True, False, False]


def write_split(folder, scenes, seed):
    """Its owner calls a dog a "zorp", and blue "bleen"."""
    (folder / "images").mkdir(parents=True)
    rng, rows = np.random.default_rng(seed), [("image", "question", "answer")]
    for number in range(scenes):
        things = random_things(rng)
        Image.fromarray(paint(things)[0]).save(folder / "images" / (name := f"{number}.png"))
        nouns = [noun for noun, *_ in things]
        rows.append((name, "Is there a zorp?", "yes" if "dog" in nouns else "no"))
        rows.append((name, "How many zorps are there?", nouns.count("dog")))
        if nouns.count("bus") == 1:
            color = things[nouns.index("bus")][1]
            for wording in (
                "What color is the {}?",
                "What is the color of the {}?",
                "Which color is a {}?",
            ):
                rows.append((name, wording.format("bus"), color.replace("blue", "bleen")))
    with (folder / "questions.csv").open("w", newline="") as stream:
        csv.writer(stream).writerows([*rows, ("0.png", "Why?", "no")])


def test_answers_teach_new_words_and_other_words_keep_working(tmp_path, predictor):
    write_split(tmp_path / "train", 30, seed=2)
    write_split(tmp_path / "test", 13, seed=1)
    settings = [*OVERRIDES, "FILES.ROOT", tmp_path, "SOLVER.IMS_PER_BATCH", 6]

    def train(name, *more):
        overrides = [*settings, "OUTPUT_DIR", tmp_path / name, *more]
        return engine.train(vsa.get_cfg("files/everyday.yaml", overrides))["datasets"]["files_test"]

    before = train("untuned", "SOLVER.MAX_ITER", 1, "SOLVER.BASE_LR", 0)
    after = train("tuned", "SOLVER.MAX_ITER", 60, "SOLVER.BASE_LR", 0.08)
    assert before["accuracy"] < 70 and after["refused"] == 1
    assert after["by_type"] == {"count": 100, "exist": 100, "query": 100, "refused": 0}
    tuned = vsa.Predictor(tmp_path / "tuned", OVERRIDES[:2])
    image, _ = paint([("bus", "blue", 5, 5), ("dog", "red", 90, 5), ("person", "green", 200, 5)])
    assert tuned.ask(image, "What color is the bus?").answer == "bleen"
    for question in "How many people?", "Is it sunny?", "What color is the person?":
        assert tuned.ask(image, question).answer == predictor.ask(image, question).answer
    further = train("further", "SOLVER.MAX_ITER", 1, "MODEL.WEIGHTS", tmp_path / "tuned")
    assert further["by_type"] == after["by_type"]
