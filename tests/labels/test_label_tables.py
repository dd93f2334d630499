"""Every kind of label file gives the same table, and a faulty one a clear message."""

import json
import random
import shutil
from collections import Counter

import numpy as np
import pytest
from PIL import Image

from label_files import config
from photographs import CHAIN, read_rows, write_rows
from vsa import UserError
from vsa.data import build_dataset, read_labels
from vsa.modeling import build_parser

BOXES = {"a.png": [("black-pawn", (4, 2, 12, 10)), ("white-king", (20, 4, 36, 16))]}
BOXES["b.png"] = [("white-pawn", (0, 0, 10, 20))]
SIZE = (40, 20)


def content(path, **keys):
    """Each row's file, split and labels, in an order of its own."""
    table = read_labels(config(path, **keys))
    return sorted(
        (
            str(table.file(row).resolve()),
            str(table.splits[row]),
            *(
                concepts[code] if code >= 0 else ""
                for concepts, code in zip(table.concepts.values(), codes, strict=True)
            ),
        )
        for row, codes in enumerate(table.codes)
    )


@pytest.fixture
def rows(swatches):
    """The clean table with absolute paths, so that it can be saved anywhere."""
    header, *body = read_rows(swatches / "labels.csv")
    return [header, *([str(swatches / row[0]), *row[1:]] for row in body)]


@pytest.fixture(scope="module")
def clean(swatches):
    return content(swatches / "labels.csv")


def test_the_clean_table_is_read_as_written(swatches, clean):
    body = read_rows(swatches / "labels.csv")[1:]
    assert clean == sorted((str((swatches / image).resolve()), *rest) for image, *rest in body)


def test_a_spreadsheets_export_gives_the_same_table(rows, clean, tmp_path):
    lines = [
        ";".join(f" {c.upper() if i == 1 or row is rows[0] else c} " for i, c in enumerate(row))
        + ";;"
        for row in rows
    ]
    text = "\r\n".join(
        ["sep=;", "My swatches;;;", ";;;", *lines[:9], ";;;", lines[0], *lines[9:], ""]
    )
    (tmp_path / "labels.csv").write_bytes(text.encode("utf-8-sig"))
    assert content(tmp_path / "labels.csv") == clean


@pytest.mark.parametrize(
    "keys",
    [
        {"ATTRIBUTES": "color,pattern"},
        {"PATTERN": "{color}-{pattern}"},
        {"PATTERN": "{split}/{color}-{pattern}/*.png"},
    ],
)
def test_folder_names_give_the_same_table(swatches, clean, keys):
    assert content(swatches / "images", **keys) == clean


def test_class_folders_need_no_key_and_a_pattern_can_drop_a_plural(tmp_path, caplog):
    for name in ("1-cat", "2-cats", "2-dogs"):
        (tmp_path / name).mkdir()
        for file in ("x.jpg", "y.JPG", "._x.jpg", "notes.txt"):
            (tmp_path / name / file).touch()
    assert read_labels(config(tmp_path)).concepts == {"class": ("1-cat", "2-cats", "2-dogs")}
    table = read_labels(config(tmp_path, PATTERN="{n}-{kind}s?"))
    assert (table.concepts, len(table)) == ({"n": ("1", "2"), "kind": ("cat", "dog")}, 6)
    read_labels(config(tmp_path, PATTERN="{n}-{kind}"))
    assert "both 'cat' and its plural" in caplog.text


@pytest.mark.parametrize("image_column", ["img_filename", "filename"])
def test_waterbirds_and_subpopbench_tables_come_as_they_are(rows, tmp_path, image_column):
    numbered = [
        [
            n,
            image,
            int(color == "red"),
            ["train", "val", "test"].index(split),
            int(pattern == "plain"),
        ]
        for n, (image, split, color, pattern) in enumerate(rows[1:])
    ]
    header = ["img_id", image_column, "y", "split", "place"]
    cfg = config(write_rows(tmp_path / "metadata.csv", [header, *numbered]), ATTRIBUTES="y,place")
    dataset = build_dataset(cfg, "labels_val")
    assert dataset.labels().hierarchy == {"y": ["y=0", "y=1"], "place": ["place=0", "place=1"]}
    assert Counter(q.answer for q in dataset.questions) == {
        "y=0": 18,
        "y=1": 9,
        "place=0": 18,
        "place=1": 9,
    }
    cfg.LABELS.HOLD_OUT = [["1", "0"]]
    assert len(build_dataset(cfg, "labels_val")) == 27 - 6


