"""Boxes as each format's own tools read them. Every image is 40 by 20 pixels."""

import json
from types import SimpleNamespace

import numpy as np
import pytest

from label_files import config, counts, objects, read, write
from vsa import UserError
from vsa.data import build_dataset
from vsa.evaluation.detection import DetectionEvaluator, ImageRecord
from vsa.structures import Detections

EXPECTED = [("a.png", "nut", [4, 2, 12, 10]), ("a.png", "bolt", [20, 4, 36, 16])]
CVAT_BOX = (
    '<box {} xtl="{}" ytl="{}" xbr="{}" ybr="{}"><attribute name="Color">{}</attribute></box>'
)


def voc(*boxes):
    corners = "<xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax>"
    parts = (
        f"<object><name>{name}</name><difficult>{hard}</difficult>"
        f"<bndbox>{corners.format(*box)}</bndbox></object>"
        for name, hard, *box in boxes
    )
    return f"<annotation>{''.join(parts)}</annotation>"


def coco(*more, boxes=([4, 2, 8, 8], [20, 4, 16, 12])):
    listed = [{"image_id": 1, "category_id": i, "bbox": box} for i, box in enumerate(boxes)]
    kinds = [{"id": 0, "name": "nut"}, {"id": 1, "name": "bolt"}]
    images = [{"id": 1, "file_name": "a.png"}]
    return json.dumps({"images": images, "annotations": [*listed, *more], "categories": kinds})


def studio(name, *box, **more):
    value = dict(zip(("x", "y", "width", "height"), box, strict=True)) | {"rectanglelabels": [name]}
    return {"id": name, "original_width": 40, "original_height": 20, "value": value | more}


FORMATS = {
    "voc from 1": {"a.xml": voc(("nut", 0, 5, 3, 12, 10), ("bolt", 0, 21, 5, 36, 16))},
    "shares": {
        "labels.csv": "image,class,x0,y0,x1,y1\na.png,nut,.1,.1,.3,.5\na.png,bolt,.5,.2,.9,.8"
    },
    "sizes": {"labels.csv": "image,class,x,y,w,h\na.png,nut,4,2,8,8\na.png,bolt,20,4,16,12"},
    "centres": {
        "labels.csv": "image,class,x_center,y_center,width,height\n"
        "a.png,nut,.2,.3,.2,.4\na.png,bolt,.7,.5,.4,.6"
    },
    "tensorflow": {
        "_annotations.csv": "filename,width,height,class,xmin,ymin,xmax,ymax\n"
        "a.png,40,20,nut,4,2,12,10\na.png,40,20,bolt,20,4,36,16"
    },
    "hugging face": {
        "metadata.jsonl": json.dumps(
            {
                "file_name": "a.png",
                "objects": {"bbox": [[4, 2, 8, 8], [20, 4, 16, 12]], "category": ["nut", "bolt"]},
            }
        )
    },
    "poses": {
        "classes.txt": "nut\nbolt",
        "a.txt": "0 .2 .3 .2 .4 .2 .3 2 0 0 0\n1 .7 .5 .4 .6 .7 .5 1 .6 .4 2",
    },
    "cvat": {
        "annotations.xml": '<annotations><image name="a.png" width="40" height="20">'
        '<polygon label="nut" points="4,2;12,2;8,10"/>'
        + CVAT_BOX.format('label="bolt" rotation="90"', 22, 2, 34, 18, "red")
        + "</image></annotations>"
    },
    "label studio": {
        "export.json": json.dumps(
            [
                {
                    "data": {"image": "/data/a.png"},
                    "annotations": [
                        {
                            "result": [
                                studio("nut", 10, 10, 20, 40),
                                studio("bolt", 90, 20, 30, 80, rotation=90),
                            ]
                        }
                    ],
                }
            ]
        )
    },
    "labelme": {
        "a.json": json.dumps(
            {
                "imagePath": "a.png",
                "shapes": [
                    {"label": "nut", "shape_type": "circle", "points": [[8, 6], [8, 10]]},
                    {"label": "bolt", "points": [[36, 4], [20, 16]]},
                ],
            }
        )
    },
    "coco's own folder": {
        "instances_train2017.json": coco(),
        "person_keypoints_train2017.json": coco(boxes=[[4, 2, 8, 8]]),
        "captions_train2017.json": coco({"image_id": 1, "caption": "A nut."}, boxes=[]),
    },
    "coco twice": {"all.json": coco(), "train.json": coco()},
}


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_gives_the_same_objects(tmp_path, name):
    assert objects(write(tmp_path, {"a.png": None} | FORMATS[name])) == EXPECTED


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.json": coco(boxes=[[0.1, 0.1, 0.2, 0.4], [0, 0, 1, 1]])}, "not shares"),
        ({"labels.csv": "image,c,x,y,w,h\na.png,nut,.2,.3,.2,.4"}, "the centre or the left edge"),
        ({"classes.txt": "nut", "a.txt": "0 .2 .3 .2 .4 .2 .3 .25 .35"}, "kpt_shape"),
        ({"metadata.jsonl": '{"file_name": "a.png", "objects": {"bbox": [[1]]}}'}, "line 1.*bbox"),
        ({"a.xml": '<annotations><image name="gone.png"/></annotations>'}, "gone.png"),
    ],
)
def test_unclear_geometry_is_refused(tmp_path, files, message):
    with pytest.raises(UserError, match=message):
        read(write(tmp_path, {"a.png": None} | files))


