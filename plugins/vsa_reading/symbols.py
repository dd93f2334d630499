"""What the reader can name."""

from enum import IntEnum
from string import ascii_lowercase as LETTERS

DIGITS = "0123456789"
BAR, ROOT = "-", "√"  # any level stroke is a bar: a minus, a fraction's, or a column's rule
OTHER = "?"  # a capital, a tick, a scribble
RELATIONS = "=<>≤≥≈"
SYMBOLS = DIGITS + LETTERS + "+-×÷/:·.()%±√" + RELATIONS + OTHER


class Role(IntEnum):
    """The part that a symbol plays."""

    PLAIN = 0
    RAISED = 1  # in a power
    SMALL = 2  # a carry, or the index of a root
    STRUCK = 3  # crossed out
    WORD = 4  # a letter of a word
