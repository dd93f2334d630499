"""The pretrained parts: tiny random ones here, and the real ones among the acceptance checks."""

import subprocess
import sys

import numpy as np
import pytest
import torch
from matplotlib.cbook import get_sample_data
from PIL import Image

import vsa
from photographs import write_siglip
from vsa import testing
from vsa.cli import main
from vsa.features import ProposalNetwork, whole_images

PORTRAIT = str(get_sample_data("grace_hopper.jpg", asfileobj=False))


@pytest.fixture(scope="module")
def owlvit(tmp_path_factory):
    import transformers as hf

    torch.manual_seed(0)
    folder, letters = tmp_path_factory.mktemp("owlvit"), "abcdefghijklmnopqrstuvwxyz"
    tokens = ["!", *letters, *(f"{x}</w>" for x in letters), "<|startoftext|>", "<|endoftext|>"]
    tokenizer = hf.CLIPTokenizer({t: code for code, t in enumerate(tokens)}, [], pad_token="!")
    images = hf.OwlViTImageProcessor(size={"height": 32, "width": 32})
    hf.OwlViTProcessor(images, tokenizer).save_pretrained(folder)
    shape = {"hidden_size": 32, "intermediate_size": 32}
    shape |= {"num_hidden_layers": 1, "num_attention_heads": 2}
    text = shape | {"vocab_size": len(tokens), "bos_token_id": None, "eos_token_id": None}
    vision = shape | {"image_size": 32, "patch_size": 8}
    config = hf.OwlViTConfig(text_config=text, vision_config=vision, projection_dim=32)
    model = hf.OwlViTForObjectDetection(config)
    for weight in (*model.class_head.parameters(), *model.box_head.parameters()):
        torch.nn.init.normal_(weight, std=0.15)
    model.save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def tiny(owlvit, tmp_path_factory):
    siglip = write_siglip(tmp_path_factory.mktemp("siglip"))
    weights = ["OPEN_WORLD.DETECTOR_WEIGHTS", str(owlvit), "PRETRAINED.WEIGHTS", str(siglip)]
    return [*weights, "PRETRAINED.SIZE", "28"]


def test_logits_and_boxes_are_those_of_transformers(owlvit):
    from transformers import OwlViTForObjectDetection, OwlViTProcessor

    network, texts = ProposalNetwork(str(owlvit), "", "KEY", torch.device("cpu")), ["cat", "a bus"]
    ours, image = network.propose(whole_images([PORTRAIT])[0]), Image.open(PORTRAIT)
    inputs = OwlViTProcessor.from_pretrained(owlvit)(
        text=[texts], images=image, padding=True, return_tensors="pt"
    )
    with torch.no_grad():
        theirs = OwlViTForObjectDetection.from_pretrained(owlvit)(**inputs)
    logits = ours.keys @ network.embed(texts).T + ours.shifts[:, None]
    assert theirs.logits.std() > 0.5 and np.abs(logits - theirs.logits[0].numpy()).max() < 0.15
    centres, sides = theirs.pred_boxes[0].numpy().reshape(-1, 2, 2).transpose(1, 0, 2)
    shares = np.hstack([centres - sides / 2, centres + sides / 2]).clip(0, 1)
    assert np.abs(ours.boxes / (image.size * 2) - shares).max() < 0.01


def test_the_detector_keeps_the_contract_of_every_detector(tiny):
    testing.check_detector("owlvit", vsa.get_cfg(None, tiny))


def test_an_image_is_encoded_once_whatever_is_asked(tiny, monkeypatch):
    encode, calls = ProposalNetwork._encode_image, []
    monkeypatch.setattr(ProposalNetwork, "_encode_image", lambda *a: calls.append(1) or encode(*a))
    noise = np.random.default_rng(0).integers(256, size=(600, 900, 3), dtype=np.uint8)
    for question in "Is there a cat?", "What color is the kite?", "Is the hen facing the fox?":
        assert vsa.Predictor(None, tiny).ask(noise, question).model.endswith("model.yaml")
    assert len(vsa.Predictor(None, tiny).describe(noise, [[0, 0, 90, 90]]).objects) == 1
    assert calls == [1]


