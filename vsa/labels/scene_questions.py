"""Questions about a scene of labelled boxes, each with its English, its program and its answer."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from vsa.structures import Program

RELATIONS = ("left", "right")
TRIES = 2000  # for one scene; a small scene has few different questions
CLEAR_GAP = 0.25  # of a box's width; nearer centres make "left of" a close call

T = TypeVar("T")
Asked = tuple[str, Program, str]


class Phrase(NamedTuple):
    """Some objects of the scene, and how a question names them."""

    members: list[int]
    text: str  # with {} for "thing" or "things"
    program: str


def ask_about(
    objects: Sequence[Mapping[str, str]],
    boxes: np.ndarray,
    hierarchy: Mapping[str, Sequence[str]],
    rng: np.random.Generator,
) -> Iterator[Asked]:
    """Different questions at random: queries, counts, and whether there is such a thing."""
    writer = _Writer(objects, boxes, hierarchy, rng)
    seen: set[str] = set()
    kinds = (writer.query, writer.count, writer.query, writer.exist)
    for attempt in range(TRIES):
        # The kind moves on only after a question, or after many failures, so that kinds balance.
        found = kinds[(len(seen) + attempt // 50) % len(kinds)]()
        if found and found[0] not in seen:
            seen.add(found[0])
            yield found[0], Program.parse(found[1]), found[2]


class _Writer:
    def __init__(
        self,
        objects: Sequence[Mapping[str, str]],
        boxes: np.ndarray,
        hierarchy: Mapping[str, Sequence[str]],
        rng: np.random.Generator,
    ) -> None:
        self.objects, self.hierarchy, self.rng = objects, hierarchy, rng
        centres, widths = (boxes[:, 0] + boxes[:, 2]) / 2, boxes[:, 2] - boxes[:, 0]
        self.offsets = (centres - centres[:, None]) / widths[:, None]  # (n, n) of j, seen from i

    def query(self) -> tuple[str, str, str] | None:
        attribute = self._pick([*self.hierarchy])
        if not (one := self._one(without=attribute)):
            return None
        text = f"What is the {attribute} of the {one.text.format('thing')}?"
        return text, f"query[{attribute}]({one.program})", self.objects[one.members[0]][attribute]

    def count(self) -> tuple[str, str, str] | None:
        if not (things := self._some()):
            return None
        text = f"How many {things.text.format('things')} are there?"
        return text, f"count({things.program})", str(len(things.members))

    def exist(self) -> tuple[str, str, str] | None:
        if not (things := self._some()):
            return None
        text = f"Are there any {things.text.format('things')}?"
        return text, f"exist({things.program})", "yes" if things.members else "no"

    def _some(self) -> Phrase | None:
        """Objects with some concepts, a third of the time on one side of another object."""
        things, labels = self._everything(), self._pick(self.objects)
        if self.rng.random() < 1 / 3:
            if not (anchor := self._one()):
                return None
            relation, at = self._pick(RELATIONS), anchor.members[0]
            members = self._beyond(at, relation, things.members)
            if members is None:
                return None
            phrase = f"{{}} {relation} of the {anchor.text.format('thing')}"
            things = Phrase(members, phrase, f"relate[{relation}]({anchor.program})")
        if self.rng.random() < 0.5:  # or else most answers would be "yes"
            labels = {name: self._pick(words) for name, words in self.hierarchy.items()}
        named = self._filtered(things, labels)
        return None if named is things else named

    def _one(self, without: str = "") -> Phrase | None:
        """One object, picked out by its concepts and, if they are not enough, by its place."""
        labels = {k: v for k, v in self._pick(self.objects).items() if k != without}
        members, phrase, program = self._filtered(self._everything(), labels)
        if len(members) > 1:
            relation = self._pick(RELATIONS)
            members = [i for i in members if self._beyond(i, relation, members) == []]
            phrase, program = f"{relation}most {phrase}", f"most[{relation}]({program})"
        return Phrase(members, phrase, f"unique({program})") if len(members) == 1 else None

    def _beyond(self, anchor: int, relation: str, among: list[int]) -> list[int] | None:
        """Those on that side of `anchor`, or None if one of them is a close call."""
        others = [i for i in among if i != anchor]
        offsets = self.offsets[anchor, others] * (1 if relation == "right" else -1)
        if (abs(offsets) < CLEAR_GAP).any():
            return None
        return [i for i, offset in zip(others, offsets, strict=True) if offset > 0]

    def _everything(self) -> Phrase:
        return Phrase([*range(len(self.objects))], "{}", "scene")

    def _filtered(self, things: Phrase, labels: Mapping[str, str]) -> Phrase:
        for name, word in reversed([*labels.items()]):
            if self.rng.random() < 0.7:
                members = [i for i in things.members if self.objects[i][name] == word]
                things = Phrase(
                    members, f"{word} {things.text}", f"filter[{word}]({things.program})"
                )
        return things

    def _pick(self, choices: Sequence[T]) -> T:
        return choices[int(self.rng.integers(len(choices)))]
