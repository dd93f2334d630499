"""Turns words into phrases that the grammar knows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from itertools import combinations, islice
from typing import NamedTuple

from vsa.structures import Vocabulary
from vsa_language.grammar import english
from vsa_language.grammar.phrases import (
    english_phrases,
    guessed_phrases,
    spellings,
    vocabulary_phrases,
)
from vsa_language.grammar.places import Entry
from vsa_language.grammar.spelling import corrections
from vsa_language.grammar.tokens import STRAY, Token, counts_objects, is_pronoun
from vsa_language.words import question_words, split_words, unknown_word

MAX_SENSES = 16  # ways to take the words of one question that are both English and the vocabulary's


class Phrases(NamedTuple):
    """A question, cut into phrases."""

    senses: list[tuple[Token, ...]]  # of each phrase: one, or two with the likelier first
    notes: list[str]  # the corrections made
    doubts: list[str]  # the words that were guessed at or left out

    def choices(self) -> Iterator[list[Token]]:
        """One sense for each phrase, the likeliest choice first."""
        twofold = [place for place, senses in enumerate(self.senses) if len(senses) > 1]
        switched = (c for size in range(len(twofold) + 1) for c in combinations(twofold, size))
        for places in islice(switched, MAX_SENSES):
            yield [senses[place in places] for place, senses in enumerate(self.senses)]


class Lexer:
    """Matches the longest known phrase."""

    def __init__(self, vocabulary: Vocabulary, keywords: Mapping[str, str]) -> None:
        """`keywords` gives the terminal of each word that the grammar spells out."""
        words = vocabulary.concepts + vocabulary.attributes + vocabulary.relations
        self.own = spellings(vocabulary, words)
        # Spellings such as "1.5" and "a-", which splitting would break or confuse.
        self.whole = tuple(w for w in self.own if " " not in w and split_words(w) != [w])
        self.english = self._index(english_phrases(vocabulary, keywords))
        self.vocabulary = self._index(vocabulary_phrases(vocabulary))
        self.guessed = self._index(guessed_phrases(vocabulary))
        every = (*self.english, *self.vocabulary, *self.guessed)
        self.prefixes = {words[:end] for words in every for end in range(1, len(words) + 1)}
        self.known = {word for words in (*self.english, *self.vocabulary) for word in words}
        self.known |= {*english.PICTURES}
        self.in_the_picture = english.in_the_picture(self.own)
        self.in_guesses = {word for words in self.guessed for word in words}
        # Plurals are made by rule, and a slip is never corrected to one such as "shinies".
        made_up = {form for word in self.own for form in english.plurals(word)}
        nouns = {english.plurals(word)[0] for word in self.own if not english.is_adjective(word)}
        self.spelled = (self.known - made_up) | nouns | {*self.own}
        self.doubled = {*keywords} - {*self.own}  # words that stand twice in a row only by a slip
        self.offered = {*filter(str.isalpha, keywords), *self.own, *english.GENERIC_NOUNS}

    def split(self, question: str) -> Phrases:
        found = Phrases([], [], [])
        typed = question_words(question, self.whole)
        for place in reversed(range(1, len(typed))):
            if (word := typed[place]) == typed[place - 1] and word in self.doubled:
                found.notes.append(f"Read '{word} {typed.pop(place)}' as {word!r}.")
        text = " ".join([self._spell(word, found) for word in typed])
        words = self.in_the_picture.sub(f" {english.THEREIN}", f" {text}").split()
        start = 0
        while start < len(words):
            phrase = self._longest(words, start)
            senses = tuple(filter(None, (self.vocabulary.get(phrase), self.english.get(phrase))))
            if not senses and (phrase in self.guessed or phrase[0] not in self.known):
                found.doubts.append(self._unknown(phrase))
                senses = tuple(filter(None, [self.guessed.get(phrase)]))
            elif not senses:
                senses = (Token(STRAY, phrase[0]),)
            elif len(senses) == 1 and (other := english.SECOND_SENSES.get(senses[0].text)):
                senses = (senses[0], self.english[other,]._replace(text=senses[0].text))
            if senses:
                found.senses.append(senses)
            start += len(phrase)
        likeliest = [senses[0] for senses in found.senses]
        for place, senses in enumerate(found.senses):
            is_number = senses[-1].terminal == "NUMERAL" and counts_objects(likeliest, place)
            if (
                senses[0].text in english.FUNCTION_WORDS
                or is_number
                or is_pronoun(likeliest, place)
            ):
                found.senses[place] = senses[::-1]
        return found

    def _index(self, entries: Iterable[Entry]) -> dict[tuple[str, ...], Token]:
        index = {}
        for text, terminal, value in entries:
            index[tuple(split_words(text, self.whole))] = token = Token(terminal, text, value)
            # "next_to" may be typed as "next to", but "x-" is not "x" where that is a word too.
            if self.whole and " ".join(split := split_words(text)) not in ("", *self.own):
                index[tuple(split)] = token
        return index

    def _spell(self, word: str, found: Phrases) -> str:
        if word in english.CONTRACTIONS and word not in self.own:
            return english.CONTRACTIONS[word]
        if word in self.known or word in self.in_guesses:
            return word
        if word.endswith(("'s", "s'")):
            return self._spell(word.removesuffix("'s").removesuffix("'"), found)
        candidates = corrections(word, self.spelled, self.own)
        # Of "cube" and "cubes", the one that ends as the typed word does.
        candidates = [c for c in candidates if c.endswith("s") == word.endswith("s")] or candidates
        if not candidates:
            return word
        if len({self._sense(other) for other in candidates}) > 1:
            found.doubts.append(
                f"The word {word!r} is unknown. It may be {' or '.join(candidates)}."
            )
        (nearest,) = get_close_matches(word, candidates, n=1, cutoff=0)
        found.notes.append(f"Read {word!r} as {nearest!r}.")
        return nearest

    def _sense(self, word: str) -> object:
        token = self.vocabulary.get((word,)) or self.english.get((word,))
        return (token.terminal, token.value) if token else word

    def _longest(self, words: list[str], start: int) -> tuple[str, ...]:
        longest, end = (words[start],), start + 1
        while end <= len(words) and (phrase := tuple(words[start:end])) in self.prefixes:
            if phrase in self.vocabulary or phrase in self.english or phrase in self.guessed:
                longest = phrase  # type: ignore[assignment]
            end += 1
        return longest

    def _unknown(self, phrase: tuple[str, ...]) -> str:
        return str(unknown_word(" ".join(phrase), self.offered))
