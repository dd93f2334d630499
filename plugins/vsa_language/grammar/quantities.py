"""What the numbers of objects in phrases.lark mean: "three", "at least two", "half"."""

from __future__ import annotations

from collections.abc import Callable

from vsa_language.grammar.objects import PAIRING, size_of
from vsa_language.grammar.predicates import Predicates, sum_of
from vsa_language.grammar.sets import Node, apply, source, walk

Quantity = Callable[[Node, Node], Node]  # whether a part of a whole is that many
HALF = -1  # stands beside the numbers


def literal(number: int) -> Node:
    return apply("number", argument=str(number))


def _negated(quantity: Quantity) -> Quantity:
    return lambda part, whole: apply("negate", quantity(part, whole))


class Quantities(Predicates):
    def literal(self, number: int) -> Node:
        return literal(number)

    def half(self) -> int:
        return HALF

    def exactly(self, number: int = 1) -> Quantity:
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

    def more_than(self, number: int = HALF) -> Quantity:
        return self._compare("greater_than", number)

    def fewer_than(self, number: int) -> Quantity:
        return self._compare("less_than", number)

    def at_least(self, number: int) -> Quantity:
        if number == 1:
            return lambda part, whole: apply("exist", part)
        return _negated(self.fewer_than(number))

    def at_most(self, number: int) -> Quantity:
        return _negated(self.more_than(number))

    def _compare(self, operation: str, number: int) -> Quantity:
        def compare(part: Node, whole: Node) -> Node:
            count = self._size(part)
            if number == HALF:
                return apply(operation, apply("add", count, count), size_of(whole))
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