def test_celebas_tables_come_as_they_are(tmp_path):
    (home := tmp_path / "img_align_celeba/img_align_celeba").mkdir(parents=True)
    labels = [
        ["image_id", "Blond_Hair", "Male"],
        ["1.jpg", -1, 1],
        ["2.jpg", 1, -1],
        ["3.jpg", 1, 1],
    ]
    write_rows(
        tmp_path / "list_eval_partition.csv",
        [["image_id", "partition"], ["3.jpg", 2], ["2.jpg", 1], ["1.jpg", 0]],
    )
    assert content(write_rows(tmp_path / "list_attr_celeba.csv", labels)) == [
        (str(home / "1.jpg"), "train", "-1", "1"),
        (str(home / "2.jpg"), "val", "1", "-1"),
        (str(home / "3.jpg"), "test", "1", "1"),
    ]


def test_an_image_folder_takes_its_splits_from_its_folders(swatches, clean, tmp_path):
    root = shutil.copytree(swatches / "images", tmp_path / "train" / "data")
    for split in ("train", "val", "test"):
        body = [r for r in read_rows(swatches / "labels.csv") if r[1] == split]
        lines = [[image.split("/", 2)[2], *labels] for image, _, *labels in body]
        write_rows(root / split / "metadata.csv", [["file_name", "color", "pattern"], *lines])
    moved = [(file.replace(str(swatches / "images"), str(root)), *rest) for file, *rest in clean]
    assert content(root) == moved


def write_coco(folder):
    names = sorted({name for objects in BOXES.values() for name, _ in objects})
    annotations = [
        {"image_id": image, "category_id": names.index(name), "bbox": [x0, y0, x1 - x0, y1 - y0]}
        for image, objects in BOXES.items()
        for name, (x0, y0, x1, y1) in objects
    ]
    images = [{"id": image, "file_name": image} for image in BOXES]
    categories = [{"id": number, "name": name} for number, name in enumerate(names)]
    whole = {"images": images, "annotations": annotations, "categories": categories}
    (folder / "images/_annotations.coco.json").write_text(json.dumps(whole))


def write_yolo(folder):
    names = sorted({name for objects in BOXES.values() for name, _ in objects})
    (folder / "data.yaml").write_text(f"names: {names}\ntrain: D:/elsewhere")
    (folder / "labels").mkdir()
    for image, objects in BOXES.items():
        lines = [
            f"{names.index(name)} {(x0 + x1) / 80} {(y0 + y1) / 40} "
            f"{(x1 - x0) / 40} {(y1 - y0) / 20}"
            for name, (x0, y0, x1, y1) in objects
        ]
        (folder / "labels" / image.replace("png", "txt")).write_text("\n".join(lines))


def write_voc(folder):
    for image, objects in BOXES.items():
        box = "<bndbox><xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax></bndbox>"
        parts = (f"<object><name>{name}</name>{box.format(*at)}</object>" for name, at in objects)
        (folder / image.replace("png", "xml")).write_text(
            f"<annotation>{''.join(parts)}</annotation>"
        )


def write_labelimg(folder):
    write_yolo(folder)
    (folder / "data.yaml").unlink()
    (folder / "labels/classes.txt").write_text("black-pawn\nwhite-king\nwhite-pawn\n")


def write_keypoints(folder):
    write_yolo(folder)
    (folder / "data.yaml").write_text((folder / "data.yaml").read_text() + "\nkpt_shape: [1, 2]")
    for path in (folder / "labels").iterdir():
        path.write_text("".join(f"{line} 0.9 0.9\n" for line in path.read_text().splitlines()))


