"""Questions about how often concepts occur: "the most common color", "two of each shape"."""

from __future__ import annotations

from typing import Any, NamedTuple

from vsa import UserError
from vsa_language.grammar.inversions import Inversions
from vsa_language.grammar.nouns import of_type
from vsa_language.grammar.objects import Head, Link, Objects, size_of
from vsa_language.grammar.predicates import sum_of
from vsa_language.grammar.quantities import Quantity, literal
from vsa_language.grammar.queries import all_of
from vsa_language.grammar.sets import SCENE, Node, apply, without


class MoreThan(NamedTuple):
    times: int


def _having(frequency: str, attribute: str) -> Node:
    return apply("having", SCENE, apply(frequency, SCENE, argument=attribute))


class Tallies(Inversions):
    def commonest(self) -> Link:
        return Link("commonest")

    def rarest(self) -> Link:
        return Link("rarest")

    def once(self) -> int:
        return 1

    def twice(self) -> int:
        return 2

    def oftener(self, times: int) -> MoreThan:
        return MoreThan(times)

    def more_than_once(self) -> MoreThan:
        return MoreThan(1)

    def such_things(self, adjective: Objects) -> Objects:
        """ "The most common shiny color" is that of the shiny things."""
        return adjective._replace(head=Head.GENERIC)

    def frequent(self, *parts: Any) -> Node:
        (frequency,), objects = of_type(Link, parts), self._objects(parts)
        for bare in (part for part in of_type(Objects, parts) if part.head is Head.NONE):
            self.doubts.append(f"Objects cannot be compared in how {bare.text} they are.")
        return apply(frequency.operation, objects.set, argument=self._asked(parts))

    def tallied(self, *parts: Any) -> Node:
        objects, attribute = self._objects(parts).set, self._asked(parts)
        if of_type(MoreThan, parts):  # the question takes it that only one concept does
            return apply("commonest", objects, argument=attribute)
        (number,) = of_type(int, parts)
        return apply("tallied", objects, literal(number), argument=attribute)

    def count_tallied(self, attribute: str, times: int | MoreThan) -> Node:
        repeated = apply("matching", SCENE, argument=attribute)
        if times not in (1, MoreThan(1)):
            raise UserError("Only concepts that occur once, or more than once, can be counted.")
        objects = without(SCENE, repeated) if times == 1 else repeated
        return size_of(apply("distinct", objects, argument=attribute))

    def any_repeated(self, attribute: str) -> Node:
        return apply("exist", apply("matching", SCENE, argument=attribute))

    def so_many_of_each(self, quantity: Quantity, attribute: str) -> Node:
        """Of each concept that the scene has: what holds of both ends holds in between."""
        ends = (_having(frequency, attribute) for frequency in ("commonest", "rarest"))
        return all_of([quantity(objects, SCENE) for objects in ends])

    def as_many_of_each(self, attribute: str) -> Node:
        ends = (_having(frequency, attribute) for frequency in ("commonest", "rarest"))
        return apply("equal_count", *map(size_of, ends))

    def outnumber_each(self, objects: Objects, rivals: str | Objects | None = None) -> Node:
        """ "Are there more red things than any other color?"."""
        attribute = rivals if isinstance(rivals, str) else self._kind()
        is_plain = isinstance(rivals, str) or (
            objects.head is Head.KIND
            and " " not in objects.text
            and self._objects((rivals,)).set is SCENE
        )
        if not is_plain or not attribute:
            self.doubts.append("Name the attribute, as in 'than any other color'.")
        attributes = sum_of((attribute or self.vocabulary.attributes[0],))
        largest = apply("most_alike", without(SCENE, objects.set), attributes)
        return apply("greater_than", size_of(objects.set), largest)
