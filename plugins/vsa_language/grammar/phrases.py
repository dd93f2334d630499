"""The phrases that the lexer knows: those of English, and those that a vocabulary gives it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from vsa.limits import MAX_OBJECTS
from vsa.structures import Vocabulary
from vsa_language.grammar import english
from vsa_language.grammar.objects import Head, Link, Objects, Picker
from vsa_language.grammar.places import NEAR_LINKS, NEAR_STATES, NEAR_VERBS, Entry, place_phrases
from vsa_language.grammar.sets import SCENE, SELF, filtered, without


def english_phrases(vocabulary: Vocabulary, keywords: Mapping[str, str]) -> Iterator[Entry]:
    """Of two entries with one text, the later is meant."""
    yield from ((word, terminal, None) for word, terminal in keywords.items())
    for keyword, texts in english.PARAPHRASES.items():
        yield from ((text, keywords[keyword], None) for text in texts)
    yield from ((filler, "FILLER", None) for filler in english.FILLERS)
    yield from ((word, "PARTICIPLE", name) for word, name in english.PARTICIPLES.items())
    yield from ((str(value), "NUMERAL", value) for value in range(MAX_OBJECTS + 1))
    yield from ((word, "NUMERAL", value) for value, word in enumerate(english.NUMBERS))
    yield from ((word, "ORDINAL", rank) for word, rank in english.ORDINALS.items())
    yield from ((text, "FRACTION", share) for text, share in english.FRACTIONS.items())
    for operation, texts in english.FREQUENCIES.items():
        yield from ((text, "FREQUENCY", Link(operation)) for text in texts)
    for noun in (*english.GENERIC_NOUNS, english.SHAPE):
        yield noun, "HEAD", Objects(SCENE)
        yield f"{noun}s", "HEAD", Objects(SCENE, plural=True)
    yield from ((text, "NUMERAL", 2) for text in english.phrases(", a", "pair of, couple of"))
    yield from ((text, "HEAD", Objects(SCENE, plural=True)) for text in ("pair", "pairs"))
    concepts = spellings(vocabulary, vocabulary.concepts)
    yield from _concept_phrases(_renamed(english.CONCEPT_NAMES, concepts))
    yield from _superlatives(concepts)
    attributes = spellings(vocabulary, vocabulary.attributes)
    yield from _attribute_phrases(_renamed(english.ATTRIBUTE_NAMES, attributes))
    yield from place_phrases(spellings(vocabulary, vocabulary.relations), concepts)
    yield ",", "COMMA", None


def vocabulary_phrases(vocabulary: Vocabulary) -> Iterator[Entry]:
    yield from _attribute_phrases(spellings(vocabulary, vocabulary.attributes))
    concepts = spellings(vocabulary, vocabulary.concepts)
    numerals = {word: str(value) for value, word in enumerate(english.NUMBERS)}
    numerals |= {digits: word for word, digits in numerals.items()}
    yield from _concept_phrases(_renamed(numerals, concepts) | concepts)


def guessed_phrases(vocabulary: Vocabulary) -> Iterator[Entry]:
    concepts = spellings(vocabulary, vocabulary.concepts)
    yield from _concept_phrases(_renamed(english.NEAR_CONCEPTS, concepts))
    yield from ((text, "PREPOSITION", link) for text, link in NEAR_LINKS.items())
    yield from ((text, "ADJECTIVE_WORD", objects) for text, objects in NEAR_STATES.items())
    yield from ((text, "TRAIT", objects) for text, objects in NEAR_VERBS.items())
    for word, (having, lacking) in english.NEAR_TRAITS.items():
        if word in concepts:
            objects = filtered([concepts[word]])
            yield from ((text, "TRAIT", Objects(objects)) for text in having)
            yield from ((text, "TRAIT", Objects(without(SCENE, objects))) for text in lacking)


def spellings(vocabulary: Vocabulary, words: tuple[str, ...]) -> dict[str, str]:
    """Each way to say one of `words`, with the word it stands for."""
    synonyms = {alias: word for alias, word in vocabulary.synonyms.items() if word in words}
    return {**synonyms, **{word.lower(): word for word in sorted(words)}}


def _renamed(names: Mapping[str, str], known: Mapping[str, str]) -> dict[str, str]:
    """ "Light blue" is no name where "light" is a word of its own."""
    return {
        name: known[word]
        for name, word in names.items()
        if word in known and name not in known and name.split()[0] not in known
    }


def _concept_phrases(concepts: Mapping[str, str]) -> Iterator[Entry]:
    plain: list[Entry] = []
    for text, concept in concepts.items():
        having = filtered([concept])
        if text not in english.FUNCTION_WORDS:  # "as" and "is" are no plurals
            for plural in english.plurals(text):
                yield plural, "HEAD", Objects(having, plural=True, head=Head.KIND)
            yield f"non {english.plurals(text)[0]}", "HEAD", Objects(without(SCENE, having), True)
        for negation in (f"non {text}", f"non{text}"):
            yield negation, "ADJECTIVE_WORD", Objects(without(SCENE, having))
        if english.is_adjective(text):
            plain.append((text, "ADJECTIVE_WORD", Objects(having)))
        else:
            plain.append((text, "NOUN_WORD", Objects(having, head=Head.KIND)))
    yield from plain


def _superlatives(concepts: Mapping[str, str]) -> Iterator[Entry]:
    """ "Shiniest" means "shiny", since a concept has no degrees."""
    for text, concept in concepts.items():
        if english.is_adjective(text):
            picker = Picker(filtered([concept], SELF), filtered([concept]))
            yield english.inflect(text, "est"), "EXTREME", picker


def _attribute_phrases(attributes: Mapping[str, str]) -> Iterator[Entry]:
    for text, attribute in attributes.items():
        is_noun = text in (*english.GENERIC_NOUNS, english.SHAPE)
        for plural in english.plurals(text):
            yield plural, "SHAPES" if is_noun else "ATTRIBUTE", attribute
        yield text, "SHAPE" if is_noun else "ATTRIBUTE", attribute
