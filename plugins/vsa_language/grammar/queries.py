"""What the questions of questions.lark mean whose answer is a concept or a number."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import Any

from vsa import UserError
from vsa_language.grammar import english
from vsa_language.grammar.nouns import of_type
from vsa_language.grammar.objects import Head, Link, Objects, size_of, the
from vsa_language.grammar.quantities import Quantities
from vsa_language.grammar.sets import (
    SCENE,
    SELF,
    Node,
    apply,
    concepts,
    restrict,
    sides_of,
    without,
)


class Queries(Quantities):
    # A concept

    def attribute_of(self, attribute: str, objects: Objects) -> Node:
        if attribute not in self.vocabulary.attributes:
            known = ", ".join(self.vocabulary.attributes)
            raise UserError(f"The question asks for {attribute!r}. Known attributes: {known}.")
        if objects.plural:
            answer = apply("commonest", objects.set, argument=attribute)
            assumed = apply("uniform", objects.set, argument=attribute)
            return answer if objects.mostly else apply("given", assumed, answer)
        return apply("query", the(objects), argument=attribute)

    def unmarked_attribute(self, attribute: str, objects: Objects) -> Node:
        if objects.plural and attribute in english.COUNTS:
            raise UserError(f"The {attribute} of several objects is a count.")
        return self.attribute_of(attribute, objects)

    def object_attribute(self, objects: Objects, attribute: str) -> Node:
        return self.attribute_of(attribute, objects)

    def described_attribute(self, noun: Objects, attribute: str, clause: Objects) -> Node:
        return self.attribute_of(attribute, self.the_group(noun.described(clause)))

    def two_attributes(self, first: str, second: str, objects: Objects) -> Node:
        raise UserError(f"A question has one answer. Ask for {first} and {second} separately.")

    def its_attribute(self, attribute: str) -> Node:
        return self.attribute_of(attribute, self.pronoun())

    def material_of(self, objects: Objects) -> Node:
        return self.attribute_of(english.MADE_OF, objects)

    def material_of_one(self, noun: Objects, predicate: Objects) -> Node:
        return self.described_attribute(noun, english.MADE_OF, predicate)

    def degree_of(self, adjective: Objects, objects: Objects) -> Node:
        return self.attribute_of(english.DEGREES.get(adjective.text, adjective.text), objects)

    def attribute_of_what(self, attribute: str, *parts: Objects) -> Node:
        """ "What color cube is behind the ball?", "Which shape is on the left?"."""
        *noun, predicate = parts
        if not noun and predicate.base.operation == "union" and not predicate.pickers:
            raise UserError("The word 'or' needs an object to be said of.")
        if (
            not noun
            and predicate.set == apply("odd", SELF)
            and attribute in self.vocabulary.attributes
        ):
            return apply("rarest", SCENE, argument=attribute)  # "which color is unlike the others?"
        return self.attribute_of(attribute, self._the_one_that(noun, predicate))

    def attribute_of_such(self, adjective: Objects, attribute: str, predicate: Objects) -> Node:
        """ "What shiny color is behind the cube?"."""
        return self.attribute_of_what(attribute, adjective, predicate)

    def shared_by(self, attribute: str, first: Objects, second: Objects | None = None) -> Node:
        """ "What color is shared by a cube and two balls?"."""
        first = self._with_noun_of(first, second) if second else first
        sharing = first.described(self.same((attribute,), second)) if second else first
        return self.attribute_of(attribute, self.most_of_them(sharing))

    def count_on(self, counted: Objects, holder: Objects) -> Node:
        """ "How many ovals are on the card?" asks for a concept of the card."""
        if not (attribute := self._attribute(*english.COUNTS)):
            raise UserError("The parts of an object cannot be counted.")
        return self.attribute_of(attribute, holder)

    def what_is(self, objects: Objects) -> Node:
        return self.attribute_of(self._telling(objects), objects)

    def what_kind(self, noun: Objects, objects: Objects) -> Node:
        return self.attribute_of(self._telling(noun), objects)

    def which(self, *parts: Objects | int) -> Node:
        *noun, predicate = of_type(Objects, parts)
        return self.what_is(self._the_one_that(noun, predicate))

    def in_common(self, objects: Objects) -> Node:
        word = apply("common", objects.set)
        for named in concepts(objects.set):
            word = apply("besides", word, argument=named)
        return word

    def _the_one_that(self, noun: Sequence[Objects], predicate: Objects) -> Objects:
        subject = noun[0].as_set(noun[0].set) if noun else self._unnamed()
        described = subject.described(predicate)
        is_one = any(not picker.loose for picker in predicate.pickers) or not subject.plural
        return self.the_group(described._replace(plural=not is_one))

    def _asked(self, parts: tuple[Any, ...]) -> str:
        return (of_type(str, parts) or [self._telling(self._objects(parts))])[0]

    def _telling(self, objects: Objects) -> str:
        """The attribute that says which object it is: its kind, unless the question says that."""
        mark = self._attribute(*english.MARKS) if objects.head is Head.KIND else None
        if not (attribute := mark or self._kind()):
            attribute, known = self.vocabulary.attributes[0], ", ".join(self.vocabulary.attributes)
            self.doubts.append(f"The question does not say which attribute it asks for: {known}.")
        return attribute

    # A choice

    def most_of(self, *alternatives: Objects) -> Node:
        return self._by_count("greater_than", alternatives)

    def most_of_there(self, *parts: Objects) -> Node:
        """In "more cubes or balls behind the cone", both are behind it."""
        *alternatives, place = parts
        each = (side for one in self._with_one_noun(alternatives) for side in sides_of(one.set))
        return self.most_of(*(Objects(side, plural=True).described(place) for side in each))

    def fewest_of(self, *alternatives: Objects) -> Node:
        return self._by_count("less_than", alternatives)

    def frequent_of(self, *parts: Any) -> Node:
        (frequency,) = of_type(Link, parts)
        choose = self.most_of if frequency.operation == "commonest" else self.fewest_of
        return choose(*parts[parts.index(frequency) + 1 :])

    def frequent_among(
        self, attribute: str, frequency: Link, noun: Objects, *parts: Objects
    ) -> Node:
        """ "Which color has more cubes, red or blue?"."""
        sides = (side for alternative in parts for side in sides_of(alternative.set))
        return self.frequent_of(frequency, *(noun.described(Objects(side)) for side in sides))

    def attribute_among(self, attribute: str, subject: Objects, *offered: Objects) -> Node:
        """ "What color is the cube, red or blue?" may well be answered "green"."""
        return self.attribute_of(attribute, subject)

    def which_of(self, *parts: Any) -> Node:
        """ "Which is larger, the cube or the ball?"."""
        *_, predicate, first, second = parts
        return self.which_holds(first, second, predicate)

    def which_holds(self, first: Objects, second: Objects, predicate: Objects) -> Node:
        both = self.either(first, second)._replace(definite=False)
        fitting = self.the_group(both.described(predicate)).set
        alternatives = first.set, second.set
        return self._choose(
            alternatives, [apply("exist", restrict(a, fitting)) for a in alternatives]
        )

    def nearer_which(self, subject: Objects, operation: str, *landmarks: Objects) -> Node:
        """ "Is the cube closer to the ball or the cone?"."""
        first, second = landmarks
        return self.which_holds(first, second, self.picked(self.nearest(operation, subject)))

    def nearer_which_kind(self, subject: Objects, operation: str, *parts: Objects) -> Node:
        """ "Is the cube closer to the red or blue ball?"."""
        first, second = parts
        return self.nearer_which(subject, operation, self._with_noun_of(first, second), second)

    def _by_count(self, comparison: str, alternatives: Sequence[Objects]) -> Node:
        whole = [objects.set for objects in self._with_one_noun(alternatives)]
        sets = [alternative for node in whole for alternative in sides_of(node)]
        counts = [size_of(objects) for objects in sets]
        wins = [
            all_of([apply(comparison, count, other) for other in counts if other is not count])
            for count in counts
        ]
        return self._choose(sets, wins)

    def _with_one_noun(self, alternatives: Sequence[Objects]) -> list[Objects]:
        """Both "red or blue cubes" and "red cubes or blue" speak of cubes only."""
        named = alternatives[0 if alternatives[-1].head is Head.NONE else -1]
        return [self._with_noun_of(objects, named) for objects in alternatives]

    def _choose(self, alternatives: Sequence[Node], truths: Sequence[Node]) -> Node:
        """The answer is a concept that only one alternative names: its noun, if it can be."""
        named, options = [concepts(alternative) for alternative in alternatives], []
        for words, truth in zip(named, truths, strict=True):
            own = [word for word in words if sum(word in others for others in named) == 1]
            if not own:
                raise UserError("Each side of 'or' needs a concept of its own, to be the answer.")
            options.append(apply("option", truth, argument=own[-1]))
        return reduce(lambda first, second: apply("either", first, second), options)

    # A number

    def count(self, *parts: Objects) -> Node:
        counted = self._objects(parts)
        if self._is_drawn_on_one(counted):
            return self.count_on(counted, self.the_group(counted._replace(plural=False)))
        if counted.set is SCENE and counted.text == f"{english.SHAPE}s":
            self.doubts.append(
                f"The word {counted.text!r} may mean kinds or objects. Say 'objects', or "
                f"'different {counted.text}'."
            )
            if self._attribute(english.SHAPE):
                return self.count_kinds(english.SHAPE)
        if counted.text.endswith("pairs"):
            return self.count_pairs(counted)
        return size_of(counted.set)

    def count_unnamed(self, *parts: Objects) -> Node:
        return self.count(self._unnamed(), *parts)

    def count_term(self, counted: Objects) -> Node:
        """ "The difference between the cube and the ball" is no number."""
        if not counted.plural and counted.head is not Head.NONE:
            self.doubts.append(f"Say 'the number of' before {counted.text!r}, if that is meant.")
        return self.count(counted)

    def _is_drawn_on_one(self, counted: Objects) -> bool:
        """To a model of single cards that knows their number, "how many ovals?" asks for that."""
        is_motif = counted.head is Head.KIND or counted.text.endswith(f"{english.SHAPE}s")
        is_numbered = any(word.isdecimal() for word in concepts(counted.set))
        knows_number = self._attribute(*english.COUNTS) and not self.vocabulary.relations
        return bool(knows_number) and is_motif and not is_numbered

    def count_pairs(self, objects: Objects) -> Node:
        """Three objects that match are one pair."""
        if (paired := objects.set).operation == "matching":
            return size_of(apply("distinct", paired, argument=paired.argument))
        if paired.operation != "identical":
            self.doubts.append("The question does not say what the objects of a pair share.")
            paired = apply("identical", paired)
        return size_of(apply("varieties", paired))

    def count_kinds(self, *parts: Objects | str) -> Node:
        objects = self._objects(parts)
        if not of_type(str, parts) and objects.head is Head.KIND:
            self.doubts.append(f"The question does not say how the {objects.text} differ.")
        return size_of(apply("distinct", objects.set, argument=self._asked(parts)))

    def count_various(self, objects: Objects) -> Node:
        self.doubts.append(f"The question does not say how the {objects.text} differ.")
        return self.count_kinds(objects)

    def add(self, first: Node, second: Node) -> Node:
        return apply("add", first, second)

    def subtract(self, first: Node, second: Node) -> Node:
        return apply("subtract", first, second)

    def taken_from(self, first: Node, second: Node) -> Node:
        return self.subtract(second, first)

    def gap(self, first: Node, second: Node) -> Node:
        return apply("gap", first, second)

    def surplus(self, first: Objects, second: Objects) -> Node:
        return self.subtract(*self._counts(first, second))

    def deficit(self, first: Objects, second: Objects) -> Node:
        return self.surplus(second, first)

    def _counts(self, first: Objects, second: Objects) -> tuple[Node, Node]:
        whole = self._with_noun_of(first, second), self._with_noun_of(second, first)
        ours, theirs = whole[0].set, whole[1].set
        return size_of(ours), size_of(apart_from(ours, theirs))


def apart_from(ours: Node, theirs: Node) -> Node:
    """In "more cubes than other things", the other things are no cubes."""
    return without(theirs.inputs[0], ours) if theirs.operation == "other" else theirs


def all_of(truths: Sequence[Node]) -> Node:
    return reduce(lambda first, second: apply("both", first, second), truths)
