"""A trained classifier as one ONNX file, from pixels to probabilities."""

from __future__ import annotations

import json
import logging
import warnings
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from vsa.classifier.model import Classifier
from vsa.errors import UserError, naming_extras
from vsa.files import atomic_write, is_users_own

OPSET = 18  # the first whose Resize filters as Pillow does
INPUT = "pixels"
PRODUCER = "vsa"


class Pipeline(nn.Module):
    """(N, H, W, 3) uint8 RGB -> for each attribute, (N, its concepts) probabilities."""

    def __init__(self, model: Classifier) -> None:
        super().__init__()
        self.network = (model.network or model.backbone.load()).cpu().eval()
        self.size, self.readout = model.backbone.size, model.readout

    def forward(self, pixels: Tensor) -> tuple[Tensor, ...]:
        readout, images = self.readout, self._resize(pixels.permute(0, 3, 1, 2).float())
        features = torch.cat(self.network(images), dim=1)
        scores = features @ _constant(readout.weight) + _constant(readout.bias)
        parts = [*scores.split(list(readout.sizes), dim=1)]
        if readout.offsets is not None:
            joined = [k for k, length in enumerate(readout.offsets.shape) if length > 1]
            joint = _constant(readout.offsets)[None]
            for k in joined:
                shape = [n if j == k else 1 for j, n in enumerate(readout.sizes)]
                joint = joint + parts[k].reshape(-1, *shape)
            for k in joined:
                others = [1 + j for j in range(len(parts)) if j != k]
                parts[k] = joint.amax(others) if others else joint
        factors = [1.0] * len(parts) if readout.sharpness is None else readout.sharpness.tolist()
        shown = zip(factors, parts[: len(parts) - readout.hidden], strict=False)
        return tuple((factor * part).softmax(1) for factor, part in shown)

    def _resize(self, images: Tensor) -> Tensor:
        """As Pillow does it: bicubic, along the rows and then the columns, rounding after each."""
        filtering: Any = {
            "mode": "cubic",
            "cubic_coeff_a": -0.5,
            "antialias": 1,
            "exclude_outside": 1,
        }
        for axis in (3, 2):
            shape = [self.size if at == axis else n for at, n in enumerate(images.shape)]
            inputs = images, None, None, torch.tensor(shape)
            images = torch.onnx.ops.symbolic(
                "Resize", inputs, filtering, dtype=images.dtype, shape=shape, version=OPSET
            )
            images = images.round().clamp(0, 255)
        return images


@naming_extras()
def export(model: Classifier, output: Path) -> None:
    """Its metadata `concepts` maps each attribute to its concepts, in the order of its output."""
    import onnx
    from onnxscript import ir

    _refuse_to_replace(output)
    example, free = torch.zeros(2, 40, 50, 3, dtype=torch.uint8), torch.export.Dim.DYNAMIC
    for library in ("torch.onnx", "onnxscript"):
        logging.getLogger(library).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        try:
            program = torch.onnx.export(
                Pipeline(model).eval(),
                (example,),
                dynamic_shapes=({0: free, 1: free, 2: free},),
                opset_version=OPSET,
                dynamo=True,
                verbose=False,
            )
        except torch.onnx.OnnxExporterError as error:
            reason = str(error.__cause__ or error).strip().partition("\n")[0]
            raise UserError(f"PyTorch cannot export {model.backbone.name}: {reason}") from error
    assert program is not None
    graph = program.model.graph
    for number, value in enumerate(v for node in graph for v in node.outputs):
        value.name = f"vsa/{number}"  # an attribute may be called "mean", as PyTorch's values are
    for node in graph:
        node.metadata_props.clear()  # stack traces, with the paths of this machine
    graph.inputs[0].name = INPUT + "_" * (INPUT in model.concepts)
    graph.inputs[0].shape = ir.Shape(["N", "H", "W", 3])
    for value, (name, concepts) in zip(graph.outputs, model.concepts.items(), strict=True):
        value.name, value.shape = name, ir.Shape(["N", len(concepts)])
    proto = program.model_proto
    proto.producer_name = PRODUCER
    del proto.graph.metadata_props[:]
    onnx.helper.set_model_props(proto, {"concepts": json.dumps(model.concepts)})
    if proto.ByteSize() >= onnx.checker.MAXIMUM_PROTOBUF:
        raise UserError(f"{model.backbone.name} is over ONNX's limit of 2 GB for one file.")
    with atomic_write(output) as stream:
        stream.write(proto.SerializeToString())


def _refuse_to_replace(output: Path) -> None:
    if output.suffix.lower() != ".onnx":
        raise UserError(f"--output {output} must end in .onnx.")
    if is_users_own(output, f"\x12\x03{PRODUCER}"):  # protobuf's field for the producer
        raise UserError(f"--output {output} was not written by `vsa export`. Choose another.")


def _constant(array: object) -> Tensor:
    return torch.tensor(array, dtype=torch.float32)
