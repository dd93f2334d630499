"""The symbols of a whole sheet, spotted at the size of its writing and at two sizes near it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from PIL import Image

from vsa_reading.page.ink import Sheet
from vsa_reading.parsing.geometry import measure
from vsa_reading.spotting.model import SymbolReader
from vsa_reading.spotting.network import DIGIT_HEIGHT, as_input
from vsa_reading.spotting.spots import Spot, View, spot
from vsa_reading.symbols import ROOT, Role

SIZES = (1.0, 0.85, 1.35)  # of the writing, beside that at which the networks read best
SAME_SIZE = 1.15
MOST_PIXELS = 4_000_000  # in a view
RIVALS_BELOW = 1.5  # two spots on the same ink, whose presences add up to less, are not both there
SHARED_FROM = 0.55  # of the smaller spot's box


def spot_sheet(model: SymbolReader, sheet: Sheet, height: float) -> list[Spot]:
    """`height` is a first guess at that of a digit."""
    ink = Image.fromarray(sheet.ink)
    least = (sheet.ink.size / MOST_PIXELS) ** 0.5

    def view(height: float) -> View:
        zoom = max(height / DIGIT_HEIGHT, least)
        columns, rows = (max(int(side / zoom), 1) for side in ink.size)
        box = 0, 0, min(zoom * columns, ink.width), min(zoom * rows, ink.height)
        resampling = Image.Resampling.HAMMING if zoom > 1 else Image.Resampling.BICUBIC
        small = np.asarray(ink.resize((columns, rows), resampling, box))
        marked = small[small > max(sheet.floor, 0.2 * small.max())]
        return View(model, as_input(small, np.percentile(marked, 97) if len(marked) else 1), zoom)

    views = [view(height)]
    found = writing_height(spot(model, views, close_up=False)) or height
    if not 1 / SAME_SIZE < found / height < SAME_SIZE:
        views, height = [view(found)], found
    views += [view(height / size) for size in SIZES[1:]]
    return _without_rivals(spot(model, views))


def writing_height(spots: list[Spot]) -> float:
    """That of a typical digit, or 0 if no symbol tells."""
    sizes = [
        measure(each.name, each.box).size
        for each in spots
        if each.presence > 0.5
        and each.name.isalnum()
        and each.roles[[Role.RAISED, Role.SMALL]].sum() < 0.5
    ]
    return float(np.median(sizes)) if sizes else 0.0


def _without_rivals(spots: list[Spot]) -> list[Spot]:
    """Where the same ink is read as one symbol and as two, such as x and )(, the likelier stays."""
    kept = [each for each in spots if each.presence == 1 or each.name == ROOT]
    unsure = sorted(set(spots) - set(kept), key=lambda each: (-each.presence, *each.box))
    boxes = np.reshape([each.box for each in unsure], (-1, 4))
    areas, presences = (
        (boxes[:, 2:] - boxes[:, :2]).prod(axis=1),
        np.array([s.presence for s in unsure]),
    )
    is_left = np.ones(len(unsure), bool)
    for place, best in enumerate(unsure):
        if is_left[place]:
            is_left[place] = False
            shared = np.minimum(boxes[:, 2:], best.box[2:]) - np.maximum(boxes[:, :2], best.box[:2])
            rivals = shared.clip(0).prod(axis=1) > SHARED_FROM * np.minimum(areas, areas[place])
            rivals &= is_left & (presences + best.presence < RIVALS_BELOW)
            is_left &= ~rivals
            together = best.presence + presences[rivals].max(initial=0)
            sureness = best.sureness * best.presence / together
            kept.append(replace(best, presence=min(together, 1), sureness=sureness))
    return kept
