#!/usr/bin/env python
"""Measures speed, each figure beside a baseline from the same run. See docs/performance.md."""

import argparse
import io
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from functools import partial
from itertools import cycle, islice
from typing import Any
from unittest.mock import patch

import numpy as np
import torch
from PIL import Image

import vsa
from vsa.cli import main
from vsa.concepts import ConceptLearner
from vsa.data import QuestionDataset, build_dataset
from vsa.engine.solver import autocast, has_bf16
from vsa.engine.trainer import Trainer
from vsa.modeling import Stage
from vsa.modeling.model import build_model
from vsa.progress import track
from vsa.structures import Features, QuestionBatch, to_device
from vsa_clevr.generation import PNG_OPTIONS
from vsa_clevr.questions import generate_questions
from vsa_clevr.rendering import sample_lamps
from vsa_clevr.sampling import sample_scene
from vsa_clevr.splits import RENDERED

QUESTIONS_PER_IMAGE = 10
TRAINING_IMAGES = 8
PAPERS_MODEL = "clevr/superordinate.yaml"

Figures = dict[str, Any]
Job = tuple[Callable[[], Any], int]  # work to time, and the items that it handles


class Benchmarks:
    """Each public method is one benchmark."""

    def __init__(self, name: str, overrides: list[str], seconds: float) -> None:
        self.name, self.seconds = name, seconds
        self.overrides = ["NSCL.BACKBONE.PRETRAINED", "false", *overrides]

    def executor_batch_32(self) -> Figures:
        return self._executor(32)

    def executor_batch_512(self) -> Figures:
        return self._executor(512)

    def executor_papers_features(self) -> Figures:
        return self._executor(512, PAPERS_MODEL)

    def executor_one_question_32(self) -> Figures:
        return self._executor(32, PAPERS_MODEL, per_image=1)

    def executor_one_question_512(self) -> Figures:
        return self._executor(512, PAPERS_MODEL, per_image=1)

    def train_step(self, precision: str = "off") -> Figures:
        learner = self._learner(PAPERS_MODEL, "SOLVER.AMP", precision)
        trainer = Trainer(learner, [Stage("benchmark", 1, learner.feed(self._dataset(), True))])
        questions = TRAINING_IMAGES * QUESTIONS_PER_IMAGE
        batch = next(self._batches(learner, questions))

        def encode() -> None:
            learner.zero_grad()
            with autocast(learner.cfg.SOLVER, learner.device):
                features = learner.encoder(batch.objects)
            (features.objects.sum() + features.pairs.sum()).backward()

        one_each = next(self._batches(learner, TRAINING_IMAGES, per_image=1))
        return self._compare(
            "an image encoded for each question",
            rate=(partial(trainer.run_step, batch), questions),
            baseline_rate=(partial(trainer.run_step, one_each), TRAINING_IMAGES),
            encoder_alone_rate=(encode, questions),
        )

    def train_step_bf16(self) -> Figures:
        return self.train_step("bf16") if has_bf16(self._learner(PAPERS_MODEL).device) else {}

    @torch.no_grad()
    def inference(self) -> Figures:
        learner = self._learner("quickstart.yaml").eval()

        def job(questions: int, per_image: int) -> Job:
            batch = next(self._batches(learner, questions, per_image))
            return partial(learner.predict, batch), questions

        return self._compare(
            "an image encoded for each question",
            rate=job(32 * QUESTIONS_PER_IMAGE, QUESTIONS_PER_IMAGE),
            baseline_rate=job(32, 1),
        )

    def rendering(self) -> Figures:
        rng = np.random.default_rng(0)

        def render(objects: int) -> Image.Image:
            return Image.fromarray(sample_scene(rng, objects, {})[1].render(sample_lamps(rng)))

        def save(image: Image.Image) -> None:
            image.save(io.BytesIO(), "PNG", **PNG_OPTIONS)

        sizes = range(3, 11)
        return {"unit": "images/s"} | self._compare(
            "saving the PNG alone (the limit)",
            rate=(lambda: list(map(save, map(render, sizes))), len(sizes)),
            baseline_rate=(partial(save, render(6)), 1),
        )

    def question_generation(self) -> Figures:
        rng = np.random.default_rng(0)
        scenes = [sample_scene(rng, objects, {})[0] for objects in range(3, 11)]

        def generate() -> list[Any]:
            return [q for s in scenes for q in generate_questions(s, QUESTIONS_PER_IMAGE, rng)]

        questions = generate()
        return self._compare(
            "writing the JSON alone (the limit)",
            rate=(generate, len(questions)),
            baseline_rate=(partial(json.dumps, questions), len(questions)),
        )

    def loading(self) -> Figures:
        questions, name, overrides = len(self._dataset().questions), self.name, self.overrides
        with tempfile.TemporaryDirectory() as scratch, patch.dict(os.environ):
            if name in RENDERED:  # as files, so that loading afresh does not render again
                main(["generate", name, "--output", scratch, *overrides])
                name, overrides = RENDERED[name].stands_for, [*overrides, "CLEVR.ROOT", scratch]
            load = partial(build_dataset, vsa.get_cfg(None, overrides), name)

            def load_afresh() -> None:
                os.environ["VSA_CACHE"] = tempfile.mkdtemp(dir=scratch)
                load()

            return self._compare(
                "the first, uncached load",
                baseline_rate=(load_afresh, questions),
                rate=(load, questions),
            )

    def startup(self) -> Figures:
        def python(*arguments: str) -> Job:
            return partial(subprocess.check_output, [sys.executable, *arguments]), 1

        return {"unit": "starts/s"} | self._compare(
            "Python doing nothing (the limit)",
            rate=python("-m", "vsa", "--help"),
            baseline_rate=python("-c", ""),
        )

    def _executor(
        self, questions: int, config: str = "quickstart.yaml", per_image: int = QUESTIONS_PER_IMAGE
    ) -> Figures:
        """Forward and backward, from the encoder's output through the scorers to the loss."""
        learner = self._learner(config, "MODEL.LOSSES", "answer")
        batches = list(islice(self._batches(learner, questions, per_image), 8))
        features = [_random_features(learner, batch) for batch in batches]

        def step(learner: ConceptLearner, batch: QuestionBatch, features: Features) -> None:
            features.objects.grad = features.pairs.grad = None
            scores = learner.score(learner.space.embed(features, batch.objects.valid))
            learner.losses["answer"](learner.answer(batch, scores)).backward()

        def job(learner: ConceptLearner, count: int) -> Job:
            steps = [partial(step, learner, *pair) for pair in zip(batches, features, strict=True)]
            return lambda: [run() for run in steps[:count]], questions * count

        reference = self._learner(config, "MODEL.LOSSES", "answer", "MODEL.EXECUTOR", "reference")
        return self._compare(
            "the reference executor",
            rate=job(learner, len(batches)),
            baseline_rate=job(reference, 1),
        )

    def _dataset(self) -> QuestionDataset:
        dataset = build_dataset(vsa.get_cfg(None, self.overrides), self.name)
        assert isinstance(dataset, QuestionDataset)
        return dataset

    def _learner(self, config: str, *overrides: str) -> ConceptLearner:
        """An untrained learner in lesson 2. Any hierarchy costs the same."""
        torch.manual_seed(0)
        cfg = vsa.get_cfg(config, [*self.overrides, *overrides])
        learner = build_model(cfg, self._dataset().vocabulary.to_dict())
        assert isinstance(learner, ConceptLearner)
        torch.nn.init.normal_(learner.space.prior_logits)
        learner.space.freeze_hierarchy()
        return learner

    def _batches(
        self, learner: ConceptLearner, questions: int, per_image: int = QUESTIONS_PER_IMAGE
    ) -> Iterator[QuestionBatch]:
        """Batches of exactly `questions` questions, with up to `per_image` about each image."""
        feed = learner.feed(self._dataset(), training=True)
        samples = (feed.sample(i, np.random.default_rng(i)) for i in cycle(range(len(feed))))
        while True:
            chosen, left = [], questions
            while left:
                sample = next(samples)
                chosen.append(sample._replace(questions=sample.questions[: min(left, per_image)]))
                left -= len(chosen[-1].questions)
            yield to_device(feed.collate(chosen), learner.device)

    def _compare(self, baseline: str, **jobs: Job) -> Figures:
        """Each job's items a second in its median run, after one that warms up.

        The jobs take turns, so that a change in the machine's speed meets them all.
        """
        for work, _ in jobs.values():
            work()
        times: dict[str, list[float]] = {name: [] for name in jobs}
        while min(map(sum, times.values())) < self.seconds:
            name = min(times, key=lambda name: sum(times[name]))
            start = time.perf_counter()
            jobs[name][0]()
            if torch.cuda.is_initialized():
                torch.cuda.synchronize()
            times[name].append(time.perf_counter() - start)
        rates = {name: jobs[name][1] / statistics.median(times[name]) for name in jobs}
        return {"baseline": baseline} | {name: round(rate, 2) for name, rate in rates.items()}


