import numpy as np
import pytest
import torch

from vsa import UserError
from vsa.modeling import load_model
from vsa.structures import Detections, match_boxes
from vsa_correctness.modeling.yolo import DenseYoloV1, YoloV1
from vsa_correctness.modeling.yolo_loss import GridPrediction, encode_targets, yolo_loss


def test_the_loss_worked_by_hand():
    # A 1x2 grid. The true box fills the right cell. The predicted one is 1/4 as wide (root 1/2)
    # and lies inside it, 1/4 right of centre: IoU 1/4.
    target = encode_targets([np.array([[1.0, 0, 2, 1]])], [np.array([1])], (1, 2))
    predicted = GridPrediction(
        centres=torch.tensor([[[[0.9, 0.9], [0.75, 0.5]]]]),
        root_sizes=torch.tensor([[[[3.0, 3.0], [0.5, 1.0]]]]),
        confidence=torch.tensor([[[0.2, 0.75]]]),
        probabilities=torch.tensor([[[[1.0, 0.0], [0.4, 0.6]]]]),
    )
    expected = {
        "centre": 5 * 0.25**2,
        "size": 5 * 0.5**2,
        "object": (0.75 - 0.25) ** 2,
        "no_object": 0.5 * 0.2**2,
        "class": 0.4**2 + 0.4**2,
    }
    losses = yolo_loss(predicted, target)
    assert {name: loss.item() for name, loss in losses.items()} == pytest.approx(expected)


def test_an_image_without_objects_has_only_the_no_object_loss(configure):
    yolo = YoloV1.untrained(configure("particles_yolo"), ["thing"])
    nothing = Detections(np.empty((0, 4), np.float32), np.empty(0, int), np.empty(0))
    losses = yolo.losses([np.zeros((50, 150, 3), np.uint8)], [nothing])
    assert losses.pop("no_object") > 0
    assert all(loss == 0 for loss in losses.values())


@pytest.mark.parametrize(("kind", "sees"), [(YoloV1, True), (DenseYoloV1, False)])
def test_a_cell_of_the_dense_head_sees_nothing_but_the_dense_layer(configure, kind, sees):
    yolo = kind.untrained(configure("particles_dense_yolo"), ["yellow", "red"]).eval()
    (dense,) = (layer for layer in yolo.modules() if getattr(layer, "out_features", 0) == 512)
    images = list(np.random.default_rng(0).integers(256, size=(2, 50, 150, 3), dtype=np.uint8))
    assert not torch.allclose(*yolo(images).confidence)
    torch.nn.init.zeros_(dense.weight)
    assert torch.allclose(*yolo(images).confidence) != sees


@pytest.mark.parametrize("stretch", [1, 2])
def test_a_trained_model_finds_symbols_in_the_image_s_own_pixels(yolo_run, dataset, stretch):
    canvases, detector = dataset("algebra_random_test"), load_model(yolo_run).detector
    images = [canvases.image(index).repeat(stretch, axis=1) for index in range(0, 400, 20)]
    right = []
    for index, found in zip(range(0, 400, 20), detector.detect(images), strict=True):
        sure, true = found.scores > 0.3, canvases.boxes(index) * [stretch, 1, stretch, 1]
        pairs = {j: i for i, j in match_boxes(found.boxes[sure], true)}
        for j, label in enumerate(canvases.classes(index)):
            right.append(j in pairs and found.classes[sure][pairs[j]] == label)
    assert np.mean(right) > 0.6  # about 0.9 on any seed


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("IMAGE_SIZE", [280, 270]),
        ("IMAGE_SIZE", [28, 28]),
        ("STRIDES", [7]),
        ("KERNELS", [3, 4]),
        ("DENSE", 0),
    ],
)
def test_a_layout_that_cannot_work_is_refused(configure, key, value):
    with pytest.raises(UserError, match=key):
        YoloV1.untrained(configure("subtraction_yolo", f"CORRECTNESS.YOLO.{key}", value), ["x"])
