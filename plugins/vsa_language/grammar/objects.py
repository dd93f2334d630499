"""What the parts of a sentence mean, until the question around them is known."""

from __future__ import annotations

from enum import Enum, auto
from functools import reduce
from typing import NamedTuple

from vsa_language.grammar.sets import (
    SCENE,
    SELF,
    Node,
    apply,
    mentions,
    restrict,
    substitute,
    without,
)


class Head(Enum):
    """The noun of a phrase."""

    NONE = auto()  # "red"
    GENERIC = auto()  # "red things"
    KIND = auto()  # "red cubes"


class Link(NamedTuple):
    """A preposition: the operation that finds objects from a landmark."""

    operation: str
    argument: str = ""


class Picker(NamedTuple):
    """Words that single out one object of a set: "leftmost", "in the middle", "nearest to it"."""

    node: Node  # the object, picked from SELF
    region: Node | None = None  # what the words mean of several objects: "cubes on the left"
    loose: bool = False  # they mean the region unless "the" asks for one object
    rank: int = 1  # 2 for "second largest"
    is_distance: bool = False  # "nearest", which does not say to what

    @property
    def is_side(self) -> bool:
        return self.region is not None and self.region.operation == "region"

    def pick(self, objects: Node) -> Node:
        return substitute(self.node, SELF, self.remainder(objects, self.rank - 1))

    def remainder(self, objects: Node, taken: int) -> Node:
        """`objects` without the first `taken` that it would pick."""
        for _ in range(taken):
            objects = without(objects, substitute(self.node, SELF, objects))
        return objects


class Objects(NamedTuple):
    """A noun phrase or a predicate."""

    base: Node  # before `pickers`
    plural: bool = False
    text: str = ""  # of its first NOUN or ADJECTIVE
    head: Head = Head.GENERIC
    pickers: tuple[Picker, ...] = ()
    definite: bool = False  # "the cube" and "all cubes", but not "a cube"
    every: bool = False  # it says "all"
    mostly: bool = False  # it says "most of"
    sole: bool = False  # it says "the only"

    @property
    def set(self) -> Node:
        """The objects that it stands for."""

        def narrow(objects: Node, picker: Picker) -> Node:
            if picker.region and picker.rank == 1 and (picker.loose or self.plural):
                return restrict(picker.region, objects)
            return picker.pick(objects)

        return reduce(narrow, self.pickers, self.base)

    @property
    def is_one(self) -> bool:
        return self.definite and not self.plural

    def as_set(self, objects: Node) -> Objects:
        return self._replace(base=objects, pickers=())

    def described(self, other: Objects) -> Objects:
        """Those of them that `other` holds of."""
        base = restrict(self.base, other.base)
        if mentions(other.base, SELF) and not mentions(self.base, SELF):
            base = substitute(other.base, SELF, self.base)
            if other.base.inputs[:1] != (SELF,) or other.base.operation not in _SUBSETS:
                base = restrict(self.base, base)
        return self._replace(base=base, pickers=self.pickers + other.pickers)


EVERYTHING = Objects(SCENE)
PAIRING = ("matching", "matching_in", "identical")
_SUBSETS = (*PAIRING, "odd")  # they give only members of their input


def the(objects: Objects) -> Node:
    return apply("unique", objects.set)


def size_of(objects: Node) -> Node:
    return apply("count", objects)
