import csv
import html
import json
import random
import shutil
from pathlib import Path

import pytest
from PIL import Image

import vsa
from vsa.cli import main

SUGGESTED = {"red": "circle", "blue": "square"}
FIGURES = ("objects", "seen", "unseen", "groups", "worst_group", "suggested_errors", "problems")


@pytest.fixture
def lazy(tied):
    """The predictions of a model that reads the shape off the colour."""
    return [
        {"image": r["image"], "color": r["color"], "shape": SUGGESTED[r["color"]]} for r in tied
    ]


@pytest.fixture
def audit(written, tmp_path):
    def run(rows, labels="labels.csv", **arguments):
        results = vsa.audit(
            labels, predictions=written(tmp_path / "said.csv", rows), leaks=False, **arguments
        )
        return {key: results.get(key) for key in FIGURES}

    return run


def test_a_model_that_follows_the_tie_fails_on_exactly_the_rare_groups(tied, lazy, audit):
    results, odd = audit(lazy), sum(row["shape"] != SUGGESTED[row["color"]] for row in tied)
    assert (results["seen"]["accuracy"], results["seen"]["count"]) == (100, len(tied) - odd)
    assert (results["unseen"]["accuracy"], results["unseen"]["count"]) == (0, odd)
    assert [(e["attribute"], e["share"]) for e in results["suggested_errors"]] == [("shape", 100)]
    assert results["problems"] == {}


@pytest.mark.parametrize(
    "rename",
    [
        str.upper,
        lambda n: n.replace("/", "\\"),
        lambda n: Path(n).name,
        lambda n: f"/else/where/{n}",
    ],
)
def test_order_case_and_the_start_of_a_path_change_nothing(lazy, audit, rename):
    rows = [
        {k.title(): rename(v) if k == "image" else v.upper() for k, v in r.items()} for r in lazy
    ]
    random.Random(0).shuffle(rows)
    assert audit(rows) == audit(lazy)


def test_every_faulty_row_is_counted_and_named_in_any_order(tied, audit):
    rows = [{key: row[key] for key in ("image", "color", "shape")} for row in tied]
    missing, rows[0]["shape"] = rows.pop(), "blob"
    rows += [rows[1], rows[2] | {"color": "", "shape": "circle"}, rows[3] | {"image": "other.png"}]
    results = audit(rows)
    assert results == audit(rows[::-1])
    assert results["objects"]["accuracy"] == 100 * 77 / 80
    assert {kind: entry["examples"] for kind, entry in results["problems"].items()} == {
        "extra_rows": ["other.png"],
        "missing_rows": [missing["image"]],
        "repeated_rows": [rows[1]["image"], rows[2]["image"]],
        "conflicting_rows": [rows[2]["image"]],
        "unknown_concepts": ["color ''", "shape 'blob'"],
    }


def test_a_name_that_fits_two_images_is_matched_to_neither(written, audit, tmp_path):
    rows = [{"image": name, "y": y} for y, name in enumerate(["a/0.png", "b/0.png", "b/1.png"])]
    said = [
        {"image": "0.png", "y": 0},
        {"image": "c/1.png", "y": 2},
        {"image": "B/0.png", "y": 1.0},
    ]
    results = audit(said, written(tmp_path / "labels.csv", rows))
    assert results["problems"]["extra_rows"]["examples"] == ["0.png", "c/1.png"]
    assert [group["accuracy"] for group in results["groups"]] == [0, 100, 0]


def test_the_objects_of_a_scene_are_matched_by_their_boxes(audit, tmp_path):
    (scenes := tmp_path / "scenes").mkdir()
    Image.new("RGB", (200, 100)).save(scenes / "a.png")
    (scenes / "classes.txt").write_text("cat\ndog\n")
    (scenes / "a.txt").write_text("0 0.25 0.5 0.2 0.4\n1 0.75 0.5 0.2 0.4\n")
    rows = [
        {"image": "a.png", "class": "dog", "x0": x, "y0": 30, "x1": x + 40, "y1": 70}
        for x in (132, 80, 28)
    ]
    results = audit(rows, scenes)
    assert [(g["group"]["class"], g["accuracy"]) for g in results["groups"]] == [
        ("cat", 0),
        ("dog", 100),
    ]
    assert list(results["problems"]) == ["extra_rows"]
    with pytest.raises(vsa.UserError, match="needs its box"):
        audit([{"image": "a.png", "class": "dog"}], scenes)


def test_the_report_opens_with_the_findings_and_keeps_markup_as_text(
    lazy, written, tmp_path, capsys
):
    lazy[0]["shape"] = "<script>"
    said = written(tmp_path / "said.csv", lazy)
    assert main(["audit", "labels.csv", "--predictions", str(said), "--output", str(tmp_path)]) == 0
    page, printed = (tmp_path / "report.html").read_text(), capsys.readouterr().out
    opening = html.unescape(page[: page.index("</section>")])
    for finding in json.loads((tmp_path / "audit.json").read_text())["findings"]:
        assert finding["text"] in opening and finding["text"] in printed
    assert "leans on the bias" in opening and "labels/robust.yaml" in opening
    assert "<script>" in opening and "<script>" not in page
    assert page.count("<figcaption>shape: ") >= 12


