"""The grammar, against programs worked out by hand and the official ones."""

import json
import random

import numpy as np
import pytest

from vsa import UserError
from vsa.structures import Program, Vocabulary, compile_program
from vsa_clevr.programs import convert_program
from vsa_clevr.questions import generate_questions
from vsa_language.grammar.parser import GrammarParser
from vsa_language.seq2seq.evaluator import same_program

CUBES, BALLS, RED = "filter[cube](scene)", "filter[sphere](scene)", "filter[red](scene)"
CUBE, BALL = f"unique({CUBES})", f"unique({BALLS})"


@pytest.fixture(scope="module")
def parser(vocabulary):
    return GrammarParser(vocabulary)


@pytest.mark.parametrize(
    ("question", "program"),
    [
        ("how many red things?", f"count({RED})"),
        ("is the cube shiny?", f"has[metal]({CUBE})"),
        (
            "what colour is the big ball",
            "query[color](unique(filter[sphere](filter[large](scene))))",
        ),
        ("What's the block made of?", f"query[material]({CUBE})"),
        ("How big is the ball?", f"query[size]({BALL})"),
        ("Is the red thing a cube?", f"has[cube](unique({RED}))"),
        ("Which shape is red?", f"query[shape](unique({RED}))"),
        ("How many red shapes are in this picture?", f"count({RED})"),
        ("How many cubes aren't red?", f"count(filter[cube](difference(scene, {RED})))"),
        ("Count the non-red cubes.", f"count(filter[cube](difference(scene, {RED})))"),
        ("How many cubes and balls are there?", f"count(union({CUBES}, {BALLS}))"),
        (
            "How many things are neither cubes nor balls?",
            f"count(difference(scene, union({CUBES}, {BALLS})))",
        ),
        (
            "How many things are red, blue or green?",
            f"count(union({RED}, union(filter[blue](scene), filter[green](scene))))",
        ),
        (
            "Are there any red or blue metal cubes?",
            f"exist(filter[cube](filter[metal](union({RED}, filter[blue](scene)))))",
        ),
        ("Is there a small, red thing?", "exist(filter[red](filter[small](scene)))"),
        ("What color is the leftmost cube?", f"query[color](unique(most[left]({CUBES})))"),
        (
            "What size is the ball on the right of the image?",
            f"query[size](unique(most[right]({BALLS})))",
        ),
        ("What shape is closest to the camera?", "query[shape](unique(most[front](scene)))"),
        (
            "What color is the biggest cube?",
            f"query[color](unique(extreme[large]({CUBES})))",
        ),
        (
            "What color is the biggest cube on the left?",
            "query[color](unique(extreme[large](filter[cube](region[left]))))",
        ),
        ("What color is the left cube?", f"query[color](unique(most[left]({CUBES})))"),
        ("What color is the nearest cube?", f"query[color](unique(most[front]({CUBES})))"),
        ("Is the red one a cube?", f"has[cube](unique({RED}))"),
        ("Is there at least one cube?", f"exist({CUBES})"),
        ("How many red colored, cube shaped things?", f"count(filter[cube]({RED}))"),
        ("How many things are colored red?", f"count({RED})"),
        ("Count the cubes that are also red.", f"count(filter[cube]({RED}))"),
        (
            "How many red, blue or green things?",
            f"count(union({RED}, union(filter[blue](scene), filter[green](scene))))",
        ),
        (
            "Are there more red than blue things?",
            f"greater_than(count({RED}), count(filter[blue](scene)))",
        ),
        (
            "Are the biggest things red?",
            "equal_count(count(filter[red](filter[large](scene))), count(filter[large](scene)))",
        ),
        ("Are all the cubes red?", f"equal_count(count(filter[red]({CUBES})), count({CUBES}))"),
        ("Are both cubes the same size?", f"uniform[size]({CUBES})"),
        (
            "Is the cube behind red ball?",
            f"exist(filter[cube](relate[behind](unique(filter[sphere]({RED})))))",
        ),
        ("Is the ball behind cubes?", f"exist(filter[sphere](relate_any[behind]({CUBES})))"),
        (
            "What color is the farthest thing to the left?",
            "query[color](unique(most[left](scene)))",
        ),
        (
            "How many red, blue or green cubes?",
            f"count(union(filter[cube]({RED}), "
            "filter[cube](union(filter[blue](scene), filter[green](scene)))))",
        ),
        (
            "How many things are a different color than the cube?",
            f"count(difference(difference(scene, {CUBES}), same[color]({CUBE})))",
        ),
        (
            "Is the cube behind the red ball?",
            f"exist(filter[cube](relate[behind](unique(filter[sphere]({RED})))))",
        ),
        (
            "Is the cube behind the ball red?",
            f"has[red](unique(filter[cube](relate[behind]({BALL}))))",
        ),
        (
            "There is a cube; is it made of the same material as the ball?",
            f"equal[material]({CUBE}, {BALL})",
        ),
        (
            "What is the other red thing that is the same size as the cube made of?",
            f"query[material](unique(filter[red](same[size]({CUBE}))))",
        ),
        (
            "How many things are cubes that are left of the ball or red things?",
            f"count(union(filter[cube](relate[left]({BALL})), {RED}))",
        ),
    ],
)
def test_typed_questions(parser, question, program):
    assert parser.parse(question) == Program.parse(program)


