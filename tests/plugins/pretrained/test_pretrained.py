"""Backbones give their libraries' own features, and no crop is encoded twice."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch

from photographs import CHAIN, label_cfg, label_overrides, read_rows, write_rows
from vsa import UserError, engine
from vsa.modeling import load_model
from vsa_pretrained.backbone import Backbone
from vsa_pretrained.features import CachedFeatures

PIXELS = torch.randint(256, (2, 3, 32, 32), generator=torch.Generator().manual_seed(0))


def normalized(mean, std):
    return (PIXELS / 255 - torch.tensor(mean)[:, None, None]) / torch.tensor(std)[:, None, None]


@torch.no_grad()
def test_a_transformer_gives_the_class_token_and_mean_patch_of_each_depth(swatches):
    from transformers import AutoModel

    model = AutoModel.from_pretrained(swatches / "backbone")
    states = model(normalized([0.4, 0.5, 0.6], [0.2, 0.25, 0.3]), output_hidden_states=True)
    expected = [torch.cat([h[:, 0], h[:, 1:].mean(1)], 1) for h in states.hidden_states[1:]]
    found = Backbone(str(swatches / "backbone"), 32, (0.5, 1.0)).load()(PIXELS)
    torch.testing.assert_close(found, expected)


@pytest.mark.parametrize("name", ["test_resnet", "test_vit"])
@torch.no_grad()
def test_a_timm_folder_is_read_with_its_own_statistics(tmp_path, name):
    import timm
    from safetensors.torch import save_file

    model = timm.create_model(name, **({"img_size": 32} if "vit" in name else {})).eval()
    save_file(model.state_dict(), tmp_path / "model.safetensors")
    settings = model.pretrained_cfg | {"mean": [0.1, 0.2, 0.3], "std": [0.5, 0.6, 0.7]}
    (tmp_path / "config.json").write_text(
        json.dumps({"architecture": name, "pretrained_cfg": settings})
    )
    maps = model.forward_intermediates(normalized(settings["mean"], settings["std"]))[1][-1]
    [found] = Backbone(str(tmp_path), 32, (1.0,)).load()(PIXELS)
    torch.testing.assert_close(found[:, maps.shape[1] :], maps.mean((2, 3)))


@pytest.fixture
def encoded(monkeypatch, tmp_path):
    """The sizes of the batches that reach the backbone, with an empty cache."""
    monkeypatch.setenv("VSA_CACHE", str(tmp_path / "cache"))
    sizes, encode = [], CachedFeatures.encode
    monkeypatch.setattr(CachedFeatures, "encode", lambda s, c: sizes.append(len(c)) or encode(s, c))
    return sizes


def test_another_table_of_the_same_images_pays_nothing(swatches, tmp_path, encoded):
    engine.train(label_cfg("erm", swatches, tmp_path / "first"))
    assert sum(encoded) == 171 and max(encoded) > 1
    copy = shutil.copytree(swatches / "images", tmp_path / "elsewhere/images").parent
    header, *body = read_rows(swatches / "labels.csv")
    table = write_rows(copy / "other.csv", [[row[0], row[2]] for row in (header, *body[::-2])])
    engine.train(label_cfg("erm", swatches, tmp_path / "second", "LABELS.FILE", table))
    assert sum(encoded) == 171
    (copy / body[-1][0]).write_bytes((swatches / body[0][0]).read_bytes() + b"\0")
    engine.train(label_cfg("erm", swatches, tmp_path / "third", "LABELS.FILE", table))
    assert sum(encoded) == 172


def test_two_processes_share_the_encoding_and_train_as_one_does(swatches, tmp_path, monkeypatch):
    held_out = ["LABELS.HOLD_OUT", CHAIN, "ROBUST.INTERVENTIONS", "invert"]
    alone = engine.train(label_cfg("robust", swatches, tmp_path / "one", *held_out))
    monkeypatch.setenv("VSA_CACHE", str(tmp_path / "cache"))
    (tmp_path / "spy.py").write_text(
        "import os\nfrom vsa_pretrained.features import CachedFeatures as C\nencode = C.encode\n"
        f"log = open({str(tmp_path)!r} + '/rank' + os.environ.get('RANK', ''), 'a')\n"
        "C.encode = lambda s, c: print(len(c), file=log, flush=True) or encode(s, c)\n"
    )
    overrides = label_overrides(
        swatches, tmp_path / "two", *held_out, "PLUGINS", tmp_path / "spy.py"
    )
    command = ["train", "--config-file", "labels/robust.yaml", "--num-gpus", "2", *overrides]
    subprocess.run([sys.executable, "-m", "vsa", *command], check=True)
    assert all(np.loadtxt(tmp_path / f"rank{rank}").sum() > 10 for rank in "01")
    together = json.loads((tmp_path / "two/results.json").read_text())
    assert together["remedy"] == alone["remedy"] and alone["remedy"]["attributes"]


def test_fine_tuning_moves_the_backbone_slowly_and_keeps_it_in_the_checkpoint(swatches, tmp_path):
    settings = ["PRETRAINED.FINE_TUNE", True, "SOLVER.MAX_ITER", 1, "SOLVER.WEIGHT_DECAY", 0]
    engine.train(label_cfg("erm", swatches, tmp_path, *settings))
    before = Backbone(str(swatches / "backbone"), 28, (1.0,)).load().parameters()
    after = load_model(tmp_path).cpu().encoder.network.parameters()
    moved = max((a - b).abs().max().item() for a, b in zip(after, before, strict=True))
    assert moved == pytest.approx(0.01 * 0.01, rel=0.01)  # Adam's first step is its rate


def test_offline_the_error_says_how_to_supply_the_weights(swatches, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(UserError, match=r"nobody/nothing.*--local-dir.*set PRETRAINED.WEIGHTS"):
        engine.train(label_cfg("erm", swatches, tmp_path, "PRETRAINED.WEIGHTS", "nobody/nothing"))


def test_another_backbone_of_the_same_shape_is_refused(swatches, tmp_path):
    engine.train(label_cfg("erm", swatches, tmp_path / "run", "SOLVER.MAX_ITER", 1))
    other = shutil.copytree(swatches / "backbone", tmp_path / "copy")
    load_model(tmp_path / "run", overrides=["PRETRAINED.WEIGHTS", other])
    (other / "preprocessor_config.json").write_text('{"image_mean": [0.1], "image_std": [0.9]}')
    with pytest.raises(UserError, match="not the backbone"):
        load_model(tmp_path / "run", overrides=["PRETRAINED.WEIGHTS", other])
