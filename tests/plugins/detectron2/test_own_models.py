"""A user's own Detectron2 configs and weights."""

import os
import pickle
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import numpy as np
import pytest
import torch
from PIL import Image

pytest.importorskip("detectron2")

import vsa
from vsa import UserError
from vsa.files import local_path
from vsa.modeling import build_detector, load_model
from vsa.structures import Detections
from vsa_detectron2.detector import Detectron2Detector
from vsa_detectron2.settings import read_settings


class MakesFolder:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


def settings(*overrides, config=None):
    return read_settings(vsa.get_cfg(config, overrides).DETECTRON2)


def save(content, path):
    if path.suffix == ".pth":
        torch.save(content, path)
    else:
        path.write_bytes(pickle.dumps(content))
    return path


@pytest.fixture
def state(blobs_cfg):
    """The weights of a three-class model that is sure of every class at every anchor."""
    network = Detectron2Detector.untrained(blobs_cfg("unused"), "abc").network
    network.head.cls_score.bias.data.fill_(5)
    return network.state_dict()


@pytest.fixture
def own_cfg(blobs_cfg):
    def make(weights, *options):
        options = ("MODEL.RETINANET.NUM_CLASSES 3", *options)
        return blobs_cfg("unused", "DETECTRON2.WEIGHTS", weights, options=options)

    return make


@pytest.mark.parametrize("name", ["model é.pth", "model.pkl"])
def test_native_weights_detect_plain_objects(own_cfg, state, tmp_path, name):
    arrays = {key: value.numpy() for key, value in state.items()}
    content = {"model": state} if name.endswith("pth") else {"model": arrays, "__author__": "x"}
    detector = build_detector(own_cfg(save(content, tmp_path / name)))
    torch.testing.assert_close(detector.network.state_dict(), state, rtol=0, atol=0)
    (found,) = detector.detect([np.zeros((8, 8, 3), np.uint8)])
    assert set(found.classes) == {0}
    assert 0 < len(found.boxes) <= 4  # at most one for each anchor, not one for each class


def test_fine_tuning_keeps_the_backbone_and_replaces_the_classes(own_cfg, state, tmp_path):
    detector = Detectron2Detector.untrained(own_cfg(save(state, tmp_path / "m.pth")), ["object"])
    detector.initialize()
    loaded, first = detector.network.state_dict(), next(iter(state))
    assert torch.equal(loaded[first], state[first])
    assert loaded["head.cls_score.bias"].shape == (1,)


def test_an_imagenet_backbone_in_caffe2_names_loads(tmp_path):
    stem = np.random.default_rng(0).random((8, 3, 7, 7), np.float32)
    narrow = ("STEM_OUT_CHANNELS", "RES2_OUT_CHANNELS", "WIDTH_PER_GROUP")
    options = [*(f"MODEL.RESNETS.{key} 8" for key in narrow), "MODEL.FPN.OUT_CHANNELS 8"]
    weights = save({"conv1_w": stem}, tmp_path / "R-50.pkl")
    overrides = ["DETECTRON2.WEIGHTS", weights, "DETECTRON2.OPTIONS", options]
    cfg = vsa.get_cfg("detection/faster_rcnn_R_50_FPN.yaml", overrides)
    detector = Detectron2Detector.untrained(cfg, ["object"])
    detector.initialize()
    np.testing.assert_array_equal(detector.network.backbone.bottom_up.stem.conv1.weight, stem)


@pytest.mark.parametrize("name", ["model.pth", "model.pkl"])
def test_weights_that_would_run_code_are_refused(own_cfg, tmp_path, name):
    path = save({"model": MakesFolder(tmp_path / "ran")}, tmp_path / name)
    with pytest.raises(UserError, match="could run code"):
        build_detector(own_cfg(path))
    assert not (tmp_path / "ran").exists()


def test_missing_cut_or_foreign_weights_never_leave_random_ones(own_cfg, state, tmp_path):
    path = save(state, tmp_path / "model.pth")
    with pytest.raises(UserError, match=r"does not fit.*head\.cls_score"):
        build_detector(own_cfg(path, "MODEL.RETINANET.NUM_CLASSES 2"))
    wider = own_cfg(path, "MODEL.SMALL_BACKBONE.WIDTHS [12, 16, 16]")
    with pytest.raises(UserError, match=r"does not fit.*backbone"):
        Detectron2Detector.untrained(wider, ["object"]).initialize()
    path.write_bytes(path.read_bytes()[:2000])
    for weights, cause in [(path, "damaged"), (tmp_path / "no.pth", "not exist"), ("", "must be")]:
        with pytest.raises(UserError, match=f"DETECTRON2.WEIGHTS .*{cause}"):
            build_detector(own_cfg(weights))


def test_an_eval_tag_is_refused_even_in_a_base(tmp_path):
    code = f"open({str(tmp_path / 'ran')!r}, 'w')"
    (tmp_path / "base.yaml").write_text(f'SEED: !!python/object/apply:eval ["{code}"]\n')
    (tmp_path / "own.yaml").write_text("_BASE_: base.yaml\n")
    with pytest.raises(UserError, match=r"tag.*base\.yaml"):
        settings("DETECTRON2.CONFIG_FILE", tmp_path / "own.yaml")
    assert not (tmp_path / "ran").exists()


def test_a_config_with_a_bom_and_crlf(tmp_path):
    path = tmp_path / "mon modèle.yaml"
    path.write_bytes(b"\xef\xbb\xbfINPUT:\r\n  MIN_SIZE_TEST: 77\r\n")
    assert settings("DETECTRON2.CONFIG_FILE", path).INPUT.MIN_SIZE_TEST == 77