def write_cvat(folder):
    write_coco(folder)
    (folder / "annotations").mkdir()
    (folder / "images/_annotations.coco.json").rename(folder / "annotations/instances_default.json")


def write_corners(folder):
    rows = [[f"images/{i}", *name.split("-"), *box] for i in BOXES for name, box in BOXES[i]]
    header = ["filename", "color", "piece", "xmin", "ymin", "xmax", "ymax"]
    write_rows(folder / "labels.csv", [header, *rows])


def scenes(folder, write):
    (folder / "images").mkdir()
    for shade, image in enumerate(BOXES):
        Image.new("L", SIZE, shade).save(folder / "images" / image)
    write(folder)
    return config(folder, ATTRIBUTES="color,piece", VAL_SHARE=0, TEST_SHARE=0)


@pytest.mark.parametrize(
    "write",
    [write_coco, write_cvat, write_yolo, write_labelimg, write_keypoints, write_voc, write_corners],
)
def test_each_format_of_boxes_gives_the_same_objects(tmp_path, write):
    dataset = build_dataset(scenes(tmp_path, write), "labels_train")
    found = [
        (dataset.image_name(i), "-".join(labels.values()), tuple(dataset.boxes(i)[0].round(3)))
        for i, [labels] in enumerate(dataset.labels().objects)
    ]
    assert found == [(f"images/{i}", *each) for i, objects in BOXES.items() for each in objects]


def test_yolos_lists_give_the_splits(tmp_path):
    cfg = scenes(tmp_path, write_yolo)
    (tmp_path / "train.txt").write_text("./images/a.png\n")
    (tmp_path / "val.txt").write_text("D:\\data\\images\\b.png\n")
    assert read_labels(cfg).splits.tolist() == ["train", "train", "val"]


@pytest.mark.parametrize(
    ("folders", "expected"),
    [
        (
            ["car", "train", "valid", "van"],
            [("train", name) for name in ("car", "train", "valid", "van")],
        ),
        (["dev1", "dev2"], [("train", "dev1"), ("train", "dev2")]),
        (["test/all/cat/day1", "test/all/dog/day2"], [("train", "cat"), ("train", "dog")]),
        (["train/car", "val2017/train"], [("train", "car"), ("val", "train")]),
    ],
)
def test_folders_are_splits_only_where_they_are_not_classes(tmp_path, folders, expected):
    for folder in folders:
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "x.jfif").touch()
    assert [row[1:] for row in content(tmp_path, VAL_SHARE=0, TEST_SHARE=0)] == expected


def test_another_machines_paths_are_found_under_the_root(swatches, clean, tmp_path):
    header, *body = read_rows(swatches / "labels.csv")
    moved = [["C:\\Users\\me\\" + row[0].replace("/", "\\"), *row[1:]] for row in body]
    assert content(write_rows(tmp_path / "a.csv", [header, *moved]), IMAGE_ROOT=swatches) == clean


def test_training_images_in_the_test_split_are_warned_of(rows, tmp_path, caplog):
    rows.append([rows[1][0], "test", *rows[1][2:]])
    build_dataset(config(write_rows(tmp_path / "labels.csv", rows)), "labels_test")
    assert "1 images of the split test" in caplog.text


