"""Which folder holds each variant's weights and results, so that equal configs share one."""

from __future__ import annotations

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from vsa.config import CfgNode, get_cfg, read_yaml
from vsa.config.loading import restore_cfg
from vsa.engine.checks import FREE_ON_RESUME
from vsa.engine.results import read_results
from vsa.files import read_text
from vsa.study.design import Study

# A resumed run may find its plugins elsewhere, but other plugins make another run.
NEUTRAL = frozenset(FREE_ON_RESUME) - {"PLUGINS"}


@dataclass(frozen=True)
class Trial:
    """One variant at one seed. Each config's OUTPUT_DIR is its folder."""

    variant: str
    seed: int
    training: CfgNode
    testing: CfgNode

    @property
    def weights_folder(self) -> Path:
        return Path(self.training.OUTPUT_DIR)

    @property
    def results_folder(self) -> Path:
        return Path(self.testing.OUTPUT_DIR)

    def results(self) -> dict[str, Any]:
        """The entries of the trial's test sets that have been evaluated."""
        path = self.results_folder / "results.json"
        found = read_results(path)["datasets"] if path.exists() else {}
        return {name: found[name] for name in self.testing.DATASETS.TEST if name in found}

    def missing(self) -> tuple[str, ...]:
        found = self.results()
        return tuple(name for name in self.testing.DATASETS.TEST if name not in found)

    @cached_property
    def drift(self) -> list[str]:
        """Defaults that have changed since the run was trained, which its digest cannot see."""
        path = self.weights_folder / "config.yaml"
        if not path.exists():
            return []
        before = restore_cfg(read_yaml(path), self.training.PLUGINS)
        now = self.training.flat()
        return [
            f"{key} {old!r} (now {now[key]!r})"
            for key, old in changes(before, self.training).items()
        ]


def plan(study: Study) -> list[Trial]:
    """Seed by seed, so that a study that is stopped early has something for every variant."""
    runs, trials = study.runs_folder.resolve(), []
    for seed in study.seeds:
        for name, variant in study.variants.items():
            training, testing = variant.training.clone(), variant.testing.clone()
            # Leaving defaults out keeps the digest when a new version or plugin adds keys.
            defaults = get_cfg(overrides=["PLUGINS", training.PLUGINS])
            defaults.PLUGINS, defaults.SEED = (), training.SEED
            run = runs / f"{_digest(changes(training, defaults))}-seed{seed}"
            at_test = changes(testing, training)
            training.OUTPUT_DIR = str(run)
            testing.OUTPUT_DIR = str(run / "tests" / _digest(at_test) if at_test else run)
            training.SEED = testing.SEED = seed
            trials.append(Trial(name, seed, training, testing))
    return trials


def changes(cfg: CfgNode, base: CfgNode) -> dict[str, Any]:
    """The settings of `cfg` that differ from `base` and can change a result."""
    before = base.flat()
    return {k: v for k, v in cfg.flat().items() if v != before.get(k) and k not in NEUTRAL}


def _digest(settings: dict[str, Any]) -> str:
    if "PLUGINS" in settings:  # a file that moves is the same plugin, and an edited one is not
        sources = [read_text(Path(n)) if n.endswith(".py") else n for n in settings["PLUGINS"]]
        settings = settings | {"PLUGINS": sources}
    return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:10]
