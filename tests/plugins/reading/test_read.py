"""The shipped reader."""

import csv
import io
import os
from pathlib import Path

import numpy as np
import pytest
import torch
from matplotlib.font_manager import findfont
from matplotlib.mathtext import math_to_image
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont, ImageOps

from typesetting import typeset
from vsa import get_cfg
from vsa.data import read_image
from vsa_reading.checking import judge
from vsa_reading.loading import SHIPPED, load_reader

SUM = "91+36=127"


@pytest.fixture(scope="module")
def read():
    reader = load_reader(None, get_cfg())
    return lambda picture: judge(reader(np.array(picture.convert("RGB"))))


def verdicts(reading):
    return [(line["equation"], line["true"]) for line in reading["lines"]]


def squared(page):
    grid = np.full(page.size[::-1], 255, np.uint8)
    grid[::33] = grid[:, ::33] = 170
    return ImageChops.multiply(page, Image.fromarray(grid).convert("RGB"))


def shaded(page):
    light = np.linspace(-2, 2, page.width).clip(0.5, 0.9)[:, None]
    grain = np.random.default_rng(0).normal(0, 3, (page.height, page.width, 1))
    return Image.fromarray((np.array(page) * light + grain).clip(0, 255).astype(np.uint8))


def tilted(page, angle):
    return page.rotate(angle, Image.BICUBIC, expand=True, fillcolor="white")


PICTURES = {
    "touching": lambda: typeset(SUM, squeeze=5),
    "chalk": lambda: typeset(SUM, "white", "darkgreen"),
    "pencil in a shadow": lambda: shaded(typeset(SUM, "#aaa", "ivory")),
    "blurred": lambda: typeset(SUM).filter(ImageFilter.GaussianBlur(1.8)),
    "squared and tilted": lambda: tilted(squared(typeset(SUM)), 7),
    "steep": lambda: tilted(typeset(SUM), -22),
    "on a desk": lambda: ImageOps.expand(typeset(SUM), 70, "#432"),
    "tight crop": lambda: (page := typeset(SUM)).crop(ImageOps.invert(page).getbbox()),
    "between cut lines": lambda: typeset(f"5+5=11\n{SUM}\n8-2=3").crop((40, 102, 380, 238)),
    "small": lambda: typeset(SUM).reduce(2),
    "large": lambda: ImageOps.scale(typeset(SUM), 7),
}


@pytest.mark.parametrize("kind", PICTURES)
def test_pictures_as_people_make_them(read, kind):
    assert read(PICTURES[kind]())["equation"] == SUM


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_page_on_its_side_is_read_as_if_upright(read, turns):
    page = typeset("12+35=47\t18+24=38\n6×7=42\t93-8=85")
    upright, turned = read(page), read(page.rotate(90 * turns, expand=True))
    assert verdicts(turned) == verdicts(upright) and len(upright["lines"]) == 4
    masks = []
    for reading, size in ((upright, page.size), (turned, page.size[:: (-1) ** turns])):
        ImageDraw.Draw(mask := Image.new("1", size)).rectangle(reading["lines"][0]["box"], 1)
        masks.append(mask)
    assert masks[0].rotate(90 * turns, expand=True).getbbox() == pytest.approx(
        masks[1].getbbox(), abs=2
    )


def test_every_symbol_is_read_and_a_comma_is_a_point(read):
    assert read(typeset("(10,5-2.5)×3÷4/6+78=79"))["equation"] == "(10.5-2.5)×3÷4/6+78=79"


def test_boxes_lie_on_their_symbols_in_a_tilted_picture(read):
    page = tilted(typeset("5 - 2 = 3"), 10)
    inked = np.array(page.convert("L")) < 128
    for symbol in read(page)["symbols"]:
        left, top, right, bottom = symbol["box"]
        assert right - left < 45 and inked[top:bottom, left:right].any()
        inked[top - 4 : bottom + 4, left - 4 : right + 4] = False
    assert not inked.any()


