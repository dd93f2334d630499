"""Times `Robust` beside scikit-learn on generated features, and an exported run beside its own.

python tools/benchmark_estimators.py fit 10000 2304
python tools/benchmark_estimators.py export RUN MODEL.onnx IMAGES... [--python OTHER_PYTHON]
"""

import argparse
import json
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.multioutput import MultiOutputClassifier

import vsa
from vsa.estimators import Robust

# It imports neither vsa nor torch, so that it can run where they are not installed.
DEPLOYED = """
import json, sys, time
import numpy as np, onnxruntime
from PIL import Image
session = onnxruntime.InferenceSession(sys.argv[1])
concepts = json.loads(session.get_modelmeta().custom_metadata_map["concepts"])
started, labels = time.perf_counter(), []
for path in sys.argv[2:]:
    outputs = session.run(None, {"pixels": np.asarray(Image.open(path).convert("RGB"))[None]})
    labels.append({a: c[p[0].argmax()] for (a, c), p in zip(concepts.items(), outputs)})
print(json.dumps([time.perf_counter() - started, labels]))
"""


def features(rows: int, width: int, offsets: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Two attributes of five concepts, whose positions differ by less than `offsets`."""
    world, rng = np.random.default_rng(0), np.random.default_rng(seed)
    effects = world.normal(0, 4 / width**0.5, (2, 5, width)).astype(np.float32)
    shared = world.normal(0, 0.3, (32, width)).astype(np.float32)  # real features are correlated
    first = rng.integers(5, size=rows)
    codes = np.c_[first, (first + rng.integers(offsets, size=rows)) % 5]
    X = rng.standard_normal((rows, width), np.float32)
    for part in (slice(start, start + 10_000) for start in range(0, rows, 10_000)):
        X[part] += effects[0, codes[part, 0]] + effects[1, codes[part, 1]]
        X[part] += rng.standard_normal((len(X[part]), 32), np.float32) @ shared
    return X, codes


def time_fits(rows: int, width: int) -> None:
    test = features(5000, width, 5, seed=2)
    models: list[tuple[str, int, Callable[[], Any]]] = [
        ("Robust, tied attributes", 2, Robust),
        ("Robust, no tie", 5, Robust),
        ("LogisticRegression, tied", 2, lambda: MultiOutputClassifier(LogisticRegression())),
    ]
    for name, offsets, build in models:
        X, y = features(rows, width, offsets, seed=1)
        tracemalloc.start()
        started, cpu = time.perf_counter(), time.process_time()
        model = build().fit(X, y)
        seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
        memory = 1 + tracemalloc.get_traced_memory()[1] / X.nbytes
        tracemalloc.stop()
        print(
            f"{name}: {seconds:.1f} s ({cpu:.1f} CPU-s), {memory:.1f} times the matrix's memory "
            f"with it, {100 * model.score(*test):.1f}% right on all combinations",
            flush=True,
        )


def compare_export(run: str, model: str, images: list[str], python: str) -> None:
    predictor = vsa.Predictor(run)
    files = [Path(image).read_bytes() for image in images]
    predictor.predict(files[:1])
    started = time.perf_counter()
    ours = [each.concepts for each in predictor.predict(files)]
    speed = len(images) / (time.perf_counter() - started)
    seconds, theirs = json.loads(subprocess.check_output([python, "-c", DEPLOYED, model, *images]))
    agreed = sum(a == b for a, b in zip(ours, theirs, strict=True))
    print(f"{agreed} of {len(images)} agree. Images a second: vsa {speed:.1f},", end=" ")
    print(f"ONNX Runtime {len(images) / seconds:.1f}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["fit", "export"])
    parser.add_argument("words", nargs="+")
    parser.add_argument("--python", default=sys.executable, help="one with onnxruntime and Pillow")
    arguments = parser.parse_args()
    if arguments.part == "fit":
        time_fits(*map(int, arguments.words))
    else:
        run, model, *images = arguments.words
        compare_export(run, model, images, arguments.python)


if __name__ == "__main__":
    main()
