"""Measures the search for unlabelled shortcuts, and training against them.

DATA is a folder with styles/, actions/, shop/ and set-cards/. `methods` and `fair` score the test
splits, and `planted` plants its faults in test pictures. `tower` times the image tower.
"""

import argparse
import io
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps
from scipy.special import softmax
from sklearn.preprocessing import normalize

import vsa
from vsa.classifier.evaluator import calibration_error
from vsa.classifier.shortcuts import Guide
from vsa.data import LabelTable, read_labels
from vsa.discovery import View, rows_to_search, search
from vsa.discovery.names import zero_shot
from vsa.discovery.wording import describe_shortcut
from vsa.estimators import JTT, XRM, Clusters, Plain, Robust
from vsa.features import Backbone, Changes, Extractor, TextTower, cut, has_text_tower
from vsa.modeling import build_interventions, pick_device

VAL_SHARE = 0.1
PLANTED_EACH = 50  # pictures of each class


@dataclass(frozen=True)
class Task:
    """`table` has the class alone. The `hidden` (rows,) shortcut is for scoring and the ceiling."""

    name: str
    table: LabelTable
    hidden: np.ndarray

    def select(self, chosen: np.ndarray) -> "Task":
        return Task(self.name, self.table.select(chosen), self.hidden[chosen])

    def coded(self) -> "Task":
        [(attribute, names)] = self.table.concepts.items()
        concepts = {attribute: tuple(f"c{code}" for code in range(len(names)))}
        return replace(self, table=replace(self.table, concepts=concepts))

    def with_val(self, seed: int) -> "Task":
        """With some training sources drawn for val, unless it has that split."""
        splits, sources = np.array(self.table.splits, "U5"), self.table.sources
        if "val" not in splits:
            lots = np.random.default_rng(seed).random(sources.max() + 1)
            splits[(splits == "train") & (lots[sources] < VAL_SHARE)] = "val"
        return replace(self, table=replace(self.table, splits=splits))


def read(name: str, file: Path, label: str, hidden: str = "", *keys: Any) -> Task:
    shares = ["LABELS.VAL_SHARE", 0, "LABELS.TEST_SHARE", 0]
    names = ["LABELS.ATTRIBUTES", [label, *filter(None, [hidden])]]
    table = read_labels(vsa.get_cfg(None, ["LABELS.FILE", file, *shares, *names, *keys]))
    columns = dict(zip(table.concepts, table.codes.T, strict=True))
    alone = replace(table, concepts={label: table.concepts[label]}, codes=columns[label][:, None])
    return Task(name, alone, columns.get(hidden, 0 * columns[label]))


def styles(data: Path, column: str) -> Task:
    file = data / "styles/labels.csv"
    return read(f"styles, {column}", file, "label", "style", "LABELS.SPLIT_COLUMN", column)


def cards(data: Path, rare: bool) -> Iterator[Task]:
    """A third of the cards. With `rare`, each class trains in one colour, and 1% in the others."""
    for label in "number", "shading", "shape":
        task = read(f"cards, {label}", data / "set-cards/labels.csv", label, "color")
        crops = View(task.table, np.arange(len(task.table)), None).crops
        stays = np.array([int(crop.image_key, 16) % 3 == 0 for crop in crops])
        if rare:
            is_usual = (task.table.codes[:, 0] == task.hidden) | (task.table.splits == "test")
            stays &= is_usual | np.array([crop.lot % 100 == 0 for crop in crops])
        yield task.select(stays)


def biased(data: Path) -> Iterator[Task]:
    yield styles(data, "biased")
    yield read("actions", data / "actions/labels.csv", "label")
    yield from cards(data, rare=True)
    yield read("shop", data / "shop/labels.csv", "kind", "color")


