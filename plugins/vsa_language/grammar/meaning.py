"""What each rule of questions.lark means. A method has its rule's name and takes its parts."""

from __future__ import annotations

from functools import reduce

from vsa import UserError
from vsa.structures import Program, Vocabulary
from vsa_language.grammar import english
from vsa_language.grammar.sets import (
    IT,
    SCENE,
    Head,
    Node,
    Objects,
    mentions_it,
    restrict,
    source,
    to_program,
    without,
)


def _apply(operation: str, *inputs: Node, argument: str = "") -> Node:
    return Node(operation, argument, inputs)


def _the(objects: Objects) -> Node:
    return _apply("unique", objects.set)


def _the_landmark(landmark: Objects, word: str) -> Node:
    if landmark.plural:
        raise UserError(f"The word {word!r} needs one object after it, not several.")
    return _the(landmark)


def _compare_counts(operation: str, first: Node, second: Node) -> Node:
    return _apply(operation, _apply("count", first), _apply("count", second))


def _refuse_shared_noun(first: Objects, second: Objects) -> None:
    """In "more red than blue cubes", the red ones are likelier to be cubes than any objects."""
    for bare, whole in ((first, second), (second, first)):
        if bare.head is Head.NONE and whole.head is Head.KIND:
            raise UserError(f"The word {bare.text!r} needs a noun of its own, such as 'things'.")


def _compare_groups(operation: str, first: Objects, second: Objects) -> Node:
    _refuse_shared_noun(first, second)
    return _compare_counts(operation, first.set, second.set)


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
        program = to_program(question, objects.set)  # first, since it limits the size
        if not mentions_it(question):
            raise UserError("The question does not say 'it' of the object that was introduced.")
        return program

    # Noun phrases and predicates

    def pronoun(self) -> Objects:
        return Objects(IT)

    def anything(self, clause: Objects | str | None = None) -> Objects:
        return clause if isinstance(clause, Objects) else Objects(SCENE)

    def other(self, objects: Objects) -> Objects:
        return objects._replace(set=_apply("other", objects.set))

    def both(self, first: Objects, second: Objects) -> Objects:
        return first._replace(set=restrict(first.set, second.set))

    def described(self, *parts: Objects) -> Objects:
        return reduce(self.both, parts)

    def superlative(self, adjective: Objects, noun: Objects) -> Objects:
        return noun._replace(set=restrict(adjective.set, noun.set))

    def conjunction(self, first: Objects, second: Objects) -> Objects:
        if first.head is second.head is Head.KIND:
            raise UserError(f"Say 'or', not 'and', between {first.text!r} and {second.text!r}.")
        return self.both(first, second)

    def either(self, first: Objects, second: Objects) -> Objects:
        return first._replace(set=_apply("union", first.set, second.set))

    def either_kind(self, first: Objects, second: Objects) -> Objects:
        _refuse_shared_noun(first, second)
        if first.head is Head.KIND and " " in first.text and " " not in second.text:
            adjective = first.text.split()[0]
            raise UserError(
                f"The word {adjective!r} may or may not describe {second.text!r}. Repeat it, or "
                f"put {second.text!r} first."
            )
        return self.either(first, second)._replace(head=second.head)

    def both_kinds(self, first: Objects, second: Objects) -> Objects:
        """The vocabulary cannot tell "red and blue things" from "red and shiny things"."""
        if first.head is Head.NONE:
            raise UserError(
                f"The word 'and' after {first.text!r} may mean either or both: say 'or', or leave "
                "it out."
            )
        return self.either_kind(first, second)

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
        return noun._replace(set=reduce(restrict, [*later, choice]))

    def negation(self, objects: Objects) -> Objects:
        return Objects(without(SCENE, objects.set))

    def neither(self, first: Objects, second: Objects) -> Objects:
        return self.negation(self.either(first, second))

    def named_attribute(self, adjective: Objects, attribute: str) -> Objects:
        """ "red in color", "a shiny finish"."""
        return adjective

    def relate(self, relation: str, landmark: Objects) -> Objects:
        return Objects(_apply("relate", _the_landmark(landmark, relation), argument=relation))

    def relate_twice(self, first: str, second: str, landmark: Objects) -> Objects:
        if {first, second} in english.OPPOSITES:
            raise UserError(f"Nothing is both {first!r} and {second!r}: ask about each.")
        return self.both(self.relate(first, landmark), self.relate(second, landmark))

    def same(self, attribute: str, landmark: Objects) -> Objects:
        return Objects(_apply("same", _the_landmark(landmark, attribute), argument=attribute))

    def same_as(self, landmark: Objects, attribute: str) -> Objects:
        return self.same(attribute, landmark)

    def different(self, attribute: str, landmark: Objects) -> Objects:
        return Objects(without(without(SCENE, landmark.set), self.same(attribute, landmark).set))

    def extreme_before(self, relation: str, objects: Objects) -> Objects:
        if objects.plural:
            raise UserError(f"Only one object can be furthest {relation}: use the singular.")
        if objects.set.operation == "most" and objects.set.argument != relation:
            raise UserError("An object can be picked as the furthest in one direction only.")
        return Objects(_apply("most", objects.set, argument=relation))

    def distance_before(self, relation: str, objects: Objects) -> Objects:
        """ "The nearest thing left of the ball" may be nearest to the ball."""
        if source(objects.set).operation in ("relate", "intersect"):
            raise UserError("The question does not say to what the distance is measured.")
        return self.extreme_before(relation, objects)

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
        counted = self.described(*parts)
        if counted.set is SCENE and counted.text == f"{english.SHAPE}s":
            raise UserError(
                f"The word {counted.text!r} may mean kinds or objects. To count objects, say so."
            )
        return _apply("count", counted.set)

    def exist(self, *parts: Objects) -> Node:
        return _apply("exist", self.described(*parts).set)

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
        return _compare_groups("greater_than", first, second)

    def less_than(self, first: Objects, second: Objects) -> Node:
        return _compare_groups("less_than", first, second)

    def equal_count(self, first: Objects, second: Objects) -> Node:
        return _compare_groups("equal_count", first, second)

    def holds(self, subject: Objects, predicate: Objects) -> Node:
        if subject.plural:
            return self.all_hold(subject, predicate)
        _refuse_choice(predicate)
        if predicate.set.operation == "filter" and predicate.set.inputs[0] is SCENE:
            return _apply("has", _the(subject), argument=predicate.set.argument)
        return _apply("given", _the(subject), self.exist(subject, predicate))

    def all_hold(self, subject: Objects, predicate: Objects) -> Node:
        _refuse_choice(predicate)
        return _compare_counts("equal_count", restrict(predicate.set, subject.set), subject.set)
