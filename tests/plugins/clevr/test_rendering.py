import json
from itertools import combinations

import numpy as np
import pytest

from vsa.data import read_image
from vsa_clevr.geometry import CAMERA_POSITION, Camera, fit_cameras
from vsa_clevr.rendering import COLORS, SHIFTED_COLORS, Stage, sample_lamps
from vsa_clevr.sampling import CONDITIONS, relationships, sample_scene

SIZE = np.array([480, 320])


def alone(shape, color="red", material="rubber"):
    item = {"shape": shape, "color": color, "material": material}
    return Stage(
        [item | {"3d_coords": [1, -2, 0.7], "rotation": 0.4}], Camera(CAMERA_POSITION, SIZE)
    )


@pytest.mark.parametrize("shape", ["cube", "sphere", "cylinder"])
def test_a_solids_pixels_fill_its_projected_box(shape):
    stage = alone(shape)
    rows, columns = np.nonzero(stage.owners == 0)
    extent = [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]
    assert np.allclose(extent, stage.boxes[0], atol=1)


@pytest.mark.parametrize("color", COLORS)
def test_rubber_shows_its_colour(color):
    stage = alone("sphere", color)
    seen = stage.render(sample_lamps(np.random.default_rng(0)))[stage.owners == 0].mean(0) ** 2.2
    assert max(COLORS, key=lambda name: seen @ COLORS[name] / np.linalg.norm(COLORS[name])) == color


def test_only_metal_glints():
    lamps = sample_lamps(np.random.default_rng(0))
    metal, rubber = (alone("sphere", "gray", m).render(lamps).max() for m in ("metal", "rubber"))
    assert metal == 255
    assert rubber < 200


def test_a_shifted_colour_stays_nearest_to_its_own():
    for name, shifted in SHIFTED_COLORS.items():
        distances = {other: np.linalg.norm(np.subtract(shifted, c)) for other, c in COLORS.items()}
        assert min(distances, key=distances.get) == name
        assert 45 <= distances[name] <= 60


def test_scenes_keep_clevrs_rules():
    rng = np.random.default_rng(0)
    for count in [*range(3, 11)] * 3:
        scene, stage = sample_scene(rng, count, CONDITIONS["uniform"])
        centres = np.array([item["3d_coords"] for item in scene["objects"]])
        assert len(centres) == count
        assert abs(centres).max() <= 3
        assert min((stage.owners == i).sum() for i in range(count)) >= 200
        for a, b in combinations(centres, 2):
            assert np.linalg.norm((a - b)[:2]) - a[2] - b[2] >= 0.25
            assert all(abs((a - b) @ scene["directions"][d]) >= 0.4 for d in ("left", "front"))


@pytest.mark.parametrize(
    ("condition", "cube_colors"),
    [
        ("A", {"gray", "blue", "brown", "yellow"}),
        ("B", {"red", "green", "purple", "cyan"}),
        ("C", {"gray", "blue", "red", "green"}),
        ("D", {"brown", "yellow", "purple", "cyan"}),
    ],
)
def test_a_condition_splits_the_colours(condition, cube_colors):
    rng, seen = np.random.default_rng(0), {"cube": set(), "cylinder": set(), "sphere": set()}
    for _ in range(40):
        for item in sample_scene(rng, 5, CONDITIONS[condition], (120, 80))[0]["objects"]:
            seen[item["shape"]].add(item["color"])
    every = set(COLORS)
    assert seen == {"cube": cube_colors, "cylinder": every - cube_colors, "sphere": every}


@pytest.fixture
def official_scenes(test_data):
    return json.loads((test_data / "clevr/scenes/CLEVR_train_scenes.json").read_text())["scenes"]


def test_relations_are_the_official_ones(official_scenes):
    assert all(relationships(s["objects"]) == s["relationships"] for s in official_scenes)


def test_an_official_scene_looks_like_its_image(test_data, official_scenes):
    rng, errors = np.random.default_rng(0), []
    for scene in official_scenes[-10:]:
        objects = scene["objects"]
        positions, _ = fit_cameras(objects, np.zeros(len(objects), int), SIZE[None])
        stage = Stage(objects, Camera(positions[0], SIZE))
        official = read_image(test_data / "clevr/images/train" / scene["image_filename"])
        difference = abs(stage.render(sample_lamps(rng)).astype(int) - official)
        errors.append([difference[stage.owners >= 0].mean(), difference[stage.owners < 0].mean()])
    # In grey levels, on solids and on the ground. The official lamps' jitter is unknown.
    assert (np.mean(errors, 0) < 9).all()
