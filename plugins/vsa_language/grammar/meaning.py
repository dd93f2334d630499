"""What a whole sentence means: its question, with the statement before it resolved."""

from __future__ import annotations

from vsa import UserError
from vsa.structures import Program, Type, find_operation
from vsa_language.grammar.checks import Checks
from vsa_language.grammar.objects import PAIRING, Head, Objects
from vsa_language.grammar.sets import (
    IT,
    SCENE,
    SELF,
    Node,
    apply,
    concepts,
    filtered,
    mentions,
    restrict,
    rewrite,
    source,
    substitute,
    to_program,
    walk,
    without,
)

# These give sets of objects other than their landmark, which is what "other" may mean.
_EXCLUSIVE = ("same", "same_any", "relate", "intersect", "next_to", "touching", "beyond_any")
_FROM_ANY = ("relate_any", "beyond_any", "next_to", "touching", "hidden_by", "hiding")
# These give members of their first input.
_NARROWING = (
    *("filter", "difference", "other", "unique", "most", "extreme", "middle", "nearest"),
    *("farthest", "isolated", "distinct", "odd", "having", *PAIRING),
)


class Meaning(Checks):
    """One method for each rule of the grammar. Phrases become `Objects`, questions a `Node`."""

    def start(self, question: Node, introduced: Node | None = None) -> Program:
        if introduced is None and question.operation in ("equal", "given"):
            subject = question.inputs[0]  # "is the cube larger than the ball behind it?"
            if subject.operation == "unique" and not mentions(subject, IT):
                question = substitute(question, IT, subject.inputs[0])
        if mentions(question, IT):
            # A model without relations is one of single objects, so "it" is the image's.
            # "They" are all the objects.
            is_one = any(
                node.operation == "unique" and mentions(node, IT) for node in walk(question)
            )
            if introduced is None and is_one and self.vocabulary.relations:
                self.doubts.append("The word 'it' refers to nothing: name the object instead.")
            question = substitute(question, IT, substitute(introduced or SCENE, IT, SCENE))
        question = substitute(question, SELF, SCENE)
        unclear = [n for n in walk(question) if n.operation == "other" and not _is_exclusive(n)]
        for node in unclear:
            if introduced is None:
                self.doubts.append("The word 'other' needs an object to be other than.")
            else:
                question = substitute(question, node, without(node.inputs[0], introduced))
        for node in walk(question):
            if node.operation == "most" and node.argument not in self.vocabulary.relations:
                raise UserError("The question does not say to what the distance is measured.")
        return to_program(question)

    def introduced(self, objects: Objects, question: Node) -> Program:
        """After "there is a red cube", both "it" and "the cube" are the red cube."""
        referent = self.the_group(objects).set
        if objects.plural and self.lacks_noun and not mentions(question, IT):
            return self.scoped(objects, question)

        def recall(node: Node) -> Node | None:
            if node.operation in ("matching", "matching_in"):  # "is anything else the same color?"
                named = [node] if node.argument else walk(node.inputs[1])
                attributes = tuple(part.argument for part in named if part.argument)
                return restrict(node.inputs[0], self.same(attributes, self.pronoun()).set)
            if node.operation == "given" and (one := recall(node.inputs[0])):
                claim = rewrite(node.inputs[1], recall)  # of the object, or else the object itself
                if claim.operation == "exist":
                    return apply("given", one, apply("exist", restrict(IT, claim.inputs[0])))
                return apply("given", one, IT)
            words = concepts(node.inputs[0]) if node.operation == "unique" else []
            is_plain = node.operation == "unique" and node.inputs[0] == filtered(words)
            is_meant = is_plain and {*words} <= {*concepts(referent)}
            return node._replace(inputs=(IT,)) if is_meant else None

        if objects.definite and _may_mean_landmark(question, referent):
            self.doubts.append("It is not clear which object of the statement is meant.")
        if not objects.plural and not mentions(question, IT):
            question = rewrite(question, recall)
        return self.start(question, referent)

    def two_introduced(self, first: Objects, second: Objects, question: Node) -> Program:
        return self.start(question, self.together(first, second).set)

    def one_introduced(self, objects: Objects, predicate: Objects, question: Node) -> Program:
        """ "There are two cubes; one is red. What color is the other?"."""
        one = self.the_group(objects._replace(plural=False).described(predicate)).set

        def recall(node: Node) -> Node | None:
            is_other = node.operation == "other" and not _is_exclusive(node)
            return restrict(node.inputs[0], without(objects.set, one)) if is_other else None

        return self.start(rewrite(question, recall), one)

    def owner_first(self, owner: Objects, question: Node) -> Program:
        """ "The cube has how many balls behind it?"."""
        if not mentions(question, IT):
            raise UserError("Put 'how many' or 'what' at the start of the question.")
        return self.start(question, owner.set)

    def after_removal(self, remaining: Objects, question: Node) -> Program:
        """An object that was removed is no landmark either."""
        return self.scoped(remaining, question, landmarks_too=True)

    def before_removal(self, question: Node, remaining: Objects) -> Program:
        return self.after_removal(remaining, question)

    def scoped(self, objects: Objects, question: Node, landmarks_too: bool = False) -> Program:
        """ "Of the cubes, how many are behind the ball?" looks for the ball everywhere."""
        scope = objects.set

        def landmark(node: Node) -> Node:
            return substitute(node, SCENE, scope) if landmarks_too else node

        def narrow(node: Node) -> Node:
            if node is SCENE or node is IT or node is SELF:
                return scope
            if node.operation in _NARROWING:
                first, *others = node.inputs
                return node._replace(inputs=(narrow(first), *map(landmark, others)))
            if node.operation != "given" and find_operation(node.operation).output is Type.SET:
                return restrict(scope, landmark(node))
            return node._replace(inputs=tuple(map(narrow, node.inputs)))

        self.start(question, scope)  # refuses a question that is too large to walk
        if objects.head is Head.KIND and question.argument == self._kind():
            question = question._replace(argument=self._telling(objects))
        return self.start(narrow(question), scope)


def _may_mean_landmark(question: Node, referent: Node) -> bool:
    """After "the cube is behind a ball", both "it" and "the ball" may be that ball."""
    unnamed = [
        node.inputs[0]
        for node in walk(referent)
        if node.operation in _FROM_ANY and node.inputs[0].operation != "given"
    ]
    named = (node.inputs[0] for node in walk(question) if node.operation == "unique")
    return any(
        one is IT or (one == filtered(concepts(one)) and {*concepts(one)} <= {*concepts(landmark)})
        for one in named
        for landmark in unnamed
    )


def _is_exclusive(node: Node) -> bool:
    return source(node).operation in _EXCLUSIVE
