"""Sets a tree in a writer's hand. Lengths are in digit heights, and y runs down."""

from __future__ import annotations

from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vsa_reading.symbols import RELATIONS, ROOT, Role
from vsa_reading.tree import Fraction, Node, Power, Root, Row
from vsa_reading.writing.hands import STEP, Font, Hand, Piece, blank
from vsa_reading.writing.strokes import evenly

_SPACED = set("+-×÷/:*·±≠" + RELATIONS)
_NESTLING = {"((", "))", ")("}  # a hand tucks these into each other, as it does a point


def set_row(row: Row, writer: Hand, size: float = 1.0) -> Piece:
    random, is_hand = writer.random, not isinstance(writer, Font)
    pieces = [_set_node(node, writer, size) for node in row]
    lifts, opened = [0.0] * len(row), []
    for place, node in enumerate(row):
        if node in ("(", "["):
            opened.append(place)
        elif node in (")", "]") and opened:
            first = opened.pop()
            top = min(piece.top for piece in pieces[first + 1 : place] or [blank()])
            bottom = max(piece.bottom for piece in pieces[first + 1 : place] or [blank()])
            if bottom - top > 1.7 * size and random.random() < 0.9:
                for side in (first, place):
                    height = (bottom - top) * (random.uniform(0.7, 1.2) if is_hand else 1)
                    pieces[side] = writer.glyph(str(row[side]), size, height)
                    lifts[side] = (top + bottom) / 2

    whole, x, end = blank(), 0.0, 0.0
    for place, (node, piece) in enumerate(zip(row, pieces, strict=True)):
        before = row[place - 1] if place else None
        if isinstance(node, Power):
            top = pieces[place - 1].top + lifts[place - 1] if place else -0.5 * size
            lifts[place] = _lift(piece, top, size, writer)
            x += size * (random.triangular(-0.3, 0.4, min(writer.gap, 0.05)) if is_hand else 0.07)
        elif place:
            x += size ** (1.5 if size < 1 else 1) * writer.space(bool({node, before} & _SPACED))
            if is_hand and (f"{before}{node}" in _NESTLING or {node, before} & {".", ","}):
                x -= random.uniform(0, 0.12) * size
            elif is_hand and isinstance(before, Power):
                x -= random.uniform(0, 0.25) * size
        if place:  # however crowded, each keeps its middle clear of the last
            x = max(x, end - 0.45 * min(piece.width, pieces[place - 1].width) - 0.04 * size)
        whole.add(piece, x, lifts[place])
        x = end = x + piece.width
    return whole


def _set_node(node: Node, writer: Hand, size: float) -> Piece:
    match node:
        case " ":
            return Piece([], writer.random.uniform(0.2, 0.6) * size, 0.0, 0.0)
        case str():
            return writer.glyph(node, size)
        case Fraction():
            return _fraction(node, writer, size)
        case Root():
            return _root(node, writer, size)
        case Power(exponent):
            small = writer.power_size * (1 + 0.12 * writer.random.gauss(0, writer.unsteadiness))
            return set_row(exponent, writer, max(size * small, 0.35)).playing(Role.RAISED)
    raise ValueError(f"{node} cannot stand in a row.")


def _lift(exponent: Piece, base_top: float, size: float, writer: Hand) -> float:
    """The y of an exponent's line. Its foot stays above the middle of its base's line."""
    top = max(base_top, -0.55 * size) if base_top > -size else base_top + 0.2 * size
    foot = top + size * (0.22 + writer.random.gauss(-0.04, 0.2) * min(writer.unsteadiness, 1))
    return min(foot, 0.1 * size) - min(exponent.bottom, 0.8 * size)


