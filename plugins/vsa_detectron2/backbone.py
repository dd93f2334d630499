"""A backbone that trains from scratch in minutes on a CPU, as Detectron2 builds one."""

from __future__ import annotations

from detectron2.config import CfgNode
from detectron2.layers import ShapeSpec
from detectron2.modeling import BACKBONE_REGISTRY, Backbone

from vsa_detectron2.pyramid import OUTPUT, STAGE_KEYS, Pyramid


def add_backbone_keys(settings: CfgNode) -> None:
    lists: dict[str, list[int]] = {key: [] for key in STAGE_KEYS}
    settings.MODEL.SMALL_BACKBONE = CfgNode({**lists, "OUT_STRIDE": 0})


@BACKBONE_REGISTRY.register()
class SmallBackbone(Pyramid, Backbone):
    def __init__(self, settings: CfgNode, input_shape: ShapeSpec) -> None:
        super().__init__(settings.MODEL.SMALL_BACKBONE, input_shape.channels)

    def output_shape(self) -> dict[str, ShapeSpec]:
        return {OUTPUT: ShapeSpec(channels=self.width, stride=self.stride)}
