import pytest

import vsa
from vsa import engine
from vsa.data import build_dataset

ONE_DRAW = ["CORRECTNESS.TRAIN_DRAWS", 1, "CORRECTNESS.TEST_DRAWS", 1]


@pytest.fixture(scope="session")
def configure():
    """A shipped config on the embedded digits, with each equation drawn once."""

    def build(name="recognition", *overrides):
        return vsa.get_cfg(f"correctness/{name}.yaml", [*ONE_DRAW, *overrides])

    return build


@pytest.fixture(scope="session")
def dataset(configure):
    return lambda name, *overrides: build_dataset(configure("recognition", *overrides), name)


@pytest.fixture(scope="session")
def train(configure, tmp_path_factory):
    """Trains a shipped config briefly, and returns its folder."""

    def run(name, steps, test, *overrides):
        folder = tmp_path_factory.mktemp("run")
        brief = ["SOLVER.MAX_ITER", steps, "DATASETS.TEST", test, "OUTPUT_DIR", str(folder)]
        unchecked = ["DATASETS.VAL", [], "SOLVER.KEEP_BEST", False, "SOLVER.PATIENCE", 0]
        engine.train(configure(name, *brief, *unchecked, "TEST.EVAL_PERIOD", 0, *overrides))
        return folder

    return run


@pytest.fixture(scope="session")
def remedy_run(train):
    return train("remedy", 150, "subtraction_near_miss_test", "SOLVER.IMS_PER_BATCH", 16)


@pytest.fixture(scope="session")
def yolo_run(train):
    return train("algebra_yolo", 200, [], "SOLVER.IMS_PER_BATCH", 4)


@pytest.fixture(scope="session")
def particles_run(train):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("vsa_correctness.data.scenes.PARTICLE_SCENES_PER_DRAW", 4)
        return train("particles_yolo", 1, "particles_random_test")
