import numpy as np
import pytest

from vsa import UserError
from vsa.structures import Vocabulary
from vsa_open_world.english.questions import OpenGrammar
from vsa_open_world.english.words import FUNCTION_WORDS, plural, singular
from vsa_open_world.lexicon import Lexicon
from vsa_open_world.needs import Needs

GRAMMAR = OpenGrammar(Vocabulary((), ()))


def short(question):
    """The program, with <x> for filter[x](scene) and "the" for unique."""
    text = str(GRAMMAR.parse(question)).replace("](scene)", ">").replace("unique", "the")
    for noun in Needs.of(GRAMMAR.parse(question)).nouns:
        text = text.replace(f"filter[{noun}>", f"<{noun}>")
    return text


@pytest.mark.parametrize(
    ("question", "program"),
    [
        ("Is there a narwhal in this picture?", "exist(<narwhal>)"),
        ("Is there a kite in the pitcure?", "exist(<kite>)"),
        ("Is there a cow in the pasture?", "exist(filter[in the pasture](<cow>))"),
        ("ARE THERE ANY ANY FLUFFY ALPACAS", "exist(<fluffy alpaca>)"),
        (
            "How many red or blue cars are there?",
            "count(union(filter[red](<car>), filter[blue](<car>)))",
        ),
        ("Is there a dog and cat?", "both(exist(<dog>), exist(<cat>))"),
        ("Are there twenty sheep?", "equal_count(count(<sheep>), number[20])"),
        ("Does the man not have a hat?", "negate(member(the(<man>), relate_any[with](<hat>)))"),
        (
            "Is there a man with no hat?",
            "exist(difference(<man>, intersect(<man>, relate_any[with](<hat>))))",
        ),
        (
            "Are two dogs on the bed?",
            "equal_count(count(intersect(<dog>, relate[on](the(<bed>)))), number[2])",
        ),
        (
            "How many men and women are smiling?",
            "count(union(filter[smiling](<man>), filter[smiling](<woman>)))",
        ),
        (
            "Is nobody wearing a hat?",
            "negate(exist(intersect(<person>, relate_any[with](<hat>))))",
        ),
        ("Do you see a trash can?", "exist(<trash can>)"),
        ("Is there a kettle or a pot?", "exist(union(<kettle>, <pot>))"),
        ("Are there three geese?", "equal_count(count(<goose>), number[3])"),
        ("Are there more forks than knives?", "greater_than(count(<fork>), count(<knife>))"),
        ("How many wooden benches can you see?", "count(filter[wooden](<bench>))"),
        ("How many cats and dogs are there?", "count(union(<cat>, <dog>))"),
        ("How many sports cars are there?", "count(<sports car>)"),
        ("how many llama is grazing", "count(filter[grazing](<llama>))"),
        ("How many otters float on a pond?", "count(filter[float on a pond](<otter>))"),
        (
            "How many people are left of the bus?",
            "count(intersect(<person>, relate[left](the(<bus>))))",
        ),
        (
            "How many cups are not on the table?",
            "count(difference(<cup>, intersect(<cup>, relate[on](the(<table>)))))",
        ),
        ("How many while sheep are there?", "count(filter[white](<sheep>))"),
        (
            "How many men are holding while a boy watches?",
            "count(filter[holding while a boy watches](<man>))",
        ),
        ("Is the cow black and while?", "has[black and white](the(<cow>))"),
        ("What is the color of the while?", "query[color](the(<while>))"),
        ("Is the bus parked for a while now?", "has[parked for a while now](the(<bus>))"),
        ("What's the colour of the kayak?", "query[color](the(<kayak>))"),
        ("What color is the orange?", "query[color](the(<orange>))"),
        ("What color is the big dog?", "query[color](the(extreme[large](<dog>)))"),
        ("What color is the car on the left?", "query[color](the(extreme[left](<car>)))"),
        (
            "What color is the girl's scarf?",
            "query[color](the(intersect(<scarf>, relate[touching](the(<girl>)))))",
        ),
        ("What is the stool made of?", "query[material](the(<stool>))"),
        ("What kind of animal is this?", "query[animal](the(<animal>))"),
        ("Where was this taken?", "query[place](the(<image>))"),
        ("Is it raining?", "has[raining](the(<image>))"),
        ("Might this be old observatory?", "has[an old observatory](the(<image>))"),
        ("Is this a photo of a regatta?", "has[a regatta](the(<image>))"),
        ("Is this boy grumpy?", "has[grumpy](the(<boy>))"),
        ("Is the fire engine red?", "has[red](the(<fire engine>))"),
        ("Is the orange ripe?", "has[ripe](the(<orange>))"),
        ("Isn't she juggling?", "has[juggling](the(<woman>))"),
        ("Is the mug beneath the shelf?", "member(the(<mug>), relate[under](the(<shelf>)))"),
        ("Is the fox chasing the hen?", "member(the(<fox>), relate[chasing](the(<hen>)))"),
        ("Does the man wear gloves?", "member(the(<man>), relate_any[with](<glove>))"),
        (
            "Is the cat on the bed asleep?",
            "has[asleep](the(intersect(<cat>, relate[on](the(<bed>)))))",
        ),
        (
            "Is the cat black or white?",
            "either(option[black](has[black](the(<cat>))), option[white](has[white](the(<cat>))))",
        ),
        ("Are the cap and the coat the same color?", "equal[color](the(<cap>), the(<coat>))"),
    ],
)
def test_a_question_is_read_as_a_person_would(question, program):
    assert short(question) == program


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("Why is he sad?", "no reading"),
        ("What does the sign say?", "no reading"),
        ("Who is this?", "no reading"),
        ("Is the dog?", "no reading"),
        ("Wie viele Hunde?", "no reading"),
        ("What brand is the car?", "no list of answers for 'brand'"),
        ("How many are there?", "lacks a noun"),
        ("Are there 5000 ants?", "limit"),
        ("?", "empty"),
        ("dog " * 300, "limit"),
    ],
)
def test_what_has_no_reading_is_refused(question, reason):
    with pytest.raises(UserError, match=reason):
        GRAMMAR.parse(question)


