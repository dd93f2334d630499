"""What a page is made of. Every string in a block is shown as text, never as markup."""

from __future__ import annotations

import base64
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FIGURE = re.compile(r"(?=.{1,40}$)(\(|< )?-?\d")  # longer text that starts with a digit must wrap


@dataclass(frozen=True)
class Note:
    """A warning, set apart from the text."""

    text: str


@dataclass(frozen=True)
class Heading:
    """The title of a part of a section."""

    text: str


@dataclass(frozen=True)
class Headline:
    """One figure, in large type."""

    value: float
    label: str


@dataclass(frozen=True)
class Table:
    """The first cell of a row names it. Floats get two decimals, and None is a dash."""

    header: Sequence[str]  # a name for each column
    rows: Sequence[Sequence[Any]]  # a value for each column
    caption: str = ""  # shown above it
    shades: np.ndarray | None = None  # (rows, columns after the first) from 0 to 1


class Picture:
    """A figure from `new_figure`, a PIL image, or (H, W, 3) uint8 pixels."""

    def __init__(self, source: Figure | Image.Image | np.ndarray, caption: str = "") -> None:
        stream = io.BytesIO()
        if isinstance(source, Image.Image | np.ndarray):
            kind = "webp"
            Image.fromarray(np.asarray(source)).save(stream, kind, quality=90, method=0)
        else:
            kind = "svg+xml"
            source.savefig(stream, format="svg", metadata={"Date": None})
        self.uri = f"data:image/{kind};base64,{base64.b64encode(stream.getvalue()).decode()}"
        self.caption = caption


Block = str | Note | Heading | Headline | Table | Picture


@dataclass(frozen=True)
class Section:
    """A string is a paragraph. Tables and pictures that follow each other share a row."""

    title: str
    blocks: Sequence[Block]


def heat_map(
    values: Any,
    rows: Sequence[str],
    columns: Sequence[str],
    caption: str = "",
    shades: Any = None,
) -> Table:
    """A shaded table of `values` (rows, columns), where NaN is an empty cell.

    `shades` has the same shape and runs from 0 to 1. By default it is `values`.
    """
    values = np.asarray(values)
    cells = np.ma.masked_invalid(values).tolist()  # None where masked
    shades = np.nan_to_num(np.asarray(values if shades is None else shades, float)).clip(0, 1)
    lines = [[name, *line] for name, line in zip(rows, cells, strict=True)]
    return Table(["", *columns], lines, caption, shades)


def texts(table: Table) -> list[list[str]]:
    return [[_spell(value) for value in row] for row in table.rows]


def numeric_columns(table: Table) -> list[bool]:
    """Whether each column holds figures, which are set flush right."""
    columns = list(zip(*texts(table), strict=True))[1:] or [()] * len(table.header)
    return [False, *(any(map(FIGURE.match, column)) for column in columns)]


def _spell(value: Any) -> str:
    if isinstance(value, float | np.floating):
        return f"{value:.2f}"
    if isinstance(value, int | np.integer) and not isinstance(value, bool):
        return f"{value:,}"
    return "–" if value is None else str(value)
