import numpy as np
import pytest
import torch
from torchvision.ops import roi_align

import vsa
from support import ROOT, TRUE_HIERARCHY, tiny_cfg
from vsa import engine
from vsa.cli import main
from vsa.plugins import registries
from vsa.structures import ObjectBatch
from vsa_nscl.encoders import frozen_roi
from vsa_nscl.encoders.backbone import Backbone
from vsa_nscl.encoders.crop_cnn import CropCnn
from vsa_nscl.encoders.regions import coverage, pool

SMALL_BACKBONE = ("NSCL.BACKBONE.PRETRAINED", False, "NSCL.BACKBONE.SHORT_SIDE", 32)


def encode(encoder, images, boxes):
    prepared = [encoder.preparer(*pair) for pair in zip(images, boxes, strict=True)]
    relative = [rows / np.tile(i.shape[1::-1], 2) for i, rows in zip(images, boxes, strict=True)]
    return encoder(
        ObjectBatch.build(encoder.preparer.collate(prepared), relative, [0] * len(images))
    )


@pytest.mark.parametrize("name", ["crop_cnn", "frozen_roi", "resnet_roi"])
def test_features_do_not_depend_on_the_other_images_of_a_batch(name):
    cfg = vsa.get_cfg(None, SMALL_BACKBONE)
    encoder = registries(cfg).encoders.get(name).from_config(cfg).eval()
    images = list(np.random.default_rng(0).integers(256, size=(3, 40, 60, 3), dtype=np.uint8))
    images[0] = np.concatenate([images[0]] * 2)  # of another shape
    boxes = np.array([[0, 0, 20, 20], [30, 10, 60, 40], [5, 5, 6, 30]], np.float32)
    with torch.no_grad():
        together = encode(encoder, images, [boxes, boxes[:0], boxes[:2]])
        alone = encode(encoder, images[2:], [boxes[:2]])
        nothing = encode(encoder, images[1:2], [boxes[:0]])
    torch.testing.assert_close(together.objects[2, :2], alone.objects[0], atol=1e-4, rtol=0)
    torch.testing.assert_close(together.pairs[2, :2, :2], alone.pairs[0], atol=1e-4, rtol=0)
    assert not torch.allclose(alone.pairs[0, 0, 1], alone.pairs[0, 1, 0])
    assert nothing.objects.tolist() == [[[0] * encoder.object_dim]]


@pytest.mark.parametrize("name", ["resnet18", "convnext_atto"])
def test_frozen_features_are_pooled_where_the_box_is(name, monkeypatch):
    backbone = Backbone(name, pretrained=False, weights="", short_side=128)
    network = backbone.build(load=False).eval()

    def places(pixels):
        """Maps of the real sizes, in which each cell holds the x of its centre in the image."""
        maps = network(pixels)
        centres = [(torch.arange(m.shape[3]) + 0.5) * 192 / m.shape[3] for m in maps]
        return [x.expand_as(m[:, :1]) for x, m in zip(centres, maps, strict=True)]

    monkeypatch.setattr(frozen_roi, "_network", lambda _: places)
    box = np.array([[100, 60, 164, 100]], np.float32)
    cells = frozen_roi.RoiFeatures(backbone, 1, 0)(np.zeros((128, 192, 3), np.uint8), box)
    assert cells[0, 0, :4].T.tolist() == [[108, 124, 140, 156]] * 3


@pytest.mark.parametrize(
    ("name", "red"), [("resnet18", (1 - 0.485) / 0.229), ("tf_mobilenetv3_small_075", 1)]
)
def test_pixels_are_scaled_as_the_backbone_was_trained(name, red):
    white = Backbone(name, False, "", 32).normalize(torch.full((1, 3, 1, 1), 255))
    assert white[0, 0].item() == pytest.approx(red)


@pytest.mark.parametrize("encoder", ["frozen_roi", "resnet_roi"])
@pytest.mark.parametrize("name", ["test_vit", "test_mambaout"])  # of one size; channels last
def test_a_backbone_without_maps_to_pool_is_refused_by_name(encoder, name):
    cfg = vsa.get_cfg(None, ["NSCL.BACKBONE.NAME", name, "NSCL.BACKBONE.SHORT_SIDE", 64])
    with pytest.raises(vsa.UserError, match=f"NSCL.BACKBONE.NAME {name} cannot be used"):
        registries(cfg).encoders.get(encoder).check_config(cfg)


