import json

import numpy as np
import pytest
from pycocotools import mask as coco_mask

from vsa import UserError
from vsa.structures import match_boxes
from vsa_clevr.boxes import MASKS, PROJECTED, find_boxes
from vsa_clevr.geometry import Camera, project_boxes
from vsa_clevr.sampling import sample_scene


def boxes_of(scene, size=(480, 320)):
    return next(find_boxes([scene | {"image_index": 0}], np.array([size])))


def without_boxes(scene):
    return {"objects": [{k: v for k, v in o.items() if k != "bbox"} for o in scene["objects"]]}


def test_projection_by_hand():
    camera = Camera(np.array([0.0, -10, 0]), np.array([480, 320]))
    assert np.allclose(camera.project(np.array([[2.0, 0, 1]])), [[345, 107.5, 10]])


def test_a_spheres_box_by_hand():
    camera = Camera(np.array([0.0, -100, 0]), np.array([480, 320]))
    box = project_boxes([{"shape": "sphere", "3d_coords": [0, 0, 1]}], camera)
    assert np.allclose(box, [[234.75, 149.5, 245.25, 160]], atol=0.01)


@pytest.mark.parametrize(
    ("rendered", "stored"),
    [((480, 320), (480, 320)), ((240, 160), (240, 160)), ((480, 320), (224, 224))],
)
def test_the_camera_is_recovered_at_any_image_size(rendered, stored):
    for seed in range(5):
        scene, stage = sample_scene(np.random.default_rng(seed), 3 + seed, {}, rendered)
        found = boxes_of(without_boxes(scene), stored)
        assert found.source == PROJECTED
        assert np.allclose(
            found.boxes, stage.boxes * np.tile(np.divide(stored, rendered), 2), atol=1
        )


def test_stored_boxes_follow_a_resized_image():
    scene = {"objects": [{"bbox": [10, 20, 30, 40]}], "image_size": [480, 320]}
    assert boxes_of(scene, (240, 320)).boxes.tolist() == [[5, 20, 15, 40]]


def test_another_camera_is_refused():
    scene = without_boxes(sample_scene(np.random.default_rng(0), 5, {})[0])
    scene["objects"][0]["pixel_coords"][0] += 40
    with pytest.raises(UserError, match="fit CLEVR's camera"):
        boxes_of(scene)


def test_masks_in_any_order_find_their_objects():
    scene, stage = sample_scene(np.random.default_rng(1), 6, {})
    scene, order = without_boxes(scene), [4, 2, 0, 5, 1]
    masks = [coco_mask.encode(np.asfortranarray(stage.owners == i, np.uint8)) for i in order]
    scene["objects_detection"] = [{"mask": m | {"counts": m["counts"].decode()}} for m in masks]
    found = boxes_of(scene)
    assert found.source == MASKS
    assert found.objects == [scene["objects"][i] for i in order]
    rows, columns = np.nonzero(stage.owners == order[0])
    assert found.boxes[0].tolist() == [min(columns), min(rows), max(columns) + 1, max(rows) + 1]


def test_an_uncompressed_mask_without_objects():
    scene = {"objects": [], "objects_detection": [{"mask": {"size": [3, 4], "counts": [4, 2, 6]}}]}
    found = boxes_of(scene, (4, 3))
    assert (found.boxes.tolist(), found.objects) == ([[1, 1, 2, 3]], [{}])


def test_a_mask_of_no_size_is_refused():
    scene = {"objects": [], "objects_detection": [{"mask": {"size": [0, 4], "counts": [4, 2, 6]}}]}
    with pytest.raises(UserError, match="scene 0 has a malformed"):
        boxes_of(scene)


def test_projected_boxes_agree_with_mask_rcnn(test_data):
    scenes = json.loads((test_data / "clevr/nscl_scenes_with_detections.json").read_text())[
        "scenes"
    ]
    close = 0
    for scene in scenes:
        masked = boxes_of(scene)
        assert all(masked.objects)
        close += len(match_boxes(masked.boxes, boxes_of(without_boxes(scene)).boxes, min_iou=0.85))
    assert close > 0.9 * sum(len(scene["objects"]) for scene in scenes)
