"""Exercises as they stand on paper: by hand, in print, or printed with a pupil's answer."""

from __future__ import annotations

import re
from random import Random

import numpy as np

from vsa_reading.symbols import DIGITS, Role
from vsa_reading.tree import Column, Row
from vsa_reading.writing.exercises import any_exercise, label, words
from vsa_reading.writing.glyphs import Glyphs
from vsa_reading.writing.hands import STEP, Font, Hand, Piece, Trace, blank
from vsa_reading.writing.setting import set_row
from vsa_reading.writing.strokes import evenly


def write_anything(glyphs: Glyphs, random: Random) -> Piece:
    if random.random() < 0.055:
        return _words(Hand(glyphs, random) if random.random() < 0.5 else Font(glyphs, random))
    return write(any_exercise(random), glyphs, random, labelled=random.random() < 0.07)


def write(row: Row, glyphs: Glyphs, random: Random, labelled: bool = False) -> Piece:
    has_letters = any(not isinstance(node, str) or node.isalpha() for node in row)
    is_printed = random.random() < (0.11 if has_letters else 0.35)
    writer = pupil = Font(glyphs, random) if is_printed else Hand(glyphs, random)
    size = 1.0
    if is_printed and random.random() < 0.88:
        pupil, size = Hand(glyphs, random), random.triangular(0.85, 2.0, 1.25)
        pupil.gap, pupil.drift = pupil.gap * 0.6, random.gauss(0, 0.2)
        pupil.darkness = min(random.uniform(0.25, 1.25), 1.15)
    if isinstance(row[0], Column):
        body = _column(row[0], writer, pupil, min(size, 1.25))
    else:
        body = _line(row, writer, pupil, size)
    if not labelled:
        return body
    whole = set_row(tuple(label(random)), writer, random.uniform(0.7, 1))
    if random.random() < 0.15:
        whole = _framed(set_row((random.choice(DIGITS),), writer, 0.75), random, power=2)
    whole.add(body, whole.width + random.uniform(0.4, 1.3))
    return whole


def _line(row: Row, writer: Hand, pupil: Hand, size: float) -> Piece:
    random, text = writer.random, "".join(node if isinstance(node, str) else "~" for node in row)
    is_framed = random.random() < (0.4 if pupil is not writer else 0.03)
    answers = [found.span() for found in re.finditer(r"(?<==).+", text)]
    if random.random() < 0.12:  # a missing number
        answers = [found.span() for found in re.finditer(r"[\d.,]+(?![\d.,~])", text)]
    if not answers or (pupil is writer and not is_framed):
        whole = set_row(row, writer)
        if random.random() < 0.02 and whole.traces:
            _strike(whole, random.choice(whole.traces), writer)
        return whole
    start, end = random.choice(answers)
    whole, answer = set_row(row[:start], writer), set_row(row[start:end], pupil, size)
    if is_framed:
        answer = _framed(answer, random, random.choice((200, 200, 200, 200, 8, 2.2, 0)))
        if start and random.random() < 0.08:  # unanswered: a box is not a 0
            del answer.traces[:-1]
    for piece in (answer, set_row(row[end:], writer)):
        gap = random.uniform(0.1, 0.5) if is_framed else random.triangular(-0.2, 1.0, 0.15)
        whole.add(piece, whole.width + gap)
    return whole


def _words(writer: Hand) -> Piece:
    writer.gap = writer.random.uniform(-0.12, 0.12) if writer.unsteadiness else writer.gap * 0.7
    piece = set_row(tuple(words(writer.random)), writer)
    for trace in piece.traces:
        trace.role = Role.WORD if trace.symbol.isalpha() or trace.symbol == "?" else Role.PLAIN
    return piece


