"""The words a model knows."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from vsa.errors import UserError, suggest
from vsa.structures.operations import Argument


@dataclass(frozen=True)
class Vocabulary:
    """Flat lists of words. Which concept belongs to which attribute is not here."""

    attributes: tuple[str, ...]  # "color"
    concepts: tuple[str, ...]  # "red"
    relations: tuple[str, ...] = ()  # "left"
    synonyms: Mapping[str, str] = field(default_factory=dict)  # another word -> one of the above

    def words(self, kind: Argument) -> tuple[str, ...]:
        return getattr(self, f"{kind.value}s")

    def index(self, kind: Argument, word: str) -> int:
        """The position of `word` among the words of its kind."""
        try:
            return self._positions[kind.value, word]
        except KeyError:
            hint = suggest(word, self.words(kind))
            raise UserError(f"Unknown {kind.value} {word!r}. {hint}") from None

    def missing_from(self, other: Vocabulary) -> list[str]:
        """The words that this vocabulary has and `other` lacks."""
        return sorted(word for _, word in self._positions.keys() - other._positions.keys())

    def to_dict(self) -> dict[str, Any]:
        lists = {f"{kind.value}s": list(self.words(kind)) for kind in Argument}
        return {**lists, "synonyms": dict(self.synonyms)}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Vocabulary:
        attributes, concepts, relations = (tuple(stored[f"{k}s"]) for k in _FIELD_ORDER)
        return cls(attributes, concepts, relations, dict(stored["synonyms"]))

    @cached_property
    def _positions(self) -> dict[tuple[str, str], int]:
        return {(k.value, word): i for k in Argument for i, word in enumerate(self.words(k))}


_FIELD_ORDER = ("attribute", "concept", "relation")


def normalize_answer(answer: object) -> str:
    """One spelling for `True` and "Yes", for `2` and "2"."""
    if isinstance(answer, float) and answer.is_integer():
        answer = int(answer)
    text = str(answer).strip().lower()
    return {"true": "yes", "false": "no"}.get(text, text)
