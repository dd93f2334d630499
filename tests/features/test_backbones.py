"""Backbones give their libraries' own features, and a run keeps the one that it trained on."""

import json
import shutil

import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

import vsa
from photographs import label_cfg
from vsa import UserError, engine
from vsa.features import Backbone
from vsa.modeling import load_model

SMALL = {
    "hidden_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 8,
}
VIT = {**SMALL, "image_size": 32, "patch_size": 8}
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

    model = timm.create_model(name, **({"img_size": 32} if "vit" in name else {})).eval()
    save_file(model.state_dict(), tmp_path / "model.safetensors")
    settings = model.pretrained_cfg | {"mean": [0.1, 0.2, 0.3], "std": [0.5, 0.6, 0.7]}
    (tmp_path / "config.json").write_text(
        json.dumps({"architecture": name, "pretrained_cfg": settings})
    )
    maps = model.forward_intermediates(normalized(settings["mean"], settings["std"]))[1][-1]
    [found] = Backbone(str(tmp_path), 32, (1.0,)).load()(PIXELS)
    torch.testing.assert_close(found[:, maps.shape[1] :], maps.mean((2, 3)))


def saved(folder, kind, processor, **settings):
    torch.manual_seed(0)
    model = transformers.AutoModel.from_config(getattr(transformers, kind)(**settings)).eval()
    model.save_pretrained(folder)
    getattr(transformers, processor)().save_pretrained(folder)
    return model


@pytest.mark.parametrize(
    ("kind", "settings", "prefix"),
    [
        ("Dinov2WithRegistersConfig", {"num_register_tokens": 4}, 5),
        ("DeiTConfig", {}, 2),
        ("ViTMAEConfig", {"mask_ratio": 0.75}, 1),
    ],
)
@torch.no_grad()
def test_the_mean_is_of_every_patch_and_of_nothing_else(tmp_path, kind, settings, prefix):
    model = saved(tmp_path, kind, "ViTImageProcessor", **VIT, **settings)
    model.config.mask_ratio = 0.0
    state = model(normalized([0.5] * 3, [0.5] * 3), output_hidden_states=True).hidden_states[-1]
    assert state.shape[1] == prefix + 16
    [found] = Backbone(str(tmp_path), 32, (1.0,)).load()(PIXELS)
    torch.testing.assert_close(found, torch.cat([state[:, 0], state[:, prefix:].mean(1)], 1))


@torch.no_grad()
def test_a_model_that_wants_raw_bgr_gets_it(tmp_path):
    model = saved(tmp_path, "MobileViTConfig", "MobileViTImageProcessor", image_size=32).train()
    network = Backbone(str(tmp_path), 32, (1.0,)).load().train()  # untrained statistics give zeros
    seen = []
    network.model.register_forward_pre_hook(lambda _, a, k: seen.append(k), with_kwargs=True)
    network(PIXELS)
    assert type(network.model) is type(model)
    torch.testing.assert_close(seen[0]["pixel_values"], PIXELS.flip(1) / 255)


@torch.no_grad()
def test_siglip_ends_with_the_embedding_that_its_text_tower_matches(tmp_path):
    model = saved(
        tmp_path, "SiglipConfig", "SiglipImageProcessor", vision_config=VIT, text_config=SMALL
    )
    outputs = model.vision_model(normalized([0.5] * 3, [0.5] * 3), output_hidden_states=True)
    found = Backbone(str(tmp_path), 32, (0.5, 1.0)).load()(PIXELS)
    torch.testing.assert_close(found, [outputs.hidden_states[1].mean(1), outputs.pooler_output])


@pytest.fixture
def publish(swatches, tmp_path, monkeypatch):
    """Puts a commit of `someone/tiny` into a hub cache of our own, as its newest."""
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    repository = tmp_path / "hub/models--someone--tiny"

    def commit(digit, factor):
        folder = shutil.copytree(swatches / "backbone", repository / "snapshots" / (digit * 40))
        weights = {k: factor * w for k, w in load_file(folder / "model.safetensors").items()}
        save_file(weights, folder / "model.safetensors", {"format": "pt"})
        (repository / "refs").mkdir(exist_ok=True)
        (repository / "refs/main").write_text(digit * 40)
        return folder

    return commit


