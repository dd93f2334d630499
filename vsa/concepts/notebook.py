"""How traces and descriptions display themselves in a notebook."""

from __future__ import annotations

import base64
import io
from collections.abc import Iterable, Sequence
from html import escape

from PIL import Image


def as_html(
    paragraphs: Iterable[str],
    picture: Image.Image | None,
    tables: Iterable[Sequence[Sequence[str]]] = (),
) -> str:
    """The first row of a table holds its headings."""
    parts = [f"<p>{escape(text)}</p>" for text in paragraphs]
    if picture is not None:
        picture.save(stream := io.BytesIO(), "PNG")
        parts.append(
            f'<img src="data:image/png;base64,{base64.b64encode(stream.getvalue()).decode()}">'
        )
    for headings, *rows in tables:
        parts += ["<table>", _row("th", headings), *(_row("td", row) for row in rows), "</table>"]
    return "\n".join(parts)


def _row(tag: str, cells: Sequence[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"