@pytest.mark.parametrize("label", ["", "{}) ", "{}.  ", "({}) ", "{}  ", "{}:  ", "{}.     "])
def test_a_page_is_read_in_columns_without_its_heading_and_numbering(read, label):
    sums = ["12+5=17", "6×7=48", "30-8=22", "45÷9=5"]
    a, b, c, d = (label.format(number) + text for number, text in enumerate(sums, 1))
    reading = read(tilted(typeset(f"Homework\tName\n{a}\t{b}\n{c}\t{d}"), 3))
    assert [line["equation"] for line in reading["lines"]] == sums
    assert [line["true"] for line in reading["lines"]] == [True, False, True, True]


def test_decimals_that_count_up_are_not_numbering(read):
    sums = ["1.5+2=3.5", "2.5+2=4.5", "3.5+2=5.5"]
    assert read(typeset("\n".join(sums)))["equation"] == ", ".join(sums)


def test_a_decimal_on_a_numbered_page_keeps_its_whole_part(read):
    reading = read(typeset("1.  12+5=17\n2.  -8+3=-5\n3.  9-4=5\n7.5+1=8.5"))
    assert (reading["equation"], reading["true"]) == ("12+5=17, -8+3=-5, 9-4=5, 7.5+1=8.5", True)


@pytest.mark.parametrize(
    "picture",
    [
        lambda: typeset("30+4=3        4"),
        lambda: typeset("12+13+14+\n15+16=70"),
        lambda: typeset("1  61+8=69"),
        lambda: typeset("2+3=5,  4+4=8"),
        lambda: typeset("127+35=16").crop((0, 0, 316, 200)),
    ],
    ids=["a far digit", "a wrapped line", "one bare label", "two in a row", "cut by the edge"],
)
def test_part_of_a_right_line_is_not_called_wrong(read, picture):
    assert False not in dict(verdicts(read(picture()))).values()


def test_no_line_is_lost_to_a_tight_crop_or_a_deep_shadow(read):
    page = typeset("12+35=47\n18+21=38")
    shadowed = np.array(ImageOps.expand(page, 150, "white"))
    shadowed[290:] //= 3
    for picture in (page.crop(ImageOps.invert(page).getbbox()), Image.fromarray(shadowed)):
        assert verdicts(read(picture)) == [("12+35=47", True), ("18+21=38", False)]


def test_the_borders_of_a_table_are_not_read(read):
    page = typeset("12+5=17\t6×7=48\n30-8=22\t45÷9=5")
    for x in (55, 55 + (page.width - 70) // 2):
        ImageDraw.Draw(page).line((x, 0, x, page.height), "black", 2)
    assert [true for _, true in verdicts(read(page))] == [True, False, True, True]


def test_an_unanswered_exercise_does_not_join_the_next(read):
    assert verdicts(read(typeset("3+4=\t5+6=11"))) == [("3+4=", None), ("5+6=11", True)]


@pytest.mark.parametrize("text", ["1/2+1/4=2/6", "3/4-1/4=2/8", "2/3+1/5=3/8"])
def test_a_printed_slash_in_an_answer_is_sure_enough_to_call_it_wrong(read, text):
    assert verdicts(read(typeset(text))) == [(text, False)]


def test_words_get_no_verdict(read):
    assert {
        true for _, true in verdicts(read(typeset("The quick brown fox\njumps over 1 dog")))
    } == {None}


def mathematics(text):
    """As matplotlib sets LaTeX, which shares nothing with the reader's training."""
    stream = io.BytesIO()
    math_to_image(f"${text.replace('frac', 'dfrac')}$", stream, dpi=300, format="png")
    return ImageOps.expand(Image.open(stream).convert("RGB"), 40, "white")


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (r"\frac{1}{2}+\frac{1}{3}=\frac{5}{6}", "right"),
        (r"\frac{1}{2}+\frac{1}{3}=\frac{2}{5}", "wrong"),
        (r"\frac{7}{2}=3\frac{1}{2}", "right"),
        (r"\frac{3}{4}\div \frac{1}{2}>1", "right"),
        (r"3^{2}-1=8", "right"),
        (r"3^{2}-1=2", "wrong"),
        (r"2^{10}<1000", "wrong"),
        (r"\sqrt{9+16}=7", "wrong"),
        (r"\sqrt[3]{27}=3", "right"),
        (r"25\%\times 80=20", "right"),
        (r"17\div 5=3r2", "right"),
        (r"(a+b)^{2}=a^{2}+2ab+b^{2}", "right"),
        (r"2x+1=7", "open"),
        (r"x=\frac{-b+\sqrt{b^{2}-4ac}}{2a}", "open"),
    ],
)
def test_printed_mathematics_is_read_as_a_tree(read, text, verdict):
    (line,) = read(mathematics(text))["lines"]
    assert (line["latex"], line["verdict"]) == (text, verdict)


