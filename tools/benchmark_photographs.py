"""Measures the estimators on the photographs that `fetch_data.py` puts in one folder.

`methods`, `ablation` and `safety` score the test splits. `backbones` and `develop` never read them.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations, product
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

import vsa
from vsa.classifier.evaluator import calibration_error
from vsa.classifier.familiarity import Familiarity, pictures_of_nothing
from vsa.classifier.feed import labelled_crops
from vsa.data import LabelTable, read_labels
from vsa.estimators import CRM, DFR, JTT, Balanced, GroupDRO, LogitAdjustment, Plain, Robust
from vsa.features import Backbone, Changes, Crop, Extractor, whole_images
from vsa.labels.datasets import LabelledObjects
from vsa.modeling import build_interventions, pick_device

BLACK_PIECES = ("bishop", "knight", "queen")  # in training, the others but pawns are white
SHOP_LEFT_OUT = (  # for development, since the shop's val has only seen combinations
    (("Flats", "Blue"), ("Watches", "Brown")),
    (("Sports Shoes", "Brown"), ("Sunglasses", "Black")),
    (("Flats", "Brown"), ("Watches", "Black")),
)
# Each method's estimator, and whether it is given the changed copies.
METHODS: dict[str, tuple[Callable[..., Any], bool]] = {
    "Plain, no copies": (Plain, False),
    **{
        kind.__name__: (kind, True)
        for kind in (Plain, Balanced, LogitAdjustment, GroupDRO, JTT, DFR, CRM, Robust)
    },
}
ABLATION: dict[str, tuple[Callable[..., Any], bool]] = {
    "Robust": (Robust, True),
    "No copies": (Robust, False),
    **{
        f"{s}=False": (partial(Robust, **{s: False}), True)
        for s in ("erase", "recalibrate", "boost")
    },
}


@dataclass(frozen=True)
class Task:
    """Rows with the split "" are not used."""

    data: str
    crops: np.ndarray  # (rows,) of `Crop`
    labels: np.ndarray  # (rows, 2)
    sources: np.ndarray
    splits: np.ndarray
    seen: np.ndarray
    seed: int = 0

    def kept(self, share: float = 0.0) -> "Task":
        """With unseen combinations out of train and val, but for `share` of them."""
        lots = np.array([crop.lot % 100 / 100 for crop in self.crops])
        stays = self.seen | (self.splits == "test") | (lots < share)
        return replace(self, splits=np.where(stays, self.splits, ""))

    def drawn(self, split: str, share: float) -> "Task":
        """With that share of the training sources moved to `split`."""
        lots = np.random.default_rng([self.seed, len(split)]).random(self.sources.max() + 1)
        moves = (self.splits == "train") & (lots[self.sources] < share)
        return replace(self, splits=np.where(moves, split, self.splits))


def read(name: str, file: Path, *settings: Any) -> tuple[Task, LabelTable]:
    keys = ["LABELS.FILE", file, "LABELS.VAL_SHARE", 0, "LABELS.TEST_SHARE", 0, *settings]
    table = read_labels(vsa.get_cfg(None, keys))
    table = table.select((table.codes >= 0).all(1))
    crops = labelled_crops(LabelledObjects(table, [[row] for row in range(len(table))], ""))
    labels = [
        np.array(c)[codes] for c, codes in zip(table.concepts.values(), table.codes.T, strict=True)
    ]
    column, splits = np.fromiter(crops, object, len(crops)), np.array(table.splits, "U5")
    return Task(name, column, np.transpose(labels), table.sources, splits, splits != ""), table


def tasks(folder: Path, seeds: range, developing: bool) -> Iterator[Task]:
    """For development, the test rows are left out, and other rows take their place."""

    def without_test(task: Task) -> Task:
        return replace(task, splits=np.where(task.splits == "test", "", task.splits))

    names = ["LABELS.ATTRIBUTES", "number,color,shading,shape"]
    cards, table = read("cards", folder / "set-cards/labels.csv", *names)
    is_used = np.array([int(crop.image_key, 16) % 3 == 0 for crop in cards.crops])  # for speed
    cards = replace(cards, splits=np.where(is_used | (cards.splits == "val"), cards.splits, ""))
    if developing:
        splits = np.where(cards.splits == "val", "test", without_test(cards).splits)
        cards = replace(cards, splits=splits).drawn("val", 0.15)
    for name, offsets, share in [("cards", (0, 1), 0.0), ("rare", (0,), 0.01)][: 2 - developing]:
        for pair in [*combinations(range(4), 2)][:: 1 + developing]:
            seen = np.isin(np.diff(table.codes[:, pair])[:, 0], offsets)
            yield replace(cards, data=name, labels=cards.labels[:, pair], seen=seen).kept(share)

    chess, _ = read("chess", folder / "chess", "LABELS.ATTRIBUTES", "color,piece")
    color, piece = chess.labels.T
    seen = (piece == "pawn") | (np.isin(piece, BLACK_PIECES) == (color == "black"))
    chess = replace(chess, seen=seen, splits=np.where(chess.splits == "val", "test", chess.splits))
    shop, _ = read("shop", folder / "shop/labels.csv", "LABELS.ATTRIBUTES", "kind,color")
    file, names = folder / "styles/labels.csv", ["LABELS.ATTRIBUTES", "label,style"]
    styles, _ = read("styles", file, *names, "LABELS.SPLIT_COLUMN", "biased")
    for seed in seeds:
        task = replace(chess, seed=seed)
        yield (
            (without_test(task).drawn("test", 0.3) if developing else task).drawn("val", 0.1).kept()
        )
        task = replace(shop, seed=seed, seen=among(shop, shop.splits == "train"))
        if developing:
            out = [tuple(row) in SHOP_LEFT_OUT[seed % 3] for row in task.labels.tolist()]
            task = replace(without_test(task), seen=task.seen & ~np.array(out))
            splits = np.where(~task.seen & (task.splits != ""), "test", task.splits)
            task = replace(task, splits=splits).drawn("test", 0.2)
        yield task
        task = replace(styles, seed=seed, seen=among(styles, styles.splits == "train", 10))
        if developing:
            fair, _ = read("styles", file, *names, "LABELS.SPLIT_COLUMN", "fair")
            task = joined(without_test(task).drawn("test", 0.2), fair)
        yield task.drawn("val", 0.1)


def among(task: Task, rows: np.ndarray, least: int = 1) -> np.ndarray:
    """Whether each row's combination is that of at least so many of `rows`."""
    groups = np.unique(task.labels, axis=0, return_inverse=True)[1].ravel()
    return np.bincount(groups, rows)[groups] >= least


