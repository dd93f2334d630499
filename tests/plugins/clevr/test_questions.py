"""The question generator, checked by a plain set interpreter that shares no code with it."""

import copy
import json
import re
from collections import Counter, defaultdict

import numpy as np
import pytest

from vsa_clevr.questions import generate_questions
from vsa_clevr.questions.wording import SPELLINGS
from vsa_clevr.words import ATTRIBUTES, SYNONYMS


def random_scene(seed):
    rng = np.random.default_rng(seed)
    x, y = rng.uniform(-3, 3, (2, 3 + seed % 8))
    axes = {"left": -x, "right": x, "front": -y, "behind": y}
    return {
        "objects": [{a: str(rng.choice(words)) for a, words in ATTRIBUTES.items()} for _ in x],
        "relationships": {
            name: [np.flatnonzero(axis > own + 0.2).tolist() for own in axis]
            for name, axis in axes.items()
        },
    }


def run(program, scene, skip=None):
    """Every step's value. Step `skip` gives the whole scene. An ill-posed "the" is a ValueError."""
    objects, values = scene["objects"], []
    for position, step in enumerate(program):
        name, _, attribute = step["function"].partition("_")
        a, b = ([values[i] for i in step["inputs"]] + [None, None])[:2]
        word = "".join(step["value_inputs"])
        match "scene" if position == skip else name:
            case "scene":
                value = set(range(len(objects)))
            case "filter":
                value = {i for i in a if objects[i][attribute] == word}
            case "unique":
                (value,) = a
            case "relate":
                value = set(scene["relationships"][word][a])
            case "same":
                own = objects[a][attribute]
                value = {i for i, item in enumerate(objects) if item[attribute] == own} - {a}
            case "union" | "intersect":
                value = a | b if name == "union" else a & b
            case "count":
                value = len(a)
            case "query":
                value = objects[a][attribute]
            case "exist":
                value = "yes" if a else "no"
            case _:
                holds = a == b if name == "equal" else a < b if name == "less" else a > b
                value = "yes" if holds else "no"
        values.append(value)
    return values


def shape(program, position=-1):
    """The program's tree without its filters, words and attribute names."""
    step = program[position]
    parts = [shape(program, i) for i in step["inputs"]]
    if step["function"].startswith("filter"):
        return parts[0]
    return re.sub(f"_({'|'.join(ATTRIBUTES)})", "", step["function"]) + f"({','.join(parts)})"


@pytest.fixture(scope="module")
def asked():
    scenes = [random_scene(seed) for seed in range(200)]
    return [
        (scene, question)
        for seed, scene in enumerate(scenes)
        for question in generate_questions(scene, 20, np.random.default_rng(seed))
    ]


def test_every_question_is_well_posed_and_rightly_answered(asked):
    assert len(asked) == 200 * 20
    for scene, question in asked:
        assert str(run(question["program"], scene)[-1]) == question["answer"]


def test_every_relation_rules_an_object_out(asked):
    for scene, question in asked:
        program = question["program"]
        values = run(program, scene)
        for position, step in enumerate(program):
            if step["function"] != "relate":
                continue
            end = position  # the last step of the noun phrase that holds the relation
            for later, user in enumerate(program):
                if end in user["inputs"] and user["function"].startswith(("filter", "intersect")):
                    end = later
            assert run(program[: end + 1], scene, skip=position)[end] != values[end]


def test_no_phrase_states_the_attribute_that_is_asked_about(asked):
    for _, question in asked:
        program = question["program"]
        for step in program:
            name, _, attribute = step["function"].partition("_")
            if name in ("query", "same"):
                source = program[program[step["inputs"][0]]["inputs"][0]]
                while source["function"].startswith("filter"):
                    assert source["function"] != f"filter_{attribute}"
                    source = program[source["inputs"][0]]
                assert source["function"] != f"same_{attribute}"


def test_answers_are_balanced(asked):
    answers = defaultdict(Counter)
    for _, question in asked:
        answers[question["program"][-1]["function"]][question["answer"]] += 1
    for function, counts in answers.items():
        fair = 0.25 if function == "count" else 1 / len(counts)
        assert len(counts) > 1
        assert max(counts.values()) / counts.total() < fair + 0.1, function


def test_the_result_depends_only_on_the_arguments():
    scene = random_scene(5)
    untouched = copy.deepcopy(scene)
    first, other, again = (
        generate_questions(scene, 30, np.random.default_rng(s)) for s in (1, 2, 1)
    )
    assert first == again != other
    assert scene == untouched
    assert len({json.dumps(question["program"]) for question in first}) == 30


def test_an_attribute_can_be_left_out():
    questions = generate_questions(
        random_scene(7), 300, np.random.default_rng(0), without=("color",)
    )
    words = set(re.findall("[a-z]+", json.dumps(questions)))
    assert len(questions) == 300
    assert words.isdisjoint({"color", *ATTRIBUTES["color"]})


def test_a_scene_of_identical_objects_gets_the_few_questions_it_has():
    scene = random_scene(0)
    scene["objects"] = [scene["objects"][0]] * 3
    questions = generate_questions(scene, 20, np.random.default_rng(0))
    assert questions
    assert all(str(run(q["program"], scene)[-1]) == q["answer"] for q in questions)


def test_the_wording_uses_only_known_synonyms():
    for word, spellings in SPELLINGS.items():
        assert word == "thing" or {SYNONYMS.get(alias, alias) for alias in spellings} == {word}


def test_shapes_and_difficulty_are_the_official_ones(asked, test_data):
    path = test_data / "clevr" / "questions" / "CLEVR_train_questions.json"
    official = [question["program"] for question in json.loads(path.read_text())["questions"]]
    ours = [question["program"] for _, question in asked]
    assert {shape(program) for program in ours} == {shape(program) for program in official}
    for prefix in ("filter", "relate", "same"):
        ours_mean, official_mean = (
            np.mean([sum(s["function"].startswith(prefix) for s in p) for p in programs])
            for programs in (ours, official)
        )
        assert ours_mean == pytest.approx(official_mean, rel=0.15)
