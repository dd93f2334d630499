"""The readers that can be audited, each as a function from a picture to text."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from vsa import UserError
from vsa.config import CfgNode
from vsa.files import local_path
from vsa.modeling import pick_device
from vsa.plugins import import_function
from vsa_reading.loading import SHIPPED, load_reader
from vsa_reading.tree import plain

HUB = "hf://"
MAX_NEW_TOKENS = 60

Transcribe = Callable[[Image.Image], str]


class Subject(NamedTuple):
    name: str
    identity: str  # changes when its replies would
    load: Callable[[], Transcribe]  # not called if every reply is already there


def find_subject(model: str | None, run: str | None, prompt: str, cfg: CfgNode) -> Subject:
    if model is None:
        path = local_path(run or SHIPPED)
        weights = path / "model_final.pth" if path.is_dir() else path
        return Subject(run or "vsa read", _checksum(weights), partial(_own_reader, weights, cfg))
    if model.startswith(HUB):
        load = partial(_hub_model, model.removeprefix(HUB), prompt, cfg)
        return Subject(model, f"{model} {prompt}", load)
    file, _, name = model.rpartition(":")
    if not file.endswith(".py"):
        raise UserError(f"--model must be FILE.py:FUNCTION or {HUB}NAME, not {model}.")
    path = local_path(file)
    return Subject(model, f"{_checksum(path)}:{name}", partial(import_function, path, name))


def _checksum(path: Path) -> str:
    try:
        return hashlib.sha256(path.read_bytes()).hexdigest()
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error


def _own_reader(weights: Path, cfg: CfgNode) -> Transcribe:
    read = load_reader(weights, cfg)
    return lambda picture: ", ".join(plain(line.row) for line in read(np.array(picture)))


def _hub_model(name: str, prompt: str, cfg: CfgNode) -> Transcribe:
    from transformers import AutoModelForImageTextToText, AutoProcessor

    try:
        model: Any = AutoModelForImageTextToText.from_pretrained(name, dtype="float32")
        processor = AutoProcessor.from_pretrained(name)
    except (OSError, ValueError, ImportError) as error:
        reason = str(error).strip().splitlines()[0]
        raise UserError(
            f"Cannot load {HUB}{name} as a model that reads images: {reason}"
        ) from error
    model.to(pick_device(cfg))
    if getattr(processor.image_processor, "do_image_splitting", False):
        processor.image_processor.do_image_splitting = False  # one small line needs no tiles
    chat = {}
    if getattr(processor, "chat_template", None):
        turn = {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": prompt}]}
        chat["text"] = processor.apply_chat_template([turn], add_generation_prompt=True)

    def transcribe(picture: Image.Image) -> str:
        inputs = processor(images=[picture], return_tensors="pt", **chat).to(model.device)
        (tokens,) = model.generate(**inputs, max_new_tokens=MAX_NEW_TOKENS, do_sample=False)
        asked = inputs["input_ids"].shape[1] if chat and not model.config.is_encoder_decoder else 0
        return processor.decode(tokens[asked:], skip_special_tokens=True).strip()

    return transcribe