def test_a_cvat_video_has_attributes_and_a_source_for_each_track(tmp_path):
    def track(kind, color, *frames):
        states = (f'frame="{n}" outside="{int(n == frames[-1])}"' for n in frames)
        boxes = "".join(CVAT_BOX.format(state, 4, 2, 12, 10, color) for state in states)
        return f'<track label="{kind}">{boxes}</track>'

    text = f"<annotations>{track('nut', 'Red', 0, 1, 2)}{track('bolt', 'Blue', 2, 3)}</annotations>"
    write(
        write(tmp_path, {"annotations.xml": text}), [f"images/frame_00000{n}.PNG" for n in range(4)]
    )
    found = objects(path := tmp_path / "annotations.xml", ATTRIBUTES="class,color")
    assert [(name[11], kind) for name, kind, _ in found] == [
        ("0", "nut Red"),
        ("1", "nut Red"),
        ("2", "bolt Blue"),
    ]
    assert read(path).sources.tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    "files",
    [
        {"a.json": coco({"image_id": 1, "category_id": 0, "bbox": [0, 11, 18, 9], "iscrowd": 1})},
        {
            "a.xml": voc(
                ("nut", 0, 4, 2, 12, 10), ("bolt", 0, 20, 4, 36, 16), ("nut", 1, 0, 11, 18, 20)
            )
        },
    ],
)
def test_a_detection_of_a_crowd_or_a_difficult_object_is_not_scored(tmp_path, files):
    assert objects(write(tmp_path, {"a.png": None} | files)) == EXPECTED
    dataset = build_dataset(config(tmp_path, VAL_SHARE=0, TEST_SHARE=0), "labels_scenes_train")
    boxes = np.float32([[1, 12, 17, 19], *dataset.boxes(0), [30, 0, 40, 3]])
    found, true = (
        Detections(b, np.zeros(len(b), int), np.linspace(1, 0.6, len(b)))
        for b in (boxes, boxes[1:3])
    )
    model = SimpleNamespace(class_names=["object"], detector=SimpleNamespace(min_score=0.5))
    figures = DetectionEvaluator(dataset, model, None).summarize(
        [ImageRecord(0, found, true, dataset.ignored_boxes(0))]
    )
    assert (figures["mAP"], figures["detections"]) == (100, 3)


@pytest.mark.parametrize(
    ("place", "settings"),
    [
        ("data.yaml", "train: images/a\nval: [images/b]\ntest: images/c"),
        ("data.yaml", "train: ../images/a\nval: D:/mine/images/b\ntest: ../images/c"),
        ("configs/mine.yaml", "path: ..\ntrain: one.txt\nval: images/b\ntest: images/c"),
    ],
)
def test_yolo_s_settings_declare_the_splits(tmp_path, place, settings):
    for home in "abcd":
        write(
            tmp_path,
            {
                f"images/{home}/0.png": None,
                f"labels/{home}/0.txt": f"{int(home == 'a')} .5 .5 .2 .2",
            },
        )
    write(tmp_path, {place: f"{settings}\nnames: [nut, a/b]", "one.txt": "./images/a/0.png"})
    assert counts(tmp_path / place) == {"train a/b": 1, "val nut": 1, "test nut": 1}