def test_generated_questions_have_the_answers_and_programs_that_their_words_say(test_data):
    cfg = config(test_data / "chess", ATTRIBUTES="color,piece")
    dataset = build_dataset(cfg, "labels_scenes_test")
    parser, objects = build_parser(cfg, dataset.vocabulary), dataset.labels().objects

    def run(step, program, labels, x):
        inputs = [run(program.steps[i], program, labels, x) for i in step.inputs]
        way = -x if step.argument == "left" else x
        return {
            "scene": lambda: [*range(len(labels))],
            "filter": lambda s: [i for i in s if step.argument in labels[i].values()],
            "unique": lambda s: np.squeeze(s).item(),
            "most": lambda s: [max(s, key=way.__getitem__)],
            "relate": lambda i: np.flatnonzero(way > way[i]).tolist(),
            "count": lambda s: str(len(s)),
            "exist": lambda s: "yes" if s else "no",
            "query": lambda i: labels[i][step.argument],
        }[step.operation](*inputs)

    asked = list(dataset.questions)[::4]
    assert {question.program.steps[-1].operation for question in asked} == {
        "count",
        "exist",
        "query",
    }
    for _, image, text, program, answer in asked:
        x = dataset.boxes(image)[:, [0, 2]].mean(1)
        for reading in (program, parser.parse(text)):
            assert run(reading.steps[-1], reading, objects[image], x) == answer, text


def test_missing_splits_are_drawn_whatever_the_order_of_the_rows(rows, tmp_path):
    header, *body = (
        [image.replace(f"/{s}/", f"/{s[::-1]}/"), *labels] for image, s, *labels in rows
    )
    first = content(write_rows(tmp_path / "a.csv", [header, *body]))
    random.Random(0).shuffle(body)
    assert content(write_rows(tmp_path / "b.csv", [header, *body])) == first
    assert Counter(row[1] for row in first) == {"train": 120, "val": 17, "test": 34}


def test_held_out_combinations_stay_in_the_test_split_only(swatches, clean):
    kept = content(swatches / "labels.csv", HOLD_OUT=CHAIN)
    assert kept == [row for row in clean if row[1] == "test" or list(row[2:]) not in CHAIN]
    assert content(swatches / "labels.csv", HOLD_OUT=",".join(map(" ".join, CHAIN))) == kept
    assert 15 < len(content(swatches / "labels.csv", HOLD_OUT=CHAIN, KEEP=0.5)) - len(kept) < 45


def test_a_missing_label_costs_only_its_own_question(rows, tmp_path):
    rows[1][2], rows[2][3], rows[3][2:] = "", "#N/A", ["NaN", "#DIV/0!"]
    dataset = build_dataset(config(write_rows(tmp_path / "labels.csv", rows)), "labels_train")
    assert (len(dataset), len(dataset.questions)) == (107, 2 * 107 - 2)


def test_a_whole_number_has_one_spelling(tmp_path):
    cells = ["2", "2.0", "2,00", "2.00E+00", "−1", "-1", "2.5"]
    table = write_rows(tmp_path / "labels.csv", [["image", "n"], *enumerate(cells)])
    assert read_labels(config(table)).concepts == {"n": ("-1", "2", "2.5")}


def change(column, value, only=None):
    def apply(rows):
        for number, row in enumerate(rows[1:]):
            if only in (None, number):
                row[column] = value.format(number)

    return apply


@pytest.mark.parametrize(
    ("edit", "keys", "message"),
    [
        (change(0, "gone.png", 3), {}, r"gone\.png.* 1 of 108 images"),
        (change(0, "", 3), {}, "line 5 names no image"),
        (change(1, "tets", 3), {}, "line 5 has the split 'tets'"),
        (change(2, "red"), {}, "'color' has only the value 'red'"),
        (change(2, "tone {}"), {}, "'color' has 171 different values"),
        (lambda rows: rows[0].__setitem__(0, "foto"), {}, "column image.*LABELS.IMAGE_COLUMN"),
        (len, {"ATTRIBUTES": "colour"}, "no column 'colour'. Did you mean color"),
        (len, {"HOLD_OUT": [["red", "strips"]]}, "'strips' is no label. Did you mean stripes"),
        (len, {"HOLD_OUT": [["red", "blue"]]}, "concepts of different attributes"),
        (len, {"PATTERN": "{a}+{b}"}, "fits no class name or path"),
    ],
)
def test_a_fault_is_named(rows, tmp_path, edit, keys, message):
    edit(rows)
    with pytest.raises(UserError, match=message):
        build_dataset(config(write_rows(tmp_path / "labels.csv", rows), **keys), "labels_train")