def column(*rows, carries=""):
    """A row of dashes is a rule. `carries` stand small above the first row."""
    page, y = Image.new("RGB", (420, 130 + 55 * len(rows)), "white"), 85
    pen, font = ImageDraw.Draw(page), ImageFont.truetype(findfont("DejaVu Sans Mono"), 44)
    for place, carry in enumerate(carries[::-1]):
        pen.text((312 - 26.5 * place, 45), carry, "black", font.font_variant(size=22), "rm")
    for row in rows:
        if row == "--":
            pen.line((170, y - 18, 325, y - 18), "black", 3)
        else:
            pen.text((315, y), row, "black", font, "rm")
        y += 18 if row == "--" else 52
    return page


@pytest.mark.parametrize(
    ("picture", "text", "true"),
    [
        (lambda: column("47", "+ 38", "--", "85", carries="1 "), "47+38=85", True),
        (lambda: column("47", "+ 38", "--", "75", "--"), "47+38=75", False),
        (lambda: column("302", "- 57", "--", "245"), "302-57=245", True),
        (lambda: column("12", "305", "+  9", "--", "326"), "12+305+9=326", True),
        (lambda: column("4.7", "+3.8", "--", "8.5"), "4.7+3.8=8.5", True),
        (lambda: column("46", "× 23", "--", "138", "920", "--", "1058"), "46×23=1058", True),
        (lambda: column("47", "+ 38", "--"), "47+38=", None),
    ],
)
def test_a_column_sum_is_spelled_as_its_line(read, picture, text, true):
    assert verdicts(read(picture())) == [(text, true)]


@pytest.mark.parametrize(
    ("rows", "allowed"),
    [
        (["45", "- 23", "--", "-22"], {None, False}),
        (["23", "- 45", "--", "-22"], {None, True}),
        (["90", "+ 20", "- 30", "--", "140"], {None, False}),
        (["90", "+ 20", "- 30", "--", "80"], {None, True}),
        (["90", "- 20", "- 30", "--", "40"], {None, True}),
        ([".75", "+ .50", "--", "125"], {None, False}),
        (["2:45", "+1:30", "--", "4:15"], {None, True}),
        (["23", "× 14", "--", "92", "230", "322"], {None, True}),
        (["47", "+ 38", "--", "15", "70", "--", "85"], {None, True}),
        (["1 ", "47", "+ 38", "--", "85"], {None, True}),
    ],
)
def test_no_part_of_a_column_is_judged_without_the_rest(read, rows, allowed):
    assert {true for _, true in verdicts(read(column(*rows)))} <= allowed


@pytest.mark.parametrize(
    "text",
    [
        "1. 5+2=3.5\n2. 5+1=3.5",
        "1) 3+4=7\n2.5+1=3.5\n3) 1+1=2",
        "1- 3+4=7\n2- 5+4=9",
        "10: 2=5\n12: 3=4",
        "Double 4+1=10",
        "Round 3.46=3.5",
        "$3+$4=$7",
        "|-3|=3",
        "1) 2×3+4\t2) 5×2+1\n     =10\t     =11",
    ],
)
def test_a_right_answer_is_not_called_wrong_for_what_stands_before_it(read, text):
    assert False not in dict(verdicts(read(typeset(text)))).values()


