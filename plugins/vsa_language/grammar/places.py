"""How English speaks of position, size and likeness, and the operation that each phrase means."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from vsa_language.grammar.english import inflect, phrases
from vsa_language.grammar.objects import Link, Objects, Picker
from vsa_language.grammar.sets import SCENE, SELF, apply, filtered, without

Entry = tuple[str, str, Any]  # text, terminal, value

# How a relation is said before an object, of the one object that is furthest that way, and of a
# side of the image. The bare word is either: "behind the cube", "the left cube".
_PREPOSITIONS = (
    *phrases(", in, in the, on the, to the, at the, to, the", "{} of"),
    "{} to",
    *phrases("on the, to the", "{} side of, {} hand side of, {} from"),
    "{} side of",
    *phrases("on your, to your", "{} of"),
    *phrases("further, farther, more", ", to the, in, in the", "{}", "than, then"),
)
_OTHER_PREPOSITIONS = {
    "front": (
        *phrases("infront of, infront, further forward than, farther forward than"),
        *phrases("closer, nearer", ", to the camera, to us, to you", "than"),
    ),
    "behind": phrases("further, farther", ", away", ", from the camera", "than, then"),
    "left": phrases("leftside of"),
    "right": phrases("rightside of"),
}
_HEIGHTS = {"above": ("higher than",), "below": ("lower than",)}
_FARTHEST = "far, farthest, furthest, farther, further, most, closest, nearest, all the way, way"
_EXTREMES = (
    *phrases(", in the, on the, to the, at the", "{}most, {} most", ", side"),
    *phrases("at the, in the, on the, to the, from the", "far, very, farthest, furthest", "{}"),
    *phrases("at the, on the, to the", "far, farthest, furthest", "{} side"),
    *phrases(_FARTHEST, ", in, in the, on the, to the, at the, towards the", "{}, {} side"),
    *phrases("from the {}, from the far {}, in far {}"),
)
_SIDES = (
    *phrases("in, on, on your, to your", "{}"),
    *phrases("at the, in the, on the, to the, towards the, near the", "{}, {} side"),
    *phrases("in the, on the", "{} half"),
)
_ITS_SIDE = phrases("to its, on its", "{}")

OPPOSITES = ({"left", "right"}, {"front", "behind"}, {"above", "below"})
_CONVERSES = (*OPPOSITES, {"hidden_by", "hiding"}, {"large", "small"}, {"tall", "short"})
_RELATION_NAMES = {
    **dict.fromkeys(phrases("back, rear"), "behind"),
    **dict.fromkeys(phrases("top, upper, north"), "above"),
    **dict.fromkeys(phrases("bottom, lower, south, under, beneath, underneath"), "below"),
    "east": "right",
    "west": "left",
}
# Boxes tell these where the vocabulary lacks them.
_DIRECTIONS = ("left", "right", "above", "below")
_REGIONS = {"front": "below", "behind": "above", **{name: name for name in _DIRECTIONS}}
_VIEWER = "you, us, me, the camera, the viewer, view, the screen"
_OTHER_EXTREMES = {
    "front": (
        *phrases("most, farthest, furthest, farther, further", "forward"),
        *phrases("closest, nearest", "to the, in the", "foreground"),
        *phrases("foremost, closest in view"),
        *phrases("closest, nearest, closer", "to,", _VIEWER),
    ),
    "behind": (
        *phrases("farthest, furthest, farther, further", "away"),
        *phrases("farthest, furthest, farther, further", ", away", "from", _VIEWER),
        *phrases("closest, nearest, farthest, furthest", "to the, in the", "background"),
        *phrases("most distant, farthest back from the front"),
    ),
    "left": ("leftest",),
    "right": ("rightest",),
    "above": ("highest",),
    "below": ("lowest",),
}
_OTHER_SIDES = {
    "front": phrases("in the foreground, in the forefront, at the forefront, up front, upfront"),
    "behind": phrases("in the background"),
}
# These do not say from where the distance is measured.
_DISTANCES = {
    "front": phrases("closest, nearest, closer"),
    "behind": phrases("farthest, furthest, farther"),
}

_SIZES = {
    "large": phrases("large, big"),
    "small": phrases("small, tiny, little"),
    "tall": phrases("tall"),
    "short": phrases("short"),
}
_PARTLY = (
    ", partially, partly, mostly, mainly, almost, slightly, somewhat, half, semi, most, "
    "almost completely, almost entirely, almost totally"
)
_WHOLLY = "completely, totally, fully, entirely"
_HIDDEN = "hidden, obscured, covered, blocked, obstructed, occluded, concealed, covered up"
_LINKS = {
    "next_to": (
        *phrases("next to, right next to, beside, beside of, by, near, near to, close to"),
        *phrases("adjacent to, to the side of, on the side of"),
    ),
    "touching": phrases("touching"),
    "hidden_by": (
        *phrases(_PARTLY, _HIDDEN, ", from view, partially, partly", "by, behind"),
        *phrases(_PARTLY, "hiding behind"),
        *phrases("partially, partly, barely", "behind, visible behind"),
    ),
    "hiding": phrases(_PARTLY, "hiding, obscuring, covering, blocking, obstructing"),
}
_VERBS = {
    "touching": phrases("touch, touches"),
    "hiding": phrases(", partly, partially", "hide, hides, obscure, obscures, obstruct, obstructs"),
    "hidden_by": phrases("hide behind, hides behind"),
}
_NEAREST = {
    "nearest": phrases("closest, nearest, closer, nearer", ", in distance", "to"),
    "farthest": phrases("farthest, furthest, farther, further", ", away, apart", "from"),
}
HIDDEN_OBJECTS = apply("hidden_by", SCENE)
_STATES = {
    HIDDEN_OBJECTS: (
        *phrases(_PARTLY, _HIDDEN, ", from view"),
        *phrases(_HIDDEN, "the most, from full view, partially from view"),
        *phrases("partially, partly, barely, least", "visible, seen"),
    ),
    without(SCENE, HIDDEN_OBJECTS): (
        *phrases("unobscured, unobstructed, in full view"),
        *phrases("fully, completely", "visible"),
    ),
    apply("next_to", SELF): (
        *phrases("close, grouped, clustered, sitting, coupled", "together"),
        *phrases("side by side, adjacent"),
    ),
    apply("identical", SELF): phrases("identical, matching, alike, similar, twin, duplicate"),
}
_PICKERS = {
    "closest_pair": phrases("closest together, nearest together"),
    "isolated": (
        *phrases("isolated, most isolated, alone, all alone, off alone"),
        *phrases(", off, all, farthest off", "by itself"),
    ),
    "odd": phrases("odd, odd one out, most different, out of place"),
}
_MIDDLE = (
    *phrases(", in the, at the, in the very", "middle, center, centre"),
    *phrases("central, centrally, centermost, center most, middlemost, most central"),
    *phrases("closest, nearest", "to the, the", "middle, center, centre"),
)
_MIRRORS = "in, on, by, off, off of, into, onto", ", the surface of"
_ODD = Objects(apply("odd", SELF))
# Only near in meaning, so that reading one so is a guess.
NEAR_LINKS = {
    **dict.fromkeys(phrases("reflected, reflecting", *_MIRRORS), Link("next_to")),
    **dict.fromkeys(phrases("in the reflection", "of, on, in"), Link("next_to")),
    **dict.fromkeys(phrases("reflecting, surrounding, around, on either side of"), Link("next_to")),
    **dict.fromkeys(phrases(_WHOLLY, _HIDDEN, "by, behind"), Link("hidden_by")),
    "in front of": Link("beyond", "below"),
    "behind": Link("beyond", "above"),
}
NEAR_STATES = dict.fromkeys(phrases(_WHOLLY, _HIDDEN), Objects(HIDDEN_OBJECTS))
NEAR_VERBS = {
    **dict.fromkeys(phrases("stand out, stands out", ", most, the most"), _ODD),
    **dict.fromkeys(phrases("do, does", "not belong"), _ODD),
    **dict.fromkeys(
        phrases("stand apart, stands apart", ", from the others, from the rest"),
        Objects(SCENE, pickers=(Picker(apply("isolated", SELF)),)),
    ),
}


def converse(link: Link) -> Link | None:
    """How the landmark stands to the object, if English says."""
    field = "argument" if link.argument else "operation"
    for pair in _CONVERSES:
        if (word := getattr(link, field)) in pair:
            return link._replace(**{field: min(pair - {word})})
    return None if link.argument else link


def corner(first: Picker, second: Picker) -> Picker | None:
    """Where two sides of the image meet, as in "the top left"."""
    if not (first.loose and second.loose and first.is_side and second.is_side):
        return None
    assert first.region and second.region
    if any({first.region.argument, second.region.argument} <= pair for pair in OPPOSITES):
        return None
    region = apply("intersect", first.region, second.region)
    return Picker(apply("intersect", SELF, region), region, loose=True)


def place_phrases(relations: Mapping[str, str], concepts: Mapping[str, str]) -> Iterator[Entry]:
    """Both arguments map each spelling to the vocabulary's word."""
    for operation, texts in _LINKS.items():
        yield from ((text, "PREPOSITION", Link(operation)) for text in texts)
    for operation, texts in _VERBS.items():
        yield from ((text, "VERB", Link(operation)) for text in texts)
    for operation, texts in _NEAREST.items():
        yield from ((text, "NEAREST", operation) for text in texts)
    for node, texts in _STATES.items():
        yield from ((text, "ADJECTIVE_WORD", Objects(node)) for text in texts)
    for operation, texts in _PICKERS.items():
        yield from ((text, "EXTREME", Picker(apply(operation, SELF))) for text in texts)
    middle = Picker(apply("middle", SELF), apply("region", argument="middle"), loose=True)
    yield from ((text, "EXTREME", middle) for text in _MIDDLE)
    for relation, texts in _DISTANCES.items():  # a vocabulary with these relations overrides them
        from_viewer = Picker(apply("most", SELF, argument=relation), is_distance=True)
        yield from ((text, "EXTREME", from_viewer) for text in texts)
    yield from _size_phrases(concepts)
    known = {**{name: name for name in _DIRECTIONS}, **relations}
    names = {name: known[word] for name, word in _RELATION_NAMES.items() if word in known}
    for name, relation in (names | known).items():
        yield from _relation_phrases(name, relation, relation in relations)