def joined(task: Task, other: Task) -> Task:
    """With those training rows of `other` that `task` lacks, as unseen test rows."""
    known = {crop.name for crop in task.crops}
    new = (other.splits == "train") & np.array([crop.name not in known for crop in other.crops])
    more = {"splits": np.full(new.sum(), "test"), "seen": np.zeros(new.sum(), bool)}
    more |= {name: getattr(other, name)[new] for name in ("crops", "labels", "sources")}
    longer: Any = {name: np.concatenate([getattr(task, name), rows]) for name, rows in more.items()}
    return replace(task, **longer)


class Bench:
    def __init__(self, overrides: Iterable[Any] = ()) -> None:
        self.cfg = vsa.get_cfg(None, [*overrides])
        self.extractor = Extractor(Backbone.from_config(self.cfg), pick_device(self.cfg))

    def features(self, crops: Iterable[Crop]) -> np.ndarray:
        return self.extractor.extract([*crops]).astype(np.float32)

    def fit(self, task: Task, build: Callable[..., Any], with_copies: bool) -> Any:
        train, val = (task.splits == split for split in ("train", "val"))
        names = self.cfg.ROBUST.INTERVENTIONS if with_copies else ()
        interventions, objects = (
            build_interventions(self.cfg, names),
            self.cfg.ROBUST.INTERVENED_OBJECTS,
        )
        return build(random_state=task.seed).fit(
            self.features(task.crops[train]),
            task.labels[train],
            validation=(self.features(task.crops[val]), task.labels[val]),
            changes=Changes(self.extractor, [*task.crops[train]], interventions, objects),
            sources=task.sources[train],
        )

    def score(self, task: Task, build: Callable[..., Any], with_copies: bool) -> list[float]:
        """Seen and unseen accuracy, where an object is right when both its attributes are."""
        test, model = task.splits == "test", self.fit(task, build, with_copies)
        right = (model.predict(self.features(task.crops[test])) == task.labels[test]).all(1)
        return [100 * right[rows].mean() for rows in (task.seen[test], ~task.seen[test])]


