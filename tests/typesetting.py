"""Printed pages for the reader's tests."""

from matplotlib.font_manager import findfont
from PIL import Image, ImageDraw, ImageFont


def typeset(text, ink="black", paper="white", squeeze=0):
    """A tab starts a column."""
    font = ImageFont.truetype(findfont("DejaVu Sans"), 40)
    rows = [row.split("\t") for row in text.split("\n")]
    column = int(max(font.getlength(cell) for row in rows for cell in row)) + 70
    page = Image.new("RGB", (column * len(rows[0]) + 70, 70 * len(rows) + 130), paper)
    for y, row in enumerate(rows):
        for place, cell in enumerate(row):
            x = 70 + column * place
            for character in cell:
                ImageDraw.Draw(page).text((x, 75 + 70 * y), character, ink, font)
                x += font.getlength(character) - squeeze
    return page
