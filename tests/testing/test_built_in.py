"""Every built-in component keeps the contract that outside ones are held to."""

from importlib.util import find_spec

import pytest

import vsa
from support import WORDS, tiny_cfg
from vsa import testing
from vsa.plugins import load_plugins

BUILT_IN = load_plugins().registries
# They read a label table in `prepare`, which the checks lack. See tests/plugins/robust.
NEED_GROUPS = {"adjusted_answer", "crm", "group_dro"}
# They take words, and need pretrained models. See tests/plugins/open_world.
NEED_TEXT = {"similarity", "context_shortcut", "family", "owlvit"}
FROM_FILES = {"clevr", "cogent", "files"}


def family(name):
    return name.split("_")[0]


@pytest.mark.parametrize("name", sorted({*BUILT_IN.scorers.owners} - NEED_GROUPS - NEED_TEXT))
def test_scorer(name):
    testing.check_scorer(
        name, vsa.get_cfg("quickstart.yaml", ["QUASI_CENTER.MIN_SAMPLES", 1]), WORDS
    )


@pytest.mark.parametrize("name", BUILT_IN.executors.owners)
def test_executor(name):
    testing.check_executor(name)


@pytest.mark.parametrize("name", [n for n in BUILT_IN.losses.owners if n not in NEED_GROUPS])
def test_loss(name):
    testing.check_loss(name, words=WORDS)


@pytest.mark.parametrize("name", sorted({*BUILT_IN.detectors.owners} - NEED_TEXT))
def test_detector(name):
    if name == "detectron2" and find_spec("detectron2") is None:
        pytest.skip("Detectron2 is not installed")
    testing.check_detector(name, tiny_cfg("unused"), "rendered_devA")


def generated_datasets():
    """The splits of a family share their code, so most are left to the slow checks."""
    names = [name for name in BUILT_IN.datasets.owners if family(name) not in FROM_FILES]
    quick = {"rendered_devA", *(name for name in names if name.endswith("correct_val"))}
    return [pytest.param(n, marks=() if n in quick else pytest.mark.acceptance) for n in names]


@pytest.mark.parametrize("name", generated_datasets())
def test_generated_dataset(name):
    testing.check_dataset(name, tiny_cfg("unused"))


def test_official_dataset(test_data):
    testing.check_dataset("clevr_train", vsa.get_cfg(None, ["CLEVR.ROOT", test_data / "clevr"]))
