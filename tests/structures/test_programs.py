import numpy as np
import pytest

from support import WORDS, random_program
from vsa import UserError
from vsa.structures import OPERATIONS, Program, ProgramBatch, Step, Vocabulary, compile_program
from vsa.structures.compiler import Translation, decompile, program_depth


def test_compiling_and_printing_lose_nothing():
    rng = np.random.default_rng(0)
    programs = [random_program(rng) for _ in range(300)]
    batch = ProgramBatch.compile(programs, [0] * len(programs), WORDS)
    assert {step.operation for program in programs for step in program.steps} == set(OPERATIONS)
    for position, program in enumerate(programs):
        assert batch[position].steps == program.steps
        assert Program.parse(str(program)).steps == program.steps


@pytest.mark.parametrize(
    ("text", "depth"),
    [
        ("count(scene)", 2),
        ("count(filter[red](filter[cube](scene)))", 3),
        ("count(" + "filter[red](" * 6 + "scene" + ")" * 7, 3),
        ("query[color](unique(filter[ball](relate[left](unique(filter[cube](scene))))))", 5),
        ("exist(union(scene, filter[red](same[shape](unique(filter[cube](scene))))))", 6),
    ],
)
def test_depth_counts_consecutive_filters_once(text, depth):
    assert program_depth(compile_program(Program.parse(text), WORDS)) == depth


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([Step("scene"), Step("cuont", (0,))], "Step 1 is unknown.*cuont.*count"),
        ([Step("count", (1,)), Step("scene")], "not an earlier step"),
        ([Step("scene"), Step("count", (0, 0))], "takes 1 inputs, not 2"),
        ([Step("scene"), Step("query", (0,), "color")], "takes type object"),
        ([Step("scene"), Step("filter", (0,))], "takes one concept"),
        ([Step("scene")], "must end in"),
        ([], "must end in"),
        (
            [Step("scene"), *(Step("union", (i, i)) for i in range(60)), Step("count", (60,))],
            "limit",
        ),
    ],
)
def test_an_ill_formed_program_is_refused(steps, message):
    with pytest.raises(UserError, match=message):
        Program(steps)


def test_a_step_used_twice_keeps_its_filters_apart():
    red, blue = Step("filter", (0,), "red"), Step("filter", (0,), "blue")
    program = Program([Step("scene"), red, blue, Step("union", (1, 2)), Step("count", (3,))])
    compiled = ProgramBatch.compile([program], [0], WORDS)[0]
    assert str(compiled) == "count(union(filter[red](scene), filter[blue](scene)))"


def test_any_steps_or_text_compile_or_give_a_user_error():
    rng, compiled = np.random.default_rng(1), 0
    for _ in range(600):
        program = random_program(rng, depth=3)
        steps, text = list(program.steps), list(str(program))
        inputs = tuple(rng.integers(-1, 4, rng.integers(3)).tolist())
        steps[rng.integers(len(steps))] = Step(str(rng.choice(list(OPERATIONS))), inputs, "red")
        text[rng.integers(len(text))] = str(rng.choice([*"()[], x", ""]))
        for build, source in (Program, steps), (Program.parse, "".join(text)):
            try:
                compiled += len(compile_program(build(source), WORDS)) > 0
            except UserError:
                continue
    assert 0 < compiled < 600


def test_translation_keeps_the_words_and_marks_unknown_ones():
    other = Vocabulary(("shape", "color"), ("cube", "red"), ("front", "left"))
    program = Program.parse("query[color](unique(relate[left](unique(filter[red](scene)))))")
    translation = Translation(WORDS, other)
    assert decompile(translation.apply(np.array(compile_program(program, WORDS))), other) == program
    unknown = np.array(compile_program(Program.parse("count(filter[blue](scene))"), WORDS))
    assert translation.fails(unknown).tolist() == [True, False]
