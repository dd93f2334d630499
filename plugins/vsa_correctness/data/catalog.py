"""The names of the datasets. Light enough to import while plugins load."""

from __future__ import annotations

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from vsa.config import CfgNode
    from vsa.data import Dataset

SPLITS = ("train", "val", "test")


@dataclass(frozen=True)
class Recipe:
    """Builds the dataset of one condition and split."""

    builder: str
    condition: str
    split: str

    def __call__(self, cfg: CfgNode, name: str) -> Dataset:
        return resolve_name(f"{__package__}.{self.builder}")(cfg, self.condition, self.split)


_ANSWERS = ("correct", "random", "near_miss")
# The start of a name, its builder, and its conditions.
_FAMILIES = [
    ("subtraction_{condition}", "strips:Strips.from_config", _ANSWERS),
    ("subtraction_question", "strips:QuestionStrips.from_config", ("correct",)),
    ("subtraction_noise", "strips:NoisyStrips.from_config", ("correct",)),
    ("subtraction_canvas_{condition}", "scenes:Canvases.subtraction", _ANSWERS),
    ("algebra_{condition}", "scenes:Canvases.algebra", (*_ANSWERS, "uniform")),
    ("particles_{condition}", "scenes:ParticleScenes.from_config", ("correct", "random")),
]

DATASETS = {
    f"{stem.format(condition=condition)}_{split}": Recipe(builder, condition, split)
    for stem, builder, conditions in _FAMILIES
    for condition in conditions
    for split in SPLITS
}
