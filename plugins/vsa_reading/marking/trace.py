"""Marks the lines of a picture as a teacher would."""

from typing import Any

import numpy as np
from matplotlib.font_manager import findfont
from PIL import Image, ImageDraw, ImageFont

# The signs say what the colours say, for those who cannot tell the colours apart.
MARKS = {True: ("✓", "#00794f"), False: ("✗", "#c8102e"), None: ("?", "#a35f00")}
LONGEST_SIDE = 2000
LABEL_SIZE = 18  # pixels, in a picture of up to 1,000


def draw_trace(image: np.ndarray, lines: list[dict[str, Any]]) -> Image.Image:
    """An (H, W, 3) picture with each line's reading and verdict, and its doubtful symbol ringed."""
    scale = min(LONGEST_SIDE / max(image.shape), 1)
    size = round(LABEL_SIZE * max(scale * max(image.shape) / 1000, 1))
    width, height = (max(round(scale * side), 1) for side in image.shape[1::-1])
    margin, font = 2 * size, ImageFont.truetype(findfont("DejaVu Sans"), size)
    picture = Image.new("RGB", (width + 2 * margin, height + 2 * margin), "white")
    picture.paste(Image.fromarray(image).resize((width, height)), (margin, margin))
    pen = ImageDraw.Draw(picture)

    def placed(box: list[int]) -> list[float]:
        return (scale * np.array(box) + margin + np.array([-1, -1, 1, 1]) * size / 4).tolist()

    for line in lines:
        (sign, colour), box = MARKS[line["true"]], placed(line["box"])
        pen.rectangle(box, outline=colour, width=size // 8)
        if line["doubtful"] is not None:
            doubtful = placed(line["symbols"][line["doubtful"]]["box"])
            pen.ellipse(doubtful, outline=colour, width=size // 8)
        label, corner = f" {sign} {line['equation']} ", (box[0], box[1])
        pen.rectangle((*pen.textbbox(corner, label, font, "ld")[:3], box[1]), fill=colour)
        pen.text(corner, label, "white", font, "ld")
    return picture
