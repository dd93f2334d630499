"""Noun phrases and what is said of them, as pieces of a program in its written form.

The filter that reads `scene` holds a noun. Every other filter holds something said of that noun.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from itertools import dropwhile

from vsa import UserError
from vsa_open_world.english import words as english
from vsa_open_world.lexicon import IMAGE, THING, Lexicon

WHOLE_IMAGE = f"unique(filter[{IMAGE}](scene))"
# The wordings of each relation that boxes decide. The first that fits is taken.
RELATIONS = {
    "left": r"((to|on|at) the )?left( hand)?( side)? (of|from)",
    "right": r"((to|on|at) the )?right( hand)?( side)? (of|from)",
    "front": r"(in|at) (the )?front of|ahead of|before",
    "behind": r"behind|beyond|(at|in) (the )?(back|rear) of",
    "far": r"far( away)? from|away from|apart from",
    "outside": r"outside( of)?|out of",
    "off": r"off( of)?|detached from|separate from",
    "near": r"near( to)?|next to|close to|beside|by|adjacent to|alongside|along"
    r"|(at|on|by) the (side|edge) of",
    "in": r"in the (middle|center) of|inside( of)?|within|into|in|enclosed by|(a )?part of|among",
    "on": r"(on|at)( the)? top of|atop|upon|onto|on|riding( on)?",
    "above": r"above|over",
    "below": r"below",
    "under": r"under|beneath|underneath",
    "around": r"around|surrounding|containing|enclosing|consisting of|(with|having) as a part",
    "touching": r"touching|against|attached to|connected to|at",
    "with": r"with|having|wearing|holding|carrying",
}
# These take a landmark, but boxes cannot decide them.
UNBOXED = r"across( from)?|opposite( to)?|(parallel|perpendicular) to|towards?|past|through"
SIDES = {
    "left": "left", "right": "right", "top": "above", "bottom": "below", "middle": "middle",
    "center": "middle",
}  # fmt: skip
SUPERLATIVES = {
    "leftmost": "left", "left": "left", "rightmost": "right", "right": "right", "highest": "above",
    "lowest": "below", "largest": "large", "biggest": "large", "smallest": "small",
    "tallest": "tall", "shortest": "short",
}  # fmt: skip
SIZES = {"big": "large", "large": "large", "small": "small", "little": "small"}
# With these, "on the branch" more often sets the scene than picks some things from others.
LOOSE = ("in", "outside", "on", "off", "near", "touching", "with", "around")
_SKIPPED = english.AUXILIARIES | english.RELATIVES | english.IDLE | {"located", "placed", "and"}
# After these the verb has no object, as in "playing with while a man watches".
_NO_LANDMARK = english.PREPOSITIONS | english.JOINERS


@dataclass(frozen=True)
class NounPhrase:
    noun: str  # singular, with any words before it that no family lists
    adjectives: list[str] = field(default_factory=list)
    definite: bool = False
    plural: bool = False
    number: int | None = None  # as in "three dogs"
    owner: NounPhrase | None = None  # as in "the man's hat"
    clause: list[str] = field(default_factory=list)  # the words after the noun

    @property
    def is_one(self) -> bool:
        """Whether it presumes exactly one such thing."""
        return self.definite and not self.plural


class Phrases:
    """Finds where a phrase ends from function words and endings, so it needs no list of nouns."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon

    def read(self, words: list[str]) -> NounPhrase:
        """The noun phrase with which `words` begin."""
        definite, number = False, None
        while words and (words[0] in english.DETERMINERS or words[0] in ("of", "all", "both")):
            definite, words = definite or words[0] in english.DEFINITE, words[1:]
        if len(words) > 1 and (words[0] in english.NUMBERS or re.fullmatch(r"[0-9]+", words[0])):
            number, words = int(english.NUMBERS.get(words[0], words[0])), words[1:]
        if words and words[0] in english.PRONOUNS:
            return NounPhrase(english.PRONOUNS[words[0]], definite=True, clause=words[1:])
        if not words or words[0] in english.FUNCTION_WORDS - {"can", "down", "outside", "while"}:
            place = f"before {words[0]!r}" if words else "at its end"
            raise UserError(f"The question lacks a noun {place}.")
        end = self._end_of_noun(words)
        head, owner = words[:end], None
        if owners := [i for i, word in enumerate(head[:-1], 1) if word.endswith("'s")]:
            owning = [*head[: owners[-1] - 1], head[owners[-1] - 1].removesuffix("'s")]
            head, owner = head[owners[-1] :], self.read(["the", *owning])
        last = head.index("of") - 1 if "of" in head[1:] else len(head) - 1
        plural, head[last] = english.is_plural(head[last]), english.singular(head[last])
        # "The big dog" is the biggest. "Big dogs" have nothing to be measured against.
        sizes = SIZES if definite and not plural else {}
        adjectives = [word for word in head[:last] if self._is_adjective(word) or word in sizes]
        noun = " ".join(w for i, w in enumerate(head) if i >= last or w not in [*adjectives, "and"])
        noun = THING if noun in english.ANYTHING else "person" if noun in english.SOMEONE else noun
        return NounPhrase(noun, adjectives, definite, plural, number, owner, words[end:])

    def objects(self, phrase: NounPhrase) -> str:
        """The set that `phrase` names."""
        if phrase.clause[:1] == ["or"] and self._is_adjective(phrase.noun) and phrase.clause[2:]:
            other = self.read(phrase.clause[1:])  # "red or blue cars"
            if other.adjectives:
                first = replace(other, adjectives=[*phrase.adjectives, phrase.noun])
                return f"union({self.objects(first)}, {self.objects(other)})"
        found = f"filter[{phrase.noun}](scene)"
        families = [*map(self.lexicon.family_of, phrase.adjectives)]
        adjectives = [word for word in phrase.adjectives if word not in SUPERLATIVES | SIZES]
        if families.count("color") > 1:  # "red and white" is neither red nor white
            adjectives = [" and ".join(adjectives)]
        for word in adjectives:
            found = f"filter[{word}]({found})"
        if phrase.owner:
            found = f"intersect({found}, relate[touching]({self.the(phrase.owner)}))"
        found = self._restrict(found, phrase.clause, phrase.is_one)
        for scale in filter(None, map((SUPERLATIVES | SIZES).get, phrase.adjectives)):
            found = f"extreme[{scale}]({found})"
        return found

    def the(self, phrase: NounPhrase) -> str:
        return f"unique({self.objects(phrase)})"

    def split(self, words: list[str]) -> tuple[NounPhrase, list[str]]:
        """The subject, and what is claimed of it, in "the cat on the bed asleep"."""
        subject = self.read(words)
        claim = subject.clause
        is_listing = claim[:1] in (["or"], ["and"]) and claim[1:2] not in (["a"], ["an"], ["the"])
        if (not claim or is_listing) and (" " in subject.noun or subject.adjectives):
            end = len(words) - len(claim) - 1
            return self.read(words[:end]), words[end:]
        if claim and claim[0] in english.PREPOSITIONS and (related := self._relation(claim)):
            rest = related[1].clause
            if rest and rest[0] not in english.PREPOSITIONS | english.RELATIVES | english.JOINERS:
                return replace(subject, clause=claim[: -len(rest)]), rest
            if not rest and " " in related[1].noun and self.is_quality(claim[-1]):
                return replace(subject, clause=claim[:-1]), claim[-1:]
        return replace(subject, clause=[]), claim

    def claim(self, subject: str, words: list[str]) -> str:
        """The truth value of `words`, said of the object `subject`."""
        if not (words := self._essential(words)):
            raise UserError("The question says nothing of its subject.")
        if words[0] in ("not", "without"):
            return f"negate({self.claim(subject, _affirmed(words))})"
        if subject == WHOLE_IMAGE:
            return f"has[{self._property(words)}]({subject})"
        if places := self._places(words, is_sought=True, by_text=True):
            return f"member({subject}, {places})"
        if self.lexicon.family_of(words[0]) and (places := self._places(words[1:], True)):
            return f"both(has[{words[0]}]({subject}), member({subject}, {places}))"
        return f"has[{self._property(words)}]({subject})"

    def is_quality(self, word: str) -> bool:
        is_listed = self.lexicon.family_of(word) not in (None, "place", "sport")
        return is_listed or english.looks_like_adjective(word) or english.is_participle(word)

    def _restrict(self, found: str, words: list[str], is_one: bool) -> str:
        if words[:1] == ["and"] and words[1:]:  # "cats and dogs", or "plates and a glass of juice"
            if english.is_plural(words[1]) and not self._essential(words[2:]):
                return f"union({found}, {self.objects(self.read(words[1:]))})"
            if english.is_plural(words[1]) and words[2] in ("are", "were"):  # said of both
                other = self.objects(self.read(words[1:]))
                return f"union({self._restrict(found, words[2:], False)}, {other})"
            return f"filter[{' '.join(words)}]({found})"
        if not (words := self._essential(words)):
            return found
        if words[0] in ("not", "without"):
            return f"difference({found}, {self._restrict(found, _affirmed(words), False)})"
        if words[0] == "or" and words[1:]:
            return f"union({found}, {self.objects(self.read(words[1:]))})"
        if is_one and (side := _side(words)):
            return f"middle({found})" if side == "middle" else f"extreme[{side}]({found})"
        if places := self._places(words, is_one):
            return f"intersect({found}, {places})"
        related = self._relation(words[1:]) if english.is_participle(words[0]) else None
        if related and (is_one or related[0] in ("left", "right")):  # "parked left of the bus"
            return self._restrict(f"filter[{words[0]}]({found})", words[1:], is_one)
        return f"filter[{self._property(words)}]({found})"

    def _places(self, words: list[str], is_sought: bool, by_text: bool = False) -> str | None:
        """The set of whatever is where `words` say, unless they name no landmark with a box.

        Unless it `is_sought`, a loose landmark must be a listed thing with no more said of it.
        """
        if side := _side(words):
            return f"region[{side}]"
        if not (related := self._relation(words, by_text)):
            return None
        relation, landmark = related
        if landmark.noun.split()[-1] in self.lexicon.settings:
            return None
        is_loose = relation in LOOSE and words[0] in english.PREPOSITIONS
        is_plain = self.lexicon.is_listed(landmark.noun) and not self._essential(landmark.clause)
        if is_loose and not (is_sought or is_plain):
            return None
        if relation == "in" and self.lexicon.is_kind_of(landmark.noun, "clothing"):
            relation = "with"
        if landmark.is_one and relation != "with":
            return f"relate[{relation}]({self.the(landmark)})"
        return f"relate_any[{relation}]({self.objects(landmark)})"

    def _relation(self, words: list[str], by_text: bool = False) -> tuple[str, NounPhrase] | None:
        """A landmark needs a determiner, since "in motion" has none. "Wearing hats" does not."""
        text, starts = " ".join(words), "|".join(english.DETERMINERS | english.NUMBERS.keys())
        for name, wording in RELATIONS.items():
            start = "" if name == "with" else f"(?:{starts}) "
            found = re.fullmatch(f"(?:{wording}) (?P<landmark>{start}.+)", text)
            if found and found["landmark"].split()[0] not in _NO_LANDMARK:
                return name, self.read(found["landmark"].split())
        verb = r"\S+ing(?: at| to| towards?| away from| after)?"
        found = re.fullmatch(f"(?P<name>{UNBOXED}|{verb}) (?P<landmark>the .+)", text)
        return (found["name"], self.read(found["landmark"].split())) if by_text and found else None

    def _property(self, words: list[str]) -> str:
        text = " ".join(words)
        bare = re.sub(r"^made (out )?(of|from) |^(very|quite) | in color$| colored$", "", text)
        return bare if self.lexicon.family_of(bare) else text

    def _essential(self, words: list[str]) -> list[str]:
        """Without what leads up to a claim, as "that are" does."""
        owning = ("has", "have", "had")
        words = [*dropwhile(lambda w: w in _SKIPPED and w not in owning, words)]
        if words and words[0] in owning and len(words) > 1:
            return words[1:] if english.is_participle(words[1]) else ["with", *words[1:]]
        return [word for word in words if word not in english.IDLE | english.AUXILIARIES]

    def _end_of_noun(self, words: list[str]) -> int:
        for end in range(1, len(words)):
            word, before = words[end], words[end - 1]
            is_open = before in ("of", "and") or before.endswith("'s")
            only_adjectives = all(self._is_adjective(w) or w in SIZES for w in words[:end])
            if word == "and" and only_adjectives and words[end + 1 :]:
                continue
            if is_open or (word == "can" and words[end + 1 : end + 2] not in (["be"], ["you"])):
                continue
            wordings = f"(?:{'|'.join([*RELATIONS.values(), UNBOXED])}) "
            if word in english.FUNCTION_WORDS or re.match(wordings, " ".join(words[end:])):
                return end
            if english.is_plural(before) and word != "of":
                return end
            if (english.is_participle(word) or english.is_adverb(word)) and not (
                only_adjectives and words[end + 1 :]
            ):
                return end
        return len(words)

    def _is_adjective(self, word: str) -> bool:
        family = self.lexicon.family_of(word)
        return word in SUPERLATIVES or family in ("color", "material", "pattern", "shape")


def _side(words: list[str]) -> str | None:
    found = re.fullmatch(r"(?:on|at|to|in) (?:the )?(?:far )?(\w+)(?: side)?", " ".join(words))
    return SIDES.get(found[1]) if found else None


def _affirmed(words: list[str]) -> list[str]:
    return ["with"] * (words[0] == "without") + words[1:]
