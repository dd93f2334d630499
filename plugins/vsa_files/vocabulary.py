"""Reads a vocabulary file."""

from collections import Counter
from pathlib import Path
from typing import Any

from vsa.config import read_yaml
from vsa.errors import UserError, suggest
from vsa.files import read_json
from vsa.sheets import spelling
from vsa.structures import Vocabulary

WORD_LISTS = ("attributes", "concepts", "relations")
SECTIONS = (*WORD_LISTS, "synonyms")


def read_vocabulary(path: Path, keep_twins: bool = True) -> Vocabulary:
    """Words are sorted, so that reordering the file does not invalidate a trained model.

    They are in lower case, but with `keep_twins` not concepts such as A and a.
    """
    content = read_json(path) if path.suffix.lower() == ".json" else read_yaml(path)
    if not isinstance(content, dict):
        raise UserError(f'{path} must hold lists by name, as in {{"concepts": [...]}}.')
    sections = {spelling(key): value for key, value in content.items()}
    for key in sorted(sections.keys() - SECTIONS):
        raise UserError(f"{path}: {key!r} is not a section. {suggest(key, SECTIONS)}")
    lists = {
        key: _read_words(path, key, sections.get(key), keep_twins and key == "concepts")
        for key in WORD_LISTS
    }
    if not lists["attributes"] or len(lists["concepts"]) < 2:
        raise UserError(
            f"{path} needs at least one word under `attributes` and two under `concepts`, as in "
            "`concepts: [plain, striped]`."
        )
    homes: dict[str, str] = {}
    for key, words in lists.items():
        for word in words:
            if homes.setdefault(word, key) != key:
                raise UserError(f"{path}: {word!r} is in `{homes[word]}` and `{key}`. Keep one.")
    synonyms = _read_synonyms(path, sections.get("synonyms") or {}, homes)
    return Vocabulary(lists["attributes"], lists["concepts"], lists["relations"], synonyms)


def _read_words(path: Path, key: str, value: Any, keep_twins: bool) -> tuple[str, ...]:
    words = value.split(",") if isinstance(value, str) else value or []
    if not isinstance(words, list) or any(isinstance(word, dict | list) for word in words):
        raise UserError(
            f"{path}: `{key}` must be one flat list of words. Which word belongs to which "
            "attribute is for the model to learn."
        )
    written = {str(word).strip() for word in words if word is not None} - {""}
    uses = Counter(map(spelling, written))
    return tuple(
        sorted({w if keep_twins and uses[spelling(w)] > 1 else spelling(w) for w in written})
    )


def _read_synonyms(path: Path, value: Any, homes: dict[str, str]) -> dict[str, str]:
    if not isinstance(value, dict) or not all(isinstance(word, str) for word in value.values()):
        raise UserError(f"{path}: `synonyms` must have lines such as `other word: listed word`.")
    synonyms = {spelling(alias): spelling(word) for alias, word in value.items()}
    for alias, word in synonyms.items():
        if alias in homes:
            raise UserError(f"{path}: {alias!r} is in `{homes[alias]}` and `synonyms`. Keep one.")
        if word not in homes:
            raise UserError(
                f"{path}: the synonym {alias!r} stands for {word!r}, which is not listed. "
                f"{suggest(word, homes)}"
            )
    return synonyms
