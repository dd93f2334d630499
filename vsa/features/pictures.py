"""Images as a Python program holds them: paths, PIL images, arrays or the bytes of a file."""

import hashlib
import io
from collections.abc import Iterable
from functools import partial
from os import PathLike
from typing import Any

import numpy as np
from PIL import Image

from vsa.data import read_image
from vsa.errors import UserError
from vsa.features.crops import Crop
from vsa.files import local_path
from vsa.labels import inspect_images
from vsa.limits import MAX_IMAGE_PIXELS, check_limit

AnyImage = str | PathLike | Image.Image | np.ndarray | bytes


def as_pixels(image: AnyImage, bits: int = 0) -> np.ndarray:
    """(H, W, 3) uint8 RGB. `bits` is as for `read_image`."""
    if isinstance(image, str | PathLike):
        return read_image(local_path(image), bits)
    if isinstance(image, Image.Image):
        return read_image(image, bits)
    if isinstance(image, bytes | bytearray | memoryview):
        return read_image(io.BytesIO(image), bits)
    pixels = np.asarray(image)
    if pixels.dtype != np.uint8 or pixels.shape[2:] != (3,) or not pixels.size:
        raise UserError(
            f"An image array must be uint8 of shape (height, width, 3), not {pixels.dtype} of "
            f"shape {pixels.shape}."
        )
    check_limit("The image", pixels.size // 3, "pixels", MAX_IMAGE_PIXELS)
    return pixels


def as_batch(images: Any) -> list[AnyImage]:
    """Also from an (N, H, W, 3) array, a Series, or a table whose one column holds the images."""
    is_pixels = getattr(images, "dtype", None) == np.uint8
    if isinstance(images, str | PathLike | Image.Image | bytes) or (
        is_pixels and np.ndim(images) < 4
    ):
        raise UserError("Give a list of images, even for one.")
    if not is_pixels and getattr(images, "shape", ())[1:] == (1,):
        images = np.asarray(images)[:, 0]
    return list(images)


def whole_images(images: Iterable[AnyImage], bits: int = 0) -> list[Crop]:
    """Each image as one object. A faulty one is refused before any is encoded."""
    batch = as_batch(images)
    paths = {i: local_path(x) for i, x in enumerate(batch) if isinstance(x, str | PathLike)}
    facts = dict(zip(paths, inspect_images([*paths.values()]), strict=True))
    crops = []
    for index, image in enumerate(batch):
        if index in facts:
            key, size = facts[index].key, facts[index].size
        else:
            pixels = np.ascontiguousarray(as_pixels(image, bits))
            key, size = hashlib.sha256(pixels.data).hexdigest()[:32], pixels.shape[1::-1]
            key += f"-{size[0]}"  # equal bytes may have another shape
        crops.append(
            Crop(key + f"/{bits}" * bool(bits), [0, 0, *size], partial(as_pixels, image, bits))
        )
    return crops
