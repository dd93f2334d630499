"""Counts the images of each folder that the shipped learner refuses, as they are and degraded.

python tools/benchmark_world.py FOLDER ...
"""

import io
import sys
from pathlib import Path

import numpy as np
from PIL import Image

import vsa
from vsa.data import IMAGE_SUFFIXES, read_image

MOST_IMAGES = 1000


def degraded(image: np.ndarray) -> np.ndarray:
    Image.fromarray(image).resize((224, 224)).save(stream := io.BytesIO(), "JPEG", quality=50)
    return read_image(Image.open(stream))


if __name__ == "__main__":
    learner = vsa.Predictor().learner
    for folder in map(Path, sys.argv[1:]):
        paths = sorted(p for p in folder.rglob("*") if p.suffix.lower() in IMAGE_SUFFIXES)
        images = map(read_image, paths[:MOST_IMAGES])
        refused = [[bool(learner.misfits(each)) for each in (i, degraded(i))] for i in images]
        plain, small = np.sum(refused, axis=0)
        print(f"{folder}: {plain} of {len(refused)} refused; as 224x224 JPEGs, {small}")
