import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """One cache for the whole test run, apart from the user's."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VSA_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def test_data():
    """The folder of official CLEVR and MNIST files."""
    if not os.environ.get("VSA_TEST_DATA"):
        pytest.skip("VSA_TEST_DATA is not set")
    return Path(os.environ["VSA_TEST_DATA"]).resolve()