class Bench:
    def __init__(self, overrides: list[str]) -> None:
        self.cfg = vsa.get_cfg("labels/robust.yaml", overrides)
        self.extractor = Extractor(Backbone.from_config(self.cfg), pick_device(self.cfg))

    def view(self, task: Task, split: str) -> View:
        table = task.table.select(task.table.splits == split)
        view = View(table, np.arange(len(table)), self.extractor)
        return View(table, view.rows, self.extractor, view.features)

    def findings(self, table: LabelTable) -> list[dict[str, Any]]:
        training = np.flatnonzero(table.splits == "train")
        rows = rows_to_search(self.cfg, table, training)
        found = search(self.cfg, View(table, rows, self.extractor))
        return [each.entry("the class") for each in found.shortcuts]

    def probabilities(self, task: Task, method: str, seed: int) -> np.ndarray | None:
        """(test objects, classes), unless the method does not apply."""
        task = task.coded() if method == "Guided, codes" else task
        train, val, test = (self.view(task, split) for split in ("train", "val", "test"))
        [names], cfg = task.table.concepts.values(), self.cfg.clone()
        if method == "Zero-shot":
            if not has_text_tower(self.extractor.backbone):
                return None
            tower = TextTower(self.extractor.backbone)
            return softmax(tower.scale * tower.images(test.features) @ zero_shot(tower, names).T, 1)
        interventions = build_interventions(cfg, cfg.ROBUST.INTERVENTIONS)
        changes = Changes(self.extractor, train.crops, interventions, cfg.ROBUST.INTERVENED_OBJECTS)
        y: Any = train.table.codes[:, 0]
        held_out: Any = val.table.codes[:, 0]
        if method.startswith("Guided"):
            cfg.merge_from_list(["SEED", seed])
            guide = Guide(cfg, train, names, y)
            model, y, held_out = guide.estimator(), guide.labels, guide.with_guesses(val, held_out)
        elif method == "True groups":
            if not task.hidden.any():
                return None
            hidden = (task.hidden[task.table.splits == split] for split in ("train", "val"))
            model, y, held_out = Robust(), np.c_[y, next(hidden)], np.c_[held_out, next(hidden)]
        else:
            model, changes = BASELINES[method](), {}  # type: ignore[assignment]
        options = {"validation": (val.features, held_out), "sources": train.table.sources}
        model.set_params(random_state=seed).fit(train.features, y, changes=changes, **options)
        if method.startswith("Guided"):
            found = map(describe_shortcut, guide.summary({})["shortcuts"])
            print(f"Seed {seed}:", *found, model.choices_, flush=True)
        return np.exp(model.readout_.log_probabilities(test.features.astype(np.float32))[0])

    def compare(self, tasks: Iterator[Task], methods: list[str], seeds: int) -> None:
        print("Mean accuracy (its range over seeds) / worst group / calibration error where seen")
        for task in tasks:
            is_test, codes = task.table.splits == "test", task.table.codes[:, 0]
            groups, truth = codes * 100 + task.hidden, codes[is_test]
            in_training = np.bincount(groups, task.table.splits == "train")
            is_seen = in_training[groups[is_test]] >= 0.1 * np.bincount(codes, ~is_test)[truth]
            figures = defaultdict(list)
            for seed, method in ((seed, method) for seed in range(seeds) for method in methods):
                if (said := self.probabilities(task.with_val(seed), method, seed)) is not None:
                    right, own = said.argmax(1) == truth, groups[is_test]
                    worst = min(right[own == g].mean() for g in {*own} if (own == g).sum() >= 10)
                    error = calibration_error(said.max(1)[is_seen], right[is_seen])
                    figures[method].append((100 * right.mean(), 100 * worst, error))
            for method, rows in figures.items():
                (mean, worst, error), spread = np.mean(rows, 0), np.ptp(rows, axis=0)[0]
                cells = f"{mean:.1f} ({spread:.1f}) / {worst:.1f} / {error:.3f}"
                print(f"| {task.name} | {method} | {cells} |", flush=True)


BASELINES: dict[str, Callable[[], Any]] = {
    "Plain": Plain,
    "JTT": JTT,
    "Clusters": Clusters,
    "XRM": XRM,
}
METHODS = [*BASELINES, "Zero-shot", "Guided, codes", "Guided, names", "True groups"]


def shuffled(bench: Bench, data: Path, count: int = 20) -> None:
    for task in styles(data, "biased"), read("actions", data / "actions/labels.csv", "label"):
        table = task.table.select(task.table.splits == "train")
        for size in 60, len(table):
            alarms = 0
            for rng in map(np.random.default_rng, range(count)):
                some = table.select(rng.permutation(len(table)) < size)
                alarms += bool(bench.findings(replace(some, codes=rng.permutation(some.codes))))
            print(f"{task.name}, {size} pictures: {alarms} of {count} name a shortcut", flush=True)


def plant(kind: str, image: Image.Image, rng: np.random.Generator) -> Image.Image:
    pixels, pen = np.asarray(image, float), ImageDraw.Draw(image, "RGBA")
    match kind:
        case "watermark":
            font, shadow = ImageFont.load_default(22), (0, 0, 0, 90)
            style: Any = {"fill": (255, 255, 255, 140), "stroke_width": 1, "stroke_fill": shadow}
            pen.text((20, 150), "© stockpics", font=font, **style)
        case "corner logo":
            pen.ellipse((198, 8, 214, 24), fill=(20, 90, 200))
        case "blur":
            return image.filter(ImageFilter.GaussianBlur(2))
        case "border":
            return ImageOps.expand(ImageOps.crop(image, 6), 6, (90, 90, 90))
        case "JPEG damage":
            image.save(stream := io.BytesIO(), "JPEG", quality=10)
            return Image.open(stream)
        case "pixelation":
            return image.reduce(3).resize(image.size, Image.Resampling.NEAREST)
        case "greyscale":
            return image.convert("L").convert("RGB")
        case _:
            noise = rng.normal(0, 15, pixels.shape)
            changed = {"tint": pixels * (0.8, 1, 1), "noise": pixels + noise, "dark": pixels * 0.55}
            return Image.fromarray(changed[kind].clip(0, 255).astype(np.uint8))
    return image