@pytest.mark.parametrize(
    "question",
    [
        "IS THE CUBE SHINY",
        "  is the\tcube  shiny ??\r\n",
        "\ufeffIs the cube shiny?",
        "“Is the cube\u00a0shiny？”",
        "is the cube shiny/",
    ],
)
def test_case_and_punctuation_change_nothing(parser, question):
    assert str(parser.parse(question)) == f"has[metal]({CUBE})"


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ("What color is the hemisphere?", "'hemisphere' is unknown. The nearest known: sphere"),
        ("Is there a 3d cube?", r"'3d' is unknown\.$"),
        ("Is there a triangle?", r"'triangle' is unknown\.$"),
        ("Which cube is never shiny?", r"'never' is unknown\.$"),
        ("What is the color and shape of the ball?", "color and shape separately"),
        ("What is the difference between the cube and the ball?", "Say 'the number of'"),
        ("Which ball is the least shiny?", "cannot be compared in how shiny"),
        ("Is the cube the same color as all the balls?", "not about all"),
        ("Is the cube next to both balls?", "not about all"),
        ("Is the cube completely hidden?", "'completely hidden' is unknown"),
        ("How many different objects are there?", "how the objects differ"),
        ("How many balls are left?", "'left' cannot follow"),
        ("Is there a ball that is red and a cube that is green?", "two ways"),
        ("Is there a black cube?", "'black' is unknown"),
        ("Is there a greyn cube?", "'greyn' is unknown. It may be green or grey"),
        ("Is there a sky cube?", "'sky' is unknown, except as part"),
        ("How many cubes are now red?", "'now' is unknown"),
        ("How many cubes in the ball?", "cannot follow"),
        ("Is the cube red? Is shiny?", "cannot follow"),
        ("Is the cube left of the ball or behind it?", "'or' offers a choice"),
        ("How many sides does the cube have?", "'sides' is unknown"),
        ("Is there a 🔴 cube?", "'🔴' is unknown"),
        ("What color is the", "ends too soon after 'color is the'"),
        ("than cubes", "'than' cannot begin"),
        ("Is the cube left of the ball behind the cylinder?", "two ways"),
        ("What color is it?", "'it' refers to nothing"),
        ("How many other cubes are there?", "'other' needs an object"),
        ("Is the cube the same color?", "'same' needs several"),
        (" ?", "empty"),
        ("in the picture", "ends too soon"),
        ("Is there a " + "red " * 300 + "cube?", "characters; the limit is 1,000"),
        ("Is there a " + "red " * 200 + "cube?", "steps"),
        ("How many things are red" + " or not red" * 30, "phrases; the limit is 60"),
        ("Count things" + " with different size than the thing" * 9, "steps"),
    ],
)
def test_refusals_say_why(parser, question, message):
    with pytest.raises(UserError, match=message):
        parser.parse(question)


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ("How many shapes are there?", "kinds or objects"),
        ("How many colored cubes are there?", "'colored' cannot follow"),
        ("How many red/blue cubes?", "'red/blue' is unknown"),
        ("How many red and shiny things?", "either or both"),
        ("How many things are cubes and balls?", "Say 'or'"),
        ("How many red cubes and balls?", "may or may not describe 'balls'"),
        ("How many things are left and right of the cube?", "Nothing is both"),
        ("What color is the frontmost cube on the left?", "one direction"),
        ("What color is the nearest thing left of the ball?", "distance"),
        ("The cube is behind a ball. What color is it?", "which object of the statement"),
        ("Are there more cubes left of the ball than on the right?", "both sides of 'than'"),
        ("Are there more red things than anything else?", "Name the attribute"),
    ],
)
def test_a_question_that_would_be_misread_is_refused(parser, question, message):
    with pytest.raises(UserError, match=message):
        parser.parse(question)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("cilinder", "cylinder"), ("shpere", "sphere"), ("cub", "cube"), ("redcube", "red cube")],
)
def test_a_clear_misspelling_is_corrected_and_reported(parser, typed, meant):
    assert parser.parse_with_warnings(f"How big is the {typed}?") == (
        parser.parse(f"How big is the {meant}?"),
        (f"Read {typed!r} as {meant!r}.",),
    )


