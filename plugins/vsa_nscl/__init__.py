"""The neuro-symbolic concept learner (Mao et al., 2019): Eq. 1 and 2, encoders and executors."""

from __future__ import annotations

from typing import TYPE_CHECKING

from vsa.plugins import Registries, hookimpl

if TYPE_CHECKING:
    from vsa.config import CfgNode


@hookimpl
def register_config(cfg: CfgNode) -> None:
    cfg.NSCL = type(cfg)()
    # Eq. 1 as printed, whose probabilities never pass 0.65, in place of NS-CL's margin form.
    cfg.NSCL.LITERAL = False

    cfg.NSCL.CROP_CNN = type(cfg)()
    # Side of the crop that the network sees, in pixels.
    cfg.NSCL.CROP_CNN.SIZE = 32
    # Channels of each convolution.
    cfg.NSCL.CROP_CNN.WIDTHS = (16, 32, 48, 64)
    # Mirrors half of the crops in training. Turn it off for concepts such as "b" and "d".
    cfg.NSCL.CROP_CNN.MIRROR = True

    cfg.NSCL.BACKBONE = type(cfg)()
    # The convolutional timm model of `resnet_roi` and `frozen_roi`.
    cfg.NSCL.BACKBONE.NAME = "resnet18.a1_in1k"
    # Starts from ImageNet weights, downloaded on first use.
    cfg.NSCL.BACKBONE.PRETRAINED = True
    # A local file of the backbone's weights, in place of the download.
    cfg.NSCL.BACKBONE.WEIGHTS = ""
    # Images are resized to this short side.
    cfg.NSCL.BACKBONE.SHORT_SIDE = 256

    cfg.NSCL.FROZEN_ROI = type(cfg)()
    # Boxes cached for each object: its own, and the rest jittered.
    cfg.NSCL.FROZEN_ROI.VIEWS = 4
    # The head sees only what varies over a box, with dropout: better on shape, worse on colour.
    cfg.NSCL.FROZEN_ROI.CENTERED = False


@hookimpl
def register_components(registries: Registries) -> None:
    registries.scorers.register("nscl", "vsa_nscl.scorer:NsclScorer")
    registries.losses.register("answer", "vsa_nscl.loss:AnswerLoss")
    registries.executors.register("batched", "vsa_nscl.executors.batched:BatchedExecutor")
    registries.executors.register("reference", "vsa_nscl.executors.reference:ReferenceExecutor")
    registries.executors.register("symbolic", "vsa_nscl.executors.symbolic:SymbolicExecutor")
    registries.encoders.register("crop_cnn", "vsa_nscl.encoders.crop_cnn:CropCnn")
    registries.encoders.register("resnet_roi", "vsa_nscl.encoders.resnet_roi:ResnetRoi")
    registries.encoders.register("frozen_roi", "vsa_nscl.encoders.frozen_roi:FrozenRoi")
