"""The phrases that a vocabulary gives the lexer. This is the only place that reads its words."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from vsa.structures import Vocabulary
from vsa_language.grammar import english
from vsa_language.grammar.sets import SCENE, Head, Node, Objects, without

Entry = tuple[str, str, Any]  # text, terminal, value


def vocabulary_phrases(vocabulary: Vocabulary) -> Iterator[Entry]:
    """Of two entries with one text, the later is meant."""
    yield from _relation_phrases(vocabulary)
    yield from _attribute_phrases(vocabulary)
    yield from _concept_phrases(vocabulary)


def plain_words(vocabulary: Vocabulary) -> set[str]:
    """The words to offer for a misspelt one: no made-up plurals or compounds."""
    words = vocabulary.concepts + vocabulary.attributes + vocabulary.relations
    return {*_spellings(vocabulary, words), *english.GENERIC_NOUNS}


def _spellings(vocabulary: Vocabulary, words: tuple[str, ...]) -> dict[str, str]:
    """Each way to say one of `words`, with the word it stands for."""
    synonyms = {alias: word for alias, word in vocabulary.synonyms.items() if word in words}
    return {**synonyms, **{word: word for word in words}}


def _concept_phrases(vocabulary: Vocabulary) -> Iterator[Entry]:
    for noun in english.GENERIC_NOUNS:
        yield noun, "HEAD", Objects(SCENE)
        yield f"{noun}s", "HEAD", Objects(SCENE, plural=True)
    plain: list[Entry] = []
    for text, concept in _spellings(vocabulary, vocabulary.concepts).items():
        having = Node("filter", concept, (SCENE,))
        for plural in english.plurals(text):
            yield plural, "HEAD", Objects(having, plural=True, head=Head.KIND)
        for negation in (f"non {text}", f"non{text}"):
            yield negation, "ADJECTIVE_WORD", Objects(without(SCENE, having))
        if english.is_adjective(text):
            yield english.superlative(text), "SUPERLATIVE", Objects(having)
            plain.append((text, "ADJECTIVE_WORD", Objects(having)))
        else:
            plain.append((text, "NOUN_WORD", Objects(having, head=Head.KIND)))
    yield from plain


def _attribute_phrases(vocabulary: Vocabulary) -> Iterator[Entry]:
    names = {**english.ATTRIBUTE_NAMES, **_spellings(vocabulary, vocabulary.attributes)}
    for text, attribute in names.items():
        if attribute in vocabulary.attributes:
            yield text, "SHAPE" if text == english.SHAPE else "ATTRIBUTE", attribute
    yield f"{english.SHAPE}s", "SHAPES", None


def _relation_phrases(vocabulary: Vocabulary) -> Iterator[Entry]:
    for relation in vocabulary.relations:
        for text in english.DISTANCES.get(relation, ()):
            yield text, "DISTANCE" if text in english.BARE_DISTANCES else "EXTREME", relation
    names = {**english.RELATION_NAMES, **_spellings(vocabulary, vocabulary.relations)}
    for name, relation in names.items():
        if relation in vocabulary.relations:
            yield from ((form.format(name), "EXTREME", relation) for form in english.EXTREMES)
            for form in english.PREPOSITIONS:
                yield form.format(name), "PREPOSITION", relation
            yield name, "RELATION", relation
