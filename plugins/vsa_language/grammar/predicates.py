"""What the clauses and predicates of phrases.lark mean."""

from __future__ import annotations

from functools import reduce
from typing import Any

from vsa import UserError
from vsa_language.grammar import english
from vsa_language.grammar.nouns import Nouns, of_type
from vsa_language.grammar.objects import (
    EVERYTHING,
    Head,
    Link,
    Objects,
    Picker,
    the,
)
from vsa_language.grammar.places import OPPOSITES, converse
from vsa_language.grammar.sets import SCENE, SELF, Node, apply, restrict, without


def _is_rest(landmark: Objects) -> bool:
    """ "The others", "all the other cubes"."""
    return landmark.definite and landmark.plural and landmark.set.operation == "other"


def _outside(landmark: Objects, related: Node) -> Node:
    """What is "next to the cubes" is none of the cubes, though they be next to each other."""
    is_group = landmark.definite and landmark.plural and not _is_rest(landmark)
    return without(related, landmark.set) if is_group and landmark.set is not SCENE else related


def sum_of(attributes: tuple[str, ...]) -> Node:
    each = (apply("attribute", argument=name) for name in attributes)
    return reduce(lambda first, second: apply("add", first, second), each)


class Predicates(Nouns):
    def conjunction(self, first: Objects, second: Objects) -> Objects:
        if first.head is second.head is Head.KIND:
            self.doubts.append(f"Say 'or', not 'and', between {first.text!r} and {second.text!r}.")
            return self.either(first, second)
        base = restrict(first.base, second.base)
        return first._replace(base=base, pickers=first.pickers + second.pickers)

    def instead(self, meant: Objects, other: Objects) -> Objects:
        return meant.described(self.negation(other))

    def neither(self, first: Objects, second: Objects) -> Objects:
        return self.negation(self.either(first, second))

    def named(self, *parts: Objects | str) -> Objects:
        """ "red in color", "a shiny finish"."""
        return of_type(Objects, parts)[0]._replace(head=Head.NONE)

    def other_than(self, attribute: str, named: Objects) -> Objects:
        return self.negation(named)

    def parts(self, noun: Objects) -> Objects:
        """A card "has two ovals". In a model of scenes, nouns are objects and not their parts."""
        if self.vocabulary.relations and not noun.text.endswith(english.SHAPE):
            self.doubts.append(f"An object cannot have {noun.text!r}.")
        return self.named(noun)

    # Places

    def relate(self, link: Link, landmark: Objects) -> Objects:
        operation, word = link
        objects = self._checked(landmark)
        if operation == "relate" and landmark.is_one and landmark.set.operation != "other":
            return Objects(apply("relate", the(landmark), argument=word))
        if operation not in ("relate", "beyond"):
            self._doubt_all(landmark)
            return Objects(_outside(landmark, apply(operation, objects)))
        if _is_rest(landmark):
            extreme = "most" if operation == "relate" else "extreme"
            return Objects(apply(extreme, objects, argument=word))
        scope = "all" if landmark.definite and landmark.plural else "any"
        related = apply(f"{operation}_{scope}", objects, argument=word)
        if word in english.DEGREES and self._attribute(english.SIZE) and landmark.is_one:
            # Of two objects of one size, the nearer has the larger box.
            related = without(related, self.same((english.SIZE,), landmark).set)
        return Objects(related)

    def _doubt_all(self, landmark: Objects) -> None:
        if landmark.every:
            self.doubts.append(f"Ask about any of the {landmark.text or 'objects'}, not about all.")

    def relate_twice(self, first: Link, second: Link, landmark: Objects) -> Objects:
        sides = self.relate(first, landmark), self.relate(second, landmark)
        if {first.argument, second.argument} in OPPOSITES:
            self.doubts.append(
                f"Nothing is both {first.argument!r} and {second.argument!r}: ask about each."
            )
            return self.either(*sides)
        return self.described(*sides)

    def relate_either(self, first: Link, second: Link, landmark: Objects) -> Objects:
        return self.either(self.relate(first, landmark), self.relate(second, landmark))

    def directly(self, link: Link, landmark: Objects) -> Picker:
        return self._nearest_of(self.relate(link, landmark).set, landmark)

    def directly_twice(self, first: Link, second: Link, landmark: Objects) -> Picker:
        return self._nearest_of(self.relate_twice(first, second, landmark).set, landmark)

    def _nearest_of(self, related: Node, landmark: Objects) -> Picker:
        nearest = apply("nearest", apply("intersect", SELF, related), self._checked(landmark))
        return Picker(nearest, related)

    def mutually(self, link: Link) -> Objects:
        """ "Do the cubes touch?"."""
        if converse(link) != link:
            raise UserError("The verb needs an object.")
        return self.relate(link, self.each_other())

    def neighbour(self, noun: Objects, link: Link) -> Objects:
        """What "has a ball behind it" is in front of a ball."""
        return self.relate(self._converse(link), noun)

    def _converse(self, link: Link) -> Link:
        back = converse(link)
        if not back or (
            back.operation == "relate" and back.argument not in self.vocabulary.relations
        ):
            raise UserError(f"The opposite of {link.argument!r} is unknown. Reword the question.")
        return back

    def between(self, first: Objects, second: Objects | None = None) -> Objects:
        if second is None and first.is_one:
            raise UserError("The word 'between' needs two objects.")
        start = self._checked(first)
        if second is None and _is_rest(first):
            return Objects(apply("middle", start))
        return Objects(apply("between", start, self._checked(second) if second else start))

    # Likeness

    def attributes(self, *names: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(names))

    def same(self, attributes: tuple[str, ...] = (), landmark: Objects | None = None) -> Objects:
        """Without a landmark, the objects are compared with each other."""
        if landmark is None or landmark.base is SELF:
            if len(attributes) in (0, len(self.vocabulary.attributes)):
                return Objects(apply("identical", SELF))
            return Objects(self._matching(attributes))
        if landmark.is_one and landmark.set.operation != "other":
            operation, objects = "same", the(landmark)
        else:
            self._doubt_all(landmark)
            operation, objects = "same_any", self._checked(landmark)
        each = (apply(operation, objects, argument=name) for name in attributes)
        return Objects(_outside(landmark, reduce(restrict, each)))

    def as_much_as(self, adjective: Objects, landmark: Objects) -> Objects:
        if not (attribute := self._attribute(english.DEGREES.get(adjective.text, ""))):
            raise UserError(f"Objects cannot be compared in how {adjective.text} they are.")
        return self.same((attribute,), landmark)

    def same_as(self, landmark: Objects, attributes: tuple[str, ...]) -> Objects:
        return self.same(attributes, landmark)

    def same_as_noun(self, attribute: str, noun: Objects) -> Objects:
        return self.same((attribute,), noun)

    def same_either(self, first: str, second: str, landmark: Objects) -> Objects:
        return self.either(self.same((first,), landmark), self.same((second,), landmark))

    def shaped_like(self, landmark: Objects) -> Objects:
        if not (shape := self._attribute(english.SHAPE)):
            raise UserError("The model knows no shapes.")
        return self.same((shape,), landmark)

    def twin_of(self, landmark: Objects) -> Objects:
        if not landmark.is_one and landmark.base is not SELF:
            self.doubts.append("The word 'identical' needs one object to compare with.")
        return self.same(self.vocabulary.attributes, landmark)

    def identical_to(self, landmark: Objects | None = None) -> Objects:
        if landmark is None or not (kind := self._kind()):
            return self.same(self.vocabulary.attributes, landmark)
        self.doubts.append("The word 'same' needs an attribute, as in 'the same color as'.")
        return self.same((kind,), landmark)

    def matched(self, landmark: Objects) -> Objects:
        """What "matches the cube" is seldom just another cube."""
        if landmark.head is not Head.KIND or not (mark := self._attribute(*english.MARKS)):
            return self.identical_to(landmark)
        self.doubts.append("The word 'match' needs an attribute, as in 'matches it in color'.")
        return self.same((mark,), landmark)

    def different(self, attribute: str, landmark: Objects | None = None) -> Objects:
        landmark = landmark and landmark._replace(every=False)  # from all: the same as none
        if landmark is None or landmark.base is SELF or landmark.base.operation == "other":
            return self.negation(self.same((attribute,), landmark))
        return Objects(without(without(SCENE, landmark.set), self.same((attribute,), landmark).set))

    def different_from(self, landmark: Objects, attribute: str) -> Objects:
        return self.different(attribute, landmark)

    def alike_noun(self, attribute: str, noun: Objects) -> Objects:
        return noun.described(self.same((attribute,)))

    def identical_noun(self, noun: Objects) -> Objects:
        if noun.text == english.SHAPE:
            self.doubts.append("The word 'same' needs several objects, or 'as' and another one.")
        return noun.described(self.same())

    def unlike_noun(self, attribute: str, noun: Objects) -> Objects:
        return noun.described(self.different(attribute))

    def the_only_of(self, *parts: Any) -> Objects:
        return self.the_group(self.unlike_noun(parts[-1], self._objects(parts)))

    def odd_one(self, rest: Objects | None = None) -> Objects:
        if rest and rest.set.operation != "other":
            raise UserError("The word 'different' needs an attribute, as in 'a different color'.")
        return Objects(apply("odd", SELF))

    def having_frequent(self, frequency: Link, attribute: str) -> Objects:
        return Objects(apply("having", SCENE, apply(frequency.operation, SELF, argument=attribute)))

    def having_value(self, attribute: str, value: Node) -> Objects:
        if value.argument != attribute:
            self.doubts.append(f"A {attribute} cannot be compared with a {value.argument}.")
        return Objects(apply("having", SCENE, value))

    def _matching(self, attributes: tuple[str, ...]) -> Node:
        if len(attributes) == 1:
            return apply("matching", SELF, argument=attributes[0])
        return apply("matching_in", SELF, sum_of(attributes))

    def _objects(self, parts: tuple[Any, ...]) -> Objects:
        """All the noun phrases and predicates among `parts` at once."""
        return self.described(*(of_type(Objects, parts) or [EVERYTHING]))
