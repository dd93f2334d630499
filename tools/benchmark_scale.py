#!/usr/bin/env python
"""Measures loading and training as a dataset grows to CLEVR's size. See docs/performance.md."""

import argparse
import json
import multiprocessing
import os
import resource
import shutil
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path
from typing import Any

import torch

import vsa
from vsa.concepts import ConceptLearner
from vsa.config import CfgNode
from vsa.data import build_dataset
from vsa.data.loaders import training_batches
from vsa.engine.trainer import Trainer
from vsa.files import read_json
from vsa.modeling.model import build_model, model_class
from vsa.progress import track
from vsa_clevr.layout import SplitFiles

DATASET = "clevr_train"
QUESTIONS_PER_IMAGE = 10
MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024  # bytes


def repeat_split(source: SplitFiles, root: Path, questions: int) -> None:
    """Repeats the images that have enough questions under new numbers, up to `questions`."""
    files = SplitFiles.official(root, DATASET)
    asked = defaultdict(list)
    for question in read_json(source.questions)["questions"]:
        asked[question["image_index"]].append(question)
    scenes = read_json(source.scenes)["scenes"]
    scenes = [s for s in scenes if len(asked[s["image_index"]]) >= QUESTIONS_PER_IMAGE]
    if not scenes:
        raise vsa.UserError(f"{source.questions} has no image with ten questions.")
    files.images.mkdir(parents=True)
    new_scenes, new_questions = [], []
    for index in track(range(-(-questions // QUESTIONS_PER_IMAGE)), "Repeating the split"):
        scene, name = scenes[index % len(scenes)], files.image_name(index)
        if index < len(scenes):
            shutil.copyfile(source.images / scene["image_filename"], files.images / name)
        else:
            os.link(files.images / files.image_name(index % len(scenes)), files.images / name)
        renumbered = {"image_index": index, "image_filename": name}
        new_scenes.append(scene | renumbered)
        new_questions += [q | renumbered for q in asked[scene["image_index"]][:QUESTIONS_PER_IMAGE]]
    for index, question in enumerate(new_questions):
        question["question_index"] = index
    for path, content in (
        (files.scenes, {"scenes": new_scenes}),
        (files.questions, {"questions": new_questions}),
    ):
        path.parent.mkdir()
        path.write_text(json.dumps(content), encoding="utf-8")


def load(root: Path, cache: Path, overrides: list[str]) -> tuple[float, float]:
    """The seconds that opening the dataset takes, and the process's peak memory in GB."""
    os.environ["VSA_CACHE"] = str(cache)
    cfg = _config(root, overrides)
    seconds = _seconds(lambda: build_dataset(cfg, DATASET))
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * MAXRSS_UNIT / 1e9


def training_steps(cfg: CfgNode) -> Iterator[None]:
    """Prepares the images, then takes one step of lesson 2 for each further item."""
    dataset = build_dataset(cfg, DATASET)
    model = build_model(cfg, model_class(cfg).read_vocabulary(cfg, dataset))
    assert isinstance(model, ConceptLearner)
    torch.nn.init.normal_(model.space.prior_logits)  # any hierarchy costs the same
    model.space.freeze_hierarchy()
    stage = model.stages(dataset)[-1]
    trainer = Trainer(model, [stage])
    yield
    for batch in training_batches(cfg, stage.feed, 0, range(sys.maxsize)):
        trainer.run_step(batch)
        yield


def measure(
    root: Path, sizes: list[int], loads: int, steps: int, overrides: list[str]
) -> dict[int, dict[str, float]]:
    """Median figures. The sizes take turns, so that a change in the machine's speed meets all."""
    source = SplitFiles.find(root, DATASET)
    readings: dict[int, dict[str, list[float]]] = {size: defaultdict(list) for size in sizes}
    with tempfile.TemporaryDirectory() as scratch:
        folders = {size: Path(scratch, str(size)) for size in sizes}
        for size, folder in folders.items():
            _in_new_process(repeat_split, source, folder, size)
        for turn, (size, folder) in product(range(loads), folders.items()):
            cache = Path(scratch, f"cache{turn}")
            first, memory = _in_new_process(load, folder, cache, overrides)
            later, _ = _in_new_process(load, folder, cache, overrides)
            readings[size]["first_load_s"].append(first)
            readings[size]["peak_gb"].append(memory)
            readings[size]["later_load_s"].append(later)
        os.environ["VSA_CACHE"] = str(cache)
        runs = {size: training_steps(_config(folders[size], overrides)) for size in sizes}
        for size, run in runs.items():
            readings[size]["preparing_s"].append(_seconds(run.__next__))
        for _ in track(range(steps), "Training"):
            for size, run in runs.items():
                readings[size]["step_ms"].append(1000 * _seconds(run.__next__))
    return {
        size: {name: round(statistics.median(values), 2) for name, values in row.items()}
        for size, row in readings.items()
    }


def _config(root: Path, overrides: list[str]) -> CfgNode:
    return vsa.get_cfg("quickstart.yaml", [*overrides, "CLEVR.ROOT", str(root)])


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _in_new_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(function, *arguments).result()


def run() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="a folder with clevr_train, or a part of it")
    parser.add_argument("overrides", nargs="*", metavar="KEY VALUE", help="for quickstart.yaml")
    parser.add_argument("--questions", type=int, nargs="+", default=[70_000, 700_000])
    parser.add_argument("--loads", type=int, default=3, help="timed at each size")
    parser.add_argument("--steps", type=int, default=300, help="timed at each size")
    arguments = parser.parse_args()
    if min(arguments.loads, arguments.steps, *arguments.questions) < 1:
        parser.error("--questions, --loads and --steps must be at least 1")
    torch.set_num_threads(1)
    sizes = sorted(set(arguments.questions))
    results = measure(arguments.root, sizes, arguments.loads, arguments.steps, arguments.overrides)
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    try:
        run()
    except vsa.UserError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
