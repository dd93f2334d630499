"""Files as cameras and labelling tools really write them."""

import json
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps

import vsa
from vsa import UserError
from vsa.data import build_dataset, check_images, read_image
from vsa.data.questions import code_answers
from vsa.structures import Type, Vocabulary

PIXELS = np.random.default_rng(0).integers(256, size=(20, 40, 3), dtype=np.uint8)
BOX = [4, 2, 12, 10]
HASH = "0123456789abcdef" * 2


def exif(orientation):
    tags = Image.Exif()
    tags[274] = orientation
    return tags


@pytest.fixture
def shelf(tmp_path):
    """Builds files_test from one image, one box and one question, each of which may differ."""

    def build(
        file="001.png", listed="001.png", asked=None, size=(40, 20), tag=1, boxes=None, **extra
    ):
        (tmp_path / "images").mkdir(exist_ok=True)
        Image.fromarray(PIXELS).save(tmp_path / "images" / file, exif=exif(tag))
        images = [{"id": 1, "file_name": listed, "width": size[0], "height": size[1]}]
        coco = {"images": images, "annotations": [{"image_id": 1, "bbox": [4, 2, 8, 8], **extra}]}
        (tmp_path / "boxes.json").write_text(json.dumps(coco))
        (tmp_path / "q.csv").write_text(f"image,question\n{asked or file},Is there a red thing?")
        words = {"attributes": ["color"], "concepts": ["red", "\U0001f34e", 0]}
        (tmp_path / "words.json").write_text(json.dumps(words, indent="\t"))
        split = {"IMAGES": "images", "BOXES": boxes or "boxes.json", "QUESTIONS": "q.csv"}
        overrides = [part for key, value in split.items() for part in (f"FILES.TEST.{key}", value)]
        cfg = vsa.get_cfg(
            None, ["FILES.ROOT", tmp_path, "FILES.VOCABULARY", "words.json", *overrides]
        )
        return build_dataset(cfg, "files_test")

    return build


def test_a_json_vocabulary_is_read_as_json(shelf):
    assert shelf().vocabulary.concepts == ("0", "red", "\U0001f34e")


@pytest.mark.parametrize(
    ("file", "listed", "asked"),
    [
        ("a b.png", "/data/local-files/?d=toys%5Ca%20b.png", None),
        ("é.png", "http://localhost/files/%C3%A9.png", None),
        ("001.png", "/data/upload/4/cb0618f6-001.png", None),
        ("001.png", f"001_png.rf.{HASH}.jpg", None),
        (f"001_png.rf.{HASH}.jpg", f"001_png.rf.{HASH}.jpg", "001.png"),
        ("cb0618f6-001.png", "images/cb0618f6-001.png", "001.png"),
    ],
)
def test_a_name_from_a_labelling_tool_finds_its_image(shelf, file, listed, asked):
    assert shelf(file, listed, asked).boxes(0).tolist() == [BOX]


def test_a_name_that_fits_two_files_is_not_matched(shelf):
    shelf(f"001_png.rf.{HASH}.jpg", f"001_png.rf.{HASH}.jpg")
    with pytest.raises(UserError, match=r"001\.png"):
        shelf(f"001_png.rf.{HASH[::-1]}.jpg", asked="001.png")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("001.txt", "3 0.2 0.3 0.2 0.4\r\n\r\n"),
        ("001.txt", "0 0.1 0.1 0.3 0.1 0.3 0.5"),
        (
            "001.xml",
            "<annotation><object><bndbox><xmin>5</xmin><ymin>3</ymin><xmax>12</xmax>"
            "<ymax>10</ymax></bndbox></object></annotation>",
        ),
    ],
)
def test_yolo_and_voc_give_the_boxes_that_coco_does(shelf, tmp_path, name, text):
    (tmp_path / "labels").mkdir()
    (tmp_path / "labels" / name).write_text(text)
    assert shelf(boxes="labels").boxes(0)[0] == pytest.approx(BOX)


def test_labels_beside_the_box_are_read_and_a_rotation_is_counted(shelf, caplog):
    assert shelf(color="Red", attributes={"rotation": 30.0}).labels().objects == [
        [{"color": "red"}]
    ]
    assert "1 boxes have a rotation" in caplog.text


def test_boxes_on_a_turned_photograph_are_warned_of_or_refused(shelf, caplog):
    shelf("001.jpg", "001.jpg", tag=3)
    assert "turned upright by their EXIF tag" in caplog.text
    with pytest.raises(UserError, match="drawn on the unturned pixels"):
        shelf("002.jpg", "002.jpg", tag=6)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_turn_is_pillows_even_after_a_pngs_pixels(tmp_path, orientation):
    Image.fromarray(PIXELS).save(early := tmp_path / "early.png", exif=exif(orientation))
    expected = np.asarray(ImageOps.exif_transpose(Image.open(early)))
    Image.fromarray(PIXELS).save(late := tmp_path / "late.png")
    chunk, whole = b"eXIf" + exif(orientation).tobytes()[6:], late.read_bytes()
    framed = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    late.write_bytes(whole[:-12] + framed + whole[-12:])
    for path in (early, late):
        assert np.array_equal(read_image(path), expected)
        assert check_images([path]) == [expected.shape[1::-1]]


@pytest.mark.parametrize("block", [b"Exif\0\0garbage", exif(6).tobytes()[:-9]])
@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp"])
def test_a_malformed_tag_is_ignored(tmp_path, block, suffix):
    Image.fromarray(PIXELS).save(path := tmp_path / f"a{suffix}", exif=block)
    assert read_image(path).shape == PIXELS.shape and check_images([path]) == [(40, 20)]


@pytest.mark.parametrize("white", [4095, 65535])
def test_twelve_or_sixteen_bits_reach_white(tmp_path, white):
    Image.fromarray(np.array([[0, white // 2, white]], np.uint16)).save(tmp_path / "a.tif")
    assert read_image(tmp_path / "a.tif")[0, :, 0].tolist() == [0, 127, 255]


def test_a_heic_photograph_is_read(tmp_path):
    import pillow_heif

    pillow_heif.from_pillow(Image.new("RGB", (64, 32), "red")).save(tmp_path / "a.HEIC")
    assert read_image(tmp_path / "a.HEIC").mean((0, 1)) == pytest.approx([255, 0, 0], abs=6)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_gets_the_way_to_save_it(tmp_path, encoding):
    (tmp_path / "labels.csv").write_text("image,tone\na.png,pâle", encoding)
    with pytest.raises(UserError, match=r'not UTF-8 text.*"CSV UTF-8"'):
        vsa.data.read_labels(vsa.get_cfg(None, ["LABELS.FILE", tmp_path / "labels.csv"]))


def test_a_count_above_the_limit_on_objects_is_no_answer():
    codes = code_answers(["100", "101", "20261226"], Vocabulary((), ()))
    assert codes[Type.NUMBER].tolist() == [100, -1, -1, -1]
