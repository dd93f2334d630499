"""What a reader makes of a page: lines, each with its tree, its symbols and its doubts."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from vsa_reading.parsing.geometry import around
from vsa_reading.tree import Row


class Symbol(NamedTuple):
    name: str
    box: np.ndarray  # x0, y0, x1, y1
    confidence: float


class Doubt(NamedTuple):
    symbol: int  # its place in the line
    reason: str  # follows the words: symbol 3, read as "4",
    # A misreading nearly always makes a line false, so it takes more to call a line wrong.
    only_if_false: bool = False


class Line(NamedTuple):
    symbols: list[Symbol]  # in the order of reading, with the bars of fractions and the roots
    doubts: tuple[Doubt, ...] = ()
    tree: Row = ()  # empty if the symbols simply follow each other
    label: str = ""  # the exercise's number without its brackets or point: "3", "b" or "3b"
    # Whether it has no label and stands right below the line before it, and so may be working.
    follows: bool = False
    lead: str = ""  # the label as it is written, if it may as well be the start of the line

    def doubting(self, *doubts: Doubt) -> Line:
        return self._replace(doubts=(*self.doubts, *doubts))

    @property
    def row(self) -> Row:
        return self.tree or tuple(symbol.name for symbol in self.symbols)

    @property
    def text(self) -> str:
        """One character for each of `symbols`."""
        return "".join(symbol.name for symbol in self.symbols)

    @property
    def box(self) -> np.ndarray:
        return around([symbol.box for symbol in self.symbols])
