"""Which words compete with which."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path

from vsa.config import read_yaml

IMAGE, THING, KIND = "image", "thing", "kind"  # the whole image, any noun, and the nouns' family


class Lexicon:
    """The families of assets/words.yaml, with the answers that training has `added` to them."""

    def __init__(self, added: Mapping[str, Sequence[str]] | None = None) -> None:
        listed = _read_lists()
        self.things = tuple(w for name, words in listed["things"].items() for w in words or [name])
        self.settings = {*listed["settings"][""], *listed["families"]["place"]}
        self._kinds = listed["kinds"] | {k: words for k, words in listed["things"].items() if words}
        of_nouns = {name: self.examples(name) for name in ("food", *listed["things"])}
        of_nouns = {name: words for name, words in of_nouns.items() if len(words) > 1}
        self.noun_families = {KIND, *of_nouns}
        self.families = listed["families"] | of_nouns | {KIND: self.things}
        for name, words in (added or {}).items():
            self.families[name] = tuple(dict.fromkeys((*self.families.get(name, ()), *words)))

    def examples(self, noun: str) -> tuple[str, ...]:
        """The listed things of a category, such as "animal"; for any other noun, itself."""
        found = [thing for thing in self.things if noun in self._broader(thing) - {thing}]
        return self.things if noun == THING else tuple(found) or (noun,)

    def is_listed(self, noun: str) -> bool:
        """Whether it is one of the listed things, a kind of one, or a category of them."""
        return len(self.rivals(noun, KIND)) < len(self.things)

    def is_kind_of(self, noun: str, category: str) -> bool:
        return category in self._broader(noun.split()[-1])

    def family_of(self, word: str) -> str | None:
        """The family of an adjective, a verb or a place."""
        return self._homes.get(word)

    def basic_word(self, word: str, family: str) -> str:
        """The word of `family` that it is a kind of, as "gray" for "silver"; or else itself."""
        return next((w for w in self.families[family] if w in self._broader(word)), word)

    def rivals(self, word: str, family: str) -> list[str]:
        """The words of `family` that cannot hold together with `word`."""
        # A "fighter jet" is a jet, and so an airplane. A "hot dog" is listed, and so no dog.
        names = {word, *([] if word in self.families[family] else word.split())}
        broader = set[str]().union(*map(self._broader, names))
        return [
            other
            for other in self.families[family]
            if other not in broader
            and other.split()[-1] not in broader
            and names.isdisjoint(self._broader(other))
        ]

    def _broader(self, word: str) -> set[str]:
        """The word, and all that it is a kind of."""
        return self._ancestors.get(word) or {word}

    @cached_property
    def _ancestors(self) -> dict[str, set[str]]:
        parents: dict[str, list[str]] = {}
        for parent, words in self._kinds.items():
            for word in words:
                parents.setdefault(word, []).append(parent)

        def climb(word: str) -> set[str]:
            return {word}.union(*map(climb, parents.get(word, ())))

        return {word: climb(word) for word in parents}

    @cached_property
    def _homes(self) -> dict[str, str]:
        others = {k: words for k, words in self.families.items() if k not in self.noun_families}
        homes = {word: name for name, words in others.items() for word in words}
        kinds = {kind: name for word, name in homes.items() for kind in self._kinds.get(word, ())}
        return kinds | homes


@cache
def _read_lists() -> dict[str, dict[str, tuple[str, ...]]]:
    sections = read_yaml(Path(__file__).with_name("assets") / "words.yaml")
    sections["settings"] = {"": sections["settings"]}
    return {
        section: {name: tuple(filter(None, text.split(", "))) for name, text in lists.items()}
        for section, lists in sections.items()
    }
