"""`vsa read --run`. Exact readings come from stand-in models, which no rounding can sway."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from matplotlib.font_manager import findfont
from PIL import ExifTags, Image, ImageDraw, ImageFilter, ImageFont, ImageOps

from vsa.cli import main
from vsa.modeling import load_model
from vsa.structures import Detections
from vsa_correctness.data.glyphs import SYMBOLS
from vsa_correctness.data.scenes import cell_boxes
from vsa_correctness.modeling.recognizers import split_cells
from vsa_reading.loading import SHIPPED
from vsa_reading.stored.cells.marks import find_marks

SUM = "53-20=33"


def typeset(text, ink="black", paper="white"):
    """Print on a page, which shares no pixel with the training data."""
    page = Image.new("RGB", (700, 400), paper)
    font = ImageFont.truetype(findfont("DejaVu Sans"), 60)
    spaced = "\n".join(" ".join(line) for line in text.replace("a", "ɑ").splitlines())
    ImageDraw.Draw(page).multiline_text((130, 140), spaced, ink, font)
    return page


@pytest.fixture
def read(tmp_path, capsys):
    def run(image, folder="a stand-in", flags=("--json",), **saving):
        path = tmp_path / "my sum é"
        image.save(path, **{"format": "PNG", **saving})
        capsys.readouterr()
        status = main(["read", str(path), "--run", str(folder), *flags])
        printed = capsys.readouterr()
        if status:
            return status, printed.err
        return json.loads(printed.out) if flags else printed.out

    return run


@pytest.fixture(scope="module")
def likeness():
    """(..., 28, 28) glyphs -> (..., symbols) cosines with the symbols of a clean page."""
    lines = find_marks(np.array(typeset(f"{SYMBOLS[:7]}\n{SYMBOLS[7:]}")))
    printed = np.stack([mark.glyph for line in lines for mark in line])

    def unit(glyphs):
        return torch.nn.functional.normalize(torch.as_tensor(glyphs).flatten(-2).float(), dim=-1)

    return lambda glyphs: unit(glyphs) @ unit(printed).T


@pytest.fixture
def use_model(monkeypatch):
    return lambda **model: monkeypatch.setattr(
        "vsa_reading.loading.load_model",
        lambda run, host: load_model(run, host) if run == SHIPPED else SimpleNamespace(**model),
    )


@pytest.fixture
def recogniser(use_model, likeness):
    use_model(
        task="recognition",
        device=torch.device("cpu"),
        predict=lambda batch: likeness(split_cells(batch.images)),
    )


@pytest.mark.usefixtures("recogniser")
@pytest.mark.parametrize(("text", "truth"), [(SUM, True), ("5-2=0", False)])
def test_either_polarity_gives_the_symbols_their_boxes_and_the_truth(read, text, truth):
    reading, page = read(typeset(text)), np.array(typeset(text))
    assert reading == read(typeset(text, "white", "black"))
    assert (reading["equation"], reading["true"]) == (text, truth)
    for symbol in reading["symbols"]:
        left, top, right, bottom = symbol["box"]
        assert page[top, left:right].min() < 200 > page[top:bottom, left].min()
        page[top:bottom, left:right] = 255
    assert page.min() > 128
    assert read(typeset(text), flags=()).endswith(f"{text} is {str(truth).lower()}\n")


@pytest.mark.parametrize(("text", "place"), [("5+2=3", 1), ("53×2=51", 2), ("(5-2)=3", 0)])
def test_a_symbol_that_the_run_never_saw_gets_no_verdict(read, use_model, likeness, text, place):
    def predict(batch):
        """Sure of one of its own twelve symbols, whatever it is shown."""
        return (1000 * likeness(split_cells(batch.images))[..., :12]).softmax(-1)

    use_model(task="recognition", device=torch.device("cpu"), predict=predict)
    reading = read(typeset(text))
    assert (reading["true"], reading["lines"][0]["doubtful"]) == (None, place)


def photographed(page):
    """Unevenly lit and grainy, with a speck of dirt."""
    grain = np.random.default_rng(0).normal(0, 4, (page.height, page.width, 1))
    photo = np.array(page) * np.linspace(0.55, 0.9, page.width)[:, None] + 15 + grain
    photo[300, 300] = 0
    return Image.fromarray(photo.clip(0, 255).astype(np.uint8))


def on_desk(page):
    return ImageOps.expand(page, 70, "#432").rotate(4, Image.BICUBIC, fillcolor="#432")


def in_shadow(page):
    shadow = Image.new("L", page.size)
    ImageDraw.Draw(shadow).polygon([(450, 0), (700, 0), (700, 400), (100, 400)], 128)
    return Image.composite(Image.new("RGB", page.size), page, shadow.filter(ImageFilter.BoxBlur(9)))


def transparent(page):
    return Image.merge("LA", [Image.new("L", page.size), ImageOps.invert(page.convert("L"))])


def cropped(page):
    return page.crop(ImageOps.invert(page).getbbox())


def tilted(page, angle):
    return page.rotate(angle, Image.BICUBIC, fillcolor="white")


PICTURES = {
    "blue ink": lambda: typeset(SUM, "#2846c8", "ivory"),
    "chalk": lambda: photographed(typeset(SUM, "white", "darkgreen")),
    "pencil": lambda: photographed(typeset(SUM, "#999")),
    "pencil on a dark desk": lambda: on_desk(typeset(SUM, "#ccc")),
    "ink on a dark desk": lambda: on_desk(typeset(SUM)),
    "shadow": lambda: in_shadow(typeset(SUM)),
    "transparent": lambda: transparent(typeset(SUM)),
    "tight crop": lambda: cropped(typeset(SUM)),
    "tight crop of a tilt": lambda: cropped(tilted(typeset(SUM), 8)),
    "tilted up": lambda: tilted(typeset(SUM), 20),
    "tilted down": lambda: tilted(typeset(SUM), -12),
    "small": lambda: typeset(SUM).reduce(2),
    "far away": lambda: ImageOps.expand(typeset(SUM), (1650, 1300), "white"),
}


@pytest.mark.usefixtures("recogniser")
@pytest.mark.parametrize("kind", PICTURES)
def test_pictures_as_people_make_them(read, kind):
    reading = read(PICTURES[kind]())
    assert reading["equation"] == SUM
    assert min(symbol["confidence"] for symbol in reading["symbols"]) > 0.7


@pytest.mark.usefixtures("recogniser")
def test_a_large_sideways_jpeg_has_its_boxes_in_the_upright_picture(read):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    photo = photographed(typeset(SUM)).resize((2800, 1600)).transpose(Image.ROTATE_90)
    clean, rough = read(typeset(SUM)), read(photo, format="JPEG", quality=60, exif=exif)
    assert rough["equation"] == SUM
    for expected, found in zip(clean["symbols"], rough["symbols"], strict=True):
        np.testing.assert_allclose(np.divide(found["box"], 4), expected["box"], atol=2)


def test_slanted_symbols_that_overhang_are_parted():
    page = Image.new("RGB", (300, 200), "white")
    for left in (100, 116, 132):
        ImageDraw.Draw(page).line([(left + 20, 70), (left, 130)], "black", 4)
    ImageDraw.Draw(page).line([(170, 100), (260, 100)], "black", 4)
    assert [len(line) for line in find_marks(np.array(page))] == [4]


def test_a_break_in_a_stroke_starts_no_new_line():
    page = np.array(typeset(SUM))
    top = find_marks(page)[0][0].box[1]
    page[top + 6 : top + 8] = 255
    assert [len(line) for line in find_marks(page)] == [8]


def test_glyphs_have_the_sizes_that_training_shows():
    ((five, minus, _, equals, _),) = find_marks(np.array(typeset("5-2=3")))
    rows, columns = ((five.glyph > 127).any(axis).sum() for axis in (1, 0))
    assert (rows, columns < rows) == (20, True)
    assert 15 < (equals.glyph > 127).any(axis=0).sum() < 20
    assert (minus.glyph > 127).any(axis=1).sum() <= 4  # print's minus is short and thick


def test_generated_strips_are_cut_into_their_cells(dataset):
    strips, whole = dataset("subtraction_correct_test"), []
    for index in range(100):
        strip = strips.sample(index, None)[0]
        marks = [mark for line in find_marks(np.dstack([strip] * 3)) for mark in line]
        whole.append([mark.box[0] // 28 for mark in marks] == list(range(8)))
    assert np.mean(whole) >= 0.95


@pytest.mark.parametrize(
    ("blind_to", "equation", "truth"), [("", "3a+0=3, a=0", False), ("+", "3a?0=3, a=0", None)]
)
def test_a_detector_s_best_box_names_each_symbol(
    read, use_model, likeness, blind_to, equation, truth
):
    def detect(canvases):
        """Every class in every cell, as YOLO scores them."""
        cells = cell_boxes([10] * 10, 0, 0)
        glyphs = [canvases[0][y0:y1, x0:x1, 0] for x0, y0, x1, y1 in cells.astype(int)]
        scores = likeness(np.stack(glyphs)).numpy()
        seen = [SYMBOLS[best] != blind_to for best in scores.argmax(axis=1)]
        places, classes = np.nonzero(scores * np.array(seen)[:, None])
        return [Detections(cells[places] + 2, classes, scores[places, classes])]

    use_model(task="detection", class_names=SYMBOLS, detector=SimpleNamespace(detect=detect))
    reading = read(tilted(typeset("3a+0=3\na=0"), 5))
    assert (reading["equation"], reading["true"]) == (equation, truth)


@pytest.mark.parametrize("run", ["remedy_run", "yolo_run"])
def test_a_trained_model_reads_handwriting(read, dataset, request, run):
    strips, right = dataset("subtraction_correct_test"), []
    for index in range(10):
        page = Image.fromarray(255 - strips.sample(index, None)[0]).resize((672, 84))
        equation = read(page, request.getfixturevalue(run))["equation"]
        right += map(str.__eq__, equation, strips.handwriting.equation(index).text)
    assert sum(right) > 40  # of 80; naming only the operators gets 20


def test_what_cannot_be_read_is_refused(read, remedy_run, yolo_run, particles_run, train):
    grain = np.random.default_rng(0).normal(180, 10, (300, 400)).astype(np.uint8)
    cases = [
        (typeset(""), remedy_run, "shows no writing"),
        (Image.fromarray(grain), remedy_run, "shows no writing"),
        (on_desk(typeset("")), remedy_run, "shows no writing"),
        (Image.new("L", (1, 1)), remedy_run, "shows no writing"),
        (typeset("5-2=3"), train("recognition", 1, []), "lines of 8 symbols, not 5"),
        (typeset("53-20="), train("arithmetic", 1, []), "does not read each symbol"),
        (typeset("5-2=3"), particles_run, "not trained on equations"),
        (typeset("1-1-1-1-1-1"), yolo_run, "the limit is 10"),
    ]
    for image, run, message in cases:
        status, error = read(image, run)
        assert status == 2
        assert message in error
