"""Measures the methods of configs/labels on photographs: `--help` lists the parts.

`cards` is the labels.csv of the SET cards, and `chess` the folder of a YOLO export; see
docs/photographs.md for both.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from PIL import Image

import vsa
from vsa.concepts.objects import ObjectStore
from vsa.data import ImageDataset, build_dataset, read_labels
from vsa.modeling import has_bf16
from vsa.sheets import write_csv
from vsa.study import read_study, run_study
from vsa_pretrained.backbone import Backbone
from vsa_pretrained.features import BATCH, CachedFeatures

CARD_ATTRIBUTES = ("number", "color", "shading", "shape")
CHESS_HELD_OUT = [
    *(["black", piece] for piece in ("king", "rook")),
    *(["white", piece] for piece in ("bishop", "knight", "queen")),
]
# The offsets j - i, between the positions of two concepts, that training keeps.
PROTOCOLS = {"chain": (0, 1), "rare": (0,), "unbiased": (-2, -1, 0, 1, 2)}
FIGURES = ("seen.accuracy", "unseen.accuracy", "worst_group.accuracy")


def card_settings(cards: str, protocol: str) -> Iterator[tuple[str, list[Any]]]:
    """For each pair of attributes, its name and the overrides of the protocol."""
    for pair in combinations(CARD_ATTRIBUTES, 2):
        labels = ["LABELS.FILE", cards, "LABELS.ATTRIBUTES", pair]
        first, second = read_labels(vsa.get_cfg(None, labels)).concepts.values()
        held_out = [
            [a, b]
            for i, a in enumerate(first)
            for j, b in enumerate(second)
            if j - i not in PROTOCOLS[protocol]
        ]
        kept = 0.01 if protocol == "rare" else 0
        yield "-".join(pair), [*labels, "LABELS.HOLD_OUT", held_out, "LABELS.KEEP", kept]


def chess_settings(chess: str, folder: Path) -> list[Any]:
    """Both `valid` and `test` are tested on, so the first is renamed and a val split is drawn."""
    linked = folder / "chess-data"
    if not linked.exists():
        (linked / "test").mkdir(parents=True)
        places = {"data.yaml": "data.yaml", "train": "train", "valid": "test/1", "test": "test/2"}
        for name, place in places.items():
            (linked / place).symlink_to(Path(chess, name).resolve())
    labels = ["LABELS.FILE", linked, "LABELS.ATTRIBUTES", "color,piece"]
    return [*labels, "LABELS.HOLD_OUT", CHESS_HELD_OUT]


def compare(tasks: Sequence[tuple[str, list[Any]]], methods: Sequence[str], folder: Path) -> None:
    """Runs the study on each task, and prints each method's means over tasks and seeds."""
    found: dict[str, dict[str, list[list[float]]]] = defaultdict(lambda: defaultdict(list))
    for name, overrides in tasks:
        places = ["OUTPUT_DIR", folder / name, "RUNS_DIR", folder / "runs", "METRICS", FIGURES]
        study = read_study("studies/labels.yaml", [*overrides, *places])
        for method in set(study.variants) - set(methods or study.variants):
            del study.variants[method]
        study.tests.clear()
        for cell in run_study(study)["cells"]:
            found[cell["variant"]][cell["metric"]].append(cell["values"])
    print("| Method | Seen | Unseen | Worst group | Unseen, for each task |\n|---|---|---|---|---|")
    for method, figures in found.items():
        by_seed = [np.mean(figures[key], axis=0) if figures[key] else None for key in FIGURES]
        cells = ["" if v is None else f"{v.mean():.1f} ± {v.std(ddof=1):.1f}" for v in by_seed]
        each = ", ".join(f"{np.mean(values):.1f}" for values in figures["unseen.accuracy"])
        print(f"| {' | '.join([method, *cells, each])} |")


def train(config: str, cache: Path, *overrides: Any) -> str:
    """The cost of a whole command, with its report."""
    command = [sys.executable, "-m", "vsa", "train", "--config-file", config, *map(str, overrides)]
    started = time.monotonic()
    process = subprocess.Popen(command, env=os.environ | {"VSA_CACHE": str(cache)}, stdout=2)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{config} failed.")
    seconds, cpu = time.monotonic() - started, usage.ru_utime + usage.ru_stime
    return f"{seconds:.0f} s, {cpu:.0f} CPU-s, {usage.ru_maxrss / 2**20:.2f} GB"


