"""What the questions of questions.lark mean whose answer is yes or no."""

from __future__ import annotations

from typing import Any

from vsa_language.grammar import english
from vsa_language.grammar.nouns import of_type
from vsa_language.grammar.objects import EVERYTHING, Link, Objects, size_of, the
from vsa_language.grammar.quantities import Quantity
from vsa_language.grammar.queries import Queries, all_of
from vsa_language.grammar.sets import (
    SCENE,
    SELF,
    Node,
    apply,
    concepts,
    restrict,
    sides_of,
    source,
    substitute,
    without,
)

Attributes = tuple[str, ...]


def _equally_many(first: Node, second: Node) -> Node:
    return apply("equal_count", size_of(first), size_of(second))


class Checks(Queries):
    # Whether there are any, or so many

    def exist(self, *parts: Objects) -> Node:
        return apply("exist", self._objects(parts).set)

    def both_exist(self, first: Objects, second: Objects) -> Node:
        if first.text in english.GENERIC_NOUNS:  # "a thing that is small and a cube" is one thing
            self.doubts.append(f"It is not clear whether {second.text!r} is another {first.text}.")
        return all_of([self.exist(first), self.exist(second)])

    def absent(self, objects: Objects) -> Node:
        return apply("negate", self.exist(objects))

    def so_many(self, quantity: Quantity, objects: Objects) -> Node:
        if objects.text.endswith(("pair", "pairs")):
            return self.so_many_kinds(quantity, self.count_pairs(objects))
        return quantity(objects.set, SCENE)

    def so_many_kinds(self, quantity: Quantity, count: Node) -> Node:
        return quantity(count.inputs[0], SCENE)

    def so_many_hold(self, quantity: Quantity, subject: Objects, predicate: Objects) -> Node:
        subject = subject.as_set(subject.set)
        return quantity(subject.described(predicate).set, subject.set)

    def nothing_but(self, objects: Objects) -> Node:
        return self.all_hold(EVERYTHING, objects)

    # Counts against each other

    def greater_than(self, first: Node, second: Node) -> Node:
        return apply("greater_than", first, second)

    def less_than(self, first: Node, second: Node) -> Node:
        return apply("less_than", first, second)

    def equal_count(self, first: Node, second: Node) -> Node:
        return apply("equal_count", first, second)

    def compare_amounts(self, first: Node, comparative: Link, second: Node) -> Node:
        is_more = comparative.argument in ("large", "tall")
        return (self.greater_than if is_more else self.less_than)(first, second)

    def more_objects(self, first: Objects, second: Objects) -> Node:
        return self.greater_than(*self._counts(first, second))

    def fewer_objects(self, first: Objects, second: Objects) -> Node:
        return self.less_than(*self._counts(first, second))

    def as_many_objects(self, first: Objects, second: Objects) -> Node:
        return self.equal_count(*self._counts(first, second))

    def twice_as_many(self, first: Objects, second: Objects) -> Node:
        double, single = self._counts(first, second)
        return self.equal_count(double, self.add(single, single))

    def more_hold(self, subject: Objects, first: Objects, second: Objects) -> Node:
        return self.more_objects(subject.described(first), subject.described(second))

    # Attributes against each other

    def alike(self, first: Objects, attributes: Attributes, second: Objects) -> Node:
        if first.plural and second.plural:
            return self.pair_alike(first, second, attributes)
        if first.plural or second.plural:
            return self.holds(first, self.same(attributes, second))
        objects = the(first), the(second)
        return all_of([apply("equal", *objects, argument=name) for name in attributes])

    def pair_alike(self, first: Objects, second: Objects, attributes: Attributes) -> Node:
        if first.plural or second.plural:
            return self.all_alike(self.together(first, second), attributes)
        return self.alike(first, attributes, second)

    def attributes_alike(self, attributes: Attributes, first: Objects, second: Objects) -> Node:
        return self.alike(first, attributes, second)

    def both_attributes_alike(
        self, one: Attributes, first: Objects, other: Attributes, second: Objects
    ) -> Node:
        if one != other:
            self.doubts.append(f"The word {other[0]!r} cannot be compared with {one[0]!r}.")
        return self.alike(first, one, second)

    def its_attribute_alike(self, attributes: Attributes, other: Objects) -> Node:
        return self.alike(self.pronoun(), attributes, other)

    def all_alike(self, objects: Objects, attributes: Attributes) -> Node:
        if not objects.plural:
            self.doubts.append("The word 'same' needs several objects, or 'as' and another one.")
        return all_of([self._is_uniform(objects.set, name) for name in attributes])

    def not_all_alike(self, objects: Objects, attributes: Attributes) -> Node:
        return apply("negate", self.all_alike(objects, attributes))

    def attributes_all_alike(self, attributes: Attributes, objects: Objects) -> Node:
        return self.all_alike(objects, attributes)

    def all_differ(self, objects: Objects, attributes: Attributes) -> Node:
        """ "Are the cubes different colors?" asks whether they are not all one color."""
        if not objects.every:
            return self.not_all_alike(objects, attributes)
        kinds = [apply("distinct", objects.set, argument=name) for name in attributes]
        return all_of([_equally_many(distinct, objects.set) for distinct in kinds])

    def _is_uniform(self, objects: Node, attribute: str) -> Node:
        if self.extended or not self.vocabulary.relations:
            return apply("uniform", objects, argument=attribute)
        # In basic operations: all the others are like one, which any relation serves to pick.
        one = apply("most", objects, argument=self.vocabulary.relations[0])
        alike = restrict(objects, apply("same", apply("unique", one), argument=attribute))
        return _equally_many(alike, without(objects, one))

    # A predicate of given objects

    def holds(self, subject: Objects, predicate: Objects) -> Node:
        if not subject.every and (choice := self._offered(subject, predicate)):
            return choice
        if subject.plural:
            return self.all_hold(subject, predicate)
        fitting = substitute(predicate.set, SELF, SCENE)
        if predicate.sole:
            is_one_of = self.holds(subject, predicate._replace(sole=False))
            return all_of([is_one_of, self.exactly(1)(fitting, SCENE)])
        if fitting.operation == "filter" and fitting.inputs[0] is SCENE:
            return apply("has", the(subject), argument=fitting.argument)
        return apply("given", the(subject), apply("exist", restrict(subject.set, fitting)))

    def all_hold(self, subject: Objects, predicate: Objects) -> Node:
        if predicate.set == apply("identical", SELF):  # two pairs of twins are not all alike
            return self.at_most(1)(apply("varieties", subject.set), SCENE)
        fitting = substitute(predicate._replace(plural=True).set, SELF, subject.set)
        return _equally_many(restrict(fitting, subject.set), subject.set)

    def fails(self, subject: Objects, predicate: Objects) -> Node:
        return self.holds(subject, self.negation(predicate))

    def holds_of_most(self, subject: Objects, predicate: Objects) -> Node:
        choice = self._offered(subject, predicate)
        return choice or self.so_many_hold(self.more_than(), subject, predicate)

    def nearer_to(self, subject: Objects, operation: str, first: Objects, second: Objects) -> Node:
        """ "Is the cube closer to the ball than to the cone?"."""
        nearest = self.nearest(operation, subject).pick(self.either(first, second).set)
        return apply("exist", restrict(first.set, nearest))

    def nearer_than(self, first: Objects, operation: str, to: Objects, second: Objects) -> Node:
        """ "Is the cube closer to the ball than the cone is?"."""
        return self.nearer_to(to, operation, first, second)

    def attribute_is(self, *parts: Any) -> Node:
        """ "Is the color of the cube red?"."""
        *subject, predicate = of_type(Objects, parts)
        return self.holds(subject[0] if subject else self.pronoun(), predicate)

    def is_attribute(self, named: Objects, attribute: str, subject: Objects) -> Node:
        return self.holds(subject, named)

    def frequent_is(self, frequency: Link, attribute: str, named: Objects) -> Node:
        return self.is_frequent(named, frequency, attribute)

    def is_frequent(self, named: Objects, frequency: Link, attribute: str) -> Node:
        *others, word = concepts(named.set) or [""]
        if others or not word:
            return self.holds(self.the_group(named), self.having_frequent(frequency, attribute))
        found = apply(frequency.operation, SCENE, argument=attribute)
        return apply("same_concept", apply("concept", argument=word), found)

    def _offered(self, subject: Objects, predicate: Objects) -> Node | None:
        """To "is the cube red or blue?" nobody wants the answer "yes"."""
        alternatives = sides_of(source(predicate.base))
        if len(alternatives) == 1:
            return None
        if not all(map(concepts, alternatives)):
            self.doubts.append("The word 'or' offers a choice of answers: ask about each.")
            return None
        if subject.plural:
            return self.most_of(*(subject.described(Objects(node)) for node in alternatives))
        one = the(subject)
        truths = [
            all_of([apply("has", one, argument=c) for c in concepts(a)]) for a in alternatives
        ]
        return self._choose(alternatives, truths)