def _fraction(node: Fraction, writer: Hand, size: float) -> Piece:
    random, loose = writer.random, min(writer.unsteadiness, 1)
    small = max(size * writer.fraction_size, 0.42)
    top, bottom = set_row(node.top, writer, small), set_row(node.bottom, writer, small)
    spare = size * (random.triangular(-0.35, 1.3, 0.3) if loose else random.uniform(0.05, 0.4))
    length = max(top.width, bottom.width, 0.4 * size) + spare
    whole, y = blank(), size * (0.06 + random.gauss(0, 0.14) * loose)
    whole.add(writer.bar(length), 0, y)
    for part, side, edge in ((top, -1, top.bottom), (bottom, 1, bottom.top)):
        gap = size * (random.triangular(-0.03, 0.8, 0.15) if loose else random.uniform(0.12, 0.35))
        x = (length - part.width) * (0.5 + random.gauss(0, 0.17) * loose)
        whole.add(part, x, y + side * (gap + writer.radius) - edge)
    return whole


def _root(node: Root, writer: Hand, size: float) -> Piece:
    random, loose = writer.random, min(writer.unsteadiness, 1)
    inside = set_row(node.inside, writer, size * random.uniform(0.78, 1) ** loose)
    grand = 1 + loose * random.random() ** 3  # some make a root much larger than what it holds
    top = min(inside.top, -0.3 * size) - size * random.triangular(0.0, 0.65, 0.15) * grand**1.5
    foot = inside.bottom + size * random.triangular(-0.3, 0.5, 0.05) * loose
    height = max(foot - top, 0.6 * size)
    tick = height * random.triangular(0.0, 0.9, 0.35)
    reach = (size * height) ** 0.5 * random.uniform(0.06, 0.4) * grand
    lean = (size * height) ** 0.5 * random.triangular(-0.1, 0.42, 0.08)
    corners = [complex(0, top + height - tick), complex(reach, top + height)]
    corners.append(complex(reach + lean, top))
    if not loose or random.random() < 0.3:  # a stroke that leads in
        lead = complex(-random.uniform(0.1, 0.35) * grand**2, random.uniform(-0.05, 0.2))
        corners.insert(0, corners[0] + size * lead)
    hook = np.vstack([evenly(np.array(ends), STEP) for ends in pairwise(corners)])
    hook[:, 0] += 0.04 * loose * random.gauss(0, 1) * np.sin((hook[:, 1] - top) * np.pi / height)
    left = corners[-1].real + size * random.triangular(-0.1, 0.6, 0.1) * grand
    spare = random.triangular(-0.5, 0.7, 0.1) if loose else 0.08
    bar = writer.level(max(left - corners[-1].real + inside.width + size * spare, 0.5 * size))
    is_lifted = loose and random.random() < 0.15  # the pen, between the hook and the bar
    jump = np.array([random.uniform(-0.12, 0.25), -random.uniform(0, 0.22)]) * size * is_lifted
    points = np.vstack([hook, bar + jump + np.array([corners[-1].real, top])])
    if loose and not is_lifted and random.random() < 0.5:  # a rounded corner
        half = random.randint(6, int(18 * max(height, 1.2)))
        near = slice(max(len(hook) - half, 0), len(hook) + half)
        stretch = np.pad(points[near], ((half, half), (0, 0)), "reflect", reflect_type="odd")
        points[near] = sliding_window_view(stretch, 2 * half + 1, axis=0).mean(axis=2)
    trace = writer.trace(ROOT, points.astype(np.float32))
    trace.bar_from, whole, start = len(hook), blank(), -corners[0].real
    whole.add(Piece([trace], float(points[-1, 0]), top, top + height), start)
    whole.add(inside, start + left)
    if loose and random.random() < 0.2:  # a tick that closes the bar
        end = complex(*points[-1])
        closing = evenly(
            np.array(
                [end, end + size * complex(random.gauss(0.03, 0.05), random.uniform(0.1, 0.45))]
            ),
            STEP,
        )
        whole.add(Piece([writer.trace("", closing)], 0.0, 0.0, 0.0), start)
    if node.index:
        index = set_row(node.index, writer, 0.5 * size).playing(Role.SMALL)
        y = min(top + height - tick - 0.12 * size, top + height / 2) - index.bottom
        whole.add(index, start + reach - index.width - 0.08 * size, y)
    return whole
