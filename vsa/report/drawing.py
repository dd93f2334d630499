"""Draws boxes on images, and lays pictures out on a sheet."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

HIGHLIGHT = "#ffb000"
TEXT_SIZE = 14
LINE_HEIGHT = 22
GAP = 8
THUMBNAIL_SIDE = 140  # six fit across the page


def draw_boxes(
    image: np.ndarray, boxes: np.ndarray, labels: Sequence[str] = (), long_side: int | None = None
) -> Image.Image:
    """An (H, W, 3) uint8 image with `boxes` (n, 4) outlined, and a label on each if given.

    `long_side` resizes the image first, so that lines and text keep their size.
    """
    picture = Image.fromarray(image)
    scale = 1 if long_side is None else long_side / max(picture.size)
    size = [max(round(side * scale), 1) for side in picture.size]
    picture = picture.resize(size, reducing_gap=3)
    pen, corners = ImageDraw.Draw(picture), (scale * boxes).tolist()
    for box in corners:
        pen.rectangle(box, outline=HIGHLIGHT, width=2)
    for (left, top, _, _), label in zip(corners, labels, strict=False):
        place = left + 2, max(top - TEXT_SIZE - 1, 0)  # above the box, where there is room
        x0, y0, x1, y1 = pen.textbbox(place, label, _font())
        pen.rectangle((x0 - 2, y0 - 2, x1 + 1, y1 + 1), fill=HIGHLIGHT)
        pen.text(place, label, "black", _font())
    return picture


def thumbnail(image: np.ndarray, box: np.ndarray | None = None) -> Image.Image:
    """A small picture of an (H, W, 3) uint8 image, or of `box` (4,) and its surroundings."""
    whole = np.array([0, 0, image.shape[1], image.shape[0]])
    if box is None or np.allclose(box, whole, atol=1):
        return draw_boxes(image, np.empty((0, 4)), long_side=THUMBNAIL_SIDE)
    middle, reach = (box[:2] + box[2:]) / 2, 0.75 * max(box[2:] - box[:2]) + 1
    window = np.clip([*middle - reach, *middle + reach], 0, whole[[2, 3, 2, 3]]).astype(int)
    around = image[window[1] : window[3], window[0] : window[2]]
    return draw_boxes(around, (box - window[[0, 1, 0, 1]])[None], long_side=THUMBNAIL_SIDE)


def lay_out(
    pictures: Sequence[Image.Image], captions: Sequence[str], heading: Sequence[str], columns: int
) -> Image.Image:
    """Pictures of one size in rows, each under its caption, below the paragraphs of `heading`."""
    caption_width = max(round(_font().getlength(caption)) for caption in captions)
    cell_width = max(pictures[0].width, caption_width) + GAP
    cell_height = LINE_HEIGHT + pictures[0].height + GAP
    width = GAP + cell_width * min(columns, len(pictures))
    lines = [line for paragraph in heading for line in _wrap(paragraph, width - 2 * GAP)]
    top = 2 * GAP + LINE_HEIGHT * len(lines)
    sheet = Image.new("RGB", (width, top + cell_height * -(-len(pictures) // columns)), "white")
    pen = ImageDraw.Draw(sheet)
    for row, line in enumerate(lines):
        pen.text((GAP, GAP + LINE_HEIGHT * row), line, "black", _font())
    for position, (picture, caption) in enumerate(zip(pictures, captions, strict=True)):
        x, y = GAP + cell_width * (position % columns), top + cell_height * (position // columns)
        pen.text((x, y), caption, "black", _font())
        sheet.paste(picture, (x, y + LINE_HEIGHT))
    return sheet


def _wrap(paragraph: str, width: int) -> list[str]:
    lines: list[str] = []
    for word in paragraph.split():
        if lines and _font().getlength(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


@cache
def _font() -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(TEXT_SIZE)
