"""What the lexer knows of English. An entry that names a word the vocabulary lacks is unused."""

from __future__ import annotations

import re
from itertools import product


def _phrases(*slots: str) -> tuple[str, ...]:
    """Every way to fill the slots, each a comma-separated list of choices."""
    fillings = product(*(slot.split(",") for slot in slots))
    return tuple(" ".join(" ".join(filling).split()) for filling in fillings)


GENERIC_NOUNS = ("thing", "object", "item", "one")
# An attribute name that is also a generic noun, as in "how many red shapes".
SHAPE = "shape"

# Other names for an attribute.
ATTRIBUTE_NAMES = {"colour": "color", "finish": "material", "texture": "material"}
# The attribute that "what is it made of" asks about, and that "how big is it" does.
MADE_OF = "material"
DEGREES = dict.fromkeys(("big", "large", "small", "tiny"), "size")

CONTRACTIONS = {
    "what's": "what is",
    "whats": "what is",
    "that's": "that is",
    "there's": "there is",
    "isn't": "is not",
    "aren't": "are not",
    "doesn't": "does not",
    "don't": "do not",
}

# Phrases that change nothing.
IN_THE_PICTURE = re.compile(r" (in|of) (the|this) (image|picture|photo|scene|group)\b")
FILLERS = (
    *("in total", "in all", "altogether", "combined", "anywhere", "here", "please", "also"),
    *("exactly", "located", "positioned", "sitting"),
)
# These change nothing beside a concept, as in "red colored", but "colored cubes" are not all cubes.
PARTICIPLES = ("colored", "coloured", "shaped", "sized")

# How a relation is said before an object, and of the one object that is furthest that way.
# The bare word is either: "behind the cube", "the left cube".
PREPOSITIONS = (
    *_phrases(", in, in the, on the, to the", "{} of"),
    *_phrases("on the, to the", "{} side of"),
)
EXTREMES = (
    *_phrases("{}most, {} most, most {}, in {}"),
    *_phrases(", all the way", "at the, in the, on the, to the", ", far, very", "{}, {} side"),
    *_phrases("far, farthest, furthest, closest, nearest", ", in, in the, on the, to the", "{}"),
    *_phrases(
        ", ".join(("{}", *PREPOSITIONS)),
        "all, all the, all of the",
        "others, other objects, other things, other items",
    ),
)
OPPOSITES = ({"left", "right"}, {"front", "behind"}, {"above", "below"})
RELATION_NAMES = {"back": "behind", "rear": "behind"}
DISTANCES = {
    "front": (
        *_phrases("foremost, in the foreground"),
        *_phrases("closest, nearest", ", to you, to the camera, the camera"),
    ),
    "behind": (
        "in the background",
        *_phrases("farthest, furthest", ", away", ", from you, from the camera"),
    ),
}
# Those that do not say from where the distance is measured.
BARE_DISTANCES = ("closest", "nearest", "farthest", "furthest")

# Word class is all that tells "is the cube behind the ball | red" from "is the cube | behind the
# red ball". The list says nothing of which attribute a word belongs to.
_ADJECTIVES = """
    aqua beige big black blue bright bronze brown circular clear cubic cyan cylindrical dark dull
    flat fuzzy glass glossy gold golden gray green grey hollow huge large leather light little long
    magenta matte medium metal metallic narrow opaque orange pale pink plain plastic purple
    rectangular red reflective rough round rubber shiny short silver small smooth solid spherical
    tall tan teal thick thin tiny transparent triangular turquoise violet white wide wood wooden
    yellow
"""
ADJECTIVES = frozenset(_ADJECTIVES.split())


def is_adjective(word: str) -> bool:
    return word in ADJECTIVES or word.endswith(("ed", "ish"))


def plurals(noun: str) -> tuple[str, ...]:
    """Every regular plural; the ones that are not English are never typed."""
    return (f"{noun}s", f"{noun}es", f"{noun[:-1]}ies" if noun.endswith("y") else f"{noun}s")


def superlative(adjective: str) -> str:
    if adjective.endswith("y"):
        return f"{adjective[:-1]}iest"
    doubles = len(adjective) == 3 and adjective[1] in "aeiou"  # big, red
    return adjective.removesuffix("e") + (adjective[-1] if doubles else "") + "est"
