import numpy as np
import pytest
import torch

from vsa_reading.stored.decoding import View, decode
from vsa_reading.stored.symbols import BLANK, SYMBOLS


def decoded(text, place, rival, chance):
    """Each symbol has a frame and then a blank one. At `place`, `rival` has `chance`."""
    chances = torch.full((2 * len(text), BLANK + 1), 1e-9)
    chances[1::2, BLANK] = 1
    chances[range(0, len(chances), 2), [SYMBOLS.index(name) for name in text]] = 1
    chances[2 * place] *= 1 - chance
    chances[2 * place, SYMBOLS.index(rival) if rival else BLANK] = chance
    return decode([View(chances.log(), np.arange(len(chances)), np.zeros((len(chances), 4)))])


@pytest.mark.parametrize(
    ("text", "place", "rival", "chance", "reading"),
    [
        ("(1+21=3", 4, ")", 0.3, "(1+2)=3"),
        ("(1+21=3", 4, ")", 0.01, "(1+21=3"),
        ("9+1.2.5=3", 5, "", 0.3, "9+1.25=3"),
        ("1)2+2=4", 1, "1", 0.3, "1)2+2=4"),
        ("3+4=1", 4, "7", 0.49, "3+4=1"),
    ],
)
def test_a_rival_may_mend_the_syntax_but_never_the_sum(text, place, rival, chance, reading):
    assert decoded(text, place, rival, chance).text == reading


def test_a_mended_symbol_keeps_its_low_probability():
    assert decoded("(1+21=3", 4, ")", 0.3).symbols[4].confidence == pytest.approx(0.3, abs=1e-4)
