"""`vsa read`, from files to marks."""

import csv
import html
import json
import re
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image
from pillow_heif import from_pillow

from typesetting import typeset
from vsa import UserError
from vsa.cli import main
from vsa_reading.marking.trace import MARKS
from written import page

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
    assert [word for word, (_, colour) in MARKS.items() if colour in colours] == ["right", "wrong"]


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
    Path("class/cara.docx").write_text("not a picture")
    Path("class/ben/again").symlink_to("..")
    Path("class/same.png").symlink_to("anna/1.png")
    Path("class/loop.png").symlink_to("loop.png")
    for _ in range(2):  # the second time, the folder holds the traces too
        status, text = command("class", "class/anna/1.png", "--trace", "class/marked")
        assert (status, text) == (
            0,
            "".join(f"class/{n}/1.png: 2+2=4 is true\n" for n in ("anna", "ben")),
        )
    assert "cara.docx" in caplog.text and "loop.png" in caplog.text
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
        ("sum.png --output marks.xlsx", "must be a folder"),
        ("sum.png --output site", "would overwrite site/report.html"),
        ("sum.png --output marked", "would overwrite marked/pages/sum.png.jpg"),
        ("sum.png --pupils 0", "--pupils takes"),
        ("cut.pdf --output out", "it is damaged"),
        ("locked.pdf --output out", "it is encrypted"),
        ("huge.pdf --output out", "the limit is 64,000,000"),
        ("cut.pdf locked.pdf --output out", "it is encrypted"),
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
    for name in ("site/report.html", "marked/pages/sum.png.jpg"):
        Path(name).parent.mkdir()
        Path(name).write_text("mine")
    typeset(SUM).save("huge.pdf", resolution=2)
    Path("cut.pdf").write_bytes(Path("huge.pdf").read_bytes()[:200])
    lock = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'1' * 64}> /U <{'2' * 64}> >> /Root"
    Path("locked.pdf").write_bytes(Path("huge.pdf").read_bytes().replace(b"/Root", lock.encode()))
    before = {path: path.stat().st_mtime_ns for path in Path().rglob("*")}
    status, error = command(*words.split())
    assert status == 2 and message in error
    assert {path: path.stat().st_mtime_ns for path in Path().rglob("*")} == before


def test_reading_imports_nothing_slow():
    slow = "detectron2", "matplotlib", "numba", "scipy.stats", "torchvision", "transformers"
    script = f"import sys, vsa.cli; vsa.cli.main(['read', '{EXAMPLE}']); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "vsa_reading.reader" in modules and not set(slow) & set(modules)


def test_the_shipped_reader_reads_a_pdf(command):
    typeset("2+2=4").save("scan.pdf", save_all=True, append_images=[typeset(SUM)], resolution=200)
    assert command("scan.pdf")[1].splitlines() == [
        "scan.pdf, page 1: 2+2=4 is true",
        f"scan.pdf, page 2: {SUM} is true",
    ]


@pytest.fixture
def hand_in(command, monkeypatch):
    """Saves pages whose shade of grey tells a stand-in for the reader what is on them."""
    texts = []

    def read(image):
        if (text := texts[round(image[0, 0, 0] / 8)]) == "too much":
            raise UserError("The page is over a limit.")
        return page(text)

    def save(name, *pages):
        texts.extend(pages)
        shades = range(8 * (len(texts) - len(pages)), 8 * len(texts), 8)
        first, *others = (Image.new("L", (300, 300), shade) for shade in shades)
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        first.save(
            name, resolution=200, **{"save_all": True, "append_images": others} if others else {}
        )

    monkeypatch.setattr("vsa_reading.loading.load_reader", lambda run, cfg: read)
    return save


def table(*columns):
    with Path("out/marks.csv").open(encoding="utf-8-sig", newline="") as stream:
        return [" ".join(row[name] for name in columns).strip() for row in csv.DictReader(stream)]


def section(title):
    return Path("out/report.html").read_text().split(f"<h2>{title}</h2>")[1].split("</section>")[0]


def cells(title):
    rows = re.findall("<tr>(.*?)</tr>", section(title), re.DOTALL)[1:]
    return [[*map(html.unescape, re.findall(">([^<>]*)</t[hd]>", row))] for row in rows]


def test_a_class_is_marked(command, hand_in):
    hand_in("class/anna/2.png", "1) 3+4=7, 2) 2x+1=7, 2x=8, x=4")
    hand_in("class/anna/10.png", "3) {1|2}+{1|3}={2|5}")
    hand_in("class/ben.pdf", "1) 3+4=?, 2) 2x+1=7, 2x=6, x=3", "3) {1|2}+{1|3}={1|5}, 4) 2x=1")
    hand_in("cara.tif", "1) 2÷3=0.67", "")
    status, text = command("class", "cara.tif", "--output", "out")
    assert (status, text) == (0, "3 right, 3 wrong, 2 unsure, 1 open: out/report.html\n")
    assert table("pupil", "exercise", "verdict", "mark", "rounded") == [
        *("anna 1 right right", "anna 2 open wrong", "anna 2 wrong", "anna 2 right"),
        *("anna 3 wrong wrong", "ben 1 unsure unsure", "ben 2 open right", "ben 2 right"),
        *("ben 2 right", "ben 3 wrong wrong", "ben 4 open open", "cara 1 right right yes"),
        "cara  unsure unsure",
    ]
    totals = [" ".join(row) for row in cells("Totals")]
    assert totals == ["anna 2 1 2 0 0", "ben 2 1 1 1 1", "cara 2 1 0 1 0", "All 6 3 3 2 1"]
    assert cells("Most missed") == [
        ["3", "2", "0", "0", "1/2+1/3=2/5"],
        ["2", "1", "1", "0", "2x=8"],
    ]
    assert section("To check").count("data:image/webp;base64,UklGR") == 2
    assert "3+4=?" in section("To check") and "cara.tif, page 2" in section("Not marked")
    marked = sorted(path.name for path in Path("out/pages").rglob("*.jpg"))
    assert marked[:4] == ["10.png.jpg", "2.png.jpg", "ben.pdf-1.jpg", "ben.pdf-2.jpg"]
    red = np.array(Image.open("out/pages/anna/10.png.jpg")).astype(int)
    assert len(marked) == 6 and (red[..., 0] - red[..., 1] > 120).any()


