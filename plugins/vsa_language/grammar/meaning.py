"""What each rule of questions.lark means. A method has its rule's name and takes its parts."""

from __future__ import annotations

from functools import reduce

from vsa import UserError
from vsa.structures import Program, Vocabulary
from vsa_language.grammar import english
from vsa_language.grammar.sets import (
    IT,
    SCENE,
    Node,
    Objects,
    restrict,
    source,
    to_program,
    without,
)


def _apply(operation: str, *inputs: Node, argument: str = "") -> Node:
    return Node(operation, argument, inputs)


def _the(objects: Objects) -> Node:
    return _apply("unique", objects.set)


def _compare_counts(operation: str, first: Node, second: Node) -> Node:
    return _apply(operation, _apply("count", first), _apply("count", second))


def _refuse_choice(predicate: Objects) -> None:
    """To "is the cube red or blue?" nobody wants the answer "yes"."""
    if source(predicate.set).operation == "union":
        raise UserError("The word 'or' offers a choice of answers: ask for the attribute instead.")


class Meaning:
    """Phrases become `Objects`, questions a `Node`, and the whole sentence a `Program`."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary

    def start(self, question: Node) -> Program:
        return to_program(question)

    def introduced(self, objects: Objects, question: Node) -> Program:
        return to_program(question, objects.set)

    # Noun phrases and predicates

    def pronoun(self) -> Objects:
        return Objects(IT)

    def anything(self, clause: Objects | str | None = None) -> Objects:
        return clause if isinstance(clause, Objects) else Objects(SCENE)

    def other(self, objects: Objects) -> Objects:
        return Objects(_apply("other", objects.set), objects.plural)

    def both(self, first: Objects, second: Objects) -> Objects:
        return Objects(restrict(first.set, second.set), first.plural)

    def either(self, first: Objects, second: Objects) -> Objects:
        return Objects(_apply("union", first.set, second.set), first.plural)

    def either_adjective(self, adjective: Objects, noun: Objects) -> Objects:
        """In "red or blue metal cubes", "or" joins the two words beside it."""
        if noun.set is SCENE or " " in adjective.text:
            raise UserError(
                f"It is not clear what 'or' joins in '{adjective.text} or {noun.text}'."
            )
        later: list[Node] = []
        first = noun.set
        while first.inputs[0] is not SCENE:
            later.append(first._replace(inputs=(SCENE, *first.inputs[1:])))
            first = first.inputs[0]
        choice = _apply("union", adjective.set, first)
        return Objects(reduce(restrict, [*later, choice]), noun.plural)

    def negation(self, objects: Objects) -> Objects:
        return Objects(without(SCENE, objects.set))

    def neither(self, first: Objects, second: Objects) -> Objects:
        return self.negation(self.either(first, second))

    def named_attribute(self, adjective: Objects, attribute: str) -> Objects:
        """ "red in color", "a shiny finish"."""
        return adjective

    def relate(self, relation: str, landmark: Objects) -> Objects:
        if landmark.plural:
            raise UserError(f"The word {relation!r} needs one object after it, not several.")
        return Objects(_apply("relate", _the(landmark), argument=relation))

    def relate_twice(self, first: str, second: str, landmark: Objects) -> Objects:
        return self.both(self.relate(first, landmark), self.relate(second, landmark))

    def same(self, attribute: str, landmark: Objects) -> Objects:
        return Objects(_apply("same", _the(landmark), argument=attribute))

    def same_as(self, landmark: Objects, attribute: str) -> Objects:
        return self.same(attribute, landmark)

    def different(self, attribute: str, landmark: Objects) -> Objects:
        return Objects(without(without(SCENE, landmark.set), self.same(attribute, landmark).set))

    def extreme_before(self, relation: str, objects: Objects) -> Objects:
        if objects.plural:
            raise UserError(f"Only one object can be furthest {relation}: use the singular.")
        return Objects(_apply("most", objects.set, argument=relation))

    def extreme_after(self, *parts: Objects | str) -> Objects:
        objects = reduce(self.both, [part for part in parts if isinstance(part, Objects)])
        return self.extreme_before(str(parts[-1]), objects)

    def several(self, objects: Objects) -> Objects:
        if not objects.plural:
            raise UserError("The word 'same' needs several objects, or 'as' and another one.")
        return objects

    # Questions

    def attribute_of(self, attribute: str, objects: Objects) -> Node:
        if attribute not in self.vocabulary.attributes:
            known = ", ".join(self.vocabulary.attributes)
            raise UserError(f"The question asks for {attribute!r}. Known attributes: {known}.")
        return _apply("query", _the(objects), argument=attribute)

    def object_attribute(self, objects: Objects, attribute: str) -> Node:
        return self.attribute_of(attribute, objects)

    def its_attribute(self, attribute: str) -> Node:
        return self.attribute_of(attribute, Objects(IT))

    def material_of(self, objects: Objects) -> Node:
        return self.attribute_of(english.MADE_OF, objects)

    def degree_of(self, adjective: Objects, objects: Objects) -> Node:
        return self.attribute_of(english.DEGREES.get(adjective.text, adjective.text), objects)

    def attribute_of_what(self, attribute: str, *parts: Objects | str) -> Node:
        """ "What color cube is behind the ball?", "Which shape is on the left?"."""
        phrases = [Objects(SCENE), *(part for part in parts if isinstance(part, Objects))]
        objects = reduce(self.both, phrases)
        if isinstance(parts[-1], str):
            objects = self.extreme_before(parts[-1], objects)
        return self.attribute_of(attribute, objects)

    def count(self, *parts: Objects) -> Node:
        return _apply("count", reduce(self.both, parts).set)

    def exist(self, *parts: Objects) -> Node:
        return _apply("exist", reduce(self.both, parts).set)

    def alike(self, first: Objects, attribute: str, second: Objects) -> Node:
        if first.plural or second.plural:
            raise UserError(f"Compare the {attribute} of one object with that of one other.")
        return _apply("equal", _the(first), _the(second), argument=attribute)

    def pair_alike(self, first: Objects, second: Objects, attribute: str) -> Node:
        return self.alike(first, attribute, second)

    def attributes_alike(self, attribute: str, first: Objects, second: Objects) -> Node:
        return self.alike(first, attribute, second)

    def both_attributes_alike(self, one: str, first: Objects, other: str, second: Objects) -> Node:
        if one != other:
            raise UserError(f"The word {other!r} cannot be compared with {one!r}.")
        return self.alike(first, one, second)

    def its_attribute_alike(self, attribute: str, other: Objects) -> Node:
        return self.alike(Objects(IT), attribute, other)

    def all_alike(self, objects: Objects, attribute: str) -> Node:
        """Whether all the others are like one of them. Any relation serves to single one out."""
        if not self.vocabulary.relations:
            raise UserError(f"Compare the {attribute} of one object with that of one other.")
        one = _apply("most", objects.set, argument=self.vocabulary.relations[0])
        alike = restrict(objects.set, self.same(attribute, Objects(one)).set)
        return _compare_counts("equal_count", alike, without(objects.set, one))

    def greater_than(self, first: Objects, second: Objects) -> Node:
        return _compare_counts("greater_than", first.set, second.set)

    def less_than(self, first: Objects, second: Objects) -> Node:
        return _compare_counts("less_than", first.set, second.set)

    def equal_count(self, first: Objects, second: Objects) -> Node:
        return _compare_counts("equal_count", first.set, second.set)

    def holds(self, subject: Objects, predicate: Objects) -> Node:
        if subject.plural:
            return self.all_hold(subject, predicate)
        _refuse_choice(predicate)
        if predicate.set.operation == "filter" and predicate.set.inputs[0] is SCENE:
            return _apply("has", _the(subject), argument=predicate.set.argument)
        return self.exist(subject, predicate)

    def all_hold(self, subject: Objects, predicate: Objects) -> Node:
        _refuse_choice(predicate)
        return _compare_counts("equal_count", restrict(predicate.set, subject.set), subject.set)
