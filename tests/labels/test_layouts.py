"""Folders, lists and tables as people keep them."""

import json
import logging

import pytest

from label_files import config, counts, read, write
from vsa import UserError
from vsa.cli import main
from vsa.data import build_dataset
from vsa.labels import files_under

KINDS = ("cat", "dog")


def folders(root, *homes, inner=""):
    return write(root, [f"{home}/{kind}/{inner}0.png" for home in homes for kind in KINDS])


def each(*splits):
    return {f"{split} {kind}": splits.count(split) for split in splits for kind in KINDS}


@pytest.mark.parametrize(
    ("homes", "splits"),
    [
        (["seg_train/seg_train", "seg_test/seg_test"], ["train", "test"]),
        (["data/training_set", "data/test_set"], ["train", "test"]),
        (["Train_Alphabet", "Test_Alphabet"], ["train", "test"]),
        (["trainset/images", "testset/images"], ["train", "test"]),
        (["train", "eval"], ["train", "test"]),
        (["train", "eval", "test"], ["train", "val", "test"]),
        (["train", "dev", "test"], ["train", "val", "test"]),
        (["training", "validation", "evaluation"], ["train", "val", "test"]),
        (["train", "id_val", "id_test", "test"], ["train", "val", "test", "test"]),
        (["train", "test", "__MACOSX/train", ".ipynb_checkpoints"], ["train", "test"]),
    ],
)
def test_splits_are_known_under_other_names(tmp_path, homes, splits):
    assert counts(folders(tmp_path, *homes)) == each(*splits)


def test_a_folder_of_unclear_use_is_asked_about(tmp_path):
    folders(tmp_path, "train", "test", "extra")
    with pytest.raises(UserError, match=r'folder extra among.*LABELS.SPLITS "extra=test"'):
        read(tmp_path)
    assert counts(tmp_path, SPLITS="extra=train") == each("train", "train", "test")
    assert counts(tmp_path, SPLITS="extra=skip") == each("train", "test")


@pytest.mark.parametrize("homes", [("lernen", "pruefen"), ("field", "train")])
def test_folders_that_may_be_splits_or_classes_are_asked_about(tmp_path, homes):
    first, second = homes
    with pytest.raises(UserError, match="hold the same folders"):
        read(folders(tmp_path, *homes))
    assert counts(tmp_path, SPLITS=f"{first}=train,{second}=test") == each("train", "test")
    assert counts(tmp_path, PATTERN="*/{class}/*") == each("train", "train")
    assert read(tmp_path, PATTERN="{class}/*/*").concepts == {"class": homes}


def test_unlabelled_folders_are_left_out_and_a_test_split_is_drawn(tmp_path):
    write(tmp_path, [f"train/{kind}/{i}.png" for kind in KINDS for i in range(5)])
    write(tmp_path, ["test/0.png", "seg_pred/seg_pred/0.png", "preview.png"])
    table = read(tmp_path, TEST_SHARE=0.2)
    assert (len(table), table.drawn_splits, (table.splits == "test").sum()) == (10, ("test",), 2)


def test_containers_and_masks_are_no_classes(tmp_path):
    folders(folders(tmp_path, "train", inner="images/"), "train", inner="masks/")
    write(tmp_path, ["val/images/v0.png", "val/images/v1.png", "test/images/t.png"])
    write(tmp_path, {"val/val_annotations.txt": "v0.png\tdog\t0\t0\t9\t9\nv1.png\tcat\t0\t0\t9\t9"})
    assert counts(tmp_path) == each("train", "val")


def test_classes_may_be_named_like_containers_and_have_captions(tmp_path):
    kinds = ("mask", "photos", "train")
    names = [f"{kind}/{kind}_{i}" for kind in kinds for i in range(3)]
    write(write(tmp_path, [f"{n}.png" for n in names]), {f"{n}.txt": "A thing." for n in names})
    assert counts(tmp_path) == {f"train {kind}": 3 for kind in kinds}


@pytest.mark.parametrize(
    "lists",
    [
        {"meta/train.txt": "cat/0\ndog/0\n", "meta/test.txt": "cat/1\ndog/1\n"},
        {"a_train.txt": "x/cat/0.png 0\nx/dog/0.png 1", "a_test.txt": "cat/1.png 0\ndog/1.png 1"},
        {
            "images.txt": "1 cat/0.png\n2 cat/1.png\n3 dog/0.png\n4 dog/1.png",
            "train_test_split.txt": "1 1\n2 0\n3 1\n4 0",
            "classes.txt": "1 cat\n2 dog",
        },
    ],
)
def test_lists_beside_class_folders_give_the_splits(tmp_path, lists):
    write(write(tmp_path, [f"images/{kind}/{i}.png" for kind in KINDS for i in (0, 1)]), lists)
    table = read(tmp_path)
    assert (table.splits.tolist(), table.concepts["class"]) == (["train", "test"] * 2, KINDS)


def test_links_are_read_once_and_other_pictures_are_named(tmp_path, caplog):
    root, elsewhere = folders(tmp_path / "set", "."), write(tmp_path / "far", ["0.png"])
    write(root, {"cat/scan.pdf": ""})
    for name, target in ("again", root / "dog"), ("cat/loop", root), ("fox", elsewhere):
        (root / name).symlink_to(target)
    (elsewhere / "up").symlink_to(tmp_path)
    found = [path.relative_to(root).as_posix() for path in files_under(root, [".png"])]
    assert found == read(root).images == ["cat/0.png", "dog/0.png", "fox/0.png"]
    assert "skipped 1 files that are no images (.pdf), such as cat/scan.pdf" in caplog.text


