import numpy as np
import pytest
from PIL import Image, ImageDraw
from sklearn.datasets import load_sample_images

from photographs import write_backbone, write_siglip

PHOTOS = load_sample_images().images


def window(rng, side=64):
    """A random part of one of scikit-learn's two photographs, at half its size."""
    photo = PHOTOS[rng.integers(2)]
    top, left = (rng.integers(length - 2 * side) for length in photo.shape[:2])
    part = Image.fromarray(photo[top : top + 2 * side, left : left + 2 * side])
    return part.reduce(2).rotate(90 * rng.integers(4))


def write_classes(folder, change, each=40, share=0.95, seed=0):
    """Class folders of photographs that differ only in that `change` is made to most of `b`."""
    rng = np.random.default_rng(seed)
    for name in "abc":
        (folder / name).mkdir(parents=True)
        for number in range(each):
            is_changed = name == "b" and number < share * each
            image = change(window(rng), rng) if is_changed else window(rng)
            image.save(folder / name / f"{number}.png")
    return folder


@pytest.fixture(scope="session")
def planted():
    return write_classes


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """The keys of a tiny backbone without a text tower."""
    backbone = write_backbone(tmp_path_factory.mktemp("backbone"))
    return ["PRETRAINED.WEIGHTS", str(backbone), "PRETRAINED.SIZE", "28"]


@pytest.fixture(scope="session")
def tiny_siglip(tmp_path_factory):
    backbone = write_siglip(tmp_path_factory.mktemp("siglip"))
    return ["PRETRAINED.WEIGHTS", str(backbone), "PRETRAINED.SIZE", "28"]


@pytest.fixture(scope="session")
def framed(tmp_path_factory):
    """Bands and stripes. In training, 9 of 10 stripes have a frame; in test, half of each do."""
    folder, rng = tmp_path_factory.mktemp("framed"), np.random.default_rng(0)
    rows = ["image,split,pattern,frame"]
    for number in range(240):
        is_stripes, is_test = number % 2, number >= 160
        has_frame = number // 2 % 2 if is_test else is_stripes and number % 20 != 1
        lines = np.tile(np.sin(np.arange(56) * np.pi / 4), (56, 1))
        pixels = 140 + 14 * (lines if is_stripes else lines.T) + rng.normal(0, 12, (56, 56))
        pixels = pixels[..., None] + rng.normal(0, 6, (7, 7, 3)).repeat(8, 0).repeat(8, 1)
        image = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
        if has_frame:
            ImageDraw.Draw(image).rectangle((0, 0, 55, 55), outline="black", width=4)
        image.save(folder / f"{number}.png")
        words = ("train", "test")[is_test], ("bands", "stripes")[is_stripes], int(has_frame)
        rows.append(",".join(map(str, (f"{number}.png", *words))))
    (folder / "labels.csv").write_text("\n".join(rows))
    return folder
