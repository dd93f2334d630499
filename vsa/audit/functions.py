"""Asks a user's function about objects, as they are and under each intervention."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from PIL import Image

from vsa.audit.answers import Answers
from vsa.audit.journal import Failure
from vsa.audit.objects import Objects
from vsa.audit.predictions import code_concepts
from vsa.audit.problems import Problems
from vsa.config import CfgNode
from vsa.errors import UserError
from vsa.evaluation import rate
from vsa.plugins import registries
from vsa.sheets import spelling

FLIP_OBJECTS = 200  # each costs a call for every intervention


class Function:
    """A model that takes a PIL image of one object and returns {attribute: concept}."""

    def __init__(self, answers: Answers, objects: Objects, problems: Problems) -> None:
        self.answers, self.objects, self.problems = answers, objects, problems
        self._said: dict[int, dict[str, str]] = {}
        self._attributes: list[str] = []

    def predict(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        """For each attribute that the function names, its codes (n,) for the objects `rows`."""
        said = self._ask(rows.tolist(), f"Asking {self.answers.name}")
        answered = np.array([not isinstance(answer, Failure) for answer in said])
        if not answered.any():
            raise UserError(f"{self.answers.name} failed on every image, the first with {said[0]}")
        failures = [
            f"{self.objects.names[rows[i]]} ({said[i]})" for i in np.flatnonzero(~answered).tolist()
        ]
        self.problems.add("raised", failures)
        self._said = {int(rows[i]): said[i] for i in np.flatnonzero(answered).tolist()}
        named = {name for answer in self._said.values() for name in answer}
        self._attributes = [name for name in self.objects.concepts if name in named]
        if not self._attributes:
            wanted, given = ", ".join(self.objects.concepts), ", ".join(sorted(named)) or "nothing"
            raise UserError(f"{self.answers.name} must return one of {wanted}, not only {given}.")
        predictions = {name: np.full(len(rows), -1) for name in self._attributes}
        for name, codes in predictions.items():
            words = [answer.get(name, "") for answer in self._said.values()]
            codes[answered] = code_concepts(words, name, self.objects.concepts, self.problems)
        return predictions

    def flips(self, cfg: CfgNode) -> list[dict[str, Any]]:
        """How often each intervention changes each of the predictions that `predict` got."""
        rows = np.random.default_rng(0).permutation(list(self._said))[:FLIP_OBJECTS].tolist()
        entries, registry = [], registries(cfg).interventions
        for name in sorted(registry.owners):
            change = registry.get(name).from_config(cfg)
            after = dict(zip(rows, self._ask(rows, f"Trying {name}", name, change), strict=True))
            for row, answer in after.items():
                if isinstance(answer, Failure):
                    case = f"{self.objects.names[row]} under {name} ({answer})"
                    self.problems.add("raised_when_changed", [case])
                    after[row] = {}
            for attribute in self._attributes:
                flipped = [
                    after[row].get(attribute) != self._said[row].get(attribute) for row in rows
                ]
                entries.append(
                    {"intervention": name, "attribute": attribute}
                    | rate(flipped, "flipped", self.objects.sources[rows])
                )
        return entries

    def _ask(self, rows: list[int], title: str, name: str = "", change: Any = None) -> list[Any]:
        """About each of `rows`, perhaps under the intervention `change`, called `name`."""
        stamps = [[self.objects.stamp(row), name] for row in rows]
        return self.answers.collect(stamps, lambda at: self._image(rows[at], change), _read, title)

    def _image(self, row: int, change: Any) -> tuple[Image.Image]:
        pixels = self.objects.crop(row)
        if change is not None:
            draws = np.random.default_rng(row).random((1, change.DRAWS), np.float32)
            changed = change(
                torch.tensor(pixels).permute(2, 0, 1)[None].float(), torch.tensor(draws)
            )
            pixels = changed[0].permute(1, 2, 0).round().clamp(0, 255).byte().numpy()
        return (Image.fromarray(pixels),)


def _read(answer: Any) -> dict[str, str]:
    if not isinstance(answer, Mapping):
        raise TypeError(f"it returned a {type(answer).__name__}, not {{attribute: concept}}")
    return {
        spelling(name): str(word.item() if hasattr(word, "item") else word).strip()
        for name, word in answer.items()
        if word is not None and np.prod(getattr(word, "shape", 1)) == 1  # not a vector of scores
    }
