"""What the lexer knows of English. An entry that names a word the vocabulary lacks is unused."""

from __future__ import annotations

import re
from collections.abc import Collection
from fractions import Fraction
from itertools import product


def phrases(*slots: str) -> tuple[str, ...]:
    """Every way to fill the slots, each a comma-separated list of choices."""
    fillings = product(*(slot.split(",") for slot in slots))
    return tuple(" ".join(" ".join(filling).split()) for filling in fillings)


GENERIC_NOUNS = phrases(
    "thing, object, item, one, piece, card, figure, tile, element, symbol, version, variant"
)
# A generic noun that may also mean a kind of object, as in "how many shapes".
SHAPE = "shape"
# The attributes that answer "what is it?", and "which cube is it?". The first known one is taken.
KINDS = (SHAPE, *phrases("piece, kind, type, class, category, form, species, name"))
MARKS = ("color", "colour")
# Those that answer "how many ovals are on the card?".
COUNTS = phrases("number, count, quantity")
# The attribute that "what is it made of" asks about, and that "how big is it" does.
MADE_OF, SIZE = "material", "size"
DEGREES = dict.fromkeys(("big", "large", "small", "tiny"), SIZE)

# Other names for an attribute or a concept, where the vocabulary has no synonym of its own.
ATTRIBUTE_NAMES = {
    "colour": "color",
    "color": "colour",
    "dimensions": SIZE,
    "hue": "color",
    **dict.fromkeys(phrases("composition, luster, lustre, sheen"), MADE_OF),
    **dict.fromkeys(
        phrases("finish, texture, surface, surface finish, surface texture, substance"), MADE_OF
    ),
}
CONCEPT_NAMES = {
    **dict.fromkeys(phrases("round, rounded, circular, globe, orb"), "sphere"),
    **dict.fromkeys(phrases("cubed, cubical"), "cube"),
    **dict.fromkeys(phrases("rubbery, matted"), "rubber"),
    **dict.fromkeys(phrases("light blue, sky blue, baby blue, aquamarine"), "cyan"),
    **dict.fromkeys(phrases("dark blue, navy, navy blue"), "blue"),
    **dict.fromkeys(phrases("mini, miniature"), "small"),
    "glossy": "metal",
    "grey": "gray",
    "gray": "grey",
    "big": "large",
    "large": "big",
}
# Words that are only close to a concept. Reading one so is a guess.
NEAR_CONCEPTS = {
    **dict.fromkeys(phrases("tan, orange, copper, beige"), "brown"),
    **dict.fromkeys(phrases("plastic, opaque"), "rubber"),
    **dict.fromkeys(phrases("steel, chrome, shine"), "metal"),
    **dict.fromkeys(phrases("rectangle, rectangular, edges, corners"), "cube"),
    **dict.fromkeys(phrases("pink, magenta, lavender"), "purple"),
    **dict.fromkeys(phrases("roll, rolls, spear"), "sphere"),
    **dict.fromkeys(phrases("plain, matter"), "rubber"),
    **dict.fromkeys(phrases("black, white"), "gray"),
    "tube": "cylinder",
    "rose": "red",
}
# What is said of the objects that have a concept, and of those that lack it. These are guesses too.
_EDGES = "sides, edges, corners, angles, lines, flat sides, flat faces, flat surfaces, sharp edges"
NEAR_TRAITS = {
    "sphere": (
        (
            *phrases("can, could, will, would", "roll, be rolled, i roll, you roll"),
            *phrases("have no, has no, with no, without", _EDGES),
            "would you be able to roll",
        ),
        (
            *phrases("cannot, can't, can not, will not, would not", "roll, be rolled"),
            *phrases("have, has, with", "an edge, edges, flat sides, flat surfaces"),
        ),
    ),
    "cube": (phrases("have, has, with", "corners, six sides, 6 sides, right angles"), ()),
    "metal": (phrases("have, has, show, shows", "a reflection") + phrases("reflect light"), ()),
}

CONTRACTIONS = {
    **{f"{word}'s": f"{word} is" for word in phrases("what, that, there, it")},
    **{
        f"{word}n{mark}t": f"{word} not"
        for word in phrases("is, are, does, do")
        for mark in ("'", "")
    },
    "nothing": "no thing",
    "whats": "what is",
    "they're": "they are",
}