@pytest.mark.parametrize("text", ["", "_BASE_: own.yaml", "MODLE: {}", "INPUT: [", "SEED: one"])
def test_a_faulty_config_is_named(tmp_path, text):
    (tmp_path / "own.yaml").write_text(text)
    with pytest.raises(UserError, match=r"own\.yaml"):
        settings("DETECTRON2.CONFIG_FILE", tmp_path / "own.yaml")


def test_a_model_zoo_name_is_found_without_its_masks():
    name = "COCO-InstanceSegmentation/mask_rcnn_R_50_FPN_1x.yaml"
    model = settings("DETECTRON2.CONFIG_FILE", name).MODEL
    assert (model.BACKBONE.NAME, model.MASK_ON) == ("build_resnet_fpn_backbone", False)


@pytest.mark.parametrize(
    ("option", "named"),
    [
        ("INPUT.MIN_SIZE_TSET 3", "MIN_SIZE_TSET"),
        ("INPUT.MIN_SIZE_TEST", "MIN_SIZE_TEST"),
        ("INPUT.MIN_SIZE_TEST big", "MIN_SIZE_TEST"),
        ("MODEL.META_ARCHITECTURE Nothing", "Nothing"),
        ("MODEL.SMALL_BACKBONE.OUT_STRIDE 5", "OUT_STRIDE"),
        ("MODEL.SMALL_BACKBONE.DEPTHS [1]", "DEPTHS"),
    ],
)
def test_a_faulty_option_is_named(blobs_cfg, option, named):
    with pytest.raises(UserError, match=named):
        Detectron2Detector.untrained(blobs_cfg("unused", options=[option]), ["object"])


@pytest.fixture
def zoo(tmp_path, monkeypatch):
    """A folder that a loopback server offers as detectron2://."""
    (served := tmp_path / "served").mkdir()
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served))
    Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}/"
    monkeypatch.setattr("detectron2.utils.file_io.Detectron2Handler.S3_DETECTRON2_PREFIX", address)
    monkeypatch.setenv("FVCORE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield served
    server.shutdown()


def test_weights_in_the_model_zoo_are_downloaded(own_cfg, state, zoo, tmp_path):
    with pytest.raises(UserError, match=r"404.*DETECTRON2\.WEIGHTS"):
        build_detector(own_cfg("detectron2://a.pth"))
    (zoo / "a.pth").write_text("<html>Please log in</html>")
    with pytest.raises(UserError, match="damaged"):
        build_detector(own_cfg("detectron2://a.pth"))
    save(state, zoo / "a.pth")
    detector = build_detector(own_cfg("detectron2://a.pth"))
    torch.testing.assert_close(detector.network.state_dict(), state, rtol=0, atol=0)


def test_a_dump_of_a_newer_detectron2_is_read(tmp_path):
    dumped = settings()
    dumped.INPUT.MIN_SIZE_TEST = 77
    dumped.SOLVER.BASE_LR_END, dumped.MODEL.ROI_BOX_HEAD.USE_FED_LOSS = 0.0, False
    dumped.FLOAT32_PRECISION = ""
    (tmp_path / "dump.yaml").write_text(dumped.dump())
    assert settings("DETECTRON2.CONFIG_FILE", tmp_path / "dump.yaml").INPUT.MIN_SIZE_TEST == 77
    (tmp_path / "own.yaml").write_text("SOLVER: {BASE_LR_END: 0.1}\nINPUT: {MIN_SIZE_TEST: 7}")
    assert settings("DETECTRON2.CONFIG_FILE", tmp_path / "own.yaml").INPUT.MIN_SIZE_TEST == 7


@pytest.mark.parametrize("name", ["rpn_R_50_FPN_1x", "fast_rcnn_R_50_FPN_1x"])
def test_a_zoo_model_that_detects_nothing_by_itself_is_refused(name):
    with pytest.raises(UserError, match="Use Faster R-CNN"):
        settings("DETECTRON2.CONFIG_FILE", f"COCO-Detection/{name}.yaml")


def test_a_panoptic_model_trains_its_boxes():
    options = ["INPUT.MIN_SIZE_TRAIN [32]", "MODEL.RPN.POST_NMS_TOPK_TRAIN 8"]
    options += [
        f"MODEL.{key} 8"
        for key in ("FPN.OUT_CHANNELS", "RESNETS.RES2_OUT_CHANNELS", "RESNETS.WIDTH_PER_GROUP")
    ]
    config = "COCO-PanopticSegmentation/panoptic_fpn_R_50_1x.yaml"
    cfg = vsa.get_cfg(None, ["DETECTRON2.CONFIG_FILE", config, "DETECTRON2.OPTIONS", options])
    truth = Detections(np.array([[4, 4, 20, 20]], np.float32), np.zeros(1, np.int64), np.ones(1))
    detector = Detectron2Detector.untrained(cfg, ["object"])
    assert "box_reg" in detector.losses([np.zeros((32, 32, 3), np.uint8)], [truth])


@pytest.mark.parametrize("size", [(480, 320), (333, 517), (2000, 90), (3, 1)])
def test_the_shipped_detector_gives_the_same_boxes_without_detectron2(size):
    image = np.asarray(Image.open(local_path("shipped://example.png")).convert("RGB").resize(size))
    portable = build_detector(vsa.get_cfg())
    assert not isinstance(portable, Detectron2Detector)
    [ours], [theirs] = (
        d.detect([image]) for d in (portable, load_model("shipped://detector.pth").detector)
    )
    np.testing.assert_allclose(ours.boxes, theirs.boxes, atol=0.01)
    np.testing.assert_allclose(ours.scores, theirs.scores, atol=1e-4)
