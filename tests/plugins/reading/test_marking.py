"""`vsa read`, from files to marks."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import ExifTags, Image
from pillow_heif import from_pillow

from typesetting import typeset
from vsa.cli import main
from vsa_reading.marking.trace import MARKS

SUM = "91+36=127"
EXAMPLE = "shipped://reading/worksheet.png"
ON_THE_EXAMPLE = [
    ("91+36=127", True),
    ("7×8=54", False),
    ("52-17=35", True),
    ("10÷3=3.33", True),
    ("(4+5)×6=54", True),
    ("2.5+1.7=3.2", False),
]


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*words):
        status, printed = main(["read", *words]), capsys.readouterr()
        return status, printed.err if status else printed.out

    return run


def verdicts(reading):
    return [(line["equation"], line["true"]) for line in reading["lines"]]


def test_the_example_and_its_trace(command):
    status, text = command(EXAMPLE, "--json", "--trace", "marked.png")
    assert (status, verdicts(json.loads(text))) == (0, ON_THE_EXAMPLE)
    colours = {
        "#{:02x}{:02x}{:02x}".format(*rgb) for _, rgb in Image.open("marked.png").getcolors(10**6)
    }
    assert [MARKS[true][1] in colours for true in (True, False, None)] == [True, True, False]


def test_a_sideways_photograph_is_read_upright(command):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    typeset(SUM).transpose(Image.ROTATE_90).save("sum.jpg", exif=exif)
    assert command("sum.jpg")[1].endswith(f"{SUM} is true\n")


def test_many_images_go_to_a_table_and_a_folder_of_traces(command):
    Path("class 3").mkdir()
    typeset("2+2=5\n-3+5=2").save("class 3/é.png")
    typeset("").save("class 3/blank.jpg")
    from_pillow(typeset("4+4=8")).save("class 3/phone.heic")
    Path("class 3/notes.txt").write_text("not a picture")
    typeset(SUM).save("IMG_1.PNG")
    words = (
        "class 3",
        "IMG_1.PNG",
        "--output",
        "marks.csv",
        "--trace",
        "marked",
        "MODEL.DEVICE",
        "cpu",
    )
    assert command(*words) == (0, "3 right, 1 wrong, 1 unsure: marks.csv\n")
    with Path("marks.csv").open(encoding="utf-8-sig", newline="") as table:
        rows = list(csv.DictReader(table))
    assert [(Path(row["image"]).stem, row["verdict"]) for row in rows] == [
        ("blank", "unsure"),
        ("phone", "right"),
        ("é", "wrong"),
        ("é", "right"),
        ("IMG_1", "right"),
    ]
    assert rows[3]["equation"].endswith("-3+5=2") and rows[3]["equation"][0] != "-"  # no formula
    assert len(list(Path("marked").iterdir())) == 4
    assert command("IMG_1.PNG", "--output", "marks.csv")[0] == 0


def test_a_trace_replaces_an_earlier_trace(command):
    for text in (SUM, "2+2=5"):
        typeset(text).save("sum.png")
        assert command("sum.png", "--trace", "marked.png")[0] == 0
    assert Image.open("marked.png").width < typeset(SUM).width


def test_all_that_a_folder_holds_is_read_once_or_named(command, caplog):
    for name in ("class/anna/1.png", "class/ben/1.png"):
        Path(name).parent.mkdir(parents=True)
        typeset("2+2=4").save(name)
    typeset("2+2=5").save("class/cara.pdf")
    Path("class/ben/again").symlink_to("..")
    Path("class/same.png").symlink_to("anna/1.png")
    Path("class/loop.png").symlink_to("loop.png")
    for _ in range(2):  # the second time, the folder holds the traces too
        status, text = command("class", "class/anna/1.png", "--trace", "class/marked")
        assert (status, text) == (
            0,
            "".join(f"class/{n}/1.png: 2+2=4 is true\n" for n in ("anna", "ben")),
        )
    assert "cara.pdf" in caplog.text and "loop.png" in caplog.text
    assert Path("class/marked/ben/1.png.png").is_file()


def test_every_page_of_a_tiff_is_read(command):
    first, *others = map(typeset, ("2+2=4", "", "2+2=5"))
    first.save("scan.tif", save_all=True, append_images=others)
    pages = [*map(json.loads, command("scan.tif", "--json", "--trace", "marked")[1].splitlines())]
    assert [(page["page"], page["true"]) for page in pages] == [(1, True), (2, None), (3, False)]
    assert len([*Path("marked").iterdir()]) == 3
    assert command("scan.tif")[1].endswith("scan.tif, page 3: 2+2=5 is false\n")


@pytest.mark.parametrize("ink", ["white", "black", "yellow", "#888"])
def test_a_drawing_with_no_background_is_read(command, ink):
    drawing = Image.new("RGB", typeset(SUM).size, ink)
    drawing.putalpha(typeset(SUM, "white", "black").convert("L"))
    drawing.save("export.png")
    assert command("export.png")[1].endswith(f"{SUM} is true\n")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("blank.png", "shows no writing"),
        ("sum.png missing.png --output marks.csv", "missing.png"),
        ("empty", "holds no images"),
        ("sum.png --trace sum.png", "would overwrite"),
        ("--trace blank.png sum.png", "would overwrite blank.png"),
        ("sum.png blank.png --trace marked", "would overwrite marked"),
        ("sum.png blank.png --trace grades.csv", "folder"),
        ("sum.png --trace grades.csv", ".png"),
        ("sum.png blank.png --trace marked.png", "folder"),
        ("sum.png --output blank.png", ".csv"),
        ("sum.png --output grades.csv", "another table"),
        ("sum.png blank.png --trace .", "holds the images"),
        ("sum.png SEED 1", "not SEED"),
        ("sum.png --run nowhere", "does not exist"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(command, words, message):
    typeset(SUM).save("sum.png")
    typeset("").save("blank.png")
    Path("empty").mkdir()
    Path("marked").mkdir()
    typeset(SUM).save("marked/blank.png.png")
    Path("grades.csv").write_text("pupil,grade\n1,A\n")
    before = {path: path.stat().st_mtime_ns for path in Path().rglob("*")}
    status, error = command(*words.split())
    assert status == 2 and message in error
    assert {path: path.stat().st_mtime_ns for path in Path().rglob("*")} == before


def test_reading_imports_nothing_slow():
    slow = "detectron2", "matplotlib", "numba", "scipy.stats", "torchvision", "transformers"
    script = f"import sys, vsa.cli; vsa.cli.main(['read', '{EXAMPLE}']); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "vsa_reading.reader" in modules and not set(slow) & set(modules)