@pytest.mark.parametrize(
    ("frame", "typed", "meant"),
    [
        ("Are there fewer balls {} cubes?", "that", "than"),
        ("What size is {} ball?", "te", "the"),
        ("What size is the {} ball?", "closet", "closest"),
        ("What size {} the ball?", "in", "is"),
        ("What size is the {} behind the cube?", "ball is", "ball that is"),
        ("Is the {} red?", "ball is", "ball"),
        ("{} ball red?", "is", "is the"),
    ],
)
def test_a_slip_that_only_the_sentence_shows_is_corrected(parser, frame, typed, meant):
    assert parser.parse_with_warnings(frame.format(typed)) == (
        parser.parse(frame.format(meant)),
        (f"Read {typed!r} as {meant!r}.",),
    )


def test_words_of_the_vocabulary_are_not_taken_for_english_phrases():
    words = ("cup", "table", "light", "blue", "cyan")
    parse = GrammarParser(Vocabulary(("kind",), words, ("above",))).parse
    assert str(parse("Is there a light blue cup?")).count("filter") == 3
    assert "relate[above]" in str(parse("Is there a cup on top of the table?"))
    with pytest.raises(UserError):
        parse("Is there a cup on the table?")


@pytest.mark.parametrize(
    ("question", "program"),
    [
        ("Is there a star?", "exist(filter[star](scene))"),
        ("Is there an a?", "exist(filter[a](scene))"),
        ("Is the star other?", "has[other](unique(filter[star](scene)))"),
        (
            "How many other things have the same form as the star?",
            "count(same[form](unique(filter[star](scene))))",
        ),
        ("Is there an i?", "exist(filter[i](scene))"),
        ("How many hidden things?", "count(filter[hidden](scene))"),
        ("Count the 1.5 things.", "count(filter[1.5](scene))"),
        ("Count the - things.", "count(filter[-](scene))"),
        ("Is there an x-?", "exist(filter[x-](scene))"),
        ("Is there an x?", "exist(filter[x](scene))"),
    ],
)
def test_concepts_that_collide_with_english_or_each_other(question, program):
    words = Vocabulary(("form",), ("a", "i", "other", "hidden", "star", "1.5", "-", "x", "x-"))
    assert str(GrammarParser(words).parse(question)) == program


def test_another_vocabulary():
    words = ("square", "star", "cross", "striped", "mauve")
    vocabulary = Vocabulary(("form", "texture"), words, ("above", "next_to"), {"over": "above"})
    parse = GrammarParser(vocabulary).parse
    star = "unique(filter[star](scene))"
    for question, program in {
        "How many striped crosses are over the star?": (
            f"count(filter[cross](filter[striped](relate[above]({star}))))"
        ),
        "What texture is the thing next to the star?": (
            f"query[texture](unique(relate[next_to]({star})))"
        ),
        "Is the star striped?": f"has[striped]({star})",
        "Is the star mauve?": f"has[mauve]({star})",
    }.items():
        assert str(parse(question)) == program
    with pytest.raises(UserError, match="'red' is unknown"):
        parse("Is the star red?")
    with pytest.raises(UserError, match="Known attributes: form, texture"):
        parse("What is the star made of?")


def test_every_generated_question_gets_its_program(parser, scenes):
    for seed, scene in enumerate(scenes):
        for question in generate_questions(scene, 20, np.random.default_rng(seed)):
            assert parser.parse(question["question"]) == convert_program(question["program"])


def test_official_questions_get_their_programs(parser, test_data):
    path = test_data / "clevr-text" / "release_questions.json"
    for question in json.loads(path.read_text())["questions"]:
        assert same_program(
            parser.parse(question["question"]), convert_program(question["program"])
        )


def test_any_mangled_question_gives_a_program_or_a_refusal(parser, vocabulary, scenes):
    rng = random.Random(0)
    spare = [*sorted(parser.lexer.known), "leftmost", "cubes", "\0", "é", "<b>", "'"]
    outcomes = []
    for question in generate_questions(scenes[-1], 150, np.random.default_rng(0)):
        words = question["question"].split()
        start = rng.randrange(len(words))
        words[start : start + rng.randrange(3)] = rng.choices(
            spare + words * 30, k=rng.randrange(3)
        )
        try:
            outcomes.append(bool(compile_program(parser.parse(" ".join(words)), vocabulary)))
        except UserError:
            outcomes.append(False)
    assert 0.1 < np.mean(outcomes) < 0.9


def test_guessing_gives_any_jumble_of_words_a_program(vocabulary):
    rng, parser = random.Random(0), GrammarParser(vocabulary, guess=True)
    words = "what is the how many cube red balls larger than two of same color or not hidden it"
    for _ in range(12):
        question = " ".join(rng.choices(words.split(), k=rng.randrange(1, 7)))
        assert compile_program(parser.parse(question), vocabulary)