PLANTED = (
    *("watermark", "corner logo", "tint", "blur", "border"),
    *("JPEG damage", "noise", "pixelation", "greyscale", "dark"),
)


def planted(bench: Bench, data: Path) -> None:
    """In 95% of one class of styles' test pictures, which are even in style."""
    table, rng = styles(data, "fair").coded().table, np.random.default_rng(0)
    rows = [
        rng.choice(np.flatnonzero((table.splits == "test") & (codes == code)), PLANTED_EACH, False)
        for codes in [table.codes[:, 0]]
        for code in np.unique(codes)
    ]
    table = table.select(np.isin(np.arange(len(table)), rows))
    table = replace(table, splits=np.full(len(table), "train"))
    for number, kind in enumerate(PLANTED):
        own = np.flatnonzero(table.codes[:, 0] == number % len(rows))
        changed = rng.permutation(own)[: round(0.95 * len(own))]
        with TemporaryDirectory() as folder:
            files = [*map(table.file, range(len(table)))]
            for row in changed:
                image = plant(kind, Image.open(files[row]).convert("RGB"), rng)
                files[row] = Path(folder, f"{row}.jpg")
                image.save(files[row], quality=95)
            entries = bench.findings(replace(table, images=[*map(str, files)], locate=Path))
        print(f"{kind} in c{number % len(rows)}", *map(describe_shortcut, entries), sep=" | ")


def tower(bench: Bench, data: Path, rounds: int = 3) -> None:
    """Each way to run the image tower: its CPU time, and how near it stays to float32."""
    import onnxruntime
    from onnxruntime.quantization import quantize_dynamic

    task, backbone = styles(data, "fair"), bench.extractor.backbone
    crops = View(task.table, np.arange(8), None).crops
    pixels = np.array([cut(crop.read(), crop.box, backbone.size) for crop in crops])
    network = backbone.load().requires_grad_(False)

    def run(network: Any) -> Callable[[np.ndarray], np.ndarray]:
        return lambda batch: network(torch.from_numpy(batch))[-1].numpy()

    def session(path: Path) -> Callable[[np.ndarray], np.ndarray]:
        (options := onnxruntime.SessionOptions()).intra_op_num_threads = torch.get_num_threads()
        loaded = onnxruntime.InferenceSession(path, options)
        return lambda batch: loaded.run(None, {loaded.get_inputs()[0].name: batch})[-1]

    with TemporaryDirectory() as folder, torch.no_grad():
        whole, small = Path(folder, "float32.onnx"), Path(folder, "int8.onnx")
        torch.onnx.export(network, (torch.from_numpy(pixels),), whole, dynamo=False)
        # Only the optimised graph has its weights as the constants that can be quantised.
        (folding := onnxruntime.SessionOptions()).optimized_model_filepath = f"{folder}/folded.onnx"
        folding.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        onnxruntime.InferenceSession(whole, folding)
        folded = folding.optimized_model_filepath
        quantize_dynamic(folded, small, op_types_to_quantize=["MatMul", "Gemm"], per_channel=True)
        int8: Any = {torch.nn.Linear: torch.ao.quantization.per_channel_dynamic_qconfig}
        ways = {
            "transformers, float32": run(network),
            "ours": lambda batch: bench.extractor.encode(batch)[:, -backbone.dims[-1] :],
            "PyTorch, int8": run(torch.ao.quantization.quantize_dynamic(network, int8)),
            "ONNX Runtime, float32": session(whole),
            "ONNX Runtime, int8": session(small),
        }
        found = {name: encode(pixels).astype(float) for name, encode in ways.items()}
        seconds = defaultdict(list)
        for name in [*ways] * rounds:  # in turns, so that other work disturbs all alike
            started = time.process_time()
            ways[name](pixels)
            seconds[name].append((time.process_time() - started) / len(pixels))
    exact = normalize(found["transformers, float32"])
    for name, embeddings in found.items():
        cosine = (normalize(embeddings) * exact).sum(1).mean()
        print(f"| {name} | {np.median(seconds[name]):.3f} | {cosine:.4f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("what", choices=["methods", "fair", "shuffled", "planted", "tower"])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--first", type=int, metavar="N", help="only the first N data sets")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--set", nargs="+", default=[], metavar="KEY VALUE", help="config keys")
    arguments = parser.parse_args()
    bench, data = Bench(arguments.set), arguments.data
    match arguments.what:
        case "methods":
            tasks = islice(biased(data), arguments.first)
            bench.compare(tasks, arguments.methods, arguments.seeds)
        case "fair":
            even = iter([styles(data, "fair"), *cards(data, rare=False)])
            bench.compare(even, ["Plain", "Guided, codes", "Guided, names"], arguments.seeds)
        case other:
            {"shuffled": shuffled, "planted": planted, "tower": tower}[other](bench, data)


if __name__ == "__main__":
    main()
