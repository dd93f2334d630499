"""The manual's data is fetched from archives that these tests make."""

import json
import runpy
import zipfile

import pytest

import vsa
from support import ROOT
from vsa.cli import main
from vsa.data import build_dataset, read_image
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
