"""A run of release 0.2 finds the same data in its user's files. The keys are that release's."""

import json

import pytest

from label_files import config, write
from vsa.config.loading import restore_cfg
from vsa.data import build_dataset

BOX = "<bndbox><xmin>5</xmin><ymin>3</ymin><xmax>12</xmax><ymax>10</ymax></bndbox>"
KINDS = ["Red", "red", "BLUE", "2.0", "NA"]


def annotation(number):
    turned = {"attributes": {"rotation": 30 * (number % 2)}, "iscrowd": int(number == 3)}
    return {"image_id": number, "category_id": number % 2, "bbox": [4, 2, 8, 9]} | turned


def pictures(pattern):
    return {pattern.format(n=n, kind=KINDS[n % 5]): None for n in range(20)}


SETS = {
    "table": pictures("{n}.bmp")
    | {"labels.csv": "image,Kind\n" + "".join(f"{n}.bmp,{KINDS[n % 5]}\n" for n in range(20))},
    "folders": pictures("train/{kind}/{n}.bmp")
    | pictures("dev/{kind}/{n}.bmp")
    | pictures("test/{kind}/{n}.bmp"),
    "voc": pictures("{n}.bmp")
    | {
        f"{n}.xml": f"<annotation><object><name>{KINDS[n % 3]}</name>{BOX}"
        f"<difficult>{n % 2}</difficult></object></annotation>"
        for n in range(20)
    },
    "yolo": pictures("images/{n}.bmp")
    | {f"labels/{n}.txt": f"{n % 2} 0.5 0.5 0.3 0.4" for n in range(20)}
    | {"data.yaml": "val: some.txt\nnames: [Nut, Bolt]", "some.txt": "images/0.bmp"},
    "coco": pictures("{n}.bmp")
    | {
        "boxes.json": json.dumps(
            {
                "images": [{"id": n, "file_name": f"{n}.bmp"} for n in range(20)],
                "annotations": [*map(annotation, range(20))],
                "categories": [{"id": 0, "name": "Nut"}, {"id": 1, "name": "Bolt/big"}],
            }
        )
    },
}


KEYS = {
    "table": "3532a8c2d63ac9d2 614e451494a6c247 e1fcb8166759ef25",
    "folders": "5be6ef8c3d8bd19e 928e4ee70598ac8b 2913fb4250a48e1e",
    "voc": "121c2b4afe110c38 d2d4efd02ce64a34 98215eb6b5d06cfd",
    "yolo": "d68972e9727abe9e 5af80acf041426de 6ed2bd6c943e52bc",
    "coco": "72c97c15ac26dd89 7838adfdf0ba3d6c f0b933b7b83dadaa",
}


def content_keys(cfg):
    return " ".join(build_dataset(cfg, f"labels_{s}").content_key for s in ("train", "val", "test"))


@pytest.mark.parametrize("name", SETS)
def test_a_stored_config_reads_the_rows_splits_and_boxes_that_it_read(tmp_path, name):
    stored = config(write(tmp_path, SETS[name])).to_dict()
    stored["LABELS"] = {"FILE": stored["LABELS"]["FILE"], "VAL_SHARE": 0.3}
    assert content_keys(restore_cfg(stored)) == KEYS[name]
