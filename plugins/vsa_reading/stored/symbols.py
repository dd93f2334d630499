"""What the line reader can name, and the strip of ink that it reads."""

from collections.abc import Iterable

from vsa_reading.symbols import DIGITS, OTHER

SYMBOLS = DIGITS + "+-×÷/().=" + OTHER
BLANK = len(SYMBOLS)  # CTC's class for a frame with no symbol

STRIP_HEIGHT = 40  # pixels
FRAME_WIDTH = 4  # pixels of a strip for each output of the network


def spell(classes: Iterable[int]) -> str:
    return "".join(SYMBOLS[index] for index in classes)