@pytest.mark.parametrize("answer", ["\n\n    x=4", "\t x=4"])
def test_an_answer_that_stands_apart_still_belongs_to_its_working(read, answer):
    reading = read(typeset("1) 2x+1=7\t\n    2x=6" + answer))
    assert [exercise["verdict"] for exercise in reading["exercises"]] == ["wrong"]


@pytest.mark.parametrize("first", ["20-5-3", "What is 12-5"])
def test_a_question_is_not_taken_for_a_date_or_a_title(read, first):
    assert len(read(typeset(f"{first}\n3+4=7"))["lines"]) == 2


def test_a_teachers_stroke_is_no_digit(read):
    ImageDraw.Draw(page := typeset("3+4=7  ")).line((232, 84, 222, 113), "red", 3)
    assert read(page)["true"] is not False


def test_a_table_with_all_its_borders_is_read_cell_by_cell(read):
    page = typeset("12+5=17\t6×7=48\n30-8=22\t45÷9=5\n1+10=11\t9-2=7")
    for step in range(6):
        left, top = 50 + (page.width - 70) // 2 * (step % 2), 64 + 70 * (step // 2)
        ImageDraw.Draw(page).rectangle(
            (left, top, left + (page.width - 70) // 2, top + 70), None, "black", 2
        )
    assert [true for _, true in verdicts(read(page))] == [True, False, True, True, True, True]


def test_working_stays_together_and_its_first_slip_is_marked(read):
    reading = read(typeset("1) 2x+1=7\t2) 3y-4=11\n    2x=8\t    3y=15\n    x=4\t    y=5"))
    assert [line["verdict"] for line in reading["lines"][:3]] == ["open", "wrong", "right"]
    assert [(each["label"], each["verdict"]) for each in reading["exercises"]] == [
        ("1", "wrong"),
        ("2", "right"),
    ]


def test_a_name_a_date_and_an_instruction_are_no_exercises(read):
    reading = read(typeset("Name: Ada\t12/03/2026\n1) 12+35=47\t2) Find 6×7=42\n3.4.2026"))
    assert verdicts(reading) == [("12+35=47", True), ("6×7=42", True)]


def test_lines_under_answers_and_a_minus_between_close_lines_make_no_fractions(read):
    font, page = (
        ImageFont.truetype(findfont("DejaVu Sans"), 40),
        Image.new("RGB", (400, 300), "white"),
    )
    sums = ["125+35=160", "87-21=66", "100+48=148"]
    for step, text in enumerate(sums):
        ImageDraw.Draw(page).text((350, 70 + 56 * step), text, "black", font, "rs")
        ImageDraw.Draw(page).line((275, 77 + 56 * step, 365, 77 + 56 * step), "black", 2)
    assert verdicts(read(page)) == [(text, True) for text in sums]


@pytest.mark.parametrize(
    ("inks", "paper"),
    [
        (["#eee"], "#1e1e1e"),
        (["#777"], "black"),
        (["yellow"], "white"),
        (["white"], "#f4b6c2"),
        (["#ff3030"], "#00a000"),  # as bright as each other
        (["black"], "#448"),
        (["black", "yellow"], "white"),
        (["white", "#f58"], "#234"),
        (["black", "white"], "gray"),
    ],
)
def test_ink_and_paper_of_any_colour_read_as_black_on_white(read, inks, paper):
    mask = typeset("12+35=47\n18+21=38", "white", "black").convert("L")
    ink = Image.new("RGB", mask.size, inks[0])
    ink.paste(inks[-1], (0, 135, *mask.size))
    page = Image.composite(ink, Image.new("RGB", mask.size, paper), mask)
    for picture in (page, ImageOps.expand(page, 200, "#ddd")):  # and as a board on a wall
        assert verdicts(read(picture)) == [("12+35=47", True), ("18+21=38", False)]


def with_more(text, place, size=40, first="12+35=47"):
    """`first`, and `text` in another size at a place of its own."""
    page = ImageOps.expand(typeset(first), (0, 0, 400, 300), "white")
    font = ImageFont.truetype(findfont("DejaVu Sans"), size)
    ImageDraw.Draw(page).multiline_text(place, text, "black", font)
    return page


@pytest.mark.parametrize(
    "picture",
    [
        lambda: with_more("  47\n+38\n——\n  75", (70, 190)),
        lambda: with_more("  47\n+38\n——\n  75", (520, 5)),
        lambda: with_more("a+b=c", (70, 5)),
        lambda: with_more("3 km + 4 km = 8 km", (70, 190)),
        lambda: with_more("seven and one make nine", (70, 190)),
        lambda: with_more("18+21=38", (70, 190), size=14),
        lambda: with_more("2+2=5", (70, 190), size=150, first="12+35=47+0+0"),
    ],
    ids=["column", "column beside", "letters", "units", "words", "small", "large"],
)
def test_a_page_is_not_true_while_something_on_it_was_left_out(read, picture):
    reading = read(picture())
    assert reading["true"] is not True
    assert any(text.startswith("12+35=47") and true for text, true in verdicts(reading))
    assert len(reading["lines"]) > 1


def test_a_heading_does_not_cost_a_page_its_verdict(read):
    assert read(typeset("Homework, week 12\n12+35=47"))["true"] is True


@pytest.mark.parametrize(
    "text", ["1 1/2=5.5", "2·5=2.5", "3!=6", "3!+1=7", "3A+1=7", "5 l + 3 l = 8 l"]
)
def test_a_symbol_or_habit_that_the_reader_lacks_is_not_misjudged(read, text):
    allowed = {None, True} if "l" in text else {None}
    assert {true for _, true in verdicts(read(typeset(text)))} <= allowed


def test_a_blot_over_the_answer_is_named(read):
    page = typeset("25+13=38")
    ImageDraw.Draw(page).ellipse((278, 82, 312, 116), "black")
    (line,) = read(page)["lines"]
    assert line["true"] is None
    assert line["symbols"][line["doubtful"]]["box"][0] > 240


def test_a_line_of_500_digits(read):
    number = "".join(np.random.default_rng(0).choice(list("123456789"), 250))
    assert verdicts(read(typeset(f"{number}+0={number}"))) == [(f"{number}+0={number}", True)]


@pytest.mark.parametrize("size", [(1, 1), (3, 400), (400, 3), (300, 200)])
def test_blank_paper_and_noise_get_no_verdict(read, size):
    rng = np.random.default_rng(0)
    for spread in (0, 10):
        grain = rng.normal(180, spread, size).astype(np.uint8)
        assert read(Image.fromarray(grain))["lines"] == []
    for share in (0.02, 0.5):
        assert read(Image.fromarray(rng.random(size) > share))["true"] is None


def test_the_shipped_reader_is_that_of_its_config():
    stored, cfg = torch.load(SHIPPED)["config"], get_cfg("reading/symbols.yaml").to_dict()
    for node, name in (("SOLVER", "MAX_ITER"), ("DATASETS", "TRAIN")):
        assert stored[node][name] == cfg[node][name]
    assert SHIPPED.stat().st_size < 5_000_000


@pytest.mark.skipif("VSA_TEST_DATA" not in os.environ, reason="VSA_TEST_DATA is not set")
@pytest.mark.parametrize(
    ("name", "key", "step", "least"),
    [("crohme-lines", "equation", 2, 0.78), ("crohme-algebra", "latex", 8, 0.6)],
)
def test_real_handwriting(read, name, key, step, least):
    folder = Path(os.environ["VSA_TEST_DATA"], name)
    if not folder.is_dir():
        pytest.skip(f"VSA_TEST_DATA has no {name}")
    rows = list(csv.DictReader((folder / "lines.csv").read_text("utf-8").splitlines()))[::step]
    pictures = (Image.fromarray(read_image(folder / row["image"])) for row in rows)
    right = [read(p)[key] == row["text"] for p, row in zip(pictures, rows, strict=True)]
    assert np.mean(right) >= least
