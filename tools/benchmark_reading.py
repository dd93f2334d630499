"""Scores `vsa read` on pictures with known text: a table of your own, or composed ones.

python tools/benchmark_reading.py --table lines.csv [--half even] [--beside hf://NAME --most 20]
python tools/benchmark_reading.py --worksheets 200 [MNIST.ROOT DIR]
python tools/benchmark_reading.py --pages 20 [--table lines.csv --half even] [MNIST.ROOT DIR]
"""

from __future__ import annotations

import argparse
import json
import re
import time
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from reading_pages import Example, Exercise, Page, labelled, worksheet_lines

from vsa import get_cfg
from vsa.data import build_dataset
from vsa.progress import track
from vsa_reading.audit.subjects import find_subject
from vsa_reading.checking import judge
from vsa_reading.lines import Line, Symbol
from vsa_reading.loading import Reader, load_reader
from vsa_reading.tree import Row, latex

PROMPT = "Transcribe this handwritten mathematics as LaTeX. Reply with the LaTeX only."


def spelled(text: str) -> str:
    """Without what means nothing in LaTeX, so that any reader's replies can be compared."""
    text = re.sub(r"\\left|\\right|\\[()\[\]]|[$\s]|\.$", "", text.strip())
    text = text.replace("×", r"\times").replace("÷", r"\div").replace(",", ".")
    return re.sub(r"\^([^{])", r"^{\1}", text)


def tally(rows: list[Row], found: list[dict[str, Any]]) -> Counter[str]:
    """Counts for one exercise, whose lines are `rows` and were read as `found`."""
    box = np.zeros(4)
    truths = judge(
        [Line([Symbol("0", box, 1)], (), row, follows=n > 0) for n, row in enumerate(rows)]
    )
    is_exact = [spelled(line["latex"]) for line in found] == [spelled(latex(row)) for row in rows]
    truth, verdict = truths["lines"][-1]["true"], found[-1]["true"] if found else None
    counts = {
        "exercises": True,
        "read_exactly": is_exact,
        "have_a_verdict": truth is not None,
        "given_their_verdict": truth is not None and verdict is not None,
        "verdicts": verdict is not None,
        "verdicts_on_a_right_reading": verdict is not None and is_exact,
        "true": truth is True,
        "true_read_exactly": truth is True and is_exact,
        "false": truth is False,
        "false_read_exactly": truth is False and is_exact,
    }
    return Counter({key: int(count) for key, count in counts.items()})


def timed(
    read: Callable[[Any], Any], pictures: Iterable[Any]
) -> tuple[list[Any], dict[str, float]]:
    results, seconds = [], []
    for picture in track(pictures, "Reading"):
        started = np.array([time.perf_counter(), time.process_time()])
        results.append(read(picture))
        seconds.append([time.perf_counter(), time.process_time()] - started)
    wall, cpu = np.median(seconds, axis=0).round(3).tolist()
    return results, {"median_seconds": wall, "median_cpu_seconds": cpu}


def score_lines(examples: list[Example], read: Reader) -> dict[str, Any]:
    readings, speed = timed(lambda image: judge(read(image)), [image for image, _ in examples])
    counts: Counter[str] = Counter()
    for reading, (_, row) in zip(readings, examples, strict=True):
        counts.update(tally([row], reading["lines"]))
    return {**counts, **speed}


def score_other(examples: list[Example], model: str) -> dict[str, Any]:
    transcribe = find_subject(model, None, PROMPT, get_cfg()).load()
    replies, speed = timed(transcribe, [Image.fromarray(image) for image, _ in examples])
    right = [
        spelled(a) == spelled(latex(row)) for a, (_, row) in zip(replies, examples, strict=True)
    ]
    return {"exercises": len(right), "read_exactly": sum(right), **speed}


def score_pages(pages: list[tuple[np.ndarray, list[Exercise]]], read: Reader) -> dict[str, Any]:
    """An exercise is found if a line lies on it, and no such line reaches another exercise."""
    readings, speed = timed(lambda image: judge(read(image)), [image for image, _ in pages])
    kinds: dict[str, Counter[str]] = {"all": Counter()}
    for reading, (_, exercises) in zip(readings, pages, strict=True):
        boxes = np.reshape([line["box"] for line in reading["lines"]], (-1, 1, 4))
        truths = np.array([exercise.box for exercise in exercises])
        shared = np.minimum(boxes[..., 2:], truths[:, 2:]) - np.maximum(
            boxes[..., :2], truths[:, :2]
        )
        lies_on = (shared > 0).all(axis=2)  # (lines, exercises)
        kinds["all"]["other_lines"] += int((~lies_on.any(axis=1)).sum())
        for exercise, is_own in zip(exercises, lies_on.T, strict=True):
            found = [reading["lines"][place] for place in np.flatnonzero(is_own)]
            counts = tally(exercise.rows, found)
            counts["found"] = int(bool(found) and lies_on[is_own].sum() == len(found))
            own = (each["label"] for each in reading["exercises"] if is_own[each["lines"][0]])
            counts["under_its_number"] = int(next(own, "") == exercise.label)
            for kind in ("all", exercise.kind):
                kinds.setdefault(kind, Counter()).update(counts)
    return {**kinds, **speed}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--table",
        type=Path,
        action="append",
        default=[],
        help="a CSV with the columns image and text",
    )
    parser.add_argument("--half", choices=("odd", "even"), help="those rows of the table only")
    parser.add_argument("--most", type=int, metavar="N", help="N rows, spread evenly")
    composed = parser.add_mutually_exclusive_group()
    composed.add_argument("--worksheets", type=int, metavar="N", help="compose N lines")
    composed.add_argument("--pages", type=int, metavar="N", help="compose N pages")
    parser.add_argument("--seed", type=int, default=0, help="of the first page")
    parser.add_argument("--run", help="by default, the shipped reader")
    parser.add_argument("--beside", action="append", default=[], metavar="hf://NAME")
    parser.add_argument("overrides", nargs="*", metavar="KEY VALUE")
    arguments = parser.parse_args()
    if not (arguments.table or arguments.worksheets or arguments.pages):
        parser.error("give --table, --worksheets or --pages")
    cfg = get_cfg(None, arguments.overrides)
    read = load_reader(arguments.run, cfg)
    examples = [each for table in arguments.table for each in labelled(table, arguments.half)]
    if arguments.pages:
        digits = build_dataset(cfg, "mnist_test")
        seeds = range(arguments.seed, arguments.seed + arguments.pages)
        print(
            json.dumps(score_pages([Page(digits, examples, s).photograph() for s in seeds], read))
        )
        return
    if arguments.worksheets:
        examples = list(worksheet_lines(build_dataset(cfg, "mnist_test"), arguments.worksheets))
    if arguments.most:
        examples = examples[:: max(len(examples) // arguments.most, 1)][: arguments.most]
    print(json.dumps({"reader": arguments.run or "vsa read", **score_lines(examples, read)}))
    for model in arguments.beside:
        print(json.dumps({"reader": model, **score_other(examples, model)}))


if __name__ == "__main__":
    main()
