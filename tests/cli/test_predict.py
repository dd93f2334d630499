"""`vsa predict`, and the other commands on a run that learned from a label table."""

import json
import shutil

import pytest

from photographs import label_cfg, label_overrides, read_rows, write_rows
from vsa import engine
from vsa.cli import main
from vsa.sheets import read_table, write_csv


@pytest.fixture(scope="module")
def run(swatches, tmp_path_factory):
    """Its labels are 1 and -1 in both columns, as CelebA's are."""
    folder = tmp_path_factory.mktemp("run")
    body = read_rows(swatches / "labels.csv")[1:]
    signs = [[i, split, 2 * (c == "red") - 1, 2 * (p == "bands") - 1] for i, split, c, p in body]
    table = write_rows(folder / "signs.csv", [["image", "split", "Red", "Banded"], *signs])
    engine.train(
        label_cfg("robust", swatches, folder, "LABELS.FILE", table, "LABELS.IMAGE_ROOT", swatches)
    )
    return str(folder)


def test_images_are_labelled_under_the_names_that_they_were_given(
    swatches, run, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(swatches / "images/test/red-plain", "new")
    shutil.copy(swatches / "images/test/blue-bands/0.png", "=cmd().png")
    assert main(["predict", "=cmd().png", "new", "--run", run, "TEST.IMS_PER_BATCH", "2"]) == 0
    header, *rows = read_rows(tmp_path / "predictions.csv")
    assert header == ["image", "banded", "banded_confidence", "red", "red_confidence", "unfamiliar"]
    assert [(row[0], row[1], row[3]) for row in rows] == [
        ("'=cmd().png", "1", "-1"),
        *((f"new/{number}.png", "-1", "1") for number in range(4)),
    ]
    assert all(0.5 < float(row[2]) <= 1 for row in rows)


def test_a_users_table_is_never_overwritten(swatches, run, tmp_path, capsys):
    table = shutil.copy(swatches / "labels.csv", tmp_path)
    assert main(["predict", str(swatches / "images/val"), "--run", run, "--output", table]) == 2
    assert "holds no predictions" in capsys.readouterr().err
    assert read_rows(tmp_path / "labels.csv") == read_rows(swatches / "labels.csv")


def test_a_missing_image_is_named_and_nothing_is_written(run, tmp_path, capsys):
    assert main(["predict", "gone.png", "--run", run, "--output", str(tmp_path / "out.csv")]) == 2
    assert "gone.png" in capsys.readouterr().err and not list(tmp_path.iterdir())


def test_a_scene_gets_a_row_for_each_object(tmp_path):
    output = tmp_path / "out.csv"
    command = ["predict", "shipped://example.png", "--run", "shipped://learner.pth"]
    assert main([*command, "--output", str(output)]) == 0
    found = read_table(output, ["image"]).columns
    assert len(found["x0"]) > 2 and set(found["shape"]) <= {"cube", "sphere", "cylinder"}
    assert all(float(a) < float(b) for a, b in zip(found["x0"], found["x1"], strict=True))


def test_a_label_run_answers_questions(swatches, run, capsys):
    image = str(swatches / "images/test/red-plain/0.png")
    assert main(["ask", image, "What is the red of the object?", "--run", run, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["answer"] == "red=1"


def test_a_study_sets_methods_side_by_side_in_every_format(swatches, tmp_path, capsys):
    study = tmp_path / "study.yaml"
    study.write_text(
        "METRICS: [accuracy, worst_group.accuracy]\nVARIANTS:\n"
        "  '=plain_1': {CONFIG: labels/erm.yaml, NOTE: 100% & more}\n"
        "  balanced: {CONFIG: labels/balanced.yaml}\n"
    )
    assert main(["study", "--config-file", str(study), *label_overrides(swatches, tmp_path)]) == 0
    assert "| accuracy | worst_group.accuracy | Note |" in capsys.readouterr().out
    cell = json.loads((tmp_path / "study.json").read_text())["cells"][0]
    row = [
        "'=plain_1",
        "labels_test",
        "accuracy",
        str(cell["mean"]),
        "",
        "",
        "",
        "1",
        "100% & more",
    ]
    assert read_rows(tmp_path / "study.csv")[1] == row
    latex = (tmp_path / "study.tex").read_text()
    assert rf"=plain\_1 & {cell['mean']:.2f} & " in latex and r"100\% \& more \\" in latex


@pytest.mark.parametrize("text", ["=1+1", "+x", "-x", "@SUM(A1)", "-1+1"])
def test_text_stays_text_in_a_spreadsheet_and_reads_back(tmp_path, text):
    write_csv(tmp_path / "a.csv", ["a", "b"], [[text, "-1"]])
    assert read_rows(tmp_path / "a.csv")[1] == [f"'{text}", "-1"]
    assert read_table(tmp_path / "a.csv", ["a"]).columns == {"a": [text], "b": ["-1"]}
