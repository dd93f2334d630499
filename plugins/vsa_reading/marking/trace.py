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

    numbers = {each["lines"][0]: each["number"] for each in reading["exercises"]}
    for place, line in enumerate(reading["lines"]):
        (sign, colour), box = MARKS[line["verdict"]], placed(line["box"])
        pen.rectangle(box, outline=colour, width=size // 8)
        if line["doubtful"] is not None:
            doubtful = placed(line["symbols"][line["doubtful"]]["box"])
            pen.ellipse(doubtful, outline=colour, width=size // 8)
        number = f"{numbers[place]}) " if numbers.get(place) else ""
        label, corner = f" {sign} {number}{line['equation'][:200]} ", (box[0], box[1])
        pen.rectangle((*pen.textbbox(corner, label, font, "ld")[:3], box[1]), fill=colour)
        pen.text(corner, label, "white", font, "ld")
    return picture
