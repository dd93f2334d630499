"""Turns words into the grammar's tokens. This is the only place that reads the vocabulary."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from vsa.structures import Vocabulary
from vsa_language.grammar import english
from vsa_language.grammar.sets import SCENE, Node, Objects, restrict, without
from vsa_language.words import question_words, split_words, unknown_word

_DETERMINERS = ("the", "a", "an", "any", "it", "and")


class Token(NamedTuple):
    terminal: str
    text: str = ""
    value: Any = None


class Lexer:
    """Matches the longest known phrase, then joins concept words: "big red cube" is one NOUN."""

    def __init__(self, vocabulary: Vocabulary, keywords: Mapping[str, str]) -> None:
        """`keywords` gives the terminal of each word that the grammar spells out."""
        self.keywords = keywords
        self.phrases: dict[tuple[str, ...], Token] = {}
        # Later entries win, so the vocabulary overrides what English would make of a word.
        for text, terminal, value in [
            *((word, terminal, None) for word, terminal in keywords.items()),
            *((filler, "FILLER", None) for filler in english.FILLERS),
            *_relation_phrases(vocabulary),
            *_attribute_phrases(vocabulary),
            *_concept_phrases(vocabulary),
            (",", "COMMA", None),
        ]:
            words = tuple(split_words(text))
            self.phrases[words] = Token(terminal, " ".join(words), value)
        self.prefixes = {words[:end] for words in self.phrases for end in range(1, len(words) + 1)}
        self.known = {word for words in self.phrases for word in words}
        # Made-up plurals and compounds are accepted, but not offered.
        self.offered = {*keywords, *_spellings(vocabulary, None), *english.GENERIC_NOUNS}

    def tokenize(self, question: str, adjective_last: bool = False) -> list[Token]:
        """`adjective_last` takes a final concept word for an adjective, whatever English says."""
        text = " ".join([english.CONTRACTIONS.get(w, w) for w in question_words(question)])
        words = english.IN_THE_PICTURE.sub("", f" {text}").split()
        tokens = self._resolve_commas(list(self._match(words)))
        if adjective_last and tokens and tokens[-1].terminal == "NOUN_WORD":
            tokens[-1] = tokens[-1]._replace(terminal="ADJECTIVE_WORD")
        return list(_join_words(tokens))

    def _match(self, words: list[str]) -> Iterator[Token]:
        start = 0
        while start < len(words):
            token, after, end = None, start, start + 1
            while end <= len(words) and (phrase := tuple(words[start:end])) in self.prefixes:
                if phrase in self.phrases:
                    token, after = self.phrases[phrase], end
                end += 1
            if token is None:
                if words[start] not in self.known:
                    raise unknown_word(words[start], self.offered)
                token, after = Token("STRAY", words[start]), start + 1  # no rule takes it
            if token.terminal == "RELATION":
                has_object = after < len(words) and words[after] in _DETERMINERS
                token = token._replace(terminal="PREPOSITION" if has_object else "EXTREME")
            elif token.terminal == "HEAD" and words[max(start - 1, 0)] == "least":
                token = Token(self.keywords["one"], "one") if token.text == "one" else token
            if token.terminal != "FILLER":
                yield token
            start = after

    def _resolve_commas(self, tokens: list[Token]) -> list[Token]:
        """A comma in "red, blue or green" is its "or". Any other is dropped."""
        resolved: list[Token] = []  # from the end backwards
        for token in reversed(tokens):
            if token.terminal != "COMMA":
                resolved.append(token)
            elif (
                len(resolved) > 1 and _is_word(resolved[-1]) and resolved[-2].text in ("and", "or")
            ):
                resolved.append(resolved[-2])
        return resolved[::-1]


def _is_word(token: Token) -> bool:
    return token.terminal in ("ADJECTIVE_WORD", "NOUN_WORD", "HEAD")


def _join_words(tokens: list[Token]) -> Iterator[Token]:
    """Concept words up to their last noun make a NOUN, and those left over an ADJECTIVE."""
    run: list[Token] = []
    for token in [*tokens, Token("END")]:
        if (token.terminal == "SHAPE" and run) or token.terminal == "SHAPES":
            token = Token("HEAD", token.text, Objects(SCENE, token.terminal == "SHAPES"))
        if _is_word(token):
            run.append(token)
            if token.terminal != "HEAD":
                continue
        nouns = [i for i, word in enumerate(run, 1) if word.terminal != "ADJECTIVE_WORD"]
        end = nouns[-1] if nouns else 0
        for terminal, words in (("NOUN", run[:end]), ("ADJECTIVE", run[end:])):
            if words:
                objects = SCENE
                for word in words:
                    objects = restrict(word.value.set, objects)
                text = " ".join([word.text for word in words])
                yield Token(terminal, text, Objects(objects, words[-1].value.plural, text))
        run = []
        if not _is_word(token) and token.terminal != "END":
            yield token


Entry = tuple[str, str, Any]  # text, terminal, value


def _spellings(vocabulary: Vocabulary, words: tuple[str, ...] | None) -> dict[str, str]:
    """Each way to say one of `words`, or any word, with the word it stands for."""
    if words is None:
        words = vocabulary.concepts + vocabulary.attributes + vocabulary.relations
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
            yield plural, "HEAD", Objects(having, plural=True)
        for negation in (f"non {text}", f"non{text}"):
            yield negation, "ADJECTIVE_WORD", Objects(without(SCENE, having))
        if english.is_adjective(text):
            yield english.superlative(text), "SUPERLATIVE", Objects(having)
        terminal = "ADJECTIVE_WORD" if english.is_adjective(text) else "NOUN_WORD"
        plain.append((text, terminal, Objects(having)))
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
            yield text, "EXTREME", relation
    names = {**english.RELATION_NAMES, **_spellings(vocabulary, vocabulary.relations)}
    for name, relation in names.items():
        if relation in vocabulary.relations:
            yield from ((form.format(name), "EXTREME", relation) for form in english.EXTREMES)
            for form in english.PREPOSITIONS:
                yield form.format(name), "PREPOSITION", relation
            yield name, "RELATION", relation
