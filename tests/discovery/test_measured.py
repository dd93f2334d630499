"""Faults that are planted in parts of real photographs, and found without any model."""

import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageOps

import vsa
from vsa.data import read_labels
from vsa.discovery import View, rows_to_search, search
from vsa.discovery.view import even_sample


def stamped(image, rng):
    ImageDraw.Draw(image).text((36, 50), "2020", fill="white", stroke_width=1, stroke_fill="black")
    return image


def compressed(image, rng):
    image.save(stream := io.BytesIO(), "JPEG", quality=10)
    return Image.open(stream)


def of_pixels(change):
    return lambda image, rng: Image.fromarray(
        change(np.asarray(image, float), rng).clip(0, 255).astype(np.uint8)
    )


FAULTS = {
    ("marks", "a mark at the bottom right"): stamped,
    ("compression", "JPEG artefacts"): compressed,
    ("compression", "pixelated"): lambda image, _: image.reduce(4).resize(image.size, 0),
    ("sharpness", "blurred"): lambda image, _: image.filter(ImageFilter.GaussianBlur(2)),
    ("border", "a frame"): lambda image, _: ImageOps.expand(ImageOps.crop(image, 3), 3, "white"),
    ("noise", "noisy"): of_pixels(lambda pixels, rng: pixels + rng.normal(0, 25, pixels.shape)),
    ("tint", "a purple tint"): of_pixels(lambda pixels, _: pixels + np.array([40, -20, 40])),
    ("saturation", "greyscale"): lambda image, _: image.convert("L").convert("RGB"),
    ("image size", "wide images"): lambda image, _: image.resize((66, 64), 0),
    ("file type", "PNG (RGBA)"): lambda image, _: image.convert("RGBA"),
}


def table_of(folder):
    keys = ["LABELS.VAL_SHARE", 0, "LABELS.TEST_SHARE", 0, "LABELS.NEAR_DUPLICATES", False]
    return read_labels(vsa.get_cfg(None, ["LABELS.FILE", folder, *keys]))


def found_in(table):
    rows = rows_to_search(vsa.get_cfg(), table, np.arange(len(table)))
    return search(vsa.get_cfg(), View(table, rows, None)).shortcuts


@pytest.mark.parametrize(("family", "word"), FAULTS)
def test_a_planted_fault_is_the_first_finding(planted, tmp_path, family, word):
    first, *_ = found_in(table_of(planted(tmp_path, FAULTS[family, word])))
    assert (first.family, first.ties) == (family, {"a": [], "b": [word], "c": []})


def test_shuffled_labels_and_few_sources_show_nothing(planted, tmp_path):
    table = table_of(planted(tmp_path, stamped))
    for rng in map(np.random.default_rng, range(20)):
        assert not found_in(replace(table, codes=rng.permutation(table.codes)))
    # The same pictures are no evidence if each class comes from four photographs.
    assert found_in(table)
    assert not found_in(replace(table, sources=np.arange(len(table)) // 10))


def test_two_independent_faults_are_both_found(planted, tmp_path):
    planted(tmp_path, stamped)
    for file in sorted((tmp_path / "c").iterdir())[2:]:
        compressed(Image.open(file), None).save(file)
    assert {each.family for each in found_in(table_of(tmp_path))} == {"marks", "compression"}


def test_a_sample_takes_only_from_the_larger_classes():
    classes = np.repeat([0, 1, 2], [500, 7, 90])
    rows = even_sample(1000 + np.arange(len(classes)), classes, 107)
    assert np.bincount(classes[rows - 1000]).tolist() == [50, 7, 50] and len({*rows}) == 107
