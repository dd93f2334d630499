"""One spelling for each word and answer, however it was typed."""

import re
from unicodedata import normalize

from vsa.sheets import spelling
from vsa.structures import Vocabulary, normalize_answer

NUMBER_WORDS = re.findall(
    r"\w+",
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen twenty",
)


def tidy(text: str) -> str:
    """Single spaces, and one form of each accented or full-width character."""
    return " ".join(normalize("NFKC", text).split())


def read_answer(value: object, vocabulary: Vocabulary) -> str | None:
    """One spelling for "Yes." and TRUE, for "two", "02" and "2.0", and for a word's synonyms."""
    if value is None:
        return None
    if (written := str(value).strip()) in vocabulary.concepts and written != written.lower():
        return written
    text = normalize_answer(spelling(value).rstrip(".!"))
    text = vocabulary.synonyms.get(text, text)
    if text in vocabulary.concepts:
        return text
    if text in NUMBER_WORDS:
        return str(NUMBER_WORDS.index(text))
    # Two decimals at most: 1,000 and 1.000 are a thousand to some.
    if whole := re.fullmatch(r"0*([0-9]+)([.,]00?)?", text):
        return whole[1]
    return text or None