@pytest.mark.parametrize(
    ("pages", "numbers"),
    [
        (["1+1=2, ??, 2+2=4", "3+3=6"], ["1", "", "2", "3"]),
        (["4) 1+1=2, 2+2=4, 7) 3+3=6"], ["4", "after 4", "7"]),
        (["3a) 1+1=2, b) 2+2=4", "c) 3+3=6"], ["3a", "3b", "3c"]),
        (["1) 1+1=2", "1) 2+2=4"], ["1", "1 #2"]),
    ],
)
def test_each_exercise_has_a_number_of_its_own(command, hand_in, pages, numbers):
    hand_in("anna.tif", *pages)
    command("anna.tif", "--output", "out")
    assert table("exercise") == numbers


@pytest.mark.parametrize(
    ("words", "pupils"),
    [
        ("a b", "a/1 a/2 b/1"),
        ("a b --pupils folder", "a a b"),
        ("a --pupils folder", "a a"),
        ("scan.pdf", "scan scan scan"),
        ("scan.pdf a --pupils 2", "scan.pdf,page1 scan.pdf,page1 scan.pdf,page3 1.png 1.png"),
    ],
)
def test_what_a_pupil_is(command, hand_in, words, pupils):
    for name in ("a/1.png", "a/2.png", "b/1.png"):
        hand_in(name, "1+1=2")
    hand_in("scan.pdf", *["1+1=2"] * 3)
    command(*words.split(), "--output", "out")
    assert [name.replace(" ", "") for name in table("pupil")] == pupils.split()


def test_text_stays_text(command, hand_in):
    hand_in("class/=cmd().png", "1/2, 3-4, 007, 1e5, 12, 1+1=2, -3+5=2")
    hand_in("class/may 3.png", "?")
    hand_in("class/<script>.png", "?")
    command("class", "--output", "out")
    assert table("equation")[1:-1] == ["'1/2", "'3-4", "'007", "'1e5", "12", "1+1=2", "'-3+5=2"]
    assert {*table("pupil")} == {"'=cmd()", "'may 3", "<script>"}
    assert "<script>" not in Path("out/report.html").read_text()


@pytest.mark.parametrize("output", ["out", "."])
def test_a_second_run_does_not_read_what_the_first_wrote(command, hand_in, output, caplog):
    hand_in("anna.png", "1+1=2")
    assert command(".", "--output", output) == command(".", "--output", output)
    assert "anna.png.jpg" not in Path(output, "marks.csv").read_text() + caplog.text


def test_bad_files_cost_only_their_own_marks(command, hand_in):
    hand_in("class/anna.png", "1+1=2")
    hand_in("class/ben.pdf", "too much", "1+1=3")
    Path("class/a.pdf").write_bytes(b"%PDF-1.4")
    Path("class/cut.png").write_bytes(Path("class/anna.png").read_bytes()[:100])
    Path("class/notes.txt").write_text("absent: dan")
    assert command("class", "--output", "out")[0] == 0
    assert table("pupil", "mark") == [
        "a unsure",
        "anna right",
        "ben unsure",
        "ben wrong",
        "cut unsure",
    ]
    for words in ("a.pdf", "over a limit", "cut.png", "notes.txt"):
        assert words in section("Not marked")


def test_neither_pages_nor_crops_stay_in_memory(command, monkeypatch):
    monkeypatch.setattr("vsa_reading.loading.load_reader", lambda *_: lambda _: page("?" * 30))
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 255, (50, 620, 3), np.uint8))
    peaks = []
    for count in (3, 3, 43):  # the first run imports
        noise.save("scan.tif", save_all=True, append_images=[noise] * (count - 1))
        tracemalloc.start()
        assert command("scan.tif", "--output", "out", "--json")[0] == 0
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] - peaks[1] < Path("out/report.html").stat().st_size / 2


def test_a_rerun_keeps_a_table_that_was_corrected(command):
    typeset("2+2=5").save("sum.png")
    for _ in range(2):
        assert command("sum.png", "--output", "marks.csv")[0] == 0
    assert [path.name for path in Path().glob("*.csv")] == ["marks.csv"]
    corrected = Path("marks.csv").read_bytes().replace(b"wrong", b"right")
    Path("marks.csv").write_bytes(corrected)
    assert command("sum.png", "--output", "marks.csv")[0] == 0
    assert Path("marks-earlier-1.csv").read_bytes() == corrected


def test_pupils_of_one_name_in_two_classes_stay_apart(command):
    for name in ("a/anna/1.png", "b/anna/2.png"):
        Path(name).parent.mkdir(parents=True)
        typeset("2+2=4").save(name)
    assert command("a", "b", "--output", "marks.csv")[0] == 0
    with Path("marks.csv").open(encoding="utf-8-sig", newline="") as table:
        assert [Path(row["pupil"]).parts for row in csv.DictReader(table)] == [
            ("a", "anna"),
            ("b", "anna"),
        ]
