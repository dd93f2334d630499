#!/usr/bin/env python
"""Measures `vsa audit`: its time, its false alarms and its intervals. See docs/audit.md."""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np

from vsa.evaluation import find_ties, rate
from vsa.progress import track
from vsa.sheets import write_csv

SIZES = 30, 100, 300, 1000, 10_000
SOURCES = {  # the number of objects in each
    "60 of 10": [10] * 60,
    "12 of 10": [10] * 12,
    "60 of 1 to 40": np.geomspace(1, 40, 60).round().astype(int).tolist(),
    "1 of 300 and 100 of 1": [300] + [1] * 100,
    "20 of 2 and 200 of 1": [2] * 20 + [1] * 200,
    "1,000 of 5": [5] * 1000,
}
LIKENESS = 1.0, 0.5, 0.0  # the correlation between objects of one source


def time_audit(title: str, *arguments: object) -> None:
    """The whole command, from the start of Python to the report."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    with tempfile.TemporaryDirectory() as output:
        command = [sys.executable, "-m", "vsa", "audit", *map(str, arguments), "--output", output]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    wall, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print(f"{title}: {cpu:.1f} CPU-seconds, {wall:.1f} s on the clock")


def time_tables(rows: int, folder: Path) -> None:
    """Two tied attributes. The predictions are shuffled, and cover the fifth that is for tests."""
    rng = np.random.default_rng(0)
    colors = rng.integers(8, size=rows)
    shapes = np.where(rng.random(rows) < 0.9, colors % 3, rng.integers(3, size=rows))
    labels, predictions = folder / "labels.csv", folder / "predictions.csv"
    table = [
        (f"images/{i}.jpg", "train" if i % 5 else "test", f"color{color}", f"shape{shape}")
        for i, (color, shape) in enumerate(zip(colors, shapes, strict=True))
    ]
    write_csv(labels, ["image", "split", "color", "shape"], table)
    tested = rng.permutation(np.arange(0, rows, 5))
    guesses = ((table[i][0], table[i][2], f"shape{colors[i] % 3}") for i in tested)
    write_csv(predictions, ["image", "color", "shape"], guesses)
    time_audit(f"{rows:,} rows without images", labels)
    time_audit("The same with predictions", labels, "--predictions", predictions)


def false_alarms(rows: int, tables: int) -> float:
    """The percentage of independent tables, with 2 to 4 uneven attributes, that are called tied."""
    rng, alarms = np.random.default_rng(rows), 0
    for _ in track(range(tables), f"Tables of {rows:,} rows"):
        sizes = rng.integers(2, 9, rng.integers(2, 5))
        concepts = {str(k): [*map(str, range(size))] for k, size in enumerate(sizes)}
        codes = np.stack([rng.choice(n, rows, p=rng.dirichlet(np.ones(n))) for n in sizes], 1)
        pairs = find_ties(concepts, codes)
        alarms += any(pair["biased"] for pair in pairs)
    return 100 * alarms / tables


def draw(
    rng: np.random.Generator, sources: np.ndarray, likeness: float, shares: np.ndarray
) -> np.ndarray:
    """(objects,) codes with these `shares`. Each is its source's own, or else drawn anew."""
    shared, own = rng.choice(len(shares), (2, len(sources)), p=shares)
    return np.where(rng.random(len(sources)) < likeness**0.5, shared[sources], own)


def by_source(sizes: list[int], likeness: float, trials: int) -> list[float]:
    """In percent: false ties, and the coverage of rates from 50 to 90%."""
    rng, outcomes = np.random.default_rng(len(sizes)), []
    sources = np.repeat(np.arange(len(sizes)), sizes)
    concepts = dict.fromkeys("ab", tuple("012345"))
    for _ in range(trials):
        a, b = (draw(rng, sources, likeness, rng.dirichlet([3] * n)) for n in rng.integers(2, 7, 2))
        (pair,) = find_ties(concepts, np.stack([a, b], 1), sources)
        covered = []
        for true in rng.uniform(0.5, 0.9, 4):
            hits = draw(rng, sources, likeness, np.array([1 - true, true]))
            low, high = rate(hits, sources=sources)["interval"]
            covered.append(low <= 100 * true <= high)
        outcomes.append([pair["biased"], np.mean(covered)])
    return (100 * np.mean(outcomes, 0)).tolist()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000, help="of the table that is timed")
    parser.add_argument("--tables", type=int, default=500, help="simulated for each size")
    parser.add_argument("--trials", type=int, default=500, help="for each kind of sources")
    parser.add_argument("--labels", help="your own labelled images, to time with their leaks")
    parser.add_argument("--attributes", default="", help="of --labels")
    arguments = parser.parse_args()
    if arguments.rows:
        with tempfile.TemporaryDirectory() as folder:
            time_tables(arguments.rows, Path(folder))
    if arguments.labels:
        time_audit(arguments.labels, arguments.labels, "--attributes", arguments.attributes)
    for rows in SIZES if arguments.tables else ():
        print(f"False alarms in {rows:,} rows: {false_alarms(rows, arguments.tables):.1f}%")
    for (name, sizes), likeness in product(SOURCES.items(), LIKENESS if arguments.trials else ()):
        text = "false ties {:.1f}%, intervals cover {:.1f}%"
        figures = by_source(sizes, likeness, arguments.trials)
        print(f"Sources {name}, likeness {likeness}: {text.format(*figures)}")


if __name__ == "__main__":
    main()
