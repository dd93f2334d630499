import shutil

import numpy as np
import pytest
import torch

pytest.importorskip("detectron2")

from detectron2.structures import Boxes

import vsa
from support import assert_same_weights
from vsa import UserError, engine
from vsa.data import build_dataset
from vsa.modeling import build_detector
from vsa.structures import Detections
from vsa_detectron2.aligned import ANCHORS_PER_OBJECT, assign, quality_focal_loss
from vsa_detectron2.detector import Detectron2Detector
from vsa_detectron2.inputs import inference_input, training_inputs
from vsa_detectron2.settings import read_settings

AUGMENTED = (
    "INPUT.CROP.ENABLED True",
    "INPUT.CROP.SIZE [0.7, 0.7]",
    "INPUT.RANDOM_FLIP horizontal",
    "INPUT.MIN_SIZE_TRAIN_SAMPLING range",
    "INPUT.MIN_SIZE_TRAIN [32, 48]",
)
FASTER_RCNN = (
    "MODEL.META_ARCHITECTURE GeneralizedRCNN",
    "MODEL.RPN.IN_FEATURES ['merged']",
    "MODEL.RPN.POST_NMS_TOPK_TRAIN 16",
    "MODEL.ROI_HEADS.NAME StandardROIHeads",
    "MODEL.ROI_HEADS.IN_FEATURES ['merged']",
    "MODEL.ROI_BOX_HEAD.NAME FastRCNNConvFCHead",
    "MODEL.ROI_BOX_HEAD.NUM_FC 1",
    "MODEL.ROI_BOX_HEAD.FC_DIM 16",
    "MODEL.ROI_BOX_HEAD.POOLER_RESOLUTION 2",
)


@pytest.fixture(scope="module")
def trained(blobs_cfg, tmp_path_factory):
    cfg = blobs_cfg(
        tmp_path_factory.mktemp("run"), "SOLVER.MAX_ITER", 150, "DATASETS.TEST", "blobs"
    )
    return cfg, engine.train(cfg)


def test_it_learns_boxes_and_classes(trained):
    results = trained[1]["datasets"]["blobs"]
    assert min(results["by_class"].values()) > 90
    assert min(results["precision"], results["recall"]) > 85


def test_detections_are_cached_for_each_threshold(trained, monkeypatch):
    def locate(*overrides):
        own = ["MODEL.DETECTOR", "detectron2", "MODEL.DETECTOR_WEIGHTS", trained[0].OUTPUT_DIR]
        detector = build_detector(vsa.get_cfg(None, [*own, *overrides]))
        return np.concatenate(detector.locate(build_dataset(trained[0], "blobs")))

    boxes = locate()
    assert len(boxes) == trained[1]["datasets"]["blobs"]["detections"]
    assert len(locate("DETECTRON2.MIN_SCORE", 1)) == 0
    monkeypatch.setattr(Detectron2Detector, "detect", None)
    np.testing.assert_array_equal(locate(), boxes)


def test_options_beside_a_checkpoint_are_refused_and_not_ignored(trained):
    cfg = trained[0].clone()
    cfg.MODEL.DETECTOR_WEIGHTS = cfg.OUTPUT_DIR
    with pytest.raises(UserError, match="carries its own config"):
        build_detector(cfg)


@pytest.mark.parametrize("model", [(), ("MODEL.META_ARCHITECTURE RetinaNet",), FASTER_RCNN])
def test_resume_is_exact(blobs_cfg, tmp_path, model):
    def run(folder, numpy_seed):
        np.random.seed(numpy_seed)
        steps = "SOLVER.MAX_ITER", 6, "SOLVER.CHECKPOINT_PERIOD", 3, "DETECTRON2.COLOR_JITTER", 0.3
        engine.train(blobs_cfg(folder, *steps, options=AUGMENTED + model), resume=True)

    whole, resumed = tmp_path / "whole", tmp_path / "resumed"
    run(whole, numpy_seed=1)
    resumed.mkdir()
    shutil.copy(whole / "model_0000002.pth", resumed)
    run(resumed, numpy_seed=2)
    assert "Resuming" in (resumed / "log.txt").read_text()
    assert_same_weights(whole, resumed)


def test_a_batch_without_objects_has_finite_gradients(blobs_cfg):
    detector = Detectron2Detector.untrained(blobs_cfg("unused"), ["object"])
    nothing = Detections(np.empty((0, 4), np.float32), np.empty(0, np.int64), np.empty(0))
    sum(detector.losses([np.zeros((33, 47, 3), np.uint8)], [nothing]).values()).backward()
    assert all(parameter.grad.isfinite().all() for parameter in detector.parameters())


@pytest.mark.parametrize("seed", range(10))
def test_boxes_follow_the_pixels_through_augmentation(blobs_cfg, seed):
    image = np.zeros((40, 60, 3), np.uint8)
    image[14:24, 10:30] = 255
    target = Detections(np.float32([[10, 14, 30, 24]]), np.array([0]), np.ones(1))
    keys = read_settings(blobs_cfg("unused", options=AUGMENTED).DETECTRON2).INPUT
    torch.manual_seed(seed)
    (sample,) = training_inputs(keys, [image], [target], color_jitter=0.1)
    rows, columns = np.nonzero(sample["image"][0].numpy() > 128)
    lit = [[columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]]
    np.testing.assert_allclose(sample["instances"].gt_boxes.tensor, lit, atol=1)


def test_a_bgr_model_gets_bgr_at_its_own_size(blobs_cfg):
    options = "INPUT.FORMAT BGR", "INPUT.MIN_SIZE_TEST 10"
    keys = read_settings(blobs_cfg("unused", options=options).DETECTRON2).INPUT
    sample = inference_input(keys, np.full((20, 30, 3), (1, 2, 3), np.uint8))
    assert (sample["image"].shape, sample["height"], sample["width"]) == ((3, 10, 15), 20, 30)
    assert sample["image"][:, 0, 0].tolist() == [3, 2, 1]


def test_an_anchor_between_two_objects_goes_to_the_one_it_fits():
    centers = torch.tensor([[x, 5.0] for x in range(20)])
    predicted = Boxes(torch.cat([centers - 5, centers + 5], dim=1))
    true = Boxes(torch.tensor([[0.0, 0, 10, 10], [3, 0, 13, 10]]))  # centred on anchors 5 and 8
    anchors, objects, ious = assign(true, predicted, centers)
    assert ANCHORS_PER_OBJECT == 5
    assert anchors.tolist() == [3, 4, 5, 6, 7, 8, 9, 10]
    assert objects.tolist() == [0, 0, 0, 0, 1, 1, 1, 1]
    assert ious[:3].tolist() == pytest.approx([8 / 12, 9 / 11, 1])


def test_quality_focal_loss_by_hand():
    loss = quality_focal_loss(torch.zeros(3), torch.tensor([0.0, 0.5, 0.8]))
    assert loss.item() == pytest.approx(np.log(2) * (0.5**2 + 0 + 0.3**2))
