import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from vsa import get_cfg
from vsa.cli import main
from vsa.files import local_path

EXAMPLE = "shipped://example.png"


@pytest.fixture
def image(tmp_path):
    get_cfg()  # plugins name their shipped files as the config is built
    return shutil.copy(local_path(EXAMPLE), str(tmp_path / "scene.png"))


def test_the_answer_comes_first_and_warnings_go_to_stderr(capsys):
    assert main(["ask", EXAMPLE, "What is the large ball made of?"]) == 0
    out, err = capsys.readouterr()
    assert out.splitlines()[0] == "metal"
    assert 'warning: "The large sphere" matches 2 objects.' in err


def test_json_and_trace(tmp_path, capsys):
    picture = tmp_path / "new folder" / "trace.png"
    assert main(["ask", EXAMPLE, "how many cubes?", "--json", "--trace", str(picture)]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (printed["answer"], printed["program"]) == ("1", "count(filter[cube](scene))")
    (cube,) = printed["steps"][1]["objects"]
    assert printed["boxes"][cube] == pytest.approx([313, 173, 369, 232], abs=4)
    assert Image.open(picture).width > 3 * 320


def test_several_questions_and_a_guess(capsys):
    questions = ["how many cubes?", "what color is the funny cube?"]
    assert main(["ask", EXAMPLE, *questions, "--json", "LANGUAGE.GUESS", "true"]) == 0
    out, err = capsys.readouterr()
    assert [json.loads(line)["answer"] for line in out.splitlines()] == ["1", "blue"]
    assert "funny cube? The reading is a guess. The word 'funny' is unknown." in err


def test_describe_prints_a_table_or_json(capsys):
    assert main(["describe", EXAMPLE]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert lines[0].split() == ["object", "box", "color", "material", "shape", "size"]
    assert lines[8].split()[5::2] == ["blue", "metal", "cube", "small"]
    assert main(["describe", EXAMPLE, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["relations"]["right"][7] == [8]


def test_mistakes_exit_with_2_and_change_no_file(image, tmp_path, capsys):
    content = local_path(image).read_bytes()
    (cut := tmp_path / "cut.png").write_bytes(content[:999])
    for arguments, named in [
        ([image, "how", "many", "cubes"], 'quotes: "how many cubes"'),
        ([image, "HOW", "MANY", "CUBES"], "MANY"),
        ([image, "how many cones?", "--trace", tmp_path / "t.png"], "cones"),
        ([image, "how many cubes?", "how many balls?", "--trace", tmp_path / "t.png"], "one"),
        ([image, ""], "question"),
        ([image, "how many cubes?", "--trace", image], "overwrite"),
        ([image, "how many cubes?", "--trace", tmp_path / "t.pdf"], ".png"),
        ([image, "how many cubes?", "--run", tmp_path / "no_run"], "no_run"),
        ([tmp_path / "absent.png", "how many cubes?"], "absent.png"),
        ([cut, "how many cubes?"], "cut.png"),
    ]:
        assert main(["ask", *map(str, arguments)]) == 2
        assert named in capsys.readouterr().err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cut.png", "scene.png"]
    assert local_path(image).read_bytes() == content


def test_without_detectron2_only_another_detector_needs_it():
    hidden = (
        "import sys; sys.modules['detectron2'] = None; import vsa.cli; sys.exit(vsa.cli.main())"
    )
    command = [sys.executable, "-c", hidden, "ask", EXAMPLE, "how many cubes?"]
    assert subprocess.check_output(command, text=True).split()[0].isdecimal()
    command += [
        "MODEL.DETECTOR_WEIGHTS",
        str(Path(__file__).parents[1] / "release/format_1/detectron2"),
    ]
    process = subprocess.run(command, capture_output=True, text=True)
    assert process.returncode == 2
    assert "conda-forge detectron2" in process.stderr
    assert "Traceback" not in process.stderr


def test_without_detectron2_training_stops_before_it_renders(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "detectron2", None)
    monkeypatch.delitem(sys.modules, "vsa_detectron2.detector", raising=False)
    monkeypatch.setattr("vsa.engine.runs.load_dataset", None)
    command = ["train", "--config-file", "detection/small.yaml", "OUTPUT_DIR", str(tmp_path)]
    assert main(command) == 2
    assert "conda-forge detectron2" in capsys.readouterr().err


def test_a_trace_replaces_only_a_trace(image, tmp_path, capsys):
    trace, before = str(tmp_path / "trace.png"), Path(image).read_bytes()
    for _ in range(2):
        assert main(["ask", EXAMPLE, "How many cubes?", "--trace", trace]) == 0
    assert main(["ask", EXAMPLE, "How many cubes?", "--trace", image]) == 2
    assert "would overwrite" in capsys.readouterr().err and Path(image).read_bytes() == before
