"""What a concept learner sees in one image, as data and as a picture."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from PIL import Image

from vsa.concepts.notebook import as_html
from vsa.concepts.open_learner import View
from vsa.concepts.perceiver import Perceiver
from vsa.errors import UserError
from vsa.report.drawing import draw_boxes

__all__ = ["DescribedObject", "Description"]

PICTURE_SIDE = 480  # pixels
KNOWN_SHOWN = 15  # concepts, in a refusal


@dataclass(frozen=True)
class DescribedObject:
    """One object of a `Description`."""

    box: tuple[float, ...]  # (x0, y0, x1, y1) in the image's pixels
    concepts: dict[str, str]  # the likeliest of each attribute
    probabilities: dict[str, dict[str, float]]  # of each attribute's concepts

    def cells(self) -> list[str]:
        """The box, and each concept with its probability."""
        judged = (f"{c} {self.probabilities[name][c]:.2f}" for name, c in self.concepts.items())
        return [" ".join(f"{edge:.0f}" for edge in self.box), *judged]


@dataclass(frozen=True)
class Description:
    """What `Predictor.describe` sees in an image."""

    objects: tuple[DescribedObject, ...]  # from left to right, or in the order of the given boxes
    # As in CLEVR's scenes: relations["left"][i] lists the objects that are left of object i.
    relations: dict[str, list[list[int]]]
    warnings: tuple[str, ...]  # reasons to doubt it
    image: np.ndarray = field(repr=False, compare=False)  # (H, W, 3)
    model: str = field(default="", compare=False)  # the run or config that `Predictor` used

    def to_dict(self) -> dict[str, Any]:
        """What `vsa describe --json` prints."""
        objects = [asdict(found) | {"box": list(found.box)} for found in self.objects]
        return {"objects": objects, "relations": self.relations, "warnings": list(self.warnings)}

    def draw(self) -> Image.Image:
        """The image with every object boxed and numbered."""
        boxes = np.reshape([found.box for found in self.objects], (-1, 4))
        return draw_boxes(self.image, boxes, [*map(str, range(len(boxes)))], PICTURE_SIDE)

    def tables(self) -> list[list[list[str]]]:
        """The objects, and their relations if there are any. Each table has a row of headings."""
        if not self.objects:
            return []
        objects = [[str(number), *found.cells()] for number, found in enumerate(self.objects)]
        related = [
            [str(number), *(" ".join(map(str, r[number])) or "-" for r in self.relations.values())]
            for number in range(len(objects))
        ]
        tables = [[["object", "box", *self.objects[0].concepts], *objects]]
        return tables + [[["object", *self.relations], *related]] * bool(self.relations)

    def _repr_html_(self) -> str:
        return as_html(self.warnings, self.draw(), self.tables())


def refuse_other_worlds(learner: Perceiver, image: np.ndarray) -> None:
    """About such an image a learner would answer as surely as ever, and mean nothing."""
    if not learner.cfg.TEST.ANY_IMAGE and (misfits := learner.misfits(image)):
        known = ", ".join(learner.vocabulary.concepts[:KNOWN_SHOWN])
        more = ", ..." * (len(learner.vocabulary.concepts) > KNOWN_SHOWN)
        raise UserError(
            f"This image is outside the model's world: unlike the images of its training, it "
            f"{', '.join(misfits)}. The model knows only images like those, and these concepts: "
            f"{known}{more}. Use a run that was trained on such images, or set TEST.ANY_IMAGE true."
        )


def describe_view(image: np.ndarray, view: View) -> Description:
    boxes, tables, words, hierarchy, doubts = view
    count, objects = len(boxes), []
    for box, rows in zip(boxes.tolist(), tables.query[0].softmax(-1).tolist(), strict=False):
        probabilities = {
            name: {c: round(row[words.concepts.index(c)], 4) for c in hierarchy[name]}
            for name, row in zip(words.attributes, rows, strict=True)
            if hierarchy[name]
        }
        likeliest = {name: max(odds, key=odds.__getitem__) for name, odds in probabilities.items()}
        objects.append(DescribedObject(tuple(round(e, 1) for e in box), likeliest, probabilities))
    holds = (tables.relations[0, :count, :count] > 0).tolist()
    relations = {
        name: [[j for j in range(count) if j != i and holds[i][j][r]] for i in range(count)]
        for r, name in enumerate(words.relations)
    }
    warnings = doubts if count else ("No object was found in the image.",)
    return Description(tuple(objects), relations, warnings, image)
