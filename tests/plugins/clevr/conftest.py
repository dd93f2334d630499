import json

import pytest
from PIL import Image

import vsa
from vsa.data import build_dataset


def official_program(*steps):
    """A chain of steps such as "filter_color red", each reading the one before."""
    parts = [step.split() for step in ("scene", *steps)]
    return [
        {"function": name, "inputs": [i - 1] if i else [], "value_inputs": values}
        for i, (name, *values) in enumerate(parts)
    ]


class Release:
    """A two-image split. A test edits it and then loads it."""

    program = staticmethod(official_program)

    def __init__(self, root):
        self.root = root
        self.images = {f"CLEVR_val_{i:06d}.png": Image.new("RGB", (60, 40), "teal") for i in (7, 3)}
        cube = {"color": "red", "shape": "cube", "bbox": [5, 5, 20, 20]}
        sphere = {"color": "blue", "shape": "sphere", "bbox": [30, 10, 50, 30]}
        self.scenes = [
            {"image_index": 7, "objects": [cube, sphere]},
            {"image_index": 3, "objects": [dict(sphere)]},
        ]
        asked = [
            (7, "What color is the cube?", "red", ("filter_shape cube", "unique", "query_color")),
            (3, "Is anything blue?", "yes", ("filter_color blue", "exist")),
            (7, "How many things are there?", "2", ("count",)),
        ]
        self.questions = [
            {
                "question_index": 10 + i,
                "image_index": image,
                "question": text,
                "answer": answer,
                "program": official_program(*steps),
            }
            for i, (image, text, answer, steps) in enumerate(asked)
        ]
        self.image_folder = "images/val"
        self.scene_file = "scenes/CLEVR_val_scenes.json"
        self.question_file = "questions/CLEVR_val_questions.json"

    def write(self, encode=str.encode):
        (self.root / self.image_folder).mkdir(parents=True, exist_ok=True)
        for name, image in self.images.items():
            image.save(self.root / self.image_folder / name)
        for name, key in (self.scene_file, "scenes"), (self.question_file, "questions"):
            if (records := getattr(self, key)) is not None:
                (self.root / name).parent.mkdir(exist_ok=True)
                (self.root / name).write_bytes(encode(json.dumps({key: records}, indent=1)))
        return self

    def read(self, name="clevr_val"):
        return build_dataset(vsa.get_cfg(None, ["CLEVR.ROOT", str(self.root)]), name)

    def load(self, name="clevr_val"):
        return self.write().read(name)


@pytest.fixture
def new_release(tmp_path):
    return lambda folder: Release(tmp_path / folder)


@pytest.fixture
def release(new_release):
    return new_release("release")


@pytest.fixture
def contents():
    """What a dataset says about each question, whatever order it keeps things in."""

    def by_question(dataset):
        return {
            q.id: (q.text, q.program, q.answer, dataset.boxes(q.image).tolist())
            for q in dataset.questions
        }

    return by_question


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("VSA_CACHE", str(tmp_path / "cache"))
