"""The sets of objects that a noun phrase can name. A set is a bitmask: bit i is object i."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import combinations
from random import Random
from typing import Any, NamedTuple, TypeVar

from vsa_clevr.words import ATTRIBUTES, RELATIONS

# English adjective order, which is also the order of an official program's filters.
ATTRIBUTE_ORDER = ("size", "color", "material", "shape")

T = TypeVar("T")
Aspect = tuple[str, ...]  # the attributes that a description mentions
Words = tuple[tuple[str, str], ...]  # (attribute, word) pairs, in ATTRIBUTE_ORDER


class Clause(NamedTuple):
    """What follows the noun: "behind the cube", "of the same size as the ball", and, or."""

    kind: str  # "relate", "same", "intersect" or "union"
    value: str  # the relation or attribute of the first two kinds
    parts: tuple[Any, ...]  # one Group; two Clauses (intersect); two Groups (union)
    members: int
    loosened: tuple[int, ...]  # what `members` would be with each condition dropped in turn
    landmarks: int  # every object that the clause names on its way


class Group(NamedTuple):
    """A noun phrase, such as "red cubes behind the ball", with the objects it names."""

    members: int
    words: Words
    clause: Clause | None = None

    @property
    def landmarks(self) -> int:
        return self.clause.landmarks if self.clause else 0

    @property
    def position(self) -> int:
        """The index of the only member."""
        return self.members.bit_length() - 1


class NoQuestion(Exception):
    """The random choices made so far lead to no good question about this scene."""


def _mask(indices: Iterable[int]) -> int:
    return sum(1 << index for index in indices)


@cache
def _aspects(attributes: Aspect, avoid: Aspect, at_least: int) -> list[Aspect]:
    allowed = [name for name in attributes if name not in avoid]
    sizes = range(at_least, len(allowed) + 1)
    return [aspect for size in sizes for aspect in combinations(allowed, size)]


class SceneSets:
    """One scene, indexed by description, and a random stream to draw phrases with."""

    def __init__(self, scene: dict[str, Any], without: Sequence[str], random: Random) -> None:
        self.random = random
        self.objects: list[dict[str, Any]] = scene["objects"]
        self.attributes = tuple(name for name in ATTRIBUTE_ORDER if name not in without)
        self.everything = (1 << len(self.objects)) - 1
        self.related = {
            relation: [_mask(others) for others in scene["relationships"][relation]]
            for relation in sorted(RELATIONS)
        }
        self.having: dict[str, dict[str, int]] = {name: {} for name in self.attributes}
        for name, masks in self.having.items():
            for index, item in enumerate(self.objects):
                masks[item[name]] = masks.get(item[name], 0) | 1 << index

        # Every description that fits an object: each attribute splits the sets found so far.
        self.described: dict[Aspect, list[tuple[Words, int]]] = {(): [((), self.everything)]}
        for name in self.attributes:
            for aspect, descriptions in list(self.described.items()):
                self.described[(*aspect, name)] = [
                    ((*words, (name, word)), members & having)
                    for words, members in descriptions
                    for word, having in self.having[name].items()
                    if members & having
                ]
        self._by_avoided: dict[tuple[Aspect, bool], list[tuple[Words, int]]] = {}

    def pick(self, options: Sequence[T]) -> T:
        if not options:
            raise NoQuestion
        return options[int(self.random.random() * len(options))]

    def aspect(self, avoid: Aspect = (), at_least: int = 0) -> Aspect:
        """A random choice of attributes to describe a group by."""
        return self.pick(_aspects(self.attributes, avoid, at_least))

    def sharing(self, attribute: str, group: Group) -> int:
        """The objects whose `attribute` is that of the group's only member, itself included."""
        return self.having[attribute][self.objects[group.position][attribute]]

    def groups(self, clauses: Sequence[Clause] | None, aspect: Aspect) -> list[Group]:
        """Groups of any size, described by `aspect`, in which the clause makes a difference."""
        descriptions = self.described[aspect]
        if clauses is None:
            absent = tuple((name, self.pick(sorted(ATTRIBUTES[name]))) for name in aspect)
            found = [Group(members, words) for words, members in descriptions]
            if all(group.words != absent for group in found):
                found.append(Group(0, absent))
            return found
        return [
            Group(members & clause.members, words, clause)
            for clause in clauses
            for words, members in descriptions
            # Ruling out a landmark is no work: "cubes left of the cube" answers itself.
            if _matters(clause, members & ~clause.landmarks)
        ]

    def singles(self, clauses: Sequence[Clause] | None, avoid: Aspect = ()) -> list[Group]:
        """Groups that "the" can precede: one member, which the clause has not named already."""
        if clauses is None:
            return [Group(members, words) for words, members in self._descriptions(avoid, True)]
        # A description that is unique by itself would make any clause idle.
        descriptions = self._descriptions(avoid, False)
        return [
            Group(chosen, words, clause)
            for clause in clauses
            for words, members in descriptions
            if (chosen := members & clause.members).bit_count() == 1
            and not chosen & clause.landmarks
            and _matters(clause, members)
        ]

    def single(self, clauses: Sequence[Clause] | None, avoid: Aspect = ()) -> Group:
        if clauses is None:
            words, members = self.pick(self._descriptions(avoid, True))
            return Group(members, words)
        return self.pick(self.singles(clauses, avoid))

    def _descriptions(self, avoid: Aspect, unique: bool) -> list[tuple[Words, int]]:
        if (avoid, unique) not in self._by_avoided:
            self._by_avoided[avoid, unique] = [
                (words, members)
                for aspect in _aspects(self.attributes, avoid, 0)
                for words, members in self.described[aspect]
                if (members.bit_count() == 1) == unique
            ]
        return self._by_avoided[avoid, unique]

    def hops(self, count: int) -> list[Clause] | None:
        """One clause per relation, about a landmark that is itself `count - 1` hops away."""
        if count == 0:
            return None
        landmark = self.single(self.hops(count - 1))
        named, position = landmark.members | landmark.landmarks, landmark.position
        return [
            Clause("relate", relation, (landmark,), masks[position], (self.everything,), named)
            for relation, masks in self.related.items()
        ]

    def same(self, attribute: str) -> Clause:
        """The other objects that share `attribute` with a landmark, which keeps it unsaid."""
        landmark = self.single(None, avoid=(attribute,))
        others = self.everything & ~landmark.members
        members = self.sharing(attribute, landmark) & others
        return Clause("same", attribute, (landmark,), members, (others,), landmark.members)

    def both(self) -> list[Clause]:
        """Pairs of relations to two landmarks, in which neither implies the other."""
        firsts, seconds = self.hops(1) or [], self.hops(1) or []
        return [
            Clause(
                "intersect",
                "",
                (first, second),
                shared,
                (first.members, second.members),
                first.landmarks | second.landmarks,
            )
            for first in firsts
            for second in seconds
            if first.landmarks != second.landmarks
            and (shared := first.members & second.members) not in (first.members, second.members)
        ]


def _matters(clause: Clause, described: int) -> bool:
    """Whether each condition of the clause rules out some object that fits the description."""
    chosen = described & clause.members
    return described & clause.loosened[0] != chosen and described & clause.loosened[-1] != chosen
