"""What the numbers of objects in phrases.lark mean: "three", "at least two", "half"."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import reduce

from vsa_language.grammar.objects import PAIRING, size_of
from vsa_language.grammar.predicates import Predicates, sum_of
from vsa_language.grammar.sets import Node, apply, source, walk

Quantity = Callable[[Node, Node], Node]  # whether a part of a whole is that many
Amount = int | Fraction  # a number of objects, or a share of the whole
HALF = Fraction(1, 2)


def literal(number: int) -> Node:
    return apply("number", argument=str(number))


def _times(factor: int, number: Node) -> Node:
    return reduce(lambda total, term: apply("add", total, term), [number] * factor)


def _negated(quantity: Quantity) -> Quantity:
    return lambda part, whole: apply("negate", quantity(part, whole))


class Quantities(Predicates):
    def literal(self, number: int) -> Node:
        return literal(number)

    def half(self) -> Fraction:
        return HALF

    def exactly(self, number: Amount = 1) -> Quantity:
        def compare(part: Node, whole: Node) -> Node:
            # "Are there two objects of one color?" is true of two such pairs as well.
            is_pairs = part.operation in ("varieties", "distinct")
            is_alike = not is_pairs and any(node.operation in PAIRING for node in walk(part))
            quantity = self.at_least(number) if is_alike else self._compare("equal_count", number)
            return quantity(part, whole)

        return compare

    def none(self) -> Quantity:
        return _negated(self.at_least(1))

    def even(self) -> Quantity:
        return lambda part, whole: apply("even", size_of(part))

    def uneven(self) -> Quantity:
        return _negated(self.even())

    def more_than(self, number: Amount = HALF) -> Quantity:
        return self._compare("greater_than", number)

    def fewer_than(self, number: Amount) -> Quantity:
        return self._compare("less_than", number)

    def at_least(self, number: Amount) -> Quantity:
        if number == 1:
            return lambda part, whole: apply("exist", part)
        return _negated(self.fewer_than(number))

    def at_most(self, number: Amount) -> Quantity:
        return _negated(self.more_than(number))

    def more_than_one(self) -> Quantity:
        return self.more_than(1)

    def within(self, least: int, most: int) -> Quantity:
        low, high = self.at_least(least), self.at_most(most)
        return lambda part, whole: apply("both", low(part, whole), high(part, whole))

    def _compare(self, operation: str, number: Amount) -> Quantity:
        def compare(part: Node, whole: Node) -> Node:
            count = self._size(part)
            if isinstance(number, Fraction):
                sides = _times(number.denominator, count), _times(number.numerator, size_of(whole))
                return apply(operation, *sides)
            return apply(operation, count, literal(number))

        return compare

    def _size(self, part: Node) -> Node:
        """Two red things and two blue ones are not "four things of the same color"."""
        match source(part):
            case Node("matching", attribute):
                return apply("most_alike", part, sum_of((attribute,)))
            case Node("matching_in", _, (_, attributes)):
                return apply("most_alike", part, attributes)
            case Node("identical"):
                return apply("most_alike", part, sum_of(self.vocabulary.attributes))
        return size_of(part)
