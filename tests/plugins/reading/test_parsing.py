"""From symbols with known places to trees, with no network."""

from random import Random

import numpy as np
import pytest

import vsa
from vsa.data import build_dataset
from vsa_reading.page.pieces import find_pieces
from vsa_reading.page.strays import without_strays
from vsa_reading.parsing.items import Item, nest
from vsa_reading.parsing.line import read_row
from vsa_reading.spotting.spots import Spot
from vsa_reading.symbols import SYMBOLS, Role
from vsa_reading.tree import latex
from vsa_reading.writing.exercises import algebra
from vsa_reading.writing.hands import Font
from vsa_reading.writing.setting import set_row

HEIGHT = 20


def spot(names, box, role=Role.PLAIN, **fields):
    chances = np.zeros(len(SYMBOLS))
    for name, chance in ({names: 1.0} if isinstance(names, str) else names).items():
        chances[SYMBOLS.index(name)] = chance
    return Spot(np.array(box, float), chances, np.eye(len(Role))[role], **fields)


def in_a_row(*names):
    return [spot(each, (20 * at, 0, 20 * at + 15, HEIGHT)) for at, each in enumerate(names)]


def parsed(spots):
    return read_row(nest([Item(each) for each in spots], HEIGHT), HEIGHT)


def test_random_trees_that_are_set_in_print_are_parsed_back():
    glyphs, random, right = build_dataset(vsa.get_cfg(), "exercises_val").glyphs, Random(0), []
    for _ in range(150):
        row, spots = algebra(random), []
        for trace in set_row(row, Font(glyphs, random)).traces:
            points = HEIGHT * (trace.points + np.array([trace.x, trace.y]))
            path = None if trace.bar_from is None else points[trace.bar_from :]
            box = np.r_[points.min(axis=0) - 1, points.max(axis=0) + 1]
            spots.append(spot(trace.symbol, box, trace.role, path=path))
        right.append(latex(parsed(spots).row) == latex(row))
    assert np.mean(right) > 0.9


@pytest.mark.parametrize(
    ("names", "text"),
    [
        (["3", "x", "4"], r"3\times 4"),
        (["3", "×", "+", "4"], "3x+4"),
        ([{"1": 0.7, "(": 0.3}, "2", "+", "3", ")"], "(2+3)"),
        (["z", "+", {"2": 0.55, "z": 0.45}, "z"], "z+2z"),
    ],
)
def test_the_grammar_settles_a_close_call(names, text):
    assert latex(parsed(in_a_row(*names)).row) == text


@pytest.mark.parametrize("first", "34")
def test_what_a_line_comes_to_changes_neither_its_reading_nor_its_confidence(first):
    last = parsed(in_a_row(first, "+", "4", "=", {"8": 0.6, "7": 0.4})).symbols[-1]
    assert (last.name, last.confidence) == ("8", pytest.approx(0.6))


def test_a_symbol_that_may_be_absent_leaves_a_doubt_either_way():
    for presence, text in ((0.7, "1.5"), (0.2, "15")):
        dot = spot(".", (16, 17, 19, 20), presence=presence)
        reading = parsed([*in_a_row("1", "5"), dot])
        assert latex(reading.row) == text
        assert min(symbol.confidence for symbol in reading.symbols) < 0.95


def level(name, box, **fields):
    return spot(
        name, box, path=np.array([[box[0] + 8 * (name == "√"), box[1]], [box[2], box[1]]]), **fields
    )


def test_a_doubtful_root_does_not_take_what_it_holds_off_the_page():
    root = level("√", (-12, -6, 60, 22), presence=0.3)
    (piece,) = find_pieces([nest([*map(Item, [root, *in_a_row("1", "+", "3")])], HEIGHT)], HEIGHT)
    reading = read_row(piece, HEIGHT)
    assert latex(reading.row) == r"\sqrt{1+3}" and reading.symbols[0].confidence < 0.6


def test_two_short_bars_over_each_other_are_an_equals_sign():
    first, _, last = in_a_row("2", "=", "2")
    bars = [level("-", (20, y, 35, y + 2)) for y in (6, 13)]
    assert latex(parsed(without_strays([first, *bars, last], HEIGHT)).row) == "2=2"
