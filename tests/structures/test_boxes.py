import numpy as np
import torch

from vsa.structures import ObjectBatch, clip_boxes, jitter_boxes, match_boxes


def test_boxes_are_clipped_and_those_without_area_marked():
    boxes = np.array([[-5, 2, 8, 30], [3, 3, 3, 9], [25, 0, 30, 5], [0, 0, np.nan, 5]])
    clipped, kept = clip_boxes(boxes, width=20, height=10)
    assert clipped[0].tolist() == [0, 2, 8, 10]
    assert kept.tolist() == [True, False, False, False]


def test_jitter_is_a_share_of_each_side():
    moved = jitter_boxes(np.array([[10.0, 0, 20, 40]]), np.array([[0.1, 0.1, -0.1, 0]]))
    assert moved.tolist() == [[11, 4, 19, 40]]


def test_each_true_box_takes_its_best_match_only():
    true = np.array([[0.0, 0, 10, 10], [50, 50, 60, 60]])
    found = np.array([[0.0, 0, 10, 8], [0, 0, 10, 9], [55, 55, 65, 65]])
    assert match_boxes(found, true).tolist() == [[1, 0]]
    assert match_boxes(found[:0], true).shape == (0, 2)


def test_an_images_draws_do_not_depend_on_its_batch():
    two, three = np.zeros((2, 4)), np.zeros((3, 4))
    together = ObjectBatch.build(torch.empty(0), [two, three], [7, 8])
    alone = ObjectBatch.build(torch.empty(0), [three], [8])
    assert torch.equal(together.uniform("a", 4)[2:], alone.uniform("a", 4))
    assert not torch.equal(alone.uniform("a", 4), alone.uniform("b", 4))
    assert together.pad(torch.arange(1, 6)).tolist() == [[1, 2, 0], [3, 4, 5]]
