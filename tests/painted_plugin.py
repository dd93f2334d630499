"""A world of painted rectangles, with a detector and an encoder that need no pretrained model.

A rectangle's proportions are its noun. Each word has a random vector, and a text has their sum.
"""

import zlib
from functools import cache

import numpy as np
from scipy import ndimage

from vsa.features import Proposals
from vsa.plugins import hookimpl
from vsa_open_world.parts import MatchingEncoder, PromptedDetector

DIM = 512
SIDES = {"bus": (30, 10), "person": (10, 30), "dog": (16, 16)}  # width and height
PAINTS = {"red": (255, 0, 0), "green": (0, 255, 0), "blue": (0, 0, 255)}
OVERRIDES = ["PLUGINS", __file__, "MODEL.DETECTOR", "painted", "MODEL.ENCODER", "painted"]


def paint(things):
    """The image and the boxes of rows (noun, colour, x0, y0)."""
    image, boxes = np.full((120, 400, 3), 255, np.uint8), []
    for noun, color, x, y in things:
        width, height = SIDES[noun]
        image[y : y + height, x : x + width] = PAINTS[color]
        boxes.append([x, y, x + width, y + height])
    return image, boxes


def random_things(rng):
    """One to five, from left to right."""
    columns = np.sort(rng.choice(10, rng.integers(1, 6), replace=False))
    return [
        (str(rng.choice([*SIDES])), str(rng.choice([*PAINTS])), 40 * x + 2, rng.integers(2, 85))
        for x in columns
    ]


def vectors(texts):
    rows = np.zeros((len(texts), DIM), np.float32)
    for row, text in zip(rows, texts, strict=True):
        for word in set(text.split()) - {"a", "an", "of"}:
            row += vector(word)
    return rows


@cache
def vector(word):
    return np.float32(np.random.default_rng(zlib.crc32(word.encode())).normal(size=DIM) / DIM**0.5)


class Painted(PromptedDetector):
    dim = DIM

    def detect(self, images):
        raise AssertionError("The model asks for proposals.")

    def propose(self, image, boxes=None):
        if boxes is None:
            parts = ndimage.find_objects(ndimage.label(image.read().min(2) < 255)[0])
            boxes = np.float32([[x.start, y.start, x.stop, y.stop] for y, x in parts])
        boxes = boxes.reshape(-1, 4)
        names = {sides: noun for noun, sides in SIDES.items()}
        nouns = [names.get((x1 - x0, y1 - y0), "blur") for x0, y0, x1, y1 in boxes.tolist()]
        return Proposals(boxes, 14 * vectors(nouns), np.full(len(boxes), -7, np.float32))

    def embed(self, nouns):
        return vectors(nouns)


class Pixels(MatchingEncoder):
    dim = DIM

    def keys(self, image, boxes):
        pixels, names = image.read(), {paint: name for name, paint in PAINTS.items()}
        centres = ((boxes[:, :2] + boxes[:, 2:]) / 2).astype(int)
        is_whole = (boxes == image.box).all(1)
        seen = [names.get(tuple(pixels[y, x]), "blur") for x, y in centres]
        return 30 * vectors(np.where(is_whole, "sunny beach", seen).tolist())

    def embed(self, texts):
        return vectors(texts)


@hookimpl
def register_components(registries):
    registries.detectors.register("painted", Painted)
    registries.encoders.register("painted", Pixels)