def time_cards(cards: str, folder: Path) -> None:
    *_, (_, overrides) = card_settings(cards, "chain")
    given = [json.dumps(each) if isinstance(each, list | tuple) else each for each in overrides]
    # Without HOLD_OUT, the first run encodes every card.
    for method, settings in (("erm", given[:4]), ("robust", given), ("crm", given)):
        cost = train(
            f"labels/{method}.yaml", folder / "cache", *settings, "OUTPUT_DIR", folder / method
        )
        print(f"{method}: {cost}", flush=True)


def time_features(cards: str, folder: Path) -> None:
    os.environ["VSA_CACHE"] = str(folder)
    cfg = vsa.get_cfg(None, ["LABELS.FILE", cards, "LABELS.ATTRIBUTES", "color,shape"])
    backbone, device = Backbone.from_config(cfg), torch.device("cpu")
    preparer, network = CachedFeatures(backbone, device), backbone.load()
    crops = torch.randn(BATCH, 3, backbone.size, backbone.size)
    preparer.encode(crops.numpy())  # loads its network
    started = time.process_time()
    dataset = build_dataset(cfg, "labels_val")
    assert isinstance(dataset, ImageDataset)
    ObjectStore(dataset, [*map(np.asarray, map(dataset.boxes, range(len(dataset))))], preparer)
    ours, started = (time.process_time() - started) / len(dataset), time.process_time()
    with torch.no_grad(), torch.autocast("cpu", torch.bfloat16, has_bf16(device)):
        for _ in range(10):
            network.model(crops)  # type: ignore[operator]
    bare = (time.process_time() - started) / (10 * BATCH)
    print(f"From files to cached features: {1 / ours:.1f} crops a CPU-second, {ours / bare:.2f}x")


def time_growth(folder: Path, sizes: Sequence[int]) -> None:
    """With tiny images and a tiny random backbone, so that only the cost around it is left."""
    from transformers import BitImageProcessor, Dinov2Config, Dinov2Model

    shape: dict[str, Any] = {"hidden_size": 32, "num_hidden_layers": 4, "num_attention_heads": 2}
    Dinov2Model(Dinov2Config(**shape, image_size=28)).save_pretrained(folder / "backbone")
    BitImageProcessor().save_pretrained(folder / "backbone")
    rng, rows = np.random.default_rng(0), []
    for number in range(max(sizes)):
        red, green = rng.integers(2), rng.integers(2)
        pixels = rng.integers(100, size=(8, 8, 3)) + 150 * np.array([red, green, 0])
        Image.fromarray(pixels.astype(np.uint8)).save(folder / f"{number}.bmp")
        rows.append([f"{number}.bmp", f"red {red}", f"green {green}"])
    for size in sizes:
        write_csv(table := folder / f"{size}.csv", ["image", "red", "green"], rows[:size])
        backbone = ["PRETRAINED.WEIGHTS", folder / "backbone", "PRETRAINED.SIZE", 28]
        settings = ["LABELS.FILE", table, *backbone, "OUTPUT_DIR", folder / f"run{size}"]
        print(f"{size:,} images: {train('labels/robust.yaml', folder / f'cache{size}', *settings)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=[*PROTOCOLS, "chess", "features", "cost", "growth"])
    parser.add_argument("data", nargs="?", help="the cards' labels.csv, or the chess folder")
    parser.add_argument("--methods", nargs="+", default=(), help="by default, all of the study's")
    parser.add_argument("--output", type=Path, default="output/photographs")
    arguments = parser.parse_args()
    part, data, output = arguments.part, arguments.data, arguments.output.resolve()
    if part != "growth" and not data:
        parser.error(f"{part} needs the data")
    with TemporaryDirectory() as scratch:
        if part in PROTOCOLS:
            compare([*card_settings(data, part)], arguments.methods, output / part)
        elif part == "chess":
            compare([("chess", chess_settings(data, output))], arguments.methods, output / part)
        elif part == "growth":
            time_growth(Path(scratch), (10_000, 100_000))
        else:
            {"features": time_features, "cost": time_cards}[part](data, Path(scratch))


if __name__ == "__main__":
    main()