def tabulate(rows: dict[str, Callable[[Task], list[float]]], given: list[Task]) -> dict[str, Any]:
    """Prints each row's means over a data set's tasks, and returns the means of seen and unseen."""
    names, means = [*dict.fromkeys(task.data for task in given)], {}
    print(f"| | {' | '.join(names)} |\n|---{'|---' * len(names)}|")
    for title, score in rows.items():
        found = defaultdict(list)
        for task in given:
            try:
                found[task.data].append(score(task))
            except vsa.UserError:  # as DFR does where val lacks a concept
                found[task.data].append([np.nan] * 2)
        cells = ("{:.1f} / {:.1f}".format(*np.nanmean(each, 0)) for each in found.values())
        print(f"| {title} | {' | '.join(cells)} |", flush=True)
        means[title] = {name: np.mean(each) for name, each in found.items()}
    return means


def develop(bench: Bench, given: list[Task]) -> None:
    """Chooses the remedy's two constants on all data sets but one, and scores that one."""

    def score(shrinkage: float, trust: float, task: Task) -> list[float]:
        with patch("vsa.estimators.robust.SHRINKAGE", shrinkage):  # noqa: SIM117
            with patch("vsa.estimators.rehearsal.TRUST", trust):
                return bench.score(task, Robust, False)

    grid = product((2.0, 8.0, 32.0), (1.0, 2.0, 4.0))
    means = tabulate({f"{s:g}, {t:g}": partial(score, s, t) for s, t in grid}, given)
    for name in dict.fromkeys(task.data for task in given):
        best = max(means, key=lambda title: sum(means[title].values()) - means[title][name])
        print(f"Without {name}: {best} scores {means[best][name]:.1f} on it;", end=" ")
        print(f"the defaults score {means['8, 2'][name]:.1f}.")


def safety(bench: Bench, given: list[Task]) -> None:
    print("| | Calibration, seen | unseen | Own test images marked | Others', at least |")
    firsts = {task.data: task for task in given[::-1] if task.data != "rare"}
    tests = {name: bench.features(t.crops[t.splits == "test"]) for name, t in firsts.items()}
    nothing = bench.features(whole_images(pictures_of_nothing()))
    for name, task in firsts.items():
        train, test, model = (
            task.splits == "train",
            task.splits == "test",
            bench.fit(task, Robust, True),
        )
        sure = np.transpose([each.max(1) for each in model.predict_proba(tests[name])])
        right = model.predict(tests[name]) == task.labels[test]
        errors = [
            max(calibration_error(sure[rows, k], right[rows, k]) for k in range(2))
            for rows in (task.seen[test], ~task.seen[test])
        ]
        width, features = bench.extractor.backbone.dims[-1], bench.features(task.crops[train])
        known = Familiarity.learn(features, task.sources[train], nothing, width)
        marked = {other: 100 * known.is_unfamiliar(each).mean() for other, each in tests.items()}
        own = marked.pop(name)
        cells = [*(f"{e:.3f}" for e in errors), f"{own:.1f}", f"{min(marked.values()):.1f}"]
        print(f"| {name} | {' | '.join(cells)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["methods", "ablation", "safety", "backbones", "develop"])
    parser.add_argument("data", type=Path, help="holds set-cards, chess, shop and styles")
    parser.add_argument("--sets", nargs="+", help="only these of cards, rare, chess, shop, styles")
    parser.add_argument("--rows", nargs="+", help="only the table's rows of these titles")
    parser.add_argument("overrides", nargs="*", metavar="KEY VALUE", help="such as PRETRAINED.SIZE")
    arguments = parser.parse_intermixed_args()
    bench, part = Bench(arguments.overrides), arguments.part
    found = tasks(arguments.data, range(3), developing=part in ("backbones", "develop"))
    given = [task for task in found if task.data in (arguments.sets or [task.data])]
    if part in ("develop", "safety"):
        return {"develop": develop, "safety": safety}[part](bench, given)
    plain = {name: (kind, False) for name, kind in {"Plain": Plain, "Robust": Robust}.items()}
    rows: Any = {"methods": METHODS, "ablation": ABLATION, "backbones": plain}[part]
    rows = {title: rows[title] for title in arguments.rows or rows}
    tabulate({t: partial(bench.score, build=b, with_copies=c) for t, (b, c) in rows.items()}, given)


if __name__ == "__main__":
    main()
