import json

import numpy as np
import pytest
from matplotlib.font_manager import findfont
from PIL import Image, ImageDraw, ImageFont

from vsa.cli import main
from vsa_correctness.reading.ink import find_marks


def typeset(text):
    """Black print on a white page, which shares no pixel with the training data."""
    page = Image.new("RGB", (700, 260), "white")
    font = ImageFont.truetype(findfont("DejaVu Sans"), 60)
    ImageDraw.Draw(page).multiline_text((40, 40), " ".join(text).replace(" \n ", "\n"), 0, font)
    return np.array(page)


@pytest.fixture
def read(tmp_path, capsys):
    def run(image, folder, *flags):
        path = tmp_path / "my sum é.png"
        Image.fromarray(image).save(path)
        capsys.readouterr()
        status = main(["read", str(path), "--run", str(folder), *flags])
        printed = capsys.readouterr()
        return status, printed.err if status else printed.out

    return run


@pytest.mark.parametrize(("text", "truth"), [("53-20=33", True), ("5-2=0", False)])
def test_a_recogniser_reads_either_polarity(read, remedy_run, text, truth):
    page = typeset(text)
    dark, light = (json.loads(read(image, remedy_run, "--json")[1]) for image in (page, ~page))
    assert dark == light
    assert (dark["equation"], dark["true"]) == (text, truth)
    for symbol in dark["symbols"]:
        left, top, right, bottom = symbol["box"]
        assert page[top, left:right].min() < 200 > page[top:bottom, left].min()
        page[top:bottom, left:right] = 255
    assert page.min() > 128
    assert read(typeset(text), remedy_run)[1].endswith(f"{text} is {str(truth).lower()}\n")


def test_a_detector_reads_two_lines(read, yolo_run):
    reading = json.loads(read(typeset("3ɑ+0=3\nɑ=0"), yolo_run, "--json")[1])
    assert (reading["equation"], reading["true"]) == ("3a+0=3, a=0", False)


def test_shade_grain_specks_and_size_do_not_change_the_symbols():
    page = typeset("53-20=33")
    grain = np.random.default_rng(0).normal(0, 4, page.shape)
    photo = page * np.linspace(0.55, 0.9, page.shape[1])[:, None] + 15 + grain
    photo[200, 300] = 0
    photo = photo.clip(0, 255).astype(np.uint8).repeat(3, axis=0).repeat(3, axis=1)
    (clean,), (rough,) = find_marks(page), find_marks(photo)
    for expected, found in zip(clean, rough, strict=True):
        np.testing.assert_allclose(np.divide(found.box, 3), expected.box, atol=2)


def test_generated_strips_are_cut_into_their_cells(dataset):
    strips, whole = dataset("subtraction_correct_test"), []
    for index in range(100):
        strip = strips.sample(index, None)[0]
        marks = [mark for line in find_marks(np.dstack([strip] * 3)) for mark in line]
        whole.append([mark.box[0] // 28 for mark in marks] == list(range(8)))
    assert np.mean(whole) >= 0.97


def test_what_cannot_be_read_is_refused(read, remedy_run, yolo_run, particles_run, train):
    cases = [
        (np.full((40, 40, 3), 255, np.uint8), remedy_run, "shows no writing"),
        (typeset("5-2=3"), train("recognition", 1, []), "lines of 8 symbols, not 5"),
        (typeset("53-20="), train("arithmetic", 1, []), "does not read each symbol"),
        (typeset("5-2=3"), particles_run, "not trained on equations"),
        (typeset("11111111111"), yolo_run, "the limit is 10"),
    ]
    for image, run, message in cases:
        status, error = read(image, run)
        assert status == 2
        assert message in error