@pytest.mark.parametrize(
    ("content", "flags", "cause"),
    [
        ("image,size\nimages/Shape_200.png,big", [], "a column for at least one of color, shape"),
        ("image,shape\nnone.png,circle", [], "names a labelled image"),
        ("image,shape\n", [], "names a labelled image"),
        ("image,shape\nimages/Shape_200.png,circle", ["--split", "val"], "No object is in"),
        ("image,shape\nimages/Shape_200.png,circle", ["--limit", "3"], "is for --model"),
    ],
)
def test_input_that_cannot_be_used_is_refused(tied, tmp_path, capsys, content, flags, cause):
    (said := tmp_path / "said.csv").write_text(content)
    command = ["audit", "labels.csv", "--predictions", str(said), "--output", str(tmp_path / "out")]
    assert main([*command, *flags]) == 2
    assert cause in capsys.readouterr().err and not list(tmp_path.glob("out/*"))


@pytest.mark.parametrize("name", ["report.html", "audit.json"])
def test_another_file_is_not_overwritten(tied, tmp_path, name):
    (tmp_path / name).write_text("[1]")
    assert main(["audit", "labels.csv", "--output", str(tmp_path)]) == 2
    assert (tmp_path / name).read_text() == "[1]"


def test_an_attribute_without_a_column_is_said_to_be_unpredicted(lazy, written, tmp_path):
    said = written(tmp_path / "said.csv", [{"colour": row.pop("color")} | row for row in lazy])
    results = vsa.audit("labels.csv", predictions=said, leaks=False)
    assert "does not predict color" in results["findings"][0]["text"]
    assert len(results["groups"]) == 4


def test_each_attribute_has_its_own_figure_and_headline(tied, lazy, written, tmp_path):
    results = vsa.audit(
        "labels.csv", predictions=written(tmp_path / "said.csv", lazy), output=tmp_path, leaks=False
    )
    shape = 100 * sum(row["shape"] == SUGGESTED[row["color"]] for row in tied) / len(tied)
    assert {k: v["accuracy"] for k, v in results["each_attribute"].items()} == {
        "color": 100,
        "shape": shape,
    }
    assert f"on color, {shape:.1f}% of 80" in results["findings"][0]["text"]
    page = (tmp_path / "report.html").read_text()
    assert "% right on shape" in page and "% right in all" not in page


def test_a_column_of_predictions_goes_before_a_copy_of_the_truth(tied, audit, written, tmp_path):
    rows = [
        {"id": Path(r["image"]).stem, "shape": r["shape"], "prediction": "circle"} for r in tied
    ]
    assert audit(rows, attributes="shape")["objects"]["accuracy"] == 50


@pytest.mark.parametrize("scale", [1, 1 / 64])
def test_a_stray_detection_does_not_spoil_an_image_s_only_object(audit, written, tmp_path, scale):
    def row(number, kind, start, scale=1):
        corners = dict(
            zip(("x0", "y0", "x1", "y1"), [start, start, start + 20, start + 20], strict=True)
        )
        return {"image": f"{number}.png", "kind": kind} | {k: v * scale for k, v in corners.items()}

    for number in (0, 1):
        Image.new("RGB", (64, 64)).save(tmp_path / f"{number}.png")
    labels = written(tmp_path / "labels.csv", [row(0, "cat", 0), row(1, "dog", 0)])
    said = [row(0, "cat", 0, scale), row(0, "dog", 40, scale), row(1, "dog", 40, scale)]
    assert [group["accuracy"] for group in audit(said, labels)["groups"]] == [100, 0]


@pytest.mark.parametrize("cause", ["Training lacks the color pink", "under two labels"])
def test_errors_with_another_cause_are_named_and_not_called_bias(tied, written, tmp_path, cause):
    """Every error is on a combination that the tied training data lacks or has rarely."""
    with Path("labels.csv").open() as stream:
        rows = [row | {"image": Path(row["image"]).resolve()} for row in csv.DictReader(stream)]
    usual = [row for row in rows[160:] if row["shape"] == SUGGESTED[row["color"]]]
    said, odd = [dict(row) for row in rows[160:]], []
    for number, row in enumerate(usual):
        if "pink" in cause:
            row["color"] = "pink" if number % 2 else row["color"]
        else:
            copy = shutil.copy(row["image"], tmp_path / f"{number}.png")
            said.append(row | {"image": copy})
            odd.append(row | {"image": copy, "color": "red" if row["color"] == "blue" else "blue"})
    labels, predictions = written(tmp_path / "a.csv", rows + odd), written(tmp_path / "b.csv", said)
    results = vsa.audit(labels, predictions=predictions, leaks=False)
    text = " ".join([*(finding["text"] for finding in results["findings"]), *results["warnings"]])
    assert results["unseen"]["interval"][1] < results["seen"]["interval"][0]
    assert cause in text and "leans on the bias" not in text and not results["suggested_errors"]


@pytest.mark.parametrize(("errors", "needs_attention"), [(6, False), (12, True)])
def test_the_worst_of_many_groups_must_be_worse_than_chance_makes_it(
    written, tmp_path, errors, needs_attention
):
    rows = [{"image": f"{i}.png", "kind": i // 20} for i in range(2000)]
    wrong = {*range(errors), *range(20, 2000, 10)}
    said = [row | {"kind": (row["kind"] + (i in wrong)) % 100} for i, row in enumerate(rows)]
    labels, predictions = written(tmp_path / "a.csv", rows), written(tmp_path / "b.csv", said)
    results = vsa.audit(labels, predictions=predictions)
    assert results["worst_group"]["interval"][1] < results["objects"]["interval"][0]
    assert results["findings"][1]["needs_attention"] == needs_attention
