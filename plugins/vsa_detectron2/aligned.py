"""RetinaNet with targets that suit a few minutes of training and crowded scenes.

Shapes: B images, A anchors, C classes, n objects of one image.
"""

from __future__ import annotations

import torch
from detectron2.modeling import META_ARCH_REGISTRY, RetinaNet
from detectron2.structures import Boxes, ImageList, Instances, pairwise_iou
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits
from torchvision.ops import generalized_box_iou_loss

from vsa.distributed import gather_tensor, world_size

ANCHORS_PER_OBJECT = 5
BOX_LOSS_WEIGHT = 2.0


@META_ARCH_REGISTRY.register()
class AlignedRetinaNet(RetinaNet):
    """An object trains the anchors that already fit it best, and a score predicts its box's IoU.

    So one anchor size serves all objects, and the blurred box between two neighbours scores low.
    """

    def forward_training(
        self,
        images: ImageList,
        features: list[Tensor],
        predictions: list[list[Tensor]],
        gt_instances: list[Instances],
    ) -> dict[str, Tensor]:
        levels = self._transpose_dense_predictions(predictions, [self.num_classes, 4])
        logits, deltas = (torch.cat(level, dim=1).float() for level in levels)  # (B, A, C or 4)
        anchors = Boxes.cat(self.anchor_generator(features))
        boxes = self.box2box_transform.apply_deltas(
            deltas.flatten(0, 1), anchors.tensor.repeat(len(deltas), 1)
        ).view_as(deltas)
        centers = anchors.get_centers()
        qualities, true_boxes = torch.zeros_like(logits), torch.zeros_like(boxes)
        positive = torch.zeros_like(boxes[..., 0], dtype=torch.bool)
        for image, truth in enumerate(gt_instances):
            if len(truth):
                chosen, objects, ious = assign(
                    truth.gt_boxes, Boxes(boxes[image].detach()), centers
                )
                positive[image, chosen] = True
                qualities[image, chosen, truth.gt_classes[objects]] = ious
                true_boxes[image, chosen] = truth.gt_boxes.tensor[objects]
        # The mean of all processes' counts, so that their mean gradient is one process's.
        count = gather_tensor(positive.sum()).sum().clamp(min=1) / world_size()
        box_loss = generalized_box_iou_loss(boxes[positive], true_boxes[positive], "sum")
        return {
            "loss_cls": quality_focal_loss(logits, qualities) / count,
            "loss_box_reg": BOX_LOSS_WEIGHT * box_loss / count,
        }


def assign(true: Boxes, predicted: Boxes, centers: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The anchors to train, the object of each, and the IoU that its box has now.

    `predicted` holds each anchor's box, and `centers` (A, 2) where the anchor stands.
    """
    ious = pairwise_iou(true, predicted)  # (n, A)
    sides = true.tensor[:, None, 2:] - true.tensor[:, None, :2]
    # Nearness settles it early in training, when all anchors predict the same shape.
    distances = ((centers - true.get_centers()[:, None]) / sides).square().sum(-1)
    fits = ious - distances
    best = fits.topk(min(ANCHORS_PER_OBJECT, len(centers)), dim=1).indices
    claims = torch.full_like(fits, -torch.inf).scatter(1, best, fits.gather(1, best))
    strongest, objects = claims.max(dim=0)  # an anchor that two objects want goes to one
    chosen = strongest.isfinite().nonzero()[:, 0]
    return chosen, objects[chosen], ious[objects[chosen], chosen]


def quality_focal_loss(logits: Tensor, qualities: Tensor) -> Tensor:
    """Focal loss for targets between 0 and 1, summed (Li et al., 2020, Generalized Focal Loss)."""
    cross_entropy = binary_cross_entropy_with_logits(logits, qualities, reduction="none")
    return (cross_entropy * (logits.sigmoid() - qualities).square()).sum()
