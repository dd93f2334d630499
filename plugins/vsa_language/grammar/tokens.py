"""Settles phrases by their neighbours, and joins concept words into the grammar's tokens."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from typing import Any, NamedTuple

from vsa_language.grammar.objects import Head, Objects
from vsa_language.grammar.sets import IT, SCENE, SELF, apply, concepts, filtered, mentions, restrict


class Token(NamedTuple):
    terminal: str
    text: str = ""
    value: Any = None


EDGE = Token("EDGE")  # before the first token and after the last
STRAY = "STRAY"  # the terminal that no rule takes
_WORDS = ("ADJECTIVE_WORD", "NOUN_WORD", "HEAD")
_MODIFIERS = ("ADJECTIVE_WORD", "NOUN_WORD", "EXTREME", "ORDINAL")
_COMPARING = ("SAME", "DIFFERENT", "UNIQUE")


def tokenize(phrases: list[Token], adjective_last: bool = False) -> list[Token]:
    """`adjective_last` takes a final concept word for an adjective, whatever English says."""
    tokens = _resolve_commas(_resolve_by_context(phrases))
    if adjective_last and tokens and tokens[-1].terminal == "NOUN_WORD":
        tokens[-1] = tokens[-1]._replace(terminal="ADJECTIVE_WORD")
    return list(_join_words(tokens))


def counts_objects(phrases: list[Token], place: int) -> bool:
    """Whether a numeral that is also a concept is a number: "2 red cards", but not "2 ovals"."""
    if place and phrases[place - 1].terminal in ("THAN", "LEAST", "MOST", "PLUS", "MINUS"):
        return True
    for token in phrases[place + 1 :]:
        if token.terminal in ("HEAD", "OF"):
            return token.terminal == "OF" or (token.value.plural and token.value.base is SCENE)
        if token.terminal not in _WORDS:
            return token.terminal in (*_COMPARING, "ATTRIBUTE")
    return False


def _resolve_by_context(tokens: list[Token]) -> list[Token]:
    """Drops the words that change nothing, and settles those that have two uses."""
    kept = [EDGE]
    tokens = [token for token in tokens if token.terminal != "FILLER" or token.text == "also"]
    for token, following in zip(tokens, [*tokens[1:], EDGE], strict=False):
        previous = kept[-1]
        match token.terminal:
            case "FILLER" if _is_second_clause(kept):
                token = Token("ALSO", token.text)
            case "FILLER":
                continue
            case "PARTICIPLE" if previous.terminal in (*_COMPARING, "WHAT", "WHICH"):
                token = token._replace(terminal="ATTRIBUTE")
            case "PARTICIPLE" if previous.terminal in (*_WORDS, "EXTREME") or (
                previous.terminal in ("IS", "ARE") and _is_word(following)
            ):
                continue
            case "ADJECTIVE_WORD" if token.value.base.operation == "identical" and (
                following.terminal in ("IN", "TO", "ATTRIBUTE", "SHAPE")
            ):
                token = Token("SAME", token.text)
            case "ATTRIBUTE" if previous.terminal == "ADJECTIVE_WORD" and _is_word(following):
                continue  # "large size balls"
            case "HEAD" if token.text == "pairs" and following.terminal == "OF":
                token = Token("PAIRS", token.text)
            case "NOT" if len(kept) == 2 and previous.terminal in ("IS", "ARE", "DO", "DOES"):
                continue  # "isn't the cube red?" asks whether it is
            case "PREPOSITION" if following is EDGE and token.text == "touching":
                token = Token("ADJECTIVE_WORD", token.text, Objects(apply("touching", SELF)))
            case "EXTREME" if token.text in ("nearest", "closest") and following.terminal == "THE":
                token = Token("NEAREST", token.text, "nearest")
            case "ANY" if previous.terminal == "COMPARATIVE" and following.terminal == "OTHER":
                token = Token("EVERY", token.text)  # "larger than any other ball"
            case "RELATION" if previous.text + token.text == ",right" and following is EDGE:
                continue  # "the cube is red, right?"
            case "RELATION":
                token = _resolve_relation(token, previous, following, tokens)
            case "SHAPES" if previous.terminal in _COMPARING or _follows_kinds_of(kept):
                token = token._replace(terminal="ATTRIBUTE")
            case "HEAD" if token.text in ("one", "ones"):
                token = _resolve_one(token, kept, following)
        kept.append(token)
    return kept[1:]


def _is_word(token: Token) -> bool:
    return token.terminal in _WORDS


def _follows_kinds_of(before: list[Token]) -> bool:
    return [token.terminal for token in before[-2:]] == ["KIND", "OF"]


def _is_second_clause(before: list[Token]) -> bool:
    """In "a cube behind the ball that is | also red", the clause is not the nearest noun's."""
    has_clause = any(token.terminal in ("PREPOSITION", "COMPARATIVE", "AS") for token in before)
    return has_clause and any(token.terminal in ("THAT", "WHICH") for token in before[-2:])


