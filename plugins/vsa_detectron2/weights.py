"""Loads weights in Detectron2's own formats without letting the file run code."""

from __future__ import annotations

import logging
import pickle
from http.client import HTTPException
from pathlib import Path
from typing import Any

import torch
from detectron2.checkpoint import DetectionCheckpointer
from detectron2.utils.file_io import PathManager
from torch import nn

from vsa import UserError
from vsa.files import local_path

logger = logging.getLogger(__name__)

REMOTE = ("detectron2://", "http://", "https://")
ARRAY_PARTS = {
    ("collections", "OrderedDict"),
    ("_codecs", "encode"),
    ("numpy", "dtype"),
    ("numpy", "ndarray"),
    *((f"numpy.{core}.multiarray", "_reconstruct") for core in ("core", "_core")),
    *((f"numpy.{core}.numeric", "_frombuffer") for core in ("core", "_core")),
}


def load_weights(network: nn.Module, name: str, whole: bool) -> None:
    """Fills `network` from the file `name`. Unless `whole`, its heads may stay as they are."""
    checkpoint = _read(name)
    incompatible = DetectionCheckpointer(network)._load_model(checkpoint)
    parameters = dict(network.named_parameters()).keys()
    unfilled = sorted(parameters & set(incompatible.missing_keys))
    misshapen = [key for key, *_ in incompatible.incorrect_shapes if key.startswith("backbone.")]
    if misshapen or (unfilled and whole) or len(unfilled) == len(parameters):
        raise UserError(
            f"DETECTRON2.WEIGHTS {name} does not fit DETECTRON2.CONFIG_FILE: {len(unfilled)} "
            f"weights are missing or of another shape, such as {(misshapen or unfilled)[0]}."
        )
    logger.info(
        "%s filled %d of %d weights.", name, len(parameters) - len(unfilled), len(parameters)
    )


class _ArrayUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in ARRAY_PARTS:
            raise pickle.UnpicklingError(f"{module}.{name}")
        return super().find_class(module, name)


def _download(name: str) -> Path:
    """Into Detectron2's own cache, where its other users may already have put the file."""
    try:
        return Path(PathManager.get_local_path(name))
    except (OSError, RuntimeError, HTTPException) as error:
        raise UserError(
            f"Cannot download {name}: {error}. Give a local copy as DETECTRON2.WEIGHTS."
        ) from error


def _read(name: str) -> dict[str, Any]:
    path = _download(name) if name.startswith(REMOTE) else local_path(name)
    if not path.is_file():
        raise UserError(f"DETECTRON2.WEIGHTS {name} does not exist.")
    try:
        checkpoint = _read_pickle(path) if path.suffix == ".pkl" else _read_torch(path)
        checkpoint["model"] = {k: torch.as_tensor(v) for k, v in checkpoint["model"].items()}
    except Exception as error:
        if name.startswith(REMOTE):  # such as a login page, which must not stay in the cache
            path.unlink()
        raise UserError(
            f"DETECTRON2.WEIGHTS {name} is damaged, or holds more than arrays and so could run "
            "code. Save the model's state dict alone."
        ) from error
    return checkpoint


def _read_pickle(path: Path) -> dict[str, Any]:
    with path.open("rb") as stream:
        content = _ArrayUnpickler(stream, encoding="latin1").load()
    if "__author__" in content:
        return content
    # Caffe2's layout, in which Detectron2's ImageNet backbones come.
    blobs = {k: v for k, v in content.get("blobs", content).items() if not k.endswith("_momentum")}
    return {"model": blobs, "__author__": "Caffe2", "matching_heuristics": True}


def _read_torch(path: Path) -> dict[str, Any]:
    content = torch.load(path, map_location="cpu", weights_only=True)
    return content if "model" in content else {"model": content}