def test_one_step_at_the_papers_rate_does_not_wipe_out_the_features():
    cfg = vsa.get_cfg(None, SMALL_BACKBONE)
    torch.manual_seed(0)
    encoder = registries(cfg).encoders.get("resnet_roi").from_config(cfg).eval()
    encoder.initialize()
    encoder.resnet.requires_grad_(False)
    image = np.random.default_rng(0).integers(256, size=(40, 60, 3), dtype=np.uint8)
    boxes = np.array([[0, 0, 20, 20], [30, 10, 60, 40]], np.float32)

    def features():
        found = encode(encoder, [image], [boxes])
        return torch.cat([found.objects[0], found.pairs[0, 0, 1:]])

    before = features()
    (before @ torch.randn(before.shape[1])).sum().backward()
    torch.optim.AdamW(encoder.parameters(), lr=0.001).step()
    assert (features() * before).sum(1).min() > 0.8  # cosines


def test_a_crop_is_the_jittered_box_with_its_margin():
    encoder = CropCnn(size=12, widths=[4], jitter=0.1)
    ramp = np.broadcast_to(np.arange(240, dtype=np.uint8)[None, :, None], (240, 240, 3))
    patches = encoder.preparer(ramp, np.array([[70, 70, 170, 170]], np.float32))
    crop = encoder.crop(torch.from_numpy(patches).float(), torch.tensor([[0.1, 0, 0.1, 0]]))
    # The box becomes 80..180, and with its margin 70..190: twelve cells of ten pixels.
    assert crop[0, 0, 5].tolist() == pytest.approx(range(75, 190, 10), abs=1.1)


def test_coverage_worked_out_by_hand():
    shares = coverage(torch.tensor([[0, 0, 3.0, 1]]), torch.tensor([[0, 0, 14.0, 7]])).view(7, 7)
    assert shares[0].tolist() == [1, 0.5, 0, 0, 0, 0, 0]
    assert not shares[1:].any()


@pytest.mark.parametrize(("height", "width"), [(16, 24), (2, 3), (1, 1)])
def test_pooling_equals_torchvision_s_in_value_and_gradient(height, width):
    torch.manual_seed(0)
    maps = torch.randn(3, 5, height, width, requires_grad=True)
    boxes = (1.6 * torch.rand(40, 2, 2) - 0.3).sort(1).values.flatten(1)  # some leave the map
    boxes[:2] = torch.tensor([[0, 0, 1, 1], [0.5, 0.5, 0.5, 0.5]])
    images = torch.randint(3, (40,))
    regions = torch.cat([images[:, None], boxes * torch.tensor([width, height] * 2)], dim=1)
    expected = roi_align(maps, regions, 7, sampling_ratio=2, aligned=True).flatten(2).mT
    found = pool(maps, images, boxes)
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=0)
    direction = torch.randn_like(expected)
    gradients = [torch.autograd.grad(cells, maps, direction) for cells in (found, expected)]
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=0)


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """Rendered data in the layout of the official releases."""
    root = tmp_path_factory.mktemp("release")
    sizes = ["TRAIN_SCENES", "16", "TEST_SCENES", "2", "IMAGE_WIDTH", "60"]
    sizes = [f"CLEVR.RENDERED.{part}" if part.isupper() else part for part in sizes]
    for split in "train", "val", "trainA", "valA", "valB":
        assert main(["generate", f"rendered_{split}", "--output", str(root), *sizes]) == 0
    return root


SLOW = ["clevr/nscl", "clevr/superordinate", "clevr/full", "cogent/nscl"]


@pytest.mark.parametrize(
    "name", ["cogent/full", *(pytest.param(name, marks=pytest.mark.acceptance) for name in SLOW)]
)
def test_the_papers_configs_train_on_the_official_layout(tmp_path, release, name):
    steps = ("SOLVER.MAX_ITER", 4, "CURRICULUM.LESSON1.FRACTION", 0.75, "SOLVER.IMS_PER_BATCH", 3)
    loader = ("DATALOADER.QUESTIONS_PER_IMAGE", 0, "DATALOADER.NUM_WORKERS", 0)
    places = ("CLEVR.ROOT", release, "OUTPUT_DIR", tmp_path)
    cfg = vsa.get_cfg(ROOT / f"configs/{name}.yaml", [*SMALL_BACKBONE, *steps, *loader, *places])
    results = engine.train(cfg)
    assert list(results["datasets"]) == list(cfg.DATASETS.TEST)
    assert all(entry["questions"] == 20 for entry in results["datasets"].values())


def test_frozen_features_train_from_the_cache(tmp_path):
    cfg = tiny_cfg(tmp_path, *SMALL_BACKBONE, config="cogent/frozen.yaml")
    assert engine.train(cfg)["hierarchy"].keys() == TRUE_HIERARCHY.keys()


def test_missing_backbone_weights_name_the_key(tmp_path):
    cfg = tiny_cfg(tmp_path, "NSCL.BACKBONE.WEIGHTS", tmp_path / "none.pth", config="cogent/frozen")
    with pytest.raises(vsa.UserError, match=r"NSCL\.BACKBONE\.WEIGHTS"):
        engine.train(cfg)
