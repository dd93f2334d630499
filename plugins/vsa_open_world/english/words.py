"""The closed classes of English, and what an unknown word's spelling says of it."""

from __future__ import annotations

import re
import unicodedata
from difflib import get_close_matches


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


DEFINITE = _set("the this that these those his her its their my your our")
INDEFINITE = _set("a an any some another")
DETERMINERS = DEFINITE | INDEFINITE
PRONOUNS = {"he": "man", "him": "man", "she": "woman", "they": "person", "them": "person"}
SOMEONE = _set("someone somebody anyone anybody")
ANYTHING = _set("thing object item something anything")
BE = _set("is are was were am re be been being")
AUXILIARIES = BE | _set("do does did has have had can could will would may might should must")
RELATIVES = _set("that which who")
PREPOSITIONS = _set(
    "about above across after against along alongside amid among amongst around as at atop before "
    "behind below beneath beside between beyond by down during for from in inside into like near "
    "off on onto out outside over past through to toward towards under underneath up upon with "
    "within without"
)
# They add nothing that a picture could show.
IDLE = _set("there here all together still really actually currently probably likely just also")
DEGREES = _set("very too quite rather mostly fairly so")
JOINERS = _set("and or but while when where because if than not")
FUNCTION_WORDS = DETERMINERS | AUXILIARIES | RELATIVES | PREPOSITIONS | IDLE | DEGREES | JOINERS
NUMBERS = {
    word: value
    for value, word in enumerate(
        re.findall(
            r"\w+",
            "zero one two three four five six seven eight nine ten eleven twelve thirteen "
            "fourteen fifteen sixteen seventeen eighteen nineteen twenty",
        )
    )
}

_SINGULARS = {
    "people": "person", "children": "child", "feet": "foot", "teeth": "tooth", "geese": "goose",
    "mice": "mouse", "oxen": "ox", "knives": "knife", "buses": "bus", "busses": "bus",
    "cacti": "cactus",
}  # fmt: skip
_SAME_IN_PLURAL = _set(
    "sheep deer fish cattle aircraft skis scissors jeans pants shorts trousers fries clothes "
    "glasses sunglasses goggles species"
)
_NOT_PLURAL = _set("sports gas canvas lens christmas news arts tennis iris pelvis trellis")
_KEEPS_IE = _set("cookies brownies movies ties neckties pies selfies smoothies veggies hoodies")
_NOUNS_LIKE_PARTICIPLES = _set(
    "building ceiling painting clothing railing awning topping frosting icing lighting flooring "
    "dressing pudding wedding evening morning earring bedding drawing dumpling duckling outing "
    "siding crossing opening setting bobsled flowerbed moped"
)
_PAST = _set("made built worn held hung lit seen shown taken eaten broken driven ridden sat stuck")
_NOUNS_LIKE_ADVERBS = _set("family butterfly dragonfly jelly belly lily fly rally assembly trolly")
_CONTRACTIONS = {
    r"\b(what|where|there|it|that|who|he|she)'?s\b(?<!\bits)": r"\1 is",
    r"^(is|are|was|were|do|does)n'?t\b": r"\1",  # "Isn't it red?" asks whether it is
    r"n't\b": " not",
    r"'re\b": " are",
    r"\bcolour": "color",
    r"\b(many|the|black and) while(?= \w)|\b(and) while$": r"\1\2 white",  # a common slip
    r"\b(\w+)( \1\b)+": r"\1",  # a word typed twice
}


def tidy(question: str) -> str:
    """Lower-case words with single spaces, without punctuation and contractions."""
    plain = unicodedata.normalize("NFKC", question).lower().replace("’", "'")
    text = " ".join(re.findall(r"[^\W_]+(?:['-][^\W_]+)*", plain))
    for pattern, replacement in _CONTRACTIONS.items():
        text = re.sub(pattern, replacement, text)
    return re.sub(r"(?:(?<=in the )|(?<=in this ))\w+$", _respell, text)


def _respell(found: re.Match[str]) -> str:
    """A slip in "in the picture" would make a landmark of it."""
    return [*get_close_matches(found[0], ("image", "picture", "photo"), cutoff=0.8), found[0]][0]


def is_plural(word: str) -> bool:
    return word in _SAME_IN_PLURAL or singular(word) != word


def singular(word: str) -> str:
    if word in _SINGULARS:
        return _SINGULARS[word]
    if word in _SAME_IN_PLURAL | _NOT_PLURAL or word.endswith(("ss", "us", "'s")) or len(word) < 3:
        return word
    if word in _KEEPS_IE:
        return word[:-1]
    endings = {"men": "man", "ies": "y", "(l|ea|oa|ar)ves": r"\1f", "(ss|sh|ch|x|ato|ngo)es": r"\1"}
    for ending, replacement in (endings | {"s": ""}).items():
        if re.search(f"{ending}$", word):
            return re.sub(f"{ending}$", replacement, word)
    return word


def plural(noun: str) -> str:
    """Of a noun with any words before it, or of the first in "slice of pizza"."""
    head, of, rest = noun.partition(" of ")
    *before, word = head.split()
    irregular = [many for many, one in _SINGULARS.items() if one == word]
    if irregular or word in _SAME_IN_PLURAL:
        word = [*irregular, word][0]
    else:
        endings = {r"(?<!hu)man": "men", r"(?<=[^aeiou])y": "ies", "(s|sh|ch|x)": r"\1es", "": "s"}
        ending = next(ending for ending in endings if re.search(f"{ending}$", word))
        word = re.sub(f"{ending}$", endings[ending], word)
    return " ".join([*before, word]) + of + rest


def is_participle(word: str) -> bool:
    """Such as "sitting" and "parked", and unlike "ring" and "bed"."""
    looks_so = re.fullmatch(r".*[aeiouy].*(ing|[^e]ed)|used", word) or word in _PAST
    return bool(looks_so) and word not in _NOUNS_LIKE_PARTICIPLES and not word.endswith("thing")


def is_adverb(word: str) -> bool:
    return word.endswith("ly") and word not in _NOUNS_LIKE_ADVERBS


def looks_like_adjective(word: str) -> bool:
    return bool(re.search(r"([^aeo]y|ful|ous|ive|less|[ai]ble|ic|ish)$", word))


def as_participle(verb: str) -> str:
    """From "ride" or "rides" to "riding"."""
    stem = {"has": "have"}.get(verb, singular(verb))
    if re.fullmatch(r"[^aeiou]*[aeiou][^aeiouwxy]", stem):
        return f"{stem}{stem[-1]}ing"
    return re.sub(r"(?<=[^eo])e$", "", re.sub("ie$", "y", stem)) + "ing"


def with_article(phrase: str) -> str:
    if is_plural(phrase.split(" of ")[0].split()[-1]) or phrase.split()[0] in DETERMINERS:
        return phrase
    return f"{'an' if phrase[0] in 'aeiou' else 'a'} {phrase}"