# Other ways to say a word of the grammar.
PARAPHRASES = {
    "a": phrases("an"),
    "add": phrases("add up, added, add together"),
    "among": phrases("amongst, out of, within"),
    "appear": phrases(
        "appears, occur, occurs, exist, exists, remain, remains, shows up, show up, comes up, "
        "can be seen, can be found, would there be, will there be, would remain"
    ),
    "are": phrases("appear to be, seem to be, were, would be, will be"),
    "between": phrases(", directly", "between, in between, inbetween")
    + phrases("surrounded by, in the middle of, in the center of"),
    "come": phrases("comes"),
    "compared_to": phrases("as compared to, compared with"),
    "differ": phrases("differs"),
    "different": phrases("differently"),
    "directly": phrases("immediately, straight"),
    "except": phrases("besides, excluding, other than, apart from, except for, not counting"),
    "fewest": phrases("lowest, smallest", "number of, amount of, quantity of"),
    "give": phrases("give me, show me"),
    "have": phrases("has, contain, contains, show, shows, having, display, displays"),
    "identical_to": phrases("exactly like, identical with"),
    "instead_of": phrases("rather than, as opposed to"),
    "is": phrases("appears to be, seems to be, looks, was, sits, stands, lies, rests"),
    "equal": phrases("equals"),
    "kind": phrases("kinds, type, types, sort, sorts, varieties"),
    "like": phrases("similar to, just like"),
    "made": phrases("made, composed, comprised", ", of, off, out of, from, with, up of"),
    "highest_count": phrases(
        "highest, greatest, largest, biggest", "number of, amount of, quantity of"
    ),
    "match": phrases("matches"),
    "mostly": phrases("mainly, primarily, predominantly"),
    "number": phrases("numbers, amount, amounts, quantity"),
    "outnumber": phrases("outnumbers, out number"),
    "outnumbered": phrases("outnumbered by"),
    "present": phrases(
        "visible, shown, pictured, seen, depicted, displayed, represented, found, showing, used, "
        "remaining, in view, featured, viewable, occurring, appearing"
    ),
    "regardless": phrases("regardless of, no matter what, no matter the"),
    "remove": phrases(
        "removed, removing, take away, took away, taken away, take out, ignore, ignoring, "
        "do not count"
    ),
    "repeat": phrases("repeats, repeats itself, repeated, duplicated"),
    "same": phrases("exact same, exact, similarly, about the same, roughly the same"),
    "several": phrases("multiple"),
    "shaped_like": phrases("shaped as"),
    "share": phrases("shares, sharing, have in common, has in common, share in common"),
    "shared": phrases("shared, common, in common", "by, between, among, to, with")
    + phrases("represented by"),
    "single": phrases("lone, sole"),
    "tell": phrases("tell me, can you tell me, could you tell me, do you know", ", if, whether")
    + phrases("i want to know, i would like to know", ", if, whether")
    + phrases("is it true that"),
    "than": phrases("then"),
    "the": phrases("this, these, those"),
    "they": phrases("them"),
    "times": phrases("time"),
    "uneven": phrases("odd number, uneven number"),
    "unique": phrases("distinct, its own, uniquely"),
    "you": phrases("we"),
}
NUMBERS = phrases("zero, one, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve")
ORDINALS = {
    word: rank
    for rank, words in enumerate(("first, 1st", "second, 2nd", "third, 3rd", "fourth, 4th"), 1)
    for word in phrases(words)
}
FRACTIONS = {
    f"{count} {name}{'s' * (number > 1)} of": Fraction(number, parts)
    for name, parts in (("third", 3), ("quarter", 4), ("fourth", 4), ("fifth", 5))
    for count, number in (("a", 1), ("one", 1), ("two", 2), ("three", 3), ("four", 4))
    if number < parts
}
_OFTEN = (
    "common, commonly, frequent, frequently, often, prevalent, abundant, numerous, popular, "
    "plentiful, commonly seen"
)
FREQUENCIES = {
    "commonest": (
        *phrases("most, more", f"{_OFTEN}, represented, prominent, dominant, used, seen"),
        *phrases("most", "predominant, prominently"),
        *phrases(", most", "dominate, dominates, dominating, major"),
        *phrases("commonest, predominant, dominant, prevalent, main, primary, in the majority"),
    ),
    "rarest": (
        *phrases("least, less", f"{_OFTEN}, represented, used, seen"),
        *phrases("rarest, most rare, most uncommon, most underrepresented, in the minority"),
    ),
}