@pytest.mark.parametrize("scorers", ["[]", "nscl,superordinate"])
def test_a_run_keeps_its_commit_when_the_hubs_weights_change(swatches, tmp_path, publish, scorers):
    first, images = publish("a", 1), sorted((swatches / "images/test").glob("*/0.png"))
    settings = ["PRETRAINED.WEIGHTS", "someone/tiny", "MODEL.SCORERS", scorers]
    engine.train(label_cfg("erm", swatches, tmp_path / "run", *settings))
    before = vsa.Predictor(tmp_path / "run").predict(images)
    features = vsa.ImageFeatures("someone/tiny", 28).fit()
    old = features.transform(images)
    publish("b", -2)
    assert vsa.Predictor(tmp_path / "run").predict(images) == before
    assert (features.transform(images) == old).all()
    assert (vsa.ImageFeatures("someone/tiny", 28).fit_transform(images) != old).mean() > 0.9
    with pytest.raises(UserError, match="not the backbone"):
        load_model(tmp_path / "run", overrides=["PRETRAINED.REVISION", "main"])
    shutil.rmtree(first)
    with pytest.raises(UserError, match="Cannot load the model someone/tiny"):
        vsa.Predictor(tmp_path / "run").predict(images)


def test_offline_the_error_says_how_to_supply_the_weights(swatches, tmp_path, publish):
    with pytest.raises(UserError, match=r"nobody/nothing.*--local-dir.*set PRETRAINED.WEIGHTS"):
        engine.train(label_cfg("erm", swatches, tmp_path, "PRETRAINED.WEIGHTS", "nobody/nothing"))


def test_another_backbone_of_the_same_shape_is_refused(swatches, tmp_path):
    engine.train(label_cfg("erm", swatches, tmp_path / "run"))
    other = shutil.copytree(swatches / "backbone", tmp_path / "copy")
    load_model(tmp_path / "run", overrides=["PRETRAINED.WEIGHTS", other])
    (other / "preprocessor_config.json").write_text('{"image_mean": 0.1, "image_std": 0.9}')
    with pytest.raises(UserError, match="not the backbone"):
        load_model(tmp_path / "run", overrides=["PRETRAINED.WEIGHTS", other])


@pytest.mark.parametrize("scorers", ["[]", "nscl,superordinate"])
def test_a_fine_tuned_backbone_is_stored_under_the_hubs_names(swatches, tmp_path, scorers):
    settings = ["PRETRAINED.FINE_TUNE", True, "SOLVER.MAX_ITER", 1, "SOLVER.WEIGHT_DECAY", 0]
    engine.train(label_cfg("erm", swatches, tmp_path, *settings, "MODEL.SCORERS", scorers))
    model, checkpoint = load_model(tmp_path), torch.load(tmp_path / "model_final.pth")
    before = Backbone(str(swatches / "backbone"), 28, (1.0,)).load().parameters()
    network = getattr(model, "encoder", model).network.cpu()
    moved = max(
        (a - b).abs().max().item() for a, b in zip(network.parameters(), before, strict=True)
    )
    assert moved == pytest.approx(0.01 * 0.01, rel=0.01)  # Adam's first step is its rate

    start = "encoder." * hasattr(model, "encoder") + "network.model."
    stored = {name.removeprefix(start) for name in checkpoint["model"] if name.startswith(start)}
    assert stored == load_file(swatches / "backbone/model.safetensors").keys()
    assert any("attention.query" in name for name in stored)
    # Release 0.2 stored the names that transformers had in memory.
    rest = {name: w for name, w in checkpoint["model"].items() if not name.startswith(start)}
    in_memory = {start + name: w for name, w in network.model.state_dict().items()}
    torch.save(checkpoint | {"model": rest | in_memory}, tmp_path / "released.pth")
    again = load_model(tmp_path / "released.pth")
    torch.testing.assert_close(
        getattr(again, "encoder", again).network.cpu()(PIXELS), network(PIXELS)
    )
    in_memory.popitem()
    torch.save(checkpoint | {"model": rest | in_memory}, tmp_path / "cut.pth")
    with pytest.raises(UserError, match="1 weights are missing"):
        load_model(tmp_path / "cut.pth")
