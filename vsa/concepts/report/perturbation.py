"""Whether a change to the pixels' hue disturbs judgements that should not depend on it."""

from __future__ import annotations

import numpy as np
from PIL import Image

from vsa.concepts.report.hierarchy import learner
from vsa.concepts.report.images import Small, small_image
from vsa.report.blocks import Block, Picture, Table
from vsa.report.drawing import draw_boxes
from vsa.report.figures import new_figure
from vsa.report.run import Run
from vsa.structures import ObjectBatch, to_device

IMAGES = 8
TURNS = (-60, -20, 0, 20, 60)  # degrees of hue
SHOWN_TURN = 60
PICTURE_SIDE = 400  # pixels


def scores(run: Run) -> list[Block]:
    if not run.test_sets:
        return []
    name, vocabulary = run.test_sets[0], learner(run).vocabulary
    store = run.feed(name).objects
    indices = np.flatnonzero(store.counts)[:IMAGES].tolist()
    if not indices:
        return []
    images = {index: small_image(run, name, index) for index in indices}
    by_turn = np.stack([_probabilities(run, name, images, turn) for turn in TURNS])  # (T, M, K, C)
    chosen = by_turn[TURNS.index(0)].argmax(-1)  # (M, K)
    kept = np.take_along_axis(by_turn, chosen[None, :, :, None], -1)[..., 0]  # (T, M, K)

    figure, (axes,) = new_figure(width=7, height=2.5)
    for k, attribute in enumerate(vocabulary.attributes):
        axes.plot(TURNS, kept[:, :, k].mean(1), marker="o", label=attribute)
    axes.set(xlabel="turn of hue, in degrees", ylabel="mean score", ylim=(0, 1.04), xticks=TURNS)
    figure.legend(loc="outside right center")

    first = indices[0]
    image, scale = images[first]
    boxes = scale * store.boxes[first]
    numbers = [str(i) for i in range(len(boxes))]
    rows = [
        [
            numbers[i],
            *(f"{vocabulary.concepts[c]} {_change(kept[:, i, k])}" for k, c in enumerate(row)),
        ]
        for i, row in enumerate(chosen[: len(boxes)])
    ]
    return [
        f"The hue of {len(indices)} images of {name} is turned, and each object is scored again "
        "for the concepts that it had before. Only an attribute that is about hue should fall.",
        Picture(figure),
        f"The first of those images, and its scores before and after a turn of {SHOWN_TURN}°.",
        *(
            Picture(draw_boxes(turn_hue(image, turn), boxes, numbers, PICTURE_SIDE))
            for turn in (0, SHOWN_TURN)
        ),
        Table(["Object", *vocabulary.attributes], rows),
    ]


def turn_hue(image: np.ndarray, degrees: float) -> np.ndarray:
    """Rotates (H, W, 3) uint8 colours about the axis of greys."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    cross = np.array([[0, -1, 1], [1, 0, -1], [-1, 1, 0]]) / 3**0.5
    rotation = cos * np.eye(3) + sin * cross + (1 - cos) / 3  # Rodrigues' formula
    matrix = tuple(np.pad(rotation, ((0, 0), (0, 1))).ravel())
    return np.asarray(Image.fromarray(image).convert("RGB", matrix))


def _probabilities(run: Run, name: str, images: dict[int, Small], turn: int) -> np.ndarray:
    """(M, K, C) each object's distribution over the answers to a query on each attribute."""
    model, store = learner(run), run.feed(name).objects
    inputs = [
        store.preparer(turn_hue(image, turn), scale * store.boxes[index])
        for index, (image, scale) in images.items()
    ]
    boxes = [store.relative_boxes(index) for index in images]
    objects = ObjectBatch.build(store.preparer.collate(inputs), boxes, list(images))
    objects = to_device(objects, model.device)
    tables = model.tabulate(model.score(model.embed(objects)))
    return objects.unpad(tables.query.softmax(-1)).cpu().numpy()


def _change(by_turn: np.ndarray) -> str:
    return " → ".join(f"{by_turn[TURNS.index(turn)]:.2f}" for turn in (0, SHOWN_TURN))
