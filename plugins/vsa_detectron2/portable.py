"""The shipped detector in plain PyTorch: it gives Detectron2's boxes, and starts without it."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
import yaml
from PIL import Image
from torch import Tensor, nn

from vsa.config import CfgNode
from vsa.files import local_path
from vsa.modeling import Detector, pick_device
from vsa.structures import Detections
from vsa_detectron2.pyramid import OUTPUT, Pyramid

SHIPPED = "shipped://detector.pth"
SMALL_MODEL = Path(__file__).with_name("small.yaml")
# Detectron2's defaults, which the small model keeps.
LONGEST_SIDE, LOWEST_SCORE, CANDIDATES, MOST_DETECTIONS = 1333, 0.05, 1000, 100
LARGEST_GROWTH = math.log(1000 / 16)


class _Head(nn.Module):
    """RetinaNet's, with one convolution, one anchor and one class."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.cls_subnet, self.bbox_subnet = (
            nn.Sequential(nn.Conv2d(width, width, 3, padding=1), nn.BatchNorm2d(width), nn.ReLU())
            for _ in range(2)
        )
        self.cls_score, self.bbox_pred = (nn.Conv2d(width, n, 3, padding=1) for n in (1, 4))

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """(1, width, rows, columns) -> (rows, columns) scores and (4, rows, columns) deltas."""
        logits = self.cls_score(self.cls_subnet(features))
        return logits[0, 0].sigmoid(), self.bbox_pred(self.bbox_subnet(features))[0]


class PortableDetector(Detector, nn.Module):
    def __init__(self, settings: dict[str, Any]) -> None:
        """`settings` is the content of small.yaml, after a run's `DETECTRON2.OPTIONS`."""
        super().__init__()
        self.model_keys, self.short_side = settings["MODEL"], settings["INPUT"]["MIN_SIZE_TEST"]
        self.backbone = Pyramid(self.model_keys["SMALL_BACKBONE"], 3)
        self.head = _Head(self.backbone.width)

    @classmethod
    def from_config(cls, cfg: CfgNode) -> Self:
        checkpoint = torch.load(local_path(SHIPPED), "cpu", weights_only=True)
        settings = yaml.safe_load(SMALL_MODEL.read_text(encoding="utf-8"))
        for key, value in (
            o.split(maxsplit=1) for o in checkpoint["config"]["DETECTRON2"]["OPTIONS"]
        ):
            *sections, last = key.split(".")
            node = settings
            for section in sections:
                node = node.setdefault(section, {})
            node[last] = yaml.safe_load(value)
        with torch.random.fork_rng(devices=[]):  # building must not shift the caller's draws
            detector = cls(settings)
        # The head's BatchNorm has statistics for each feature map, of which there is one.
        names = (k.replace("_subnet.1.0.", "_subnet.1.") for k in checkpoint["model"])
        own = (name.removeprefix("detector.network.") for name in names)
        detector.load_state_dict(dict(zip(own, checkpoint["model"].values(), strict=True)))
        return detector.to(pick_device(cfg)).eval()

    @property
    def fingerprint(self) -> Any:
        return hashlib.sha256(local_path(SHIPPED).read_bytes()).hexdigest()

    def detect(self, images: Sequence[np.ndarray]) -> list[Detections]:
        return [*map(self._detect_one, images)]

    @torch.no_grad()
    def _detect_one(self, image: np.ndarray) -> Detections:
        size = np.array(image.shape[1::-1])
        scale = min(self.short_side / size.min(), LONGEST_SIDE / size.max())
        seen = (size * scale + 0.5).astype(int).clip(1)
        resized = np.array(Image.fromarray(image).resize(tuple(seen), Image.Resampling.BILINEAR))
        pixels = (resized - self.model_keys["PIXEL_MEAN"]) / self.model_keys["PIXEL_STD"]
        inputs = torch.from_numpy(pixels).permute(2, 0, 1)[None].to(self.head.cls_score.weight)
        scores, deltas = (part.cpu().numpy() for part in self.head(self.backbone(inputs)[OUTPUT]))
        best = np.argsort(-scores.ravel())[: min((scores > LOWEST_SCORE).sum(), CANDIDATES)]
        rows, columns = np.unravel_index(best, scores.shape)
        boxes = self._decode(np.stack([columns, rows], axis=1), deltas[:, rows, columns].T)
        kept = suppress_overlaps(boxes, self.model_keys["RETINANET"]["NMS_THRESH_TEST"])
        boxes = (boxes[kept] * np.tile(size / seen, 2)).clip(0, np.tile(size, 2)).astype(np.float32)
        has_area = (boxes[:, 2:] > boxes[:, :2]).all(1)
        classes = np.zeros(has_area.sum(), np.int64)
        return Detections(boxes[has_area], classes, scores[rows, columns][kept][has_area])

    def _decode(self, cells: np.ndarray, deltas: np.ndarray) -> np.ndarray:
        """(n, 2) the anchors' columns and rows, and (n, 4) deltas -> (n, 4) boxes."""
        anchors = self.model_keys["ANCHOR_GENERATOR"]
        [[side]], shifts = (
            anchors["SIZES"],
            deltas / self.model_keys["RETINANET"]["BBOX_REG_WEIGHTS"],
        )
        centres = (cells + anchors["OFFSET"]) * self.backbone.stride + side * shifts[:, :2]
        halves = side / 2 * np.exp(shifts[:, 2:].clip(max=LARGEST_GROWTH))
        return np.hstack([centres - halves, centres + halves])


def suppress_overlaps(boxes: np.ndarray, max_iou: float) -> list[int]:
    """Greedy NMS of `boxes` (n, 4), best first. torchvision's takes a second to import."""
    areas, left = (boxes[:, 2:] - boxes[:, :2]).prod(1), np.arange(len(boxes))
    kept: list[int] = []
    while len(left) and len(kept) < MOST_DETECTIONS:
        best, left = left[0], left[1:]
        kept.append(int(best))
        near = np.maximum(boxes[best, :2], boxes[left, :2])
        shared = (np.minimum(boxes[best, 2:], boxes[left, 2:]) - near).clip(0).prod(1)
        left = left[shared <= max_iou * (areas[best] + areas[left] - shared)]
    return kept
