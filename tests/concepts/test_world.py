"""A learner refuses an image outside the world that it was trained in."""

import io
import os
from pathlib import Path

import numpy as np
import pytest
from matplotlib.cbook import get_sample_data
from PIL import Image, ImageDraw

import vsa
from support import ROOT, tiny_cfg
from vsa import UserError, engine
from vsa.cli import main
from vsa.concepts import World
from vsa.data import build_dataset, read_image
from vsa.files import local_path

WHITE = np.full((200, 300, 3), 255, np.uint8)


@pytest.fixture(scope="module")
def predictor():
    return vsa.Predictor("shipped://learner.pth")


def flat_shapes(ground):
    picture = Image.new("RGB", (480, 320), ground)
    ImageDraw.Draw(picture).ellipse((60, 80, 160, 180), "red")
    ImageDraw.Draw(picture).rectangle((260, 120, 360, 220), "blue")
    return picture


def as_jpeg(picture, quality):
    picture.save(stream := io.BytesIO(), "JPEG", quality=quality)
    return Image.open(stream)


@pytest.mark.parametrize(
    ("picture", "reason"),
    [
        (lambda: Image.open(get_sample_data("grace_hopper.jpg")), "busier"),
        (lambda: flat_shapes("gray"), "evenly lit"),
        (lambda: "shipped://reading/worksheet.png", "brighter"),
        (lambda: np.random.default_rng(0).integers(256, size=(600, 900, 3), dtype="u1"), "detail"),
        (lambda: WHITE, "brighter"),
        (lambda: 0 * WHITE, "darker"),
    ],
)
def test_the_shipped_learner_refuses_and_says_why(predictor, picture, reason):
    with pytest.raises(UserError, match=f"outside the model's world.*{reason}"):
        predictor.describe(picture())
    with pytest.raises(UserError, match="outside the model's world"):
        predictor.ask(picture(), "How many cubes?", [[0, 0, 50, 50]])


def test_a_resized_or_compressed_scene_still_fits(predictor):
    rng = np.random.default_rng(0)
    scene = Image.open(local_path("shipped://example.png")).convert("RGB")
    for _ in range(10):
        size, quality = rng.integers(120, 1000, 2).tolist(), int(rng.integers(30, 96))
        assert not predictor.learner.world.misfits(np.array(as_jpeg(scene.resize(size), quality)))


def test_the_commands_refuse_unless_told_not_to(tmp_path, capsys):
    flat_shapes("white").save(drawing := str(tmp_path / "drawing.png"))
    for command in (["describe", drawing], ["ask", drawing, "How many things?"]):
        for only_shipped in ["--run", "shipped://learner.pth"], ["MODEL.FALLBACK_CONFIG", ""]:
            assert main([*command, *only_shipped]) == 2
            out, error = capsys.readouterr()
            assert not out and "TEST.ANY_IMAGE" in error
        assert main([*command, "TEST.ANY_IMAGE", "true"]) == 0
        assert "model: shipped://learner.pth" in capsys.readouterr().err


def test_a_trained_learner_knows_its_own_world_and_a_stored_one_takes_any(tmp_path):
    engine.train(cfg := tiny_cfg(tmp_path, "DATASETS.TEST", []))
    trained, unseen = vsa.Predictor(tmp_path), build_dataset(cfg, "rendered_valB")
    assert not any(trained.learner.world.misfits(unseen.image(i)) for i in range(len(unseen)))
    with pytest.raises(UserError, match="brighter"):
        trained.describe(WHITE)
    assert vsa.Predictor(ROOT / "tests/release/format_1/run").describe(WHITE, []).objects == ()


def test_further_training_widens_the_world():
    class Pictures(list):
        image = list.__getitem__

    world, dark, light = World(), *(np.array(flat_shapes(c)) for c in ("black", "white"))
    world.learn(Pictures([dark]))
    assert world.misfits(light) and not world.misfits(dark)
    world.learn(Pictures([light]), keep=True)
    assert not world.misfits(light) and not world.misfits(dark)


@pytest.mark.parametrize(("folder", "least", "most"), [("clevr", 0, 0.01), ("everyday", 0.98, 1)])
def test_official_images_fit_and_photographs_do_not(predictor, folder, least, most):
    root = Path(os.environ.get("VSA_TEST_DATA", "unset"), folder)
    if not (paths := sorted(root.rglob("*.[jp][pn]g"))[:300]):
        pytest.skip(f"VSA_TEST_DATA has no {folder}")
    refused = [bool(predictor.learner.world.misfits(read_image(path))) for path in paths]
    assert least <= np.mean(refused) <= most
