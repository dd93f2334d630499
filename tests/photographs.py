"""A small label table of drawn swatches, and a tiny backbone, for the tests of label tables."""

import csv
from itertools import product

import numpy as np
import torch
from PIL import Image

import vsa

COLORS = {"blue": (50, 60, 200), "green": (40, 170, 60), "red": (200, 50, 40)}
PATTERNS = ("bands", "plain", "stripes")
CHAIN = [["blue", "stripes"], ["green", "bands"], ["red", "bands"], ["red", "plain"]]
COPIES = {"train": 12, "val": 3, "test": 4}


def swatch(color, pattern, rng):
    lines = np.arange(28) // 2 % 2 * 1.2 - 0.6
    texture = {"bands": lines[:, None], "plain": 0, "stripes": lines}[pattern] * np.ones((28, 28))
    pixels = 0.7 * np.array(COLORS[color]) + 40 + 50 * texture[..., None]
    return Image.fromarray((pixels + rng.normal(0, 6, (28, 28, 3))).clip(0, 255).astype(np.uint8))


def write_swatches(folder):
    """Class folders under each split, and labels.csv."""
    rng, rows = np.random.default_rng(0), [["image", "split", "color", "pattern"]]
    for (split, copies), color, pattern in product(COPIES.items(), COLORS, PATTERNS):
        (home := folder / "images" / split / f"{color}-{pattern}").mkdir(parents=True)
        for copy in range(copies):
            swatch(color, pattern, rng).save(home / f"{copy}.png")
            rows.append(
                [f"{home.relative_to(folder).as_posix()}/{copy}.png", split, color, pattern]
            )
    write_rows(folder / "labels.csv", rows)
    return folder


def write_rows(path, rows):
    with path.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows(rows)
    return path


def read_rows(path):
    with path.open(newline="", encoding="utf-8") as stream:
        return list(csv.reader(stream))


def write_backbone(folder):
    """A DINOv2 with random weights, saved as Hugging Face saves one."""
    from transformers import Dinov2Config, Dinov2Model

    torch.manual_seed(0)
    shape = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    Dinov2Model(Dinov2Config(**shape, image_size=28, patch_size=4)).save_pretrained(folder)
    statistics = '{"image_mean": [0.4, 0.5, 0.6], "image_std": [0.2, 0.25, 0.3]}'
    (folder / "preprocessor_config.json").write_text(statistics)
    return folder


def write_siglip(folder):
    """A SigLIP with random weights, whose tokenizer reads letter by letter."""
    from tokenizers import Tokenizer, models
    from transformers import PreTrainedTokenizerFast, SiglipConfig, SiglipModel

    torch.manual_seed(0)
    letters = {letter: code for code, letter in enumerate("_? abcdefghijklmnopqrstuvwxyz")}
    tokenizer = Tokenizer(models.BPE(letters, [], unk_token="?"))
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="_").save_pretrained(folder)
    shape = {"hidden_size": 32, "intermediate_size": 64}
    shape |= {"num_hidden_layers": 3, "num_attention_heads": 2}
    text = shape | {"vocab_size": len(letters), "bos_token_id": None, "eos_token_id": None}
    vision = shape | {"image_size": 28, "patch_size": 4}
    model = SiglipModel(SiglipConfig(text_config=text, vision_config=vision))
    model.logit_scale.data[:], model.logit_bias.data[:] = 2.0, -3.0
    model.save_pretrained(folder)
    (folder / "preprocessor_config.json").write_text('{"size": {"height": 28, "width": 28}}')
    return folder


def label_overrides(swatches, folder, *overrides):
    """Arguments that make a config of labels/ train on `swatches` in about a second."""
    settings = {
        "LABELS.FILE": swatches / "labels.csv",
        "PRETRAINED.WEIGHTS": swatches / "backbone",
        "PRETRAINED.SIZE": 28,
        "MODEL.DEVICE": "cpu",
        "SOLVER.MAX_ITER": 50,
        "SOLVER.IMS_PER_BATCH": 16,
        "SOLVER.BASE_LR": 0.01,
        "ROBUST.INTERVENED_OBJECTS": 30,
        "OUTPUT_DIR": folder,
    }
    return [str(part) for part in (*(p for pair in settings.items() for p in pair), *overrides)]


def label_cfg(method, swatches, folder, *overrides):
    return vsa.get_cfg(f"labels/{method}.yaml", label_overrides(swatches, folder, *overrides))