def test_any_run_of_words_gives_a_program_or_a_refusal():
    rng = np.random.default_rng(0)
    starts = [
        "is",
        "is there",
        "how many",
        "what color is",
        "what is",
        "does",
        "is this",
        "are all",
    ]
    words = [*sorted(FUNCTION_WORDS), *["the", "a", "of", "or", "and", "not", "dogs", "cat"] * 8]
    words += ["red", "man's", "running", "left", "3", "[x]", "wearing", "big", "he", "é"] * 4
    parsed = 0
    for _ in range(3000):
        question = " ".join([rng.choice(starts), *rng.choice(words, rng.integers(1, 7))])
        try:
            needs = Needs.of(GRAMMAR.parse(question))
        except UserError:
            continue
        parsed += 1
        assert needs.nouns and all(needs.nouns), question
    assert 300 < parsed < 2700


def test_plurals():
    plurals = "puppies, ties, shelves, boxes, horses, women, tomatoes, skis, glass, gloves, buses"
    expected = "puppy, tie, shelf, box, horse, woman, tomato, skis, glass, glove, bus"
    assert ", ".join(map(singular, plurals.split(", "))) == expected
    nouns = "puppy", "toy", "old woman", "human", "bench", "sheep", "person", "slice of pizza"
    expected = "puppies, toys, old women, humans, benches, sheep, people, slices of pizza"
    assert ", ".join(map(plural, nouns)) == expected


def test_a_word_competes_with_its_family_but_not_with_its_own_kinds():
    lexicon = Lexicon()
    assert (lexicon.family_of("wooden"), lexicon.family_of("fluffy")) == ("material", None)
    assert {*lexicon.families["color"]} - {*lexicon.rivals("silver", "color")} == {"gray"}
    assert {*lexicon.things} - {*lexicon.rivals("fighter jet", "kind")} == {"airplane"}
    assert "dog" not in lexicon.rivals("animal", "kind") and "dog" in lexicon.rivals("cat", "kind")
