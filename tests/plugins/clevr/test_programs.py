import json
import random

import pytest

from vsa import UserError
from vsa.structures import Program
from vsa_clevr.programs import convert_program


def step(function, *inputs, value=None):
    return {"function": function, "inputs": list(inputs), "value_inputs": [value] if value else []}


COMPARISON = [
    step("scene"),
    step("filter_color", 0, value="red"),
    step("unique", 1),
    step("query_size", 2),
    step("relate", 2, value="left"),
    step("unique", 4),
    step("query_size", 5),
    step("equal_size", 3, 6),
]


def test_a_comparison_reads_objects_and_a_filter_loses_its_attribute():
    red = "unique(filter[red](scene))"
    expected = Program.parse(f"equal[size]({red}, unique(relate[left]({red})))")
    assert convert_program(COMPARISON) == expected


def test_equal_integer_compares_counts():
    steps = [step("scene"), step("count", 0), step("equal_integer", 1, 1)]
    assert str(convert_program(steps)) == "equal_count(count(scene), count(scene))"


def test_the_generators_spelling_gives_the_same_program():
    respelt = [
        {
            "type": s["function"],
            "inputs": s["inputs"],
            "side_inputs": s["value_inputs"],
            "_output": 1,
        }
        for s in COMPARISON
    ]
    assert convert_program(respelt) == convert_program(COMPARISON)


@pytest.mark.parametrize(
    ("position", "replacement", "message"),
    [
        (2, step("uniqe", 1), "operation 'uniqe'"),
        (2, step("unique", 5), "not an earlier step"),
        (2, step("unique", 0, 1), "takes 1 inputs, not 2"),
        (1, step("filter_color", 0), "takes one concept"),
        (6, step("query_color", 5), "not an earlier query_size"),
        (7, step("equal_size", 3, 9), "not an earlier query_size"),
        (7, step("equal_size", 3), "takes 2 inputs, not 1"),
        (0, {"inputs": []}, "`function` or `type`"),
    ],
)
def test_a_bad_step_is_named(position, replacement, message):
    with pytest.raises(UserError, match=message):
        convert_program([*COMPARISON[:position], replacement, *COMPARISON[position + 1 :]])


def test_any_damage_gives_a_program_or_a_user_error():
    rng = random.Random(0)
    junk = [None, True, -1, 99, 1.5, "", "scene", "equal", "query_", [], [0], [[0]], [-1, 7], {}]
    refused = 0
    for _ in range(1000):
        steps = [dict(s) for s in COMPARISON]
        rng.choice(steps)[rng.choice(["function", "inputs", "value_inputs"])] = rng.choice(junk)
        try:
            assert isinstance(convert_program(steps), Program)
        except UserError:
            refused += 1
    assert 500 < refused < 1000


@pytest.mark.parametrize("name", ["release_questions.json", "generator_questions.json"])
def test_every_official_program_converts_with_its_words(test_data, name):
    for question in json.loads((test_data / "clevr-text" / name).read_text())["questions"]:
        text = str(convert_program(question["program"]))
        words = [word for step in question["program"] for word in step["value_inputs"]]
        assert all(text.count(f"[{word}]") == words.count(word) for word in words)
