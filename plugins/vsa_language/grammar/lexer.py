"""Turns words into the grammar's tokens."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from vsa import UserError
from vsa.structures import Vocabulary
from vsa_language.grammar import english
from vsa_language.grammar.phrases import plain_words, vocabulary_phrases
from vsa_language.grammar.sets import SCENE, Head, Objects, restrict
from vsa_language.words import question_words, split_words, unknown_word


class Token(NamedTuple):
    terminal: str
    text: str = ""
    value: Any = None


_EDGE = Token("EDGE")  # before the first token and after the last
_STRAY = "STRAY"  # the terminal that no rule takes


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
            *((word, "PARTICIPLE", None) for word in english.PARTICIPLES),
            *vocabulary_phrases(vocabulary),
            (",", "COMMA", None),
        ]:
            words = tuple(split_words(text))
            self.phrases[words] = Token(terminal, " ".join(words), value)
        self.prefixes = {words[:end] for words in self.phrases for end in range(1, len(words) + 1)}
        self.known = {word for words in self.phrases for word in words}
        self.offered = {*keywords, *plain_words(vocabulary)}

    def tokenize(self, question: str, adjective_last: bool = False) -> list[Token]:
        """`adjective_last` takes a final concept word for an adjective, whatever English says."""
        text = " ".join([english.CONTRACTIONS.get(w, w) for w in question_words(question)])
        words = english.IN_THE_PICTURE.sub("", f" {text}").split()
        tokens = _resolve_commas(self._resolve_by_context(list(self._match(words))))
        if adjective_last and tokens and tokens[-1].terminal == "NOUN_WORD":
            tokens[-1] = tokens[-1]._replace(terminal="ADJECTIVE_WORD")
        return list(_join_words(tokens))

    def _match(self, words: list[str]) -> Iterator[Token]:
        start = 0
        while start < len(words):
            token, after, end = Token(_STRAY, words[start]), start + 1, start + 1
            if words[start] not in self.known:
                raise unknown_word(words[start], self.offered)
            while end <= len(words) and (phrase := tuple(words[start:end])) in self.prefixes:
                if phrase in self.phrases:
                    token, after = self.phrases[phrase], end
                end += 1
            yield token
            start = after

    def _resolve_by_context(self, tokens: list[Token]) -> list[Token]:
        """Drops the words that change nothing, and settles those that have two uses."""
        kept = [_EDGE]
        for token, following in zip(tokens, [*tokens[1:], _EDGE], strict=False):
            previous = kept[-1]
            if token.terminal == "FILLER":
                if token.text != "also" or not _is_second_clause(kept):
                    continue
            elif token.terminal == "PARTICIPLE":
                is_described = previous.text in ("is", "are") and _is_word(following)
                if _is_word(previous) or previous.text in ("same", "different") or is_described:
                    continue
            elif token.terminal == "RELATION":
                is_extreme = previous.text == "the" or following is _EDGE
                token = token._replace(terminal="EXTREME" if is_extreme else "PREPOSITION")
            elif token.terminal == "HEAD" and token.text in ("one", "ones"):
                if token.text == "one" and not _can_precede_noun(previous):
                    token = Token(self.keywords["one"], "one")  # the number
                else:
                    _refuse_antecedent(token, kept)
            kept.append(token)
        return kept[1:]


def _is_word(token: Token) -> bool:
    return token.terminal in ("ADJECTIVE_WORD", "NOUN_WORD", "HEAD")


def _can_precede_noun(token: Token) -> bool:
    modifiers = ("ADJECTIVE_WORD", "NOUN_WORD", "SUPERLATIVE", "EXTREME", "DISTANCE")
    return token.terminal in modifiers or token.text in ("the", "only", "other", "another")


def _is_second_clause(before: list[Token]) -> bool:
    """In "a cube behind the ball that is | also red", the clause is not the nearest noun's."""
    has_clause = any(token.terminal == "PREPOSITION" or token.text == "as" for token in before)
    return has_clause and any(token.text in ("that", "which") for token in before[-2:])


def _refuse_antecedent(pronoun: Token, before: list[Token]) -> None:
    """In "more big cubes than small ones", the ones are likelier to be cubes than any objects."""
    for token in before[:-1]:
        if _is_word(token) and token.value.head is Head.KIND:
            raise UserError(
                f"The word {pronoun.text!r} may mean {token.text!r} or any object: say which."
            )


def _resolve_commas(tokens: list[Token]) -> list[Token]:
    """A comma in "red, blue or green" is its "or". Any other is dropped."""
    resolved: list[Token] = []  # from the end backwards
    for token in reversed(tokens):
        if token.terminal != "COMMA":
            resolved.append(token)
        elif len(resolved) > 1 and _is_word(resolved[-1]) and resolved[-2].text in ("and", "or"):
            resolved.append(resolved[-2])
    return resolved[::-1]


def _join_words(tokens: list[Token]) -> Iterator[Token]:
    """Concept words up to their last noun make a NOUN, and those left over an ADJECTIVE."""
    run: list[Token] = []
    for token in [*tokens, _EDGE]:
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
                text, last = " ".join([word.text for word in words]), words[-1].value
                head = last.head if terminal == "NOUN" else Head.NONE
                yield Token(terminal, text, Objects(objects, last.plural, text, head))
        run = []
        if not _is_word(token) and token is not _EDGE:
            yield token
