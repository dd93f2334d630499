"""The checkpoint format."""

import io
import pickle
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from vsa.config import CfgNode
from vsa.config.loading import restore_cfg, store_cfg
from vsa.errors import UserError
from vsa.files import atomic_write, local_path
from vsa.modeling.model import Model, build_model

FORMAT_VERSION = 1
FINAL_NAME = "model_final.pth"


def write_checkpoint(path: Path, model: Model, **extras: Any) -> None:
    content = {
        "format_version": FORMAT_VERSION,
        "config": store_cfg(model.cfg),
        "vocabulary": model.stored_vocabulary,
        "model": model.state_dict(),
        **extras,
    }
    # In memory first: torch.save turns a full disk into an obscure RuntimeError.
    buffer = io.BytesIO()
    torch.save(content, buffer)
    with atomic_write(path) as stream:
        stream.write(buffer.getbuffer())


def checkpoint_path(name: str | Path) -> Path:
    """The file `name`, or the final checkpoint if `name` is a run folder."""
    path = local_path(name)
    return path / FINAL_NAME if path.is_dir() else path


def read_checkpoint(name: str | Path) -> dict[str, Any]:
    """The content of a checkpoint. Nothing in it can run."""
    path = checkpoint_path(name)
    if not path.is_file():
        raise UserError(f"The checkpoint {path} does not exist.")
    try:
        with zipfile.ZipFile(path) as archive:
            if archive.testzip():  # torch.load skips the checksums
                raise zipfile.BadZipFile
        content = torch.load(path, map_location="cpu", weights_only=True)
    except pickle.UnpicklingError as error:
        raise UserError(f"{path} holds objects that could run code, so it is refused.") from error
    except Exception as error:
        raise UserError(f"{path} is damaged, cut short or not a checkpoint.") from error
    required = {"format_version", "config", "vocabulary", "model"}
    if not isinstance(content, dict) or not required <= content.keys():
        raise UserError(f"{path} is not a vsa checkpoint.")
    if content["format_version"] != FORMAT_VERSION:
        raise UserError(f"{path} has format {content['format_version']}. Upgrade vsa to open it.")
    return content


def load_state(model: Model, checkpoint: dict[str, Any], source: str | Path) -> None:
    """Loads every weight of `model` from `checkpoint`, or refuses."""
    fault = f"{source} is of another architecture: %s. Use the config.yaml of its run."
    try:  # a module may rename its weights as they are loaded, so PyTorch does the comparing
        missing, extra = model.load_state_dict(checkpoint["model"], strict=False)
    except RuntimeError as error:
        raise UserError(fault % str(error).split("\n\t")[1].partition(":")[0]) from error
    if misfits := sorted({*missing, *extra} - {*model.added_state}):
        raise UserError(
            fault % f"{len(misfits)} weights are missing or extra, such as {misfits[0]}"
        )
    if checkpoint["vocabulary"] != model.stored_vocabulary:
        raise UserError(f"{source} was trained with another vocabulary than DATASETS.TRAIN has.")


def grow_checkpoint(checkpoint: dict[str, Any], model: Model) -> dict[str, Any]:
    """`checkpoint` as it would be with the larger vocabulary of `model`, whose new rows it gets."""
    with torch.random.fork_rng(devices=[]):
        expected = build_model(model.cfg, checkpoint["vocabulary"]).state_dict()
    state = dict(checkpoint["model"])
    for name, larger in model.state_dict().items():
        old = state.get(name)
        if torch.is_tensor(old) and larger.shape != old.shape == expected[name].shape:
            state[name] = larger.clone()
            state[name][tuple(map(slice, old.shape))] = old
    return checkpoint | {"model": state, "vocabulary": model.stored_vocabulary}


def restore_model(cfg: CfgNode, checkpoint: dict[str, Any], source: str | Path) -> Model:
    """The model that `cfg` describes, with the weights of `checkpoint`, in eval mode."""
    with torch.random.fork_rng(devices=[]):  # loading a part must not shift the caller's draws
        model = build_model(cfg, checkpoint["vocabulary"])
    load_state(model, checkpoint, source)
    return model.eval()


def load_model(
    name: str | Path, host: CfgNode | None = None, overrides: Sequence[Any] = ()
) -> Model:
    """The model in a checkpoint or run folder, built from its stored config, in eval mode.

    The device and the plugins are those of `host`, the config of the caller. `overrides` is
    `[KEY, VALUE, ...]`, and changes the stored config.
    """
    checkpoint = read_checkpoint(name)
    cfg = restore_cfg(checkpoint["config"], host.PLUGINS if host else ())
    cfg.MODEL.DEVICE = host.MODEL.DEVICE if host else "auto"
    cfg.merge_from_list(overrides)
    return restore_model(cfg, checkpoint, name)