def _resolve_relation(
    token: Token, previous: Token, following: Token, tokens: list[Token]
) -> Token:
    link, side = token.value
    if token.text == "left" and any(other.terminal == "REMOVE" for other in tokens):
        return Token("PRESENT", token.text)  # "how many are left"
    if token.text == "left" and previous.terminal == "ARE" and following is EDGE:
        return Token(STRAY, token.text)  # on the left, or left over?
    if following is EDGE or previous.terminal in ("THE", "NUMERAL", "EXTREME", "ORDINAL"):
        return Token("EXTREME", token.text, side)
    return Token("PREPOSITION", token.text, link)


def _resolve_one(token: Token, before: list[Token], following: Token) -> Token:
    """A number, or a pronoun: in "more big cubes than small ones", the ones are cubes."""
    previous = before[-1]
    is_noun = previous.terminal in (*_MODIFIERS, "OTHER", "ANOTHER", "WHICH") or (
        "THE" in (other.terminal for other in before[-2:]) and not _is_word(following)
    )
    if token.text == "one" and (not is_noun or following.terminal == "HEAD"):
        return Token("NUMERAL", token.text, 1)
    terminals = [other.terminal for other in before[1:]]
    if terminals[:1] in (["THERE"], ["I"]) and {"WHAT", "WHICH", "HOW"} & {*terminals}:
        return token._replace(value=token.value._replace(base=IT))
    kinds = [other for other in before[:-1] if _is_word(other) and other.value.head is Head.KIND]
    names_a_kind = previous.terminal == "NOUN_WORD"
    if not kinds or names_a_kind or "SHAPE" in terminals:
        return token
    kind = filtered(concepts(kinds[-1].value.base))
    return token._replace(value=token.value._replace(base=kind, head=Head.KIND))


def _resolve_commas(tokens: list[Token]) -> list[Token]:
    """A comma in "red, blue or green" is its "or". Any other is dropped."""
    resolved: list[Token] = []  # from the end backwards
    for token, previous in zip(tokens[::-1], [*tokens[-2::-1], EDGE], strict=False):
        if token.terminal != "COMMA":
            resolved.append(token)
        elif len(resolved) > 1 and _is_word(previous) and _is_word(resolved[-1]):
            is_alike = previous.terminal == resolved[-1].terminal
            resolved += [resolved[-2]] * (is_alike and resolved[-2].terminal in ("AND", "OR"))
    return resolved[::-1]


def _join_words(tokens: list[Token]) -> Iterator[Token]:
    """Concept words up to their last noun make a NOUN, and those left over an ADJECTIVE."""
    run: list[Token] = []
    for token in [*tokens, EDGE]:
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
                yield _joined(terminal, words)
        run = []
        if not _is_word(token) and token is not EDGE:
            yield token


def _joined(terminal: str, words: list[Token]) -> Token:
    text, last = " ".join([word.text for word in words]), words[-1].value
    base, comparing = SCENE, []
    for word in words:
        if word.value.base.operation != "filter" and mentions(word.value.base, SELF):
            comparing.append(word.value)  # "identical" compares the objects that the rest name
        else:
            base = restrict(word.value.base, base)
    objects = Objects(base, last.plural, text, last.head if terminal == "NOUN" else Head.NONE)
    if terminal == "ADJECTIVE" and base is SCENE and comparing:
        return Token(terminal, text, objects.as_set(comparing[0].base))
    return Token(terminal, text, reduce(Objects.described, comparing, objects))
