import json
import shutil

import pytest
from PIL import Image, ImageFilter

import vsa
from support import tiny_overrides
from vsa.cli import main


def found(results):
    return {(leak["attribute"], leak["cue"]): leak for leak in results["leaks"] if leak["found"]}


@pytest.mark.parametrize("ground", [1, 0.95, 0.5])
def test_a_planted_background_is_found_and_none_where_there_is_none(drawn, tmp_path, ground):
    drawn(tmp_path, ground=ground, test=0)
    leaks = found(vsa.audit(tmp_path / "labels.csv"))
    assert {a for a, cue in leaks if cue == "background"} == ({"shape"} if ground > 0.5 else set())
    if ground > 0.5:
        assert leaks["shape", "background"]["hint"].startswith("square has a redder")


def test_size_file_type_and_sharpness_are_found(drawn, written, tmp_path):
    rows = drawn(tmp_path, train=80, test=0)
    for row in rows:
        image = Image.open(tmp_path / row["image"])
        if row["color"] == "red":
            image, row["image"] = image.filter(ImageFilter.BLUR), f"{row['image']}.bmp"
        image.resize((32, 32 + 2 * (row["shape"] == "square")), 0).save(tmp_path / row["image"])
    leaks = found(vsa.audit(written(tmp_path / "labels.csv", rows)))
    assert {("shape", "image size"), ("color", "file type"), ("color", "sharpness")} <= set(leaks)
    assert not {("color", "image size"), ("shape", "file type")} & set(leaks)


def test_a_resized_copy_in_another_split_is_found_and_a_lost_image_is_named(
    drawn, written, tmp_path
):
    rows = drawn(tmp_path, train=40, test=20)
    Image.open(tmp_path / rows[3]["image"]).resize((96, 96), 0).save(
        tmp_path / "copy.jpg", quality=95
    )
    (tmp_path / rows[0]["image"]).unlink()
    rows.append(rows[3] | {"image": "copy.jpg", "split": "test"})
    results = vsa.audit(written(tmp_path / "labels.csv", rows))
    assert [entry["pairs"] for entry in results["duplicates"]] == [[["copy.jpg", rows[3]["image"]]]]
    assert results["problems"]["unreadable_images"]["count"] == 1
    assert rows[0]["image"] in results["warnings"][0]


def test_a_table_without_its_images_is_audited_and_says_so(tied, tmp_path, capsys):
    labels = shutil.copy("labels.csv", tmp_path)
    assert main(["audit", str(labels), "--output", str(tmp_path)]) == 0
    results = json.loads((tmp_path / "audit.json").read_text())
    assert results["dependence"][0]["rare"] == [["blue", "circle"], ["red", "square"]]
    assert results["leaks"] == [] and "images were not found" in capsys.readouterr().out


def test_exact_boxes_give_away_the_shape_of_rendered_objects():
    results = vsa.audit("rendered_trainA", "color,shape", overrides=tiny_overrides("unused"))
    assert ("shape", "box shape") in found(results)
    assert results["dependence"][0]["biased"]


@pytest.mark.acceptance
def test_white_stands_on_the_left_in_the_chess_photographs(test_data):
    results = vsa.audit(test_data / "chess", "color,piece")
    assert found(results)["color", "box position"]["hint"] == "white lies further left than black"
    assert ("color", "brightness") in found(results)
    assert all(entry["alike"] for entry in results["duplicates"])