def _random_features(learner: ConceptLearner, batch: QuestionBatch) -> Features:
    images, slots = batch.objects.valid.shape
    randn = partial(torch.randn, device=learner.device, requires_grad=True)
    encoder = learner.encoder
    return Features(
        randn(images, slots, encoder.object_dim), randn(images, slots, slots, encoder.pair_dim)
    )


def run() -> None:
    names = [name for name in vars(Benchmarks) if not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true", help="print JSON instead of lines")
    parser.add_argument("--only", action="append", choices=names, help="run just this one")
    parser.add_argument("--dataset", default="rendered_dev", help="such as clevr_val")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=3, help="spent on each figure")
    parser.add_argument("overrides", nargs="*", metavar="KEY VALUE", help="such as CLEVR.ROOT DIR")
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    benchmarks = Benchmarks(arguments.dataset, arguments.overrides, arguments.seconds)
    results = {}
    with redirect_stdout(sys.stderr):
        for name in track(arguments.only or names, "Benchmarks"):
            if figures := getattr(benchmarks, name)():
                ratio = round(figures["rate"] / figures["baseline_rate"], 2)
                results[name] = {"unit": "questions/s", **figures, "ratio": ratio}
    print(json.dumps(results, indent=2) if arguments.json else _describe(results))


def _describe(results: dict[str, Figures]) -> str:
    line = "{name:24} {rate:>12,.1f} {unit:12} {ratio:>7.2f} x {baseline} ({baseline_rate:,.1f})"
    limit = "; the encoder alone: {encoder_alone_rate:,.1f}"
    return "\n".join(
        (line + limit * ("encoder_alone_rate" in figures)).format(name=name, **figures)
        for name, figures in results.items()
    )


if __name__ == "__main__":
    try:
        run()
    except vsa.UserError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
