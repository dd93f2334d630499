"""What the noun phrases of phrases.lark mean. A method has its rule's name and takes its parts."""

from __future__ import annotations

from functools import reduce
from typing import Any

from vsa import UserError
from vsa.structures import Vocabulary
from vsa_language.grammar import english
from vsa_language.grammar.objects import EVERYTHING, Head, Objects, Picker
from vsa_language.grammar.sets import (
    IT,
    SCENE,
    SELF,
    Node,
    apply,
    concepts,
    filtered,
    sides_of,
    source,
    without,
)

MOST_RANKED = 4  # in "the four largest"; each one more doubles the program


def of_type(kind: type, parts: tuple[Any, ...]) -> list[Any]:
    """Picks from the parts of a rule that has optional ones."""
    return [part for part in parts if isinstance(part, kind)]


def _compared_with(objects: Node) -> list[Node]:
    """The landmarks that the objects are said to be the same as."""
    if objects.operation in ("union", "intersect"):
        return list(dict.fromkeys(one for part in objects.inputs for one in _compared_with(part)))
    return [objects.inputs[0].inputs[0]] if objects.operation == "same" else []


class Nouns:
    """Where people use a wording in two senses, a method notes a doubt and takes the likelier."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.doubts: list[str] = []
        self.lacks_noun = False  # as "how many are red?" does, which a statement may supply

    # Determiners

    def pronoun(self) -> Objects:
        return Objects(IT, definite=True)

    def pronouns(self) -> Objects:
        return Objects(IT, plural=True, definite=True)

    def every_one(self, objects: Objects = EVERYTHING) -> Objects:
        return self.the_group(objects._replace(plural=True))._replace(every=True)

    def all_of_them(self) -> Objects:
        return self.every_one(self.pronouns())

    def most_of_them(self, objects: Objects) -> Objects:
        return self.every_one(objects)._replace(mostly=True)

    def first_mention(self, *parts: int | Objects) -> Objects:
        *_, objects = of_type(Objects, parts)
        return objects._replace(plural=objects.plural or sum(of_type(int, parts)) > 1)

    def the_group(self, objects: Objects) -> Objects:
        sides = {p.region for p in objects.pickers if p.loose and p.is_side}
        is_corner = len(sides) == len(objects.pickers) > 1  # "in the back left"
        if objects.plural or not objects.pickers or is_corner:
            return objects.as_set(objects.set)._replace(definite=True)
        picker, candidates = self._candidates(objects)
        return self.the_group(objects.as_set(picker.pick(candidates)))

    def the_only(self, objects: Objects) -> Objects:
        return self.the_group(objects)._replace(sole=not objects.plural)

    def the_several(self, number: int, objects: Objects) -> Objects:
        """The number is not checked. It says only how many "the two largest" are."""
        is_pair = any(picker.node.operation == "closest_pair" for picker in objects.pickers)
        if objects.pickers and 1 < number <= MOST_RANKED and not is_pair:
            picker, candidates = self._candidates(objects)
            objects = objects.as_set(without(candidates, picker.remainder(candidates, number)))
        return self.the_group(objects._replace(plural=number > 1))

    def the_ranked(self, rank: int, objects: Objects) -> Objects:
        """ "The second cube from the left"."""
        if not objects.pickers:
            raise UserError("The question does not say from where objects are counted.")
        *others, last = objects.pickers
        return self.the_group(objects._replace(pickers=(*others, last._replace(rank=rank))))

    def the_nearest(self, picker: Picker, objects: Objects, landmark: Objects) -> Objects:
        """ "The closest cube to the ball"."""
        if not picker.is_distance:
            raise UserError("Only a distance is measured to or from another object.")
        operation = "nearest" if picker.node.argument == "front" else "farthest"
        return self.the_group(self.picked(self.nearest(picker.rank, operation, landmark), objects))

    def the_first_several(self, picker: Picker, number: int, objects: Objects) -> Objects:
        return self.the_several(number, self.picked(picker, objects))

    def the_one_of(self, picker: Picker, objects: Objects | None = None) -> Objects:
        """ "The largest of the cubes", or just "the largest"."""
        objects = objects or self._unnamed()
        if objects.is_one:
            self.doubts.append("The word 'of' needs several objects to choose from.")
            objects = Objects(without(SCENE, objects.set))
        return self.the_group(
            self.picked(picker, objects.as_set(objects.set)._replace(plural=False))
        )

    def together(self, first: Objects, second: Objects) -> Objects:
        first = self._with_noun_of(first, second)
        return self.either(first, second)._replace(plural=True, definite=True)

    def _unnamed(self) -> Objects:
        self.lacks_noun = True
        return EVERYTHING

    def _candidates(self, objects: Objects) -> tuple[Picker, Node]:
        """The picker that decides, and the objects that the other pickers leave it."""
        pickers = objects.pickers
        sides = [picker for picker in pickers if picker.is_side]
        if len(sides) > 1 and (sides[0].is_distance or sides[0].region == sides[1].region):
            pickers = tuple(p for p in pickers if p is not sides[0])  # "farthest | to the left"
            if sides[0].node.argument == "front" != sides[1].node.argument:
                self.doubts.append("The question does not say to what the distance is measured.")
        elif len(sides) > 1:
            self.doubts.append("An object can be picked as the furthest in one direction only.")

        def precedence(p: Picker) -> tuple[bool, ...]:
            # "The largest ball on the left" is the largest of those on the left.
            by_size = p.node.operation == "extreme" and p not in sides
            return not p.region or (by_size and not p.loose), p in sides, not p.loose

        *others, picker = sorted(pickers, key=precedence)
        candidates = objects._replace(pickers=tuple(others), plural=True).set
        if picker.is_distance and (related := source(candidates)).operation == "relate":
            self.doubts.append("The question does not say to what the distance is measured.")
            operation = "nearest" if picker.node.argument == "front" else "farthest"
            picker = picker._replace(node=apply(operation, SELF, related.inputs[0].inputs[0]))
        return picker, candidates

    # Words that single out one object

    def ranked(self, *parts: int | Picker) -> Picker:
        (picker,) = of_type(Picker, parts)
        return picker._replace(rank=max(of_type(int, parts), default=1))

    def nearest(self, *parts: Any) -> Picker:
        *rank, operation, landmark = parts
        if landmark.base is SELF or landmark.base == self.other().base:  # "from the others"
            pair = "closest_pair" if operation == "nearest" else "isolated"
            return Picker(apply(pair, SELF))
        return self.ranked(*rank, Picker(apply(operation, SELF, self._checked(landmark))))

    def picked(self, picker: Picker, objects: Objects = EVERYTHING) -> Objects:
        return objects._replace(pickers=(*objects.pickers, picker))

    def described_and_picked(self, adjective: Objects, picker: Picker, noun: Objects) -> Objects:
        return self.picked(picker, noun.described(adjective))

    # Nouns

    def anything(self, *parts: Objects | str) -> Objects:
        return self.described(EVERYTHING, *of_type(Objects, parts))

    def other(self, objects: Objects = EVERYTHING) -> Objects:
        return objects._replace(base=apply("other", objects.base))

    def the_other(self) -> Objects:
        return self.the_group(self.other())

    def the_rest(self, objects: Objects = EVERYTHING) -> Objects:
        return self.other(objects)._replace(plural=True, definite=True)

    def each_other(self, *one: int) -> Objects:
        return Objects(SELF)

    def without_article(self, objects: Objects) -> Objects:
        if objects.head is Head.NONE:
            self.doubts.append(f"The word {objects.text!r} needs a noun, such as 'thing'.")
        return objects if objects.plural else self.the_group(objects)

    def described(self, *parts: Objects) -> Objects:
        return reduce(Objects.described, parts)

    def negation(self, objects: Objects) -> Objects:
        """The cube is not among the things that are "not the same color as the cube"."""
        others = reduce(without, _compared_with(objects.set), SCENE)
        return Objects(without(others, objects.set))

    def either(self, first: Objects, second: Objects) -> Objects:
        return first.as_set(apply("union", first.set, second.set))

    def either_kind(self, first: Objects, second: Objects) -> Objects:
        if first.head is Head.KIND and " " in first.text and " " not in second.text:
            self.doubts.append(
                f"The word {first.text.split()[0]!r} may or may not describe {second.text!r}. "
                f"Repeat it, or put {second.text!r} first."
            )
        united = self.either(self._with_noun_of(first, second), second)
        return united._replace(head=second.head, plural=second.plural)

    def both_kinds(self, first: Objects, second: Objects) -> Objects:
        """The vocabulary cannot tell "red and blue things" from "red and shiny things"."""
        if first.head is Head.NONE:
            self.doubts.append(
                f"The word 'and' after {first.text!r} may mean either or both: say 'or', or leave "
                "it out."
            )
        return self.either_kind(first, second)

    def either_adjective(self, adjective: Objects, noun: Objects) -> Objects:
        """In "red or blue metal cubes", "or" joins the two words beside it."""
        words = concepts(noun.base)
        if not words or " " in adjective.text or noun.base != filtered(words):
            self.doubts.append(
                f"It is not clear what 'or' joins in '{adjective.text} or {noun.text}'."
            )
            return self.either(noun, adjective)
        choice = apply("union", adjective.set, filtered(words[:1]))
        return noun._replace(base=filtered(words[1:], choice))

    def _with_noun_of(self, bare: Objects, whole: Objects) -> Objects:
        """In "more red than blue cubes", the red ones are cubes."""
        if bare.head is not Head.NONE or whole.head is not Head.KIND:
            return bare
        # In "more red things than cubes" the one word is no noun to share.
        words = concepts(sides_of(whole.base)[-1])
        return bare._replace(base=filtered(words[1:][-1:], bare.base), head=Head.KIND)

    def _checked(self, landmark: Objects) -> Node:
        """Its objects. A trace will warn if "the" does not fit exactly one."""
        if landmark.base.operation == "other":  # no object is related to itself anyway
            return landmark._replace(base=landmark.base.inputs[0]).set
        objects = landmark.set
        return apply("given", apply("unique", objects), objects) if landmark.is_one else objects

    def _attribute(self, *names: str) -> str | None:
        """The first of `names` that the vocabulary has."""
        return next((name for name in names if name in self.vocabulary.attributes), None)

    def _kind(self) -> str | None:
        """The attribute that says what an object is."""
        attributes = self.vocabulary.attributes
        return attributes[0] if len(attributes) == 1 else self._attribute(*english.KINDS)