def _size_phrases(concepts: Mapping[str, str]) -> Iterator[Entry]:
    for scale, adjectives in _SIZES.items():
        named = [concepts[word] for word in adjectives if word in concepts]
        picker = Picker(
            apply("extreme", SELF, argument=scale), filtered(named[:1]) if named else None
        )
        for adjective in adjectives:
            for ending, value in (("est", picker), ("er", picker._replace(loose=True))):
                for form in phrases("{}, {} in size, of the {} size"):
                    yield form.format(inflect(adjective, ending)), "EXTREME", value
            for text in phrases(inflect(adjective, "er"), "than, then, in size than"):
                yield text, "COMPARATIVE", Link("beyond", scale)


def _relation_phrases(name: str, relation: str, is_learned: bool) -> Iterator[Entry]:
    link = Link("relate" if is_learned else "beyond", relation)
    region = apply("region", argument=_REGIONS[relation]) if relation in _REGIONS else None
    extreme = Picker(apply("most" if is_learned else "extreme", SELF, argument=relation), region)
    side = extreme._replace(loose=True)
    for forms, terminal, value in (
        (_DISTANCES.get(name, ()), "EXTREME", extreme._replace(is_distance=True)),
        ((*_EXTREMES, *_OTHER_EXTREMES.get(name, ())), "EXTREME", extreme),
        ((*_SIDES, *_OTHER_SIDES.get(name, ())), "EXTREME", side),
        ((*_PREPOSITIONS, *_OTHER_PREPOSITIONS.get(name, ())), "PREPOSITION", link),
        (
            ("on top of",) * (is_learned and name == "above"),
            "PREPOSITION",
            link,
        ),  # boxes cannot tell
        (_ITS_SIDE, "ITS_SIDE", link),
        (_HEIGHTS.get(name, ()), "COMPARATIVE", link),
    ):
        yield from ((form.replace("{}", name), terminal, value) for form in forms)
    yield from ((text, "RELATION", (link, side)) for text in (name, f"{name} corner"))
