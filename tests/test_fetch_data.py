"""The manual's data is fetched from archives that these tests make."""

import json
import runpy
import zipfile
from collections import Counter

import pytest

import vsa
from photographs import read_rows
from support import ROOT
from vsa.cli import main
from vsa.data import build_dataset, read_image, read_labels
from vsa_reading.loading import load_reader

TOOL = runpy.run_path(str(ROOT / "tools/fetch_data.py"))
# 1+1, as a pen's points.
INKML = """<ink xmlns="http://www.w3.org/2003/InkML"><annotation type="truth">{}</annotation>
<trace>0 0, 0 60</trace><trace>25 30, 65 30</trace><trace>45 10, 45 50</trace>
<trace>90 0, 90 60</trace><trace>115 22, 155 22</trace><trace>115 38, 155 38</trace>
<trace>180 0, 215 0, 190 60</trace></ink>"""


@pytest.fixture
def fetch(tmp_path):
    def run(name, *archives):
        for url, files in zip(TOOL["SOURCES"][name].archives, archives, strict=True):
            path = tmp_path / url.rpartition("/")[2]
            if isinstance(files, str):
                path.write_text(files)
            elif files:
                with zipfile.ZipFile(path, "w") as archive:
                    for member, content in files.items():
                        archive.writestr(member, content)
        TOOL["main"]([name, str(tmp_path / "data/set"), "--mirror", tmp_path.as_uri()])
        return tmp_path / "data/set"

    return run


@pytest.mark.parametrize(
    ("name", "rendered", "official"),
    [("clevr", "rendered_dev", "clevr_val"), ("cogent", "rendered_devA", "cogent_valA")],
)
def test_a_fetched_release_opens(fetch, tmp_path, name, rendered, official):
    release = tmp_path / "release"
    assert (
        main(["generate", rendered, "--output", str(release), "CLEVR.RENDERED.DEV_SCENES", "2"])
        == 0
    )
    files = {f"R/{p.relative_to(release)}": p.read_bytes() for p in release.rglob("*.*")}
    assert len(build_dataset(vsa.get_cfg(None, ["CLEVR.ROOT", fetch(name, files)]), official)) == 2


def test_people_s_questions_come_with_the_first_scenes(fetch):
    scenes = json.dumps({"scenes": [{"image_index": 999}, {"image_index": 1000}]})
    folder = fetch(
        "clevr-text",
        {"CLEVR_v1.0/scenes/CLEVR_train_scenes.json": scenes},
        {"CLEVR-Humans/CLEVR-Humans-train.json": "{}"},
    )
    assert json.loads((folder / "CLEVR_train_scenes.json").read_text())["scenes"] == [
        {"image_index": 999}
    ]
    assert (folder / "CLEVR-Humans-train.json").is_file()


def test_pen_traces_of_arithmetic_become_legible_lines(fetch):
    truths = {"sum": "$1 + 1 = 7$", "algebra": "$x^2 = 4$", "damaged": "<"}
    folder = fetch("crohme-lines", {f"c/{n}.inkml": INKML.format(t) for n, t in truths.items()})
    assert (folder / "lines.csv").read_text().split() == ["image,text", "sum.png,1+1=7"]
    [line] = load_reader(None, vsa.get_cfg())(read_image(folder / "sum.png"))
    assert line.text == "1+1=7"


def test_pen_traces_of_algebra_get_every_argument_in_braces(fetch):
    truths = {
        "a": r"$x^2 \lt \frac{\sqrt 3}{2}$",
        "b": "1+1=7",
        "c": r"\sin x",
        "d": "x_1+2",
        "e": r"\frac12 x",
    }
    folder = fetch("crohme-algebra", {f"c/{n}.inkml": INKML.format(t) for n, t in truths.items()})
    assert read_rows(folder / "lines.csv")[1:] == [["a.png", r"x^{2}<\frac{\sqrt{3}}{2}"]]


@pytest.mark.parametrize("archive", [None, "<html>Please log in</html>"])
def test_a_failed_download_leaves_nothing(fetch, tmp_path, capsys, archive):
    with pytest.raises(SystemExit, match="2"):
        fetch("coco-val", archive)
    assert "Cannot fetch" in capsys.readouterr().err and not [*(tmp_path / "data").iterdir()]


def test_a_folder_that_exists_is_left_alone(fetch):
    assert (photograph := fetch("coco-val", {"val2014/1.jpg": "first"}) / "1.jpg").is_file()
    with pytest.raises(SystemExit, match="2"):
        fetch("coco-val", {"val2014/1.jpg": "second"})
    assert photograph.read_text() == "first"


def splits_of(folder, *settings):
    keys = ["LABELS.FILE", folder / "labels.csv", "LABELS.NEAR_DUPLICATES", False, *settings]
    table = read_labels(vsa.get_cfg(None, [*keys, "LABELS.VAL_SHARE", 0]))
    assert all(table.file(row).is_file() for row in range(len(table)))
    return Counter(table.splits.tolist())


def test_the_cards_get_the_table_that_the_manual_was_measured_on(fetch, test_data):
    expected = read_rows(test_data / "set-cards/labels.csv")
    folder = fetch("set-cards", {f"g/data/train-v2/{row[0]}": "" for row in expected[1:]})
    assert sorted(read_rows(folder / "labels.csv")) == sorted(expected)


def test_each_animal_gets_a_style_of_its_own(fetch):
    styles, animals = (
        ("photo", "cartoon", "art_painting", "sketch"),
        ("dog", "elephant", "giraffe", "horse"),
    )
    files = {f"g/PACS/{s}/{a}/{n}.jpg": "" for s in styles for a in animals for n in range(190)}
    folder = fetch("styles", files)
    for column in ("biased", "fair"):
        keys = ["LABELS.ATTRIBUTES", "label,style", "LABELS.SPLIT_COLUMN", column]
        assert splits_of(folder, *keys) == {"train": 544, "test": 800}


def test_the_shop_keeps_its_unseen_colours_for_the_test(fetch):
    articles = [
        (n, k, ["Blue", "Black"][n % 2]) for n, k in enumerate(["Belts"] * 20 + ["Watches"] * 20)
    ]
    table = "id,articleType,baseColour\n" + "".join(f"{n},{k},{c}\n" for n, k, c in articles)
    folder = fetch("shop", {"styles.csv": table} | {f"images/{n}.jpg": "" for n in range(40)})
    assert splits_of(folder, "LABELS.ATTRIBUTES", "kind,color") == {
        "train": 12,
        "val": 2,
        "test": 26,
    }


def test_the_chess_export_is_taken_out_of_its_repository(fetch):
    files = {"g/chess-pieces-2/data.yaml": "names: []", "g/README.md": ""}
    assert [path.name for path in fetch("chess", files).iterdir()] == ["data.yaml"]
