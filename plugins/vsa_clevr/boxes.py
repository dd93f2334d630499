"""A scene's boxes: those it stores, those of its masks, or those projected from its geometry."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from vsa.errors import UserError, naming_extras
from vsa.structures import match_boxes
from vsa_clevr.geometry import IMAGE_SIZE, Camera, fit_cameras, project_boxes
from vsa_clevr.scene_file import Scene

STORED = "stored in the scenes"
MASKS = "taken from the masks"
PROJECTED = "projected from scene geometry"

MAX_CAMERA_ERROR = 3.0  # pixels; official scenes leave under 0.6
MIN_MATCH_IOU = 0.2  # a mask covers only the visible part of an object
SCENES_AT_ONCE = 200
_MALFORMED = (ArithmeticError, KeyError, TypeError, ValueError)
_GEOMETRY = frozenset(("3d_coords", "pixel_coords", "shape"))


class SceneBoxes(NamedTuple):
    boxes: np.ndarray  # (n, 4) in the image's pixels, not yet clipped
    objects: Sequence[dict[str, Any]]  # the object in each box; {} if unknown
    source: str


def find_boxes(scenes: Sequence[Scene], sizes: np.ndarray) -> Iterator[SceneBoxes]:
    """The boxes of each scene, for images of `sizes` (S, 2)."""
    for start in range(0, len(scenes), SCENES_AT_ONCE):
        part = slice(start, start + SCENES_AT_ONCE)
        try:
            yield from _find_together(scenes[part], sizes[part])
        except _MALFORMED:
            for index in range(len(scenes))[part]:  # again one by one, to name the culprit
                _refuse_if_malformed(scenes[index], sizes[index])
            raise


def _refuse_if_malformed(scene: Scene, size: np.ndarray) -> None:
    try:
        _find_together([scene], size[None])
    except _MALFORMED as error:
        raise UserError(
            f"scene {scene['image_index']} has a malformed box, mask or position ({error!r})."
        ) from error


@np.errstate(divide="raise", invalid="raise")
def _find_together(scenes: Sequence[Scene], sizes: np.ndarray) -> list[SceneBoxes]:
    unboxed = [i for i, scene in enumerate(scenes) if not _has_boxes(scene) and _has_solids(scene)]
    projected = dict(
        zip(unboxed, _project([scenes[i] for i in unboxed], sizes[unboxed]), strict=True)
    )
    found = [_choose(scene, sizes[i], projected.get(i)) for i, scene in enumerate(scenes)]
    if not all(np.isfinite(item.boxes).all() for item in found):
        raise ValueError("not a finite number")
    return found


def _has_boxes(scene: Scene) -> bool:
    return all("bbox" in item for item in scene["objects"])


def _has_solids(scene: Scene) -> bool:
    return all(item.keys() >= _GEOMETRY for item in scene["objects"])


def _choose(scene: Scene, size: np.ndarray, projected: np.ndarray | None) -> SceneBoxes:
    objects = scene["objects"]
    if _has_boxes(scene) and (objects or "objects_detection" not in scene):
        boxes = np.array([item["bbox"] for item in objects], float).reshape(len(objects), 4)
        return SceneBoxes(_rescale(boxes, scene.get("image_size", size), size), objects, STORED)
    if "objects_detection" in scene:
        boxes = np.reshape(
            [_mask_box(d["mask"], size) for d in scene["objects_detection"]], (-1, 4)
        )
        pairs = [] if projected is None else match_boxes(boxes, projected, MIN_MATCH_IOU).tolist()
        matched = {mask: objects[item] for mask, item in pairs}
        return SceneBoxes(boxes, [matched.get(mask, {}) for mask in range(len(boxes))], MASKS)
    if projected is None:
        raise UserError(
            f"scene {scene['image_index']} gives no boxes. Each object needs a `bbox`, or else a "
            "`shape` with `3d_coords` and `pixel_coords` that fit CLEVR's camera."
        )
    return SceneBoxes(projected, objects, PROJECTED)


@naming_extras()
def _mask_box(mask: dict[str, Any], size: np.ndarray) -> np.ndarray:
    from pycocotools import mask as coco_mask

    height, width = mask["size"]
    if min(height, width) < 1:  # pycocotools would divide by zero, which kills the process
        raise ValueError("a mask of size 0")
    if isinstance(mask["counts"], list):  # COCO's uncompressed form
        mask = coco_mask.frPyObjects(mask, height, width)
    x, y, box_width, box_height = coco_mask.toBbox(mask)
    return _rescale(np.array([x, y, x + box_width, y + box_height]), (width, height), size)


def _project(scenes: Sequence[Scene], sizes: np.ndarray) -> list[np.ndarray | None]:
    """Each scene's projected boxes, or None if its positions do not fit the camera."""
    if not scenes:
        return []
    objects = [item for scene in scenes for item in scene["objects"]]
    counts = [len(scene["objects"]) for scene in scenes]
    owners = np.arange(len(scenes)).repeat(counts)
    frames = sizes.copy()
    positions, errors = fit_cameras(objects, owners, frames)
    if (sizes != IMAGE_SIZE).any():
        # `pixel_coords` of resized images are still in the release's frame: take the better fit.
        released = fit_cameras(objects, owners, np.broadcast_to(IMAGE_SIZE, sizes.shape))
        resized = released[1] < errors
        frames[resized] = IMAGE_SIZE
        positions[resized], errors[resized] = released[0][resized], released[1][resized]
    boxes = project_boxes(objects, Camera(positions[owners], frames[owners]))
    per_scene = np.split(_rescale(boxes, frames[owners], sizes[owners]), np.cumsum(counts)[:-1])
    return [b if e <= MAX_CAMERA_ERROR else None for b, e in zip(per_scene, errors, strict=True)]


def _rescale(boxes: np.ndarray, frame: Any, size: np.ndarray) -> np.ndarray:
    """Boxes in an image of size `frame`, for the same image at `size`."""
    return boxes * np.tile(size / frame, 2)