# Phrases that change nothing.
PICTURES = phrases(
    "image, picture, pic, photo, photograph, scene, group, set, screen, frame, board, table, "
    "grouping, collection, bunch, array"
)
THEREIN = "therein"  # stands for any of those, which may also be the predicate: "is a cube ...?"
FILLERS = (
    THEREIN,
    *phrases("chess, playing"),  # "chess pieces", "playing cards"
    *phrases("in total, in all, altogether, combined, anywhere, here, please, also, too, exactly"),
    *phrases("located, positioned, sitting, placed, standing, resting, situated, being, still"),
    *phrases("away, perfectly, completely, totally, very"),
    *phrases("actually, currently, overall, slightly, significantly, relatively, geometric"),
    *phrases("total, a total of, all together, as well, at all, in appearance, in nature, looking"),
    *phrases("sandwiched, wedged, lodged, laid, lying, arranged, hi, hello"),
    *phrases("true or false, yes or no, is that true, is that right, is that correct"),
)
# What a word means where its first sense does not fit: "this cube", but "is this red?".
SECOND_SENSES = {
    "this": "it",
    "these": "they",
    "those": "they",
    "their": "there",
    "appear": "are",
    "appears": "is",
    "look": "are",
    "over": "above",
    THEREIN: "present",
}
# These change nothing beside a concept, as in "red colored", but "colored cubes" are not all cubes.
PARTICIPLES = {"colored": "color", "coloured": "color", "shaped": SHAPE, "sized": SIZE}
# Where a concept is spelled like one of these, the English word is the likelier.
FUNCTION_WORDS = frozenset(
    phrases("a, an, the, i, you, it, is, are, do, in, on, of, to, as, or, and, no, not, all, any")
    + phrases("other, same, more, many, there, that, what, how, with")
)

# Word class is all that tells "is the cube behind the ball | red" from "is the cube | behind the
# red ball". The list says nothing of which attribute a word belongs to.
_ADJECTIVES = """
    aqua beige big black blue bright bronze brown circular clear cubic cubical cyan cylindrical
    dark dull empty flat fuzzy glass glossy gold golden gray green grey hollow huge large leather
    light little long magenta matte medium metal metallic narrow opaque orange pale pink plain
    plastic purple rectangular red reflective rough round rubber rubbery shiny short silver small
    smooth solid spherical tall tan teal thick thin tiny transparent triangular turquoise violet
    white wide wood wooden yellow
"""
ADJECTIVES = frozenset(_ADJECTIVES.split())
# Words that are one slip away from a word of a question, but are meant as they stand.
_WORDS = """
    area bell bill bowl bull cannot car cart coloring cone cup disc disk distance edge eighty face
    font form given glue grain grass greet had height hole hue inside last lie line lined man mat
    matter move outside place plane plate point reflection ring roll rolled rose row shade
    shadow sharp side sided sign someone space spare stack stand star start thirty time tree tube
    viewed weight where while whole without your
"""
NOT_MISSPELT = ADJECTIVES | frozenset(_WORDS.split())


def in_the_picture(own: Collection[str]) -> re.Pattern[str]:
    """Finds what THEREIN stands for. A word of the vocabulary, `own`, does not name the picture."""
    picture = "|".join(word for word in PICTURES if word not in own)
    named = rf"((the|this) (given )?({picture})s?|{picture})( of (objects|items|things))?\b(?! of)"
    return re.compile(rf" (in|of|on|within|among) {named}| in this(?= (is|are|made)\b|$)")


def is_adjective(word: str) -> bool:
    return word in ADJECTIVES or word.endswith(("ed", "ish"))


def plurals(noun: str) -> tuple[str, ...]:
    """The likeliest plural, and then the other regular ones, in case the noun takes one."""
    forms = [f"{noun}s", f"{noun}es", f"{noun[:-1]}ies" if noun.endswith("y") else f"{noun}s"]
    return (forms[1 if noun.endswith(("s", "x", "ch", "sh")) else 2], *forms)


def inflect(adjective: str, ending: str) -> str:
    """With "er" or "est"."""
    if adjective.endswith("y"):
        return f"{adjective[:-1]}i{ending}"
    doubles = len(adjective) == 3 and adjective[1] in "aeiou"  # big, red
    return adjective.removesuffix("e") + (adjective[-1] if doubles else "") + ending
