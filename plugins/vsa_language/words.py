"""Splitting a question into words, and refusing it. Both parsers do these alike."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches

from vsa import UserError
from vsa.limits import MAX_QUESTION_CHARACTERS, check_limit

_WORD = re.compile(r"""[^\s.,;:?!"“”()_\ufeff-]+|,""")


def split_words(text: str) -> list[str]:
    """Lower-case words and commas, without other punctuation. A sign such as "/" is kept."""
    return _WORD.findall(unicodedata.normalize("NFKC", text).lower().replace("’", "'"))


def question_words(question: str) -> list[str]:
    check_limit("The question", len(question), "characters", MAX_QUESTION_CHARACTERS)
    words = split_words(question.rstrip().rstrip("/>"))  # slips for "?"
    if not set(words) - {","}:
        raise UserError("The question is empty.")
    return words


def unknown_word(word: str, known: Iterable[str]) -> UserError:
    nearest = get_close_matches(word, sorted(known), cutoff=0)
    return UserError(f"The word {word!r} is unknown. The nearest known: {', '.join(nearest)}.")
