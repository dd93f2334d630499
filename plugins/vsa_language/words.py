"""Splitting a question into words, and refusing it. Both parsers do these alike."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from vsa import UserError
from vsa.limits import MAX_QUESTION_CHARACTERS, check_limit

_WORD = r"""[^\s.,;:?!"“”()_\ufeff-]+|,"""
SIMILAR = 0.7  # the least likeness, as difflib measures it, of a word that is worth suggesting


def split_words(text: str, whole: Sequence[str] = ()) -> list[str]:
    """Lower-case words and commas, without other punctuation. A sign such as "/" is kept.

    Those of `whole` are never split, whatever punctuation they hold.
    """
    kept = "".join(rf"(?<!\S){re.escape(word)}(?=[,.;?!]*(?:\s|$))|" for word in whole)
    plain = unicodedata.normalize("NFKC", text).lower().replace("’", "'")
    return re.findall(kept + _WORD, plain)


def question_words(question: str, whole: Sequence[str] = ()) -> list[str]:
    check_limit("The question", len(question), "characters", MAX_QUESTION_CHARACTERS)
    words = split_words(question.rstrip().rstrip("/>"), whole)  # slips for "?"
    if not set(words) - {","}:
        raise UserError("The question is empty.")
    return words


def unknown_word(word: str, known: Iterable[str]) -> UserError:
    # One word must begin as the other does, or hold it: "never" does not suggest "every".
    akin = (k for k in known if k[:1] == word[:1] or k[1:] == word or (len(k) > 3 and k in word))
    nearest = ", ".join(get_close_matches(word, sorted(akin), cutoff=SIMILAR))
    return UserError(
        f"The word {word!r} is unknown." + f" The nearest known: {nearest}." * bool(nearest)
    )
