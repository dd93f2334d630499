"""Questions that ask for the landmark: "the cube is behind what?", "what is the cube touching?"."""

from __future__ import annotations

from typing import Any, NamedTuple

from vsa import UserError
from vsa_language.grammar.nouns import of_type
from vsa_language.grammar.objects import Link, Objects
from vsa_language.grammar.queries import Queries
from vsa_language.grammar.sets import SCENE, Node


class Direct(NamedTuple):
    """ "Directly behind"."""

    link: Link


class Inversions(Queries):
    def direct_link(self, link: Link) -> Direct:
        return Direct(link)

    def related_from(self, subject: Objects, link: Link | Direct | str) -> Objects:
        """The landmarks that the subject stands so to."""
        if isinstance(link, str):
            return self.picked(self.nearest(link, subject))
        if isinstance(link, Direct):
            return self.picked(self.directly(self._converse(link.link), subject))
        return self.relate(self._converse(link), subject)

    def alike_from(self, subject: Objects, attributes: tuple[str, ...]) -> Objects:
        return self.same(attributes, subject)

    def inverse_query(self, landmarks: Objects, *sought: Any) -> Node:
        found = self._the_one_that(of_type(Objects, sought), landmarks)
        return self.attribute_of((of_type(str, sought) or [self._telling(found)])[0], found)

    def stranded(self, *parts: Any) -> Node:
        *sought, subject, link = parts
        if subject.set is SCENE:  # "what color is the object hiding?" may ask for the hidden one
            raise UserError("The last word needs an object after it.")
        return self.inverse_query(self.related_from(subject, link), *sought)

    def inverse_count(self, landmarks: Objects, counted: Objects) -> Node:
        return self.count(counted, landmarks)
