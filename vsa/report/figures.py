"""One look for every chart."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

STYLE: dict[Any, Any] = {
    "axes.edgecolor": "#9aa3ad",
    "axes.formatter.useoffset": False,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "font.size": 9,
    "legend.frameon": False,
    "svg.fonttype": "none",  # the browser draws the letters, in any script
    "svg.hashsalt": "vsa",  # the same run gives the same file
    "text.parse_math": False,  # a user's $ is a dollar sign
}
PAGE_INCHES = 11.0


def new_figure(
    panels: int = 1, width: float = 5.2, height: float = 3.0
) -> tuple[Figure, list[Axes]]:
    """A figure and its panels, each `width` by `height` inches, in rows that fit the page."""
    from matplotlib.figure import Figure  # slow to import

    columns = max(1, min(panels, int(PAGE_INCHES // width)))
    rows = -(-panels // columns)
    figure = Figure((columns * width, rows * height), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, index + 1) for index in range(panels)]


@contextmanager
def chart_style() -> Iterator[None]:
    from matplotlib import rc_context

    with rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser has more fonts
        yield