def test_another_detector_takes_the_nouns_through_the_encoder(tiny):
    overrides = [*tiny, "MODEL.DETECTOR", "whole_image", "OPEN_WORLD.DETECTOR_WEIGHTS", "unused"]
    trace = vsa.Predictor(None, overrides).ask(PORTRAIT, "What color is the cap?")
    assert trace.boxes.tolist() == [[0, 0, *Image.open(PORTRAIT).size]]


def test_a_run_finds_its_own_weights_and_refuses_others(tiny, tmp_path):
    for split in "train", "test":
        (tmp_path / split / "images").mkdir(parents=True)
        Image.open(PORTRAIT).save(tmp_path / split / "images/a.png")
        rows = "a.png,Is there a cap?,yes\na.png,What color is the cap?,white\n"
        (tmp_path / split / "questions.csv").write_text(f"image,question,answer\n{rows}")
    run = ["FILES.ROOT", tmp_path, "OUTPUT_DIR", tmp_path / "run", "SOLVER.MAX_ITER", 2]
    vsa.train(vsa.get_cfg("files/everyday.yaml", [*tiny, *run, "SOLVER.IMS_PER_BATCH", 2]))
    assert (tmp_path / "run/report.html").exists()
    tuned = vsa.Predictor(tmp_path / "run")
    assert tuned.learner.property_offsets.weight.any() and tuned.learner.noun_offsets.weight.any()
    assert tuned.ask("shipped://example.png", "Is there a cap?").model == str(tmp_path / "run")
    with pytest.raises(vsa.UserError, match="not the backbone"):
        vsa.Predictor(tmp_path / "run", ["PRETRAINED.WEIGHTS", other_weights(tmp_path)])


def other_weights(folder):
    from transformers import SiglipModel

    model = SiglipModel.from_pretrained(write_siglip(folder / "other"))
    torch.nn.init.normal_(model.vision_model.embeddings.patch_embedding.weight)
    model.save_pretrained(folder / "other")
    return folder / "other"


def test_a_failed_download_gives_one_message_and_a_refusal_tries_none(monkeypatch, capsys):
    def fail(*arguments, **options):
        raise ConnectionError("No route to the hub.\nA long trace follows.")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", fail)
    assert main(["ask", PORTRAIT, "Is there a cap?"]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "owlvit-base-patch32: No route" in line and "OPEN_WORLD.DETECTOR_WEIGHTS" in line
    assert main(["ask", PORTRAIT, "Why is she famous?"]) == 2
    assert "no reading" in capsys.readouterr().err


def test_a_rendered_scene_loads_none_of_it():
    script = (
        "import sys, vsa.cli; vsa.cli.main(['ask', 'shipped://example.png', 'How many cubes?']); "
        "print(*sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert printed[0] == "1" and "vsa_open_world" in printed
    assert not {"transformers", "huggingface_hub", "vsa_open_world.model"} & {*printed}


@pytest.mark.acceptance
def test_the_real_models_on_a_portrait_on_noise_and_on_a_blank_page():
    predictor = vsa.Predictor()
    expected = {
        "How many people are there?": "1",
        "Is there a hat?": "yes",
        "Is there a dog?": "no",
        "Is the hat above the glasses?": "yes",
        "What color is the shirt?": "white",
        "Is this a beach?": "no",
    }
    assert {q: predictor.ask(PORTRAIT, q).answer for q in expected} == expected
    noise = np.random.default_rng(0).integers(256, size=(600, 900, 3), dtype=np.uint8)
    for image in noise, np.full_like(noise, 255), np.zeros_like(noise):
        assert predictor.describe(image).objects == ()
        for noun in "person", "dog", "car", "table", "cube", "book":
            assert predictor.ask(image, f"Is there a {noun}?").answer == "no"