@pytest.mark.parametrize(
    ("column", "cells", "splits"),
    [
        ("split", ["ｔｒａｉｎ", "id_val", "id_test", "test"], ["train", "val", "test", "test"]),
        (
            "Usage",
            ["Training", "Training", "PublicTest", "x_val"],
            ["train", "train", "test", "val"],
        ),
        ("is_valid", ["False", "False", "True", "True"], ["train", "train", "val", "val"]),
        ("is_training_image", "1100", ["train", "train", "test", "test"]),
        ("split", ["train", "train", "test", ""], ["train", "train", "test"]),
        ("split", ["", "", "test", "test"], ["train", "train", "test", "test"]),
    ],
)
def test_a_column_of_splits_is_known_by_its_cells(tmp_path, column, cells, splits):
    lines = [f"image,kind,{column}", *(f"{i}.png,{KINDS[i % 2]},{c}" for i, c in enumerate(cells))]
    table = read(write(tmp_path, {"a.csv": "\n".join(lines)}) / "a.csv")
    assert (table.splits.tolist(), [*table.concepts]) == (splits, ["kind"])


def test_two_columns_of_splits_are_asked_about(tmp_path):
    text = "image,kind,a,b\n0.png,cat,train,test\n1.png,dog,test,train"
    with pytest.raises(UserError, match=r"LABELS.SPLIT_COLUMN"):
        read(path := write(tmp_path, {"a.csv": text}) / "a.csv", TEST_SHARE=0.2)
    assert counts(path, SPLIT_COLUMN="b", ATTRIBUTES="kind") == {"test cat": 1, "train dog": 1}


def test_kaggle_s_tables_name_images_by_their_id(tmp_path):
    write(tmp_path, [f"{split}_images/{i}.jpg" for split in ("train", "test") for i in (1, 2)])
    tables = {"train.csv": "id,kind\n1,cat\n2,dog", "test.csv": "id\n1\n2"}
    write(tmp_path, tables | {"sample_submission.csv": "id,kind\n1,cat\n2,cat"})
    for path in (tmp_path, tmp_path / "train.csv"):
        assert read(path).images == ["train_images/1.jpg", "train_images/2.jpg"]
    with pytest.raises(UserError, match=r"1 fits both test_images/1\.jpg and train_images"):
        read((tmp_path / "train.csv").rename(tmp_path / "mine.csv"))


def test_one_hot_columns_are_one_class_and_other_flags_stay(tmp_path):
    table = "filename, Cat, Dog, Unlabeled\n0.jpg, 1, 0, 0\n1.jpg, 0, 1, 0\n2.jpg, 0, 0, 1"
    write(tmp_path, {f"{split}/_classes.csv": table for split in ("train", "valid")})
    assert counts(tmp_path) == {
        f"{s} {k}": 1 for s in ("train", "val") for k in ("Cat", "Dog", "?")
    }
    write(tmp_path, {"a.csv": "image,cat,dog\n0.jpg,1,1\n1.jpg,0,1\n2.jpg,1,0"})
    assert [*read(tmp_path / "a.csv").concepts] == [*KINDS]


def test_celeba_s_own_text_files(tmp_path):
    files = {
        "Anno/list_attr_celeba.txt": "2\nBald Male \n1.jpg -1  1\n2.jpg  1 -1\n",
        "Eval/list_eval_partition.txt": "2.jpg 2\n1.jpg 0\n",
    }
    write(write(tmp_path, files), ["Img/img_align_celeba/1.jpg", "Img/img_align_celeba/2.jpg"])
    for path in (tmp_path, tmp_path / "Anno/list_attr_celeba.txt"):
        assert counts(path) == {"train -1 1": 1, "test 1 -1": 1} and read(path).file(0).is_file()


def test_label_studio_s_choices_label_whole_images(tmp_path):
    def task(name, kind):
        result = [{"from_name": "Kind", "value": {"choices": [kind]}}]
        return {
            "data": {"image": f"/data/upload/1/cb0618f6-{name}"},
            "annotations": [{"result": result}],
        }

    tasks = json.dumps([task("a.png", "cat"), task("b.png", "dog")])
    write(tmp_path, {"a.png": None, "b.png": None, "export.json": tasks})
    assert counts(tmp_path / "export.json") == each("train")


def test_what_was_read_is_told_once_before_any_image_is(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    write(tmp_path, {f"{s}/{k}/0.png": "damaged" for s in ("train", "test") for k in KINDS})
    for name in ("labels_train", "labels_test"):
        with pytest.raises(UserError, match="Cannot read the image"):
            build_dataset(config(tmp_path, VAL_SHARE=0), name)
    assert caplog.text.count("train: 2 images; class: cat (1), dog (1)\n  test: 2 images") == 1


def test_the_audit_s_messages_name_its_own_flags(tmp_path, capsys):
    write(tmp_path, {"a.csv": "image,kind,site\n0.png,cat,x\n1.png,dog,x"})
    assert main(["audit", str(tmp_path / "a.csv"), "--output", str(tmp_path / "out")]) == 2
    assert "--attributes" in (said := capsys.readouterr().err) and "LABELS." not in said