def _column(column: Column, writer: Hand, pupil: Hand, size: float) -> Piece:
    random, whole = writer.random, blank()
    pitch = random.uniform(0.75, 1.5) * max(size * pupil.width, 0.9)
    lead = random.uniform(1.25, 1.8) * size
    right = pitch * (max(map(len, (*column.terms, column.answer))) + 1.5)

    def put(text: str, hand: Hand, scale: float, place: float, y: float) -> list[Piece]:
        """Its last digit stands `place` columns from the right."""
        pieces = [hand.glyph(character, scale) for character in text[::-1]]
        for step, piece in enumerate(pieces):
            x = right - pitch * (place + step + 0.5) + random.gauss(0, 0.08) * hand.unsteadiness
            whole.add(piece, x - piece.width / 2, y)
        return pieces

    def rule(y: float) -> None:
        left = pitch * random.uniform(0, 1.3)
        whole.add(writer.bar(right - left + pitch * random.uniform(0, 0.5)), left, y)

    def carry(place: float, y: float, text: str = "") -> None:
        piece = set_row(
            tuple(text or random.choice("11111223456")), pupil, random.uniform(0.4, 0.65)
        )
        whole.add(piece.playing(Role.SMALL), right - pitch * place - piece.width / 2, y)

    y, places = 0.0, [n for n in range(1, len(column.terms[0]) + 1) if random.random() < 0.5]
    firsts = put(column.terms[0], writer, 1, 0, y)
    for term in column.terms[1:]:
        put(term, writer, 1, 0, y := y + lead)
    beside = max(map(len, column.terms)) + random.uniform(0, 0.9)
    put(
        column.sign,
        writer,
        1,
        beside if random.random() < 0.9 else -1.2,
        y - lead * (random.random() < 0.15) / 2,
    )
    where = random.choice(("above", "above", "rule", "below", ""))
    last, y = y, y + random.uniform(0.65, 1.0) + 0.4 * (where == "rule")
    rule(y)
    if column.partials:
        y += random.uniform(0.7, 1.0) * size - lead
        for partial in column.partials:
            put(partial, pupil, size, 0, y := y + lead)
        rule(y := y + random.uniform(0.65, 1.0) * size)
    put(column.answer, pupil, size, 0, y := y + random.uniform(0.65, 1.05) * size)
    if is_closed := random.random() < 0.4:
        rule(y + random.uniform(0.65, 0.95) * size)
    for place in places:
        if column.sign == "-" and place < len(firsts):  # a borrow
            _strike(whole, firsts[place].traces[0], pupil)
            carry(
                place + random.uniform(0.4, 0.9), -random.uniform(0.85, 1.1), random.choice(DIGITS)
            )
            carry(place + random.uniform(-0.1, 0.1), -random.uniform(0.35, 0.9), "1")
        elif column.sign != "-" and where:
            heights = {"above": -1.0, "rule": last + 0.68, "below": y + size + 0.35 * is_closed}
            shift = random.gauss(0.1 if where == "rule" else 0.45, 0.15)
            carry(place + shift, heights[where] + random.gauss(0, 0.08))
    return whole


def _strike(whole: Piece, trace: Trace, hand: Hand) -> None:
    if trace.bar_from is None and trace.symbol.isalnum():
        trace.role, random = Role.STRUCK, hand.random
        centre = complex(*trace.points.mean(axis=0)) + complex(trace.x, trace.y)
        half = complex(
            random.uniform(0.25, 0.6) * random.choice((1, 1, -1)), -random.uniform(0.3, 0.7)
        )
        whole.traces.append(hand.trace("", evenly(np.array([centre - half, centre + half]), STEP)))


def _framed(answer: Piece, random: Random, power: float) -> Piece:
    """`answer` in a superellipse of `power`, which it may spill over; at 0, on a line."""
    left, right = -random.uniform(0, 0.6), answer.width + random.uniform(0, 0.8)
    top, bottom = (
        answer.top - random.uniform(-0.08, 0.35),
        answer.bottom + random.uniform(-0.08, 0.3),
    )
    radius, darkness = random.uniform(0.012, 0.05), random.uniform(0.4, 1.1)
    if power:
        turn = np.exp(1j * np.linspace(np.pi / 4, 9 * np.pi / 4, 81))
        turn /= (abs(turn.real) ** power + abs(turn.imag) ** power) ** (1 / power)
        wide, high = np.array([right - left, bottom - top]) / 2 * (1 + 0.6 / power)
        centre = complex(left + right, top + bottom) / 2
        outline = evenly(centre + wide * turn.real + 1j * high * turn.imag, STEP)
        answer.traces.append(Trace("", outline, radius, darkness))
    else:
        line = evenly(np.array([left, right + random.random()]) + 1j * bottom, STEP)
        answer.traces.append(Trace("-", line, radius, darkness, bar_from=0))
    whole = blank()
    whole.add(Piece(answer.traces, right, top, bottom), -left)
    return whole
