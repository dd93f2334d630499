import pytest

import vsa
from support import FULL_CHAIN, tiny_cfg
from vsa.data import QuestionTable, build_dataset


@pytest.fixture(scope="package")
def markup():
    return "<script>alert(1)</script><img src=x>"


@pytest.fixture(scope="package")
def learner_run(tmp_path_factory, markup):
    """The folder of a tiny run of the full model, whose questions and file names hold markup."""
    folder = tmp_path_factory.mktemp("report") / "<i>run & é"
    cfg = tiny_cfg(folder, *FULL_CHAIN, "SHORTCUT.CHOOSE_STRENGTH", False)
    kind = type(build_dataset(cfg, cfg.DATASETS.TEST[0]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(QuestionTable, "text", lambda table, index: f"Why {markup}?")
        patch.setattr(kind, "image_name", lambda dataset, index: f"{markup}.png")
        vsa.train(cfg)
    return folder
