"""Twenty hard kills at random moments of generation, training and saving."""

import multiprocessing
import random
import time

import pytest

from support import FULL_CHAIN, assert_same_weights, train_with_own_cache

pytestmark = pytest.mark.acceptance

# A checkpoint at every step, so that many kills fall inside a save.
SETTINGS = (*FULL_CHAIN, "SOLVER.MAX_ITER", 24, "SOLVER.CHECKPOINT_PERIOD", 1)
# Each phase begins when a file like this appears, and lasts at least this many seconds.
PHASES = {
    "generation": ("cache/rendered_trainA-*.partial", 0.2),
    "compiling and cropping": ("cache/questions-*", 0.3),
    "training": ("run/model_0000001.pth", 0.4),
    "saving": ("run/.model_*.partial", 0),
}
# Forked from a server that has done the imports, a run starts at once.
context = multiprocessing.get_context("forkserver")
context.set_forkserver_preload(["vsa.engine", "torch._dynamo", "torch.utils.tensorboard", "numba"])


def start(folder):
    process = context.Process(target=train_with_own_cache, args=(folder, SETTINGS))
    process.start()
    return process


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    start(folder).join()
    return folder / "run"


@pytest.mark.parametrize("attempt", range(5))
@pytest.mark.parametrize("phase", PHASES)
def test_a_killed_run_resumes_to_the_same_weights(tmp_path, unbroken, phase, attempt):
    pattern, seconds = PHASES[phase]
    process = start(tmp_path)
    while not any(tmp_path.glob(pattern)):
        assert process.is_alive()
        time.sleep(0.0005)
    time.sleep(random.Random(f"{phase}{attempt}").uniform(0, seconds))
    process.kill()
    process.join()
    assert process.exitcode < 0

    resumed = start(tmp_path)
    resumed.join()
    assert resumed.exitcode == 0
    assert_same_weights(unbroken, tmp_path / "run")
