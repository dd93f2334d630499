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
)
_FARTHEST = "far, farthest, furthest, farther, further, most, closest, nearest, all the way, way"
_EXTREMES = (
    *phrases(", in the, on the, to the", "{}most, {} most"),
    *phrases("at the, in the, on the, to the, from the", "far, very, farthest, furthest", "{}"),
    *phrases("at the, on the, to the", "far, farthest, furthest", "{} side"),
    *phrases(_FARTHEST, ", in, in the, on the, to the, at the, towards the", "{}, {} side"),
    *phrases("from the {}"),
)
_SIDES = ("in {}", *phrases("at the, in the, on the, to the, towards the, near the", "{}, {} side"))

OPPOSITES = ({"left", "right"}, {"front", "behind"}, {"above", "below"})
_CONVERSES = (*OPPOSITES, {"hidden_by", "hiding"})
_RELATION_NAMES = {
    **dict.fromkeys(phrases("back, rear"), "behind"),
    **dict.fromkeys(phrases("top, upper"), "above"),
    **dict.fromkeys(phrases("bottom, under, beneath, underneath"), "below"),
}
# Boxes tell these where the vocabulary lacks them.
_DIRECTIONS = ("left", "right", "above", "below")
_REGIONS = {"front": "below", "behind": "above", **{name: name for name in _DIRECTIONS}}
_VIEWER = "you, us, me, the camera, the viewer, view"
_OTHER_EXTREMES = {
    "front": (
        *phrases("foremost, most forward, farthest forward, furthest forward"),
        *phrases("closest, nearest, closer", "to,", _VIEWER),
    ),
    "behind": (
        *phrases("farthest, furthest, farther, further", "away"),
        *phrases("farthest, furthest, farther, further", ", away", "from", _VIEWER),
        "most distant",
    ),
    "above": ("highest",),
    "below": ("lowest",),
}
_OTHER_SIDES = {
    "front": phrases("in the foreground, in the forefront, up front"),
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
_PARTLY = ", partially, partly, mostly, almost, slightly, somewhat, half, most"
_WHOLLY = "completely, totally, fully, entirely"
_HIDDEN = "hidden, obscured, covered, blocked, obstructed, occluded, concealed"
_LINKS = {
    "next_to": (
        *phrases("next to, right next to, beside, beside of, by, near, near to, close to"),
        *phrases("adjacent to, to the side of, on the side of"),
    ),
    "touching": phrases("touching"),
    "hidden_by": (
        *phrases(_PARTLY, _HIDDEN, ", from view, partially, partly", "by, behind"),
        *phrases(_PARTLY, "hiding behind"),
        *phrases("partially, partly", "behind, visible behind"),
    ),
    "hiding": phrases(_PARTLY, "hiding, obscuring, covering, blocking, obstructing"),
}
_NEAREST = {
    "nearest": (*phrases("closest, nearest, closer, nearer", "to"),),
    "farthest": phrases("farthest, furthest, farther, further", ", away", "from"),
}
_HIDDEN_OBJECTS = apply("hidden_by", SCENE)
_STATES = {
    _HIDDEN_OBJECTS: (
        *phrases(_PARTLY, _HIDDEN, ", from view"),
        *phrases("partially, partly", "visible"),
    ),
    without(SCENE, _HIDDEN_OBJECTS): (
        *phrases("unobscured, unobstructed, in full view"),
        *phrases("fully, completely", "visible"),
    ),
    apply("next_to", SELF): phrases("side by side, close together, grouped together, adjacent"),
    apply("identical", SELF): phrases("identical, matching, alike, similar, twin, duplicate"),
}
_PICKERS = {
    "isolated": phrases("isolated, alone, all alone, by itself, off by itself, all by itself"),
    "odd": phrases("odd, odd one out, most different, out of place"),
}
_MIDDLE = (
    *phrases(", in the, at the, in the very", "middle, center, centre"),
    *phrases("central, centermost, middlemost, most central"),
    *phrases("closest, nearest", "to the, the", "middle, center, centre"),
)
# Only near in meaning, so that reading one so is a guess.
NEAR_LINKS = {
    **dict.fromkeys(phrases("reflected, reflecting", "in, on, by, off"), Link("next_to")),
    **dict.fromkeys(phrases(_WHOLLY, _HIDDEN, "by, behind"), Link("hidden_by")),
    "in front of": Link("beyond", "below"),
    "behind": Link("beyond", "above"),
}
NEAR_STATES = dict.fromkeys(phrases(_WHOLLY, _HIDDEN), Objects(_HIDDEN_OBJECTS))


def converse(link: Link) -> Link | None:
    """How the landmark stands to the object, if English says."""
    field = "argument" if link.argument else "operation"
    for pair in _CONVERSES:
        if (word := getattr(link, field)) in pair:
            return link._replace(**{field: min(pair - {word})})
    return None if link.argument else link


def place_phrases(relations: Mapping[str, str], concepts: Mapping[str, str]) -> Iterator[Entry]:
    """Both arguments map each spelling to the vocabulary's word."""
    for operation, texts in _LINKS.items():
        yield from ((text, "PREPOSITION", Link(operation)) for text in texts)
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
            yield inflect(adjective, "est"), "EXTREME", picker
            yield inflect(adjective, "er"), "EXTREME", picker._replace(loose=True)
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
        (_PREPOSITIONS, "PREPOSITION", link),
    ):
        yield from ((form.replace("{}", name), terminal, value) for form in forms)
    yield name, "RELATION", (link, side)
