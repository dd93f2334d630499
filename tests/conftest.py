import os
from pathlib import Path

import pytest
import torch


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """One cache for the whole test run, apart from the user's."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VSA_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session", autouse=True)
def one_thread():
    """Here and in child processes, so that sums round alike whatever the number of cores."""
    torch.set_num_threads(1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OMP_NUM_THREADS", "1")
        yield


@pytest.fixture(scope="session")
def test_data():
    """The folder of official CLEVR and MNIST files."""
    if not os.environ.get("VSA_TEST_DATA"):
        pytest.skip("VSA_TEST_DATA is not set")
    return Path(os.environ["VSA_TEST_DATA"]).resolve()


@pytest.fixture(scope="session")
def swatches(tmp_path_factory):
    """A folder with labels.csv, its images, and a tiny backbone."""
    from photographs import write_backbone, write_swatches

    folder = write_swatches(tmp_path_factory.mktemp("swatches"))
    write_backbone(folder / "backbone")
    return folder
