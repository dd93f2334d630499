"""Marks the lines of a picture as a teacher would."""

from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from vsa_reading.checking.outcomes import OPEN, RIGHT, UNSURE, WRONG

# The signs say what the colours say, for those who cannot tell the colours apart.
MARKS = {
    RIGHT: ("✓", "#00794f"),
    WRONG: ("✗", "#c8102e"),
    UNSURE: ("?", "#a35f00"),
    OPEN: ("○", "#5b6672"),
}
LONGEST_SIDE = 2000
LABEL_SIZE = 14  # pixels, in a picture of up to 1,000


def draw_trace(image: np.ndarray, reading: dict[str, Any]) -> Image.Image:
    """An (H, W, 3) picture with each line's reading and verdict, and its doubtful symbol ringed."""
    from matplotlib import get_data_path  # slow to import, and most readings draw nothing

    scale = min(LONGEST_SIDE / max(image.shape), 1)
    size = round(LABEL_SIZE * max(scale * max(image.shape) / 1000, 1))
    width, height = (max(round(scale * side), 1) for side in image.shape[1::-1])
    margin, font = 2 * size, ImageFont.truetype(f"{get_data_path()}/fonts/ttf/DejaVuSans.ttf", size)
    picture = Image.new("RGB", (width + 2 * margin, height + 2 * margin), "white")
    picture.paste(Image.fromarray(image).resize((width, height), reducing_gap=2), (margin, margin))
    pen = ImageDraw.Draw(picture)

    def placed(box: list[int]) -> list[float]:
        return (scale * np.array(box) + margin + np.array([-1, -1, 1, 1]) * size / 4).tolist()

    boxes = np.array([placed(line["box"]) for line in reading["lines"]])
    numbers = {each["lines"][0]: each["number"] for each in reading["exercises"]}
    for place, line in enumerate(reading["lines"]):
        (sign, colour), box = MARKS[line["verdict"]], placed(line["box"])
        pen.rectangle(box, outline=colour, width=size // 8)
        if line["doubtful"] is not None:
            doubtful = placed(line["symbols"][line["doubtful"]]["box"])
            pen.ellipse(doubtful, outline=colour, width=size // 8)
        number = f"{numbers[place]}) " if numbers.get(place) else ""
        label = f" {sign} {number}{line['equation'][:200]} "
        # Beside the line where there is room, since above it the label may hide the line before.
        corner, anchor = (box[2], box[1]), "la"
        beside = np.array(pen.textbbox(corner, label, font, anchor))
        covers = ((boxes[:, :2] < beside[2:]) & (boxes[:, 2:] > beside[:2] + size / 4)).all(axis=1)
        if covers.any() or beside[2] > picture.width:
            corner, anchor = (box[0], box[1] - size / 4), "ls"
        left, top, right, bottom = pen.textbbox(corner, label, font, anchor)
        pen.rectangle((left, top - size / 6, right, bottom + size / 6), fill=colour)
        pen.text(corner, label, "white", font, anchor)
    return picture
