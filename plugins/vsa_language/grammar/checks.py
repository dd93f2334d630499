"""What the questions of questions.lark mean whose answer is yes or no."""

from __future__ import annotations

from typing import Any

from vsa import UserError
from vsa_language.grammar import english
from vsa_language.grammar.nouns import of_type
from vsa_language.grammar.objects import EVERYTHING, Link, Objects, size_of, the
from vsa_language.grammar.quantities import Quantity
from vsa_language.grammar.queries import all_of, apart_from
from vsa_language.grammar.sets import (
    IT,
    SCENE,
    SELF,
    Node,
    apply,
    concepts,
    mentions,
    restrict,
    sides_of,
    source,
    substitute,
)
from vsa_language.grammar.tallies import Tallies

Attributes = tuple[str, ...]


def _equally_many(first: Node, second: Node) -> Node:
    return apply("equal_count", size_of(first), size_of(second))


def _compared(operation: str, first: Node, second: Node) -> Node:
    if first.operation == second.operation == "count" and source(second.inputs[0]) is SCENE:
        second = size_of(apart_from(first.inputs[0], second.inputs[0]))
    return apply(operation, first, second)


class Checks(Tallies):
    # Whether there are any, or so many

    def exist(self, *parts: Objects) -> Node:
        return apply("exist", self._objects(parts).set)

    def both_exist(self, first: Objects, second: Objects) -> Node:
        if first.text in english.GENERIC_NOUNS:  # "a thing that is small and a cube" is one thing
            self.doubts.append(f"It is not clear whether {second.text!r} is another {first.text}.")
        return all_of([self.exist(first), self.exist(second)])

    def both_kinds_exist(self, first: Objects, second: Objects) -> Node:
        return self.both_exist(self._with_noun_of(first, second), second)

    def each_exists(self, *kinds: Objects) -> Node:
        return all_of([self.exist(objects) for objects in kinds])

    def all_true(self, *truths: Node) -> Node:
        return all_of(truths)

    def some_alike(self, first: Objects, second: Objects, attributes: Attributes) -> Node:
        """ "Are a cube and a ball the same color?"."""
        if len(attributes) > 1:
            self.doubts.append("Two unnamed objects can be compared in one attribute only.")
        return self.exist(self._with_noun_of(first, second), self.same(attributes, second))

    def owns(self, owner: Objects, *parts: Any) -> Node:
        """ "Does white have two rooks?"."""
        *quantity, objects = parts
        owned = objects.described(owner)
        return self.so_many(quantity[0], owned) if quantity else self.exist(owned)

    def has_so_many(self, subject: Objects, quantity: Quantity, objects: Objects) -> Node:
        """ "Does the cube have two balls behind it?"."""
        if not mentions(objects.set, IT):
            raise UserError(f"An object cannot have {objects.text!r}.")
        return substitute(self.so_many(quantity, objects), IT, subject.set)

    def absent(self, objects: Objects) -> Node:
        return apply("negate", self.exist(objects))

    def so_many(self, quantity: Quantity, objects: Objects) -> Node:
        if objects.text.endswith(("pair", "pairs")):
            return self.so_many_kinds(quantity, self.count_pairs(objects))
        return quantity(objects.set, SCENE)

    def so_many_alike(self, quantity: Quantity, attributes: Attributes) -> Node:
        return self.so_many(quantity, EVERYTHING.described(self.same(attributes)))

    def so_many_kinds(self, quantity: Quantity, count: Node) -> Node:
        return quantity(count.inputs[0], SCENE)

    def so_many_hold(self, quantity: Quantity, subject: Objects, predicate: Objects) -> Node:
        subject = subject.as_set(subject.set)
        return quantity(subject.described(predicate).set, subject.set)

    def nothing_but(self, objects: Objects) -> Node:
        return self.all_hold(EVERYTHING, objects)

    # Counts against each other

    def greater_than(self, first: Node, second: Node) -> Node:
        return _compared("greater_than", first, second)

    def less_than(self, first: Node, second: Node) -> Node:
        return _compared("less_than", first, second)

    def equal_count(self, first: Node, second: Node) -> Node:
        return _compared("equal_count", first, second)

    def compare_amounts(self, first: Node, comparative: Link, second: Node) -> Node:
        is_more = comparative.argument in ("large", "tall", "above")
        return (self.greater_than if is_more else self.less_than)(first, second)

    def more_objects(self, first: Objects, second: Objects) -> Node:
        return self.greater_than(*self._counts(first, second))

    def fewer_objects(self, first: Objects, second: Objects) -> Node:
        return self.less_than(*self._counts(first, second))

    def as_many_objects(self, first: Objects, second: Objects) -> Node:
        return self.equal_count(*self._counts(first, second))

    def all_as_many(self, first: Objects, *others: Objects) -> Node:
        return all_of([self.as_many_objects(first, other) for other in others])

    def no_fewer_objects(self, first: Objects, second: Objects) -> Node:
        return apply("negate", self.fewer_objects(first, second))

    def owns_more(self, owner: Objects, objects: Objects, rival: Objects) -> Node:
        return self.more_hold(objects, owner, rival)

    def twice_as_many(self, first: Objects, second: Objects) -> Node:
        double, single = self._counts(first, second)
        return self.equal_count(double, self.add(single, single))

    def more_hold(self, subject: Objects, first: Objects, second: Objects) -> Node:
        if second.pickers and not first.pickers:  # "left of the cube than to the right"
            self.doubts.append("Name the landmark on both sides of 'than'.")
        return self.more_objects(subject.described(first), subject.described(second))

    # Attributes against each other

    def alike(self, first: Objects, attributes: Attributes, second: Objects) -> Node:
        if first.plural and second.plural:
            return self.pair_alike(first, second, attributes)
        if first.plural or second.plural:
            return self.holds(first, self.same(attributes, second))
        objects = the(first), the(second)
        return all_of([apply("equal", *objects, argument=name) for name in attributes])

    def alike_in_either(self, first: Objects, one: str, other: str, second: Objects) -> Node:
        unlike = [apply("negate", self.alike(first, (name,), second)) for name in (one, other)]
        return apply("negate", all_of(unlike))

    def owners_alike(self, first: Objects, one: str, second: Objects, other: str = "") -> Node:
        """ "Is the cube's color the same as the ball's?"."""
        return self.both_attributes_alike((one,), first, (other or one,), second)

    def has_value(self, value: Node, subject: Objects) -> Node:
        return self.holds(subject, self.having_value(value.argument, value))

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
        return all_of([apply("uniform", objects.set, argument=name) for name in attributes])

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

    # A predicate of given objects

    def holds(self, subject: Objects, predicate: Objects) -> Node:
        if not subject.every and (choice := self._offered(subject, predicate)):
            return choice
        if subject.is_one and len(sides := sides_of(subject.base)) == 2:
            # "Is the red or blue ball larger?"
            return self.which_holds(Objects(sides[0]), Objects(sides[1]), predicate)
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
        if predicate.set == apply("odd", SELF):  # "are they all different?"
            if subject.text == f"{english.SHAPE}s" and self._attribute(english.SHAPE):
                return self.all_differ(subject, (english.SHAPE,))
            return _equally_many(apply("varieties", subject.set), subject.set)
        fitting = substitute(predicate._replace(plural=True).set, SELF, subject.set)
        return _equally_many(restrict(fitting, subject.set), subject.set)

    def fails(self, subject: Objects, predicate: Objects) -> Node:
        return self.holds(subject, self.negation(predicate))

    def holds_of_most(self, subject: Objects, predicate: Objects) -> Node:
        choice = self._offered(subject, predicate)
        return choice or self.so_many_hold(self.more_than(), subject, predicate)

    def more_of_which(self, subject: Objects, predicate: Objects) -> Node:
        """ "Are more cubes red or blue?"."""
        if not (choice := self._offered(subject._replace(plural=True), predicate)):
            raise UserError("The word 'more' needs 'than' or 'or'.")
        return choice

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

    def is_frequent(
        self, named: Objects, frequency: Link, attribute: str, among: Objects = EVERYTHING
    ) -> Node:
        *others, word = concepts(named.set) or [""]
        found = apply(frequency.operation, among.set, argument=attribute)
        if others or not word:
            return self.has_value(found, self.the_group(named))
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
