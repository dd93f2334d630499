"""Reads a scenes file."""

from pathlib import Path
from typing import Any

from vsa.errors import UserError
from vsa.files import read_json
from vsa.limits import MAX_OBJECTS, check_limit

Scene = dict[str, Any]


def read_scenes(path: Path) -> dict[int, Scene]:
    """The scenes by `image_index`, without what no reader needs."""
    content = read_json(path, _compact)
    listed = content.get("scenes") if isinstance(content, dict) else None
    if not isinstance(listed, list):
        raise UserError(f'{path} must hold {{"scenes": [...]}}.')
    scenes: dict[int, Scene] = {}
    for position, scene in enumerate(listed):
        if not isinstance(scene, dict) or type(scene.get("image_index")) is not int:
            raise UserError(f"{path}: entry {position} of `scenes` has no whole `image_index`.")
        index = scene["image_index"]
        if scenes.setdefault(index, scene) is not scene:
            raise UserError(f"{path} has two scenes with image_index {index}. Remove one.")
        if "objects_detection" in scene:  # masks are enough
            scene.setdefault("objects", [])
        lists = {
            "objects": scene.get("objects"),
            "objects_detection": scene.get("objects_detection", []),
        }
        for key, items in lists.items():
            if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
                raise UserError(f"{path}, scene {index}: `{key}` must be a list of objects.")
            check_limit(f"{path}, scene {index},", len(items), "objects", MAX_OBJECTS)
    return scenes


def _compact(record: dict[str, Any]) -> dict[str, Any]:
    record.pop("relationships", None)
    record.pop("directions", None)
    return record
