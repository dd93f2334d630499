import numpy as np
import pytest
import torch
from PIL import Image

import vsa
from photographs import write_siglip
from vsa.features import Backbone, TextTower, has_text_tower

TEXTS = ["a red plain swatch", "Stripes", "stripes", "x" * 500]


@pytest.fixture(scope="module")
def siglip(tmp_path_factory):
    return write_siglip(tmp_path_factory.mktemp("siglip"))


def test_the_logits_are_those_of_transformers(siglip, swatches):
    from transformers import AutoModel, AutoProcessor

    files = sorted((swatches / "images/test").glob("*/0.png"))
    features = vsa.ImageFeatures(siglip, 28).fit_transform(files)
    ours = TextTower(Backbone(str(siglip), 28, (0.33, 0.67, 1.0))).logits(features, TEXTS)
    inputs = AutoProcessor.from_pretrained(siglip)(
        text=[text.lower() for text in TEXTS],
        images=[*map(Image.open, files)],
        padding="max_length",
        max_length=64,
        truncation=True,
        return_tensors="pt",
    )
    with torch.no_grad():
        model = AutoModel.from_pretrained(siglip)
        theirs = model(inputs["input_ids"], inputs["pixel_values"]).logits_per_image.numpy()
    assert np.ptp(theirs) > 1 and np.abs(ours - theirs).max() < 0.1


def test_known_texts_load_no_model(siglip, monkeypatch):
    backbone = Backbone(str(siglip), 28, (1.0,))
    first, scale = TextTower(backbone).embed(TEXTS), TextTower(backbone).scale
    monkeypatch.setattr("vsa.features.text._load", None)
    assert (TextTower(backbone).embed(TEXTS[::-1]) == first[::-1]).all()
    assert TextTower(backbone).scale == scale and TextTower(backbone).embed([]).shape == (0, 32)


def test_a_backbone_without_the_embedding_is_refused(siglip, swatches):
    for name, depths in (swatches / "backbone", (1.0,)), (siglip, (0.5,)):
        backbone = Backbone(str(name), 28, depths)
        assert not has_text_tower(backbone)
        with pytest.raises(vsa.UserError, match="needs a SigLIP model"):
            TextTower(backbone)
