"""`vsa.ImageFeatures`, and the cache that it shares with training."""

import json
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import vsa
from photographs import CHAIN, label_cfg, label_overrides, read_rows, write_rows
from vsa import UserError, engine
from vsa.estimators import Robust
from vsa.features import Extractor

NOTHING = 6  # pictures, by which a run learns what is unfamiliar


@pytest.fixture
def features(swatches):
    return vsa.ImageFeatures(swatches / "backbone", 28)


@pytest.fixture
def encoded(monkeypatch, tmp_path):
    """The sizes of the batches that reach the backbone, with an empty cache."""
    monkeypatch.setenv("VSA_CACHE", str(tmp_path / "cache"))
    sizes, encode = [], Extractor.encode
    monkeypatch.setattr(Extractor, "encode", lambda s, c: sizes.append(len(c)) or encode(s, c))
    return sizes


def test_it_passes_those_of_scikit_learns_checks_that_need_no_matrix(features):
    """The others fit on a matrix of numbers, which is no list of images; its tags declare that."""
    with pytest.warns(estimator_checks.SkipTestWarning, match="Can't test estimator"):
        estimator_checks.check_estimator(features)
    for check in ("no_attributes_set_in_init", "get_params_invariance", "set_params"):
        getattr(estimator_checks, f"check_{check}")("ImageFeatures", features)


def test_every_form_of_an_image_gives_the_same_features(swatches, features):
    paths = sorted((swatches / "images/val").glob("*/0.png"))
    expected, opened = features.fit_transform(iter(paths)), [*map(Image.open, paths)]
    assert expected.shape == (9, len(features.get_feature_names_out())) and expected.std(0).all()
    names = [*map(str, paths)]
    tables = pd.Series(names), pd.DataFrame({"image": names}), np.array(names)
    for form in opened, np.stack(opened), [path.read_bytes() for path in paths], *tables:
        np.testing.assert_allclose(features.transform(form), expected, atol=0.01)


@pytest.mark.parametrize(
    ("images", "message"),
    [
        ("one.png", "list of images"),
        (np.zeros((8, 8, 3), np.uint8), "list of images"),
        (["gone.png"], "gone.png"),
        ([b"no image"], "in memory"),
        (np.zeros((2, 8, 8, 3)), "uint8"),
    ],
)
def test_what_is_no_image_gets_a_clear_error(features, images, message):
    with pytest.raises(UserError, match=message):
        features.fit_transform(images)


def test_a_pipeline_from_paths_is_searched_cloned_and_pickled(swatches, features):
    rows = [row for row in read_rows(swatches / "labels.csv")[1:] if row[2:] not in CHAIN][::-1]
    paths, labels = [swatches / row[0] for row in rows], [row[2:] for row in rows]
    search = GridSearchCV(
        make_pipeline(features, Robust()), {"imagefeatures__size": [28, 32]}, cv=3
    )
    model = pickle.loads(pickle.dumps(clone(search).fit(paths, labels).best_estimator_))
    assert model.predict([swatches / "images/test/green-bands/0.png"]).tolist() == [
        ["green", "bands"]
    ]
    changes = features.changes(paths[:5], ["gray"])
    gray = [Image.open(path).convert("L") for path in paths[:5]]
    expected = features.transform(gray) - features.transform(paths[:5])
    np.testing.assert_allclose(changes["gray"].mean(0), expected.mean(0), atol=0.02)


def test_another_table_of_the_same_images_pays_nothing(swatches, tmp_path, encoded, features):
    engine.train(label_cfg("erm", swatches, tmp_path / "first"))
    assert sum(encoded) == 171 + NOTHING and max(encoded) > 1
    copy = shutil.copytree(swatches / "images", tmp_path / "elsewhere/images").parent
    header, *body = read_rows(swatches / "labels.csv")
    table = write_rows(copy / "other.csv", [[row[0], row[2]] for row in (header, *body[::-2])])
    engine.train(label_cfg("erm", swatches, tmp_path / "second", "LABELS.FILE", table))
    features.fit_transform(copy.glob("images/*/*/*.png"))
    assert sum(encoded) == 171 + NOTHING
    (copy / body[-1][0]).write_bytes((swatches / body[0][0]).read_bytes() + b"\0")
    engine.train(label_cfg("erm", swatches, tmp_path / "third", "LABELS.FILE", table))
    assert sum(encoded) == 172 + NOTHING


def test_two_processes_share_the_encoding_and_train_as_one_does(swatches, tmp_path, monkeypatch):
    held_out = ["LABELS.HOLD_OUT", CHAIN, "ROBUST.INTERVENTIONS", "invert"]
    alone = engine.train(label_cfg("robust", swatches, tmp_path / "one", *held_out))
    monkeypatch.setenv("VSA_CACHE", str(tmp_path / "cache"))
    (tmp_path / "spy.py").write_text(
        "import os, time\nfrom vsa.features import Extractor as C\nencode = C.encode\n"
        f"log = open({str(tmp_path)!r} + '/rank' + os.environ.get('RANK', ''), 'a')\n"
        "def spy(self, crops):\n"
        "    print(len(crops), file=log, flush=True)\n"
        "    for _ in range(600):  # or the quicker to start would take over the other's share\n"
        "        if not all(os.path.getsize(log.name[:-1] + rank) for rank in '01'):\n"
        "            time.sleep(0.1)\n"
        "    return encode(self, crops)\n"
        "C.encode = spy\n"
    )
    overrides = label_overrides(
        swatches, tmp_path / "two", *held_out, "PLUGINS", tmp_path / "spy.py"
    )
    command = ["train", "--config-file", "labels/robust.yaml", "--num-gpus", "2", *overrides]
    subprocess.run([sys.executable, "-m", "vsa", *command], check=True)
    shares = [np.loadtxt(tmp_path / f"rank{rank}").sum() for rank in "01"]
    # Each encodes half of the first split. After that, the quicker may take over the other's share.
    assert min(shares) >= 36 / 2 and 60 + 15 + 36 + 30 <= sum(shares) < 2 * (60 + 15 + 36)
    together = json.loads((tmp_path / "two/results.json").read_text())
    assert (
        together["estimator"]["choices"]["attributes"]
        == alone["estimator"]["choices"]["attributes"]
        != {}
    )
