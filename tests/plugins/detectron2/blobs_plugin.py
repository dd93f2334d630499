"""Small images with a bright and a dark square on grey; every eighth image is empty."""

import numpy as np

from vsa.data import ImageDataset
from vsa.plugins import hookimpl


class Blobs(ImageDataset):
    class_names = ("bright", "dark")
    fingerprint = "blobs"

    def __len__(self):
        return 32

    def boxes(self, index):
        rng = np.random.default_rng(index)
        corners = rng.integers(0, (16, 20), (2, 2)) + np.array([[0, 0], [30, 0]])
        boxes = np.hstack([corners, corners + rng.integers(10, 15, (2, 2))]).astype(np.float32)
        return boxes[: 0 if index % 8 == 7 else 2]

    def classes(self, index):
        return (np.arange(len(self.boxes(index))) + index) % 2

    def image(self, index):
        image = np.full((36, 60, 3), 128, np.uint8)
        for (x0, y0, x1, y1), kind in zip(
            self.boxes(index).astype(int), self.classes(index), strict=True
        ):
            image[y0:y1, x0:x1] = (240, 10)[kind]
        return image


@hookimpl
def register_components(registries):
    registries.datasets.register("blobs", lambda cfg, name: Blobs())
