"""Reads and checks a study file."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from vsa.config import CfgNode, get_cfg, read_yaml, require
from vsa.config.loading import dotted, find_config
from vsa.config.values import as_pairs, coerce
from vsa.engine.checks import check_config, check_training_config, training_keys
from vsa.errors import UserError, suggest
from vsa.evaluation.statistics import HYPOTHESES
from vsa.modeling.model import model_class

# Each key's default gives it its type; None stands for a mapping. docs/studies.md explains them.
STUDY_KEYS: dict[str, Any] = {
    "TITLE": "",
    "OUTPUT_DIR": "",
    "RUNS_DIR": "",
    "PROCESSES": 1,
    "CONFIG": "",
    "SEEDS": (0,),
    "TEST_SETS": (),
    "METRICS": ("accuracy",),
    "OVERRIDES": None,
    "VARIANTS": None,
    "TESTS": None,
}
TEST_KEYS = {"A": "", "B": "", "HYPOTHESIS": "", "MARGIN": 0.0, "METRIC": "", "METHOD": ""}
SET_BY_THE_STUDY = {"SEED": "SEEDS", "OUTPUT_DIR": "the study's OUTPUT_DIR"}


@dataclass(frozen=True)
class Variant:
    training: CfgNode
    testing: CfgNode  # `training` with the variant's AT_TEST
    note: str = ""


class Cell(NamedTuple):
    variant: str
    dataset: str


@dataclass(frozen=True)
class Comparison:
    a: Cell
    b: Cell
    metric: str
    hypothesis: str
    margin: float
    method: str  # paired, welch, or empty to follow from whether a and b share weights


@dataclass(frozen=True)
class Study:
    title: str
    folder: Path
    runs_folder: Path
    processes: int
    seeds: tuple[int, ...]
    metrics: tuple[str, ...]
    variants: dict[str, Variant]
    tests: dict[str, Comparison]


def read_study(name: str | Path, overrides: Sequence[Any] = ()) -> Study:
    """The study in a file, with every config checked. It reads no data and writes nothing.

    `overrides` is `[KEY, VALUE, ...]`: a key of the study, or else one for every run's config.
    """
    path = find_config(name)
    given = dict(as_pairs(overrides))
    own = {key: given.pop(key) for key in STUDY_KEYS if key in given}
    content = read_yaml(path)
    with _naming(str(path)):
        require("VARIANTS" in content, "VARIANTS", "given. To train one config, use `vsa train`")
        keys = _typed(content | own, STUDY_KEYS)
        seeds = keys["SEEDS"]
        require(0 < len(seeds) == len(set(seeds)) and min(seeds) >= 0, "SEEDS", "distinct, from 0")
        require(keys["PROCESSES"] > 0, "PROCESSES", "at least 1")
        require(len(keys["METRICS"]) > 0, "METRICS", "at least one metric")
        require(len(keys["VARIANTS"]) > 0, "VARIANTS", "at least one variant")
        variants, tests = {}, {}
        for label, entry in keys["VARIANTS"].items():
            with _naming(f"variant {label}"):
                variants[label] = _variant(_mapping("it", entry), keys, given, path.parent)
        for label, entry in keys["TESTS"].items():
            with _naming(f"test {label}"):
                tests[label] = _comparison(_mapping("it", entry), variants, keys["METRICS"][0])
    folder = Path(keys["OUTPUT_DIR"] or f"output/studies/{path.stem}").expanduser()
    return Study(
        title=keys["TITLE"] or path.stem,
        folder=folder,
        runs_folder=Path(keys["RUNS_DIR"] or folder / "runs").expanduser(),
        processes=keys["PROCESSES"],
        seeds=seeds,
        metrics=tuple(dict.fromkeys([*keys["METRICS"], *(t.metric for t in tests.values())])),
        variants=variants,
        tests=tests,
    )


def _variant(
    entry: dict[str, Any], study: Mapping[str, Any], given: Mapping[str, Any], folder: Path
) -> Variant:
    name = coerce("CONFIG", entry.pop("CONFIG", study["CONFIG"]), "")
    require(bool(name), "CONFIG", "the config that the variant starts from")
    config = folder / name if (folder / name).is_file() else name
    at_test = dotted(_mapping("AT_TEST", entry.pop("AT_TEST", None)), folder)
    note = coerce("NOTE", entry.pop("NOTE", ""), "")
    test_sets = {"DATASETS.TEST": study["TEST_SETS"]} if study["TEST_SETS"] else {}

    def build(*layers: Mapping[str, Any]) -> CfgNode:
        settings = [setting for layer in layers for setting in layer.items()]
        for key, _ in settings:
            if key in SET_BY_THE_STUDY:
                raise UserError(f"{key} is set for each run. Use {SET_BY_THE_STUDY[key]}.")
        return get_cfg(config, list(chain.from_iterable(settings)))

    layers = dotted(study["OVERRIDES"], folder), test_sets, dotted(entry, folder), given
    training, testing = check_training_config(build(*layers)), build(*layers, at_test)
    # Testing would refuse some of these only after training, and ignore the others.
    trained = (
        *training_keys(training),
        "MODEL.META_ARCHITECTURE",
        *model_class(training).defining_keys(training),
    )
    if key := next((key for key in at_test if key.startswith(trained)), None):
        raise UserError(f"{key} cannot change after training. Move it out of AT_TEST.")
    variant = Variant(training, check_config(testing), note)
    require(len(variant.testing.DATASETS.TEST) > 0, "TEST_SETS", "at least one dataset")
    return variant


def _comparison(entry: dict[str, Any], variants: Mapping[str, Variant], metric: str) -> Comparison:
    keys = _typed(entry, TEST_KEYS)
    cells = {
        f"{name}/{dataset}": Cell(name, dataset)
        for name, variant in variants.items()
        for dataset in variant.testing.DATASETS.TEST
    }
    for side in "AB":
        if keys[side] not in cells:
            hint = suggest(keys[side], cells)
            raise UserError(f"{side} must be VARIANT/TEST_SET, not {keys[side]!r}. {hint}")
    hypothesis, margin = keys["HYPOTHESIS"], keys["MARGIN"]
    require(hypothesis in HYPOTHESES, "HYPOTHESIS", f"one of {', '.join(HYPOTHESES)}")
    require(keys["METHOD"] in ("", "paired", "welch"), "METHOD", "paired or welch")
    require(margin >= 0, "MARGIN", "at least 0")
    require(hypothesis != "equal" or margin > 0, "MARGIN", "above 0 for `equal`")
    require(hypothesis != "different" or margin == 0, "MARGIN", "left out for `different`")
    a, b = cells[keys["A"]], cells[keys["B"]]
    return Comparison(a, b, keys["METRIC"] or metric, hypothesis, margin, keys["METHOD"])


def _typed(content: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    for key in content:
        if key not in defaults:
            raise UserError(f"Unknown key {key}. {suggest(key, defaults)}")
    return {
        key: _mapping(key, content.get(key))
        if default is None
        else coerce(key, content.get(key, default), default)
        for key, default in defaults.items()
    }


def _mapping(what: str, value: Any) -> dict[str, Any]:
    require(value is None or isinstance(value, dict), what, "lines of `KEY: value`")
    return {str(key): item for key, item in (value or {}).items()}


@contextmanager
def _naming(place: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(f"{place}: {error}") from error
