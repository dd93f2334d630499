"""Settles phrases by their neighbours, and joins concept words into the grammar's tokens."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from typing import Any, NamedTuple

from vsa_language.grammar.objects import Head, Link, Objects
from vsa_language.grammar.places import HIDDEN_OBJECTS, corner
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
_ATTRIBUTES = ("ATTRIBUTE", "SHAPE")
_AFTER_ATTRIBUTE = (["ATTRIBUTE", "AND"], ["ATTRIBUTE", "COMMA"])
_BEFORE_NOUN_PHRASE = ("IS", "DOES", "OF", "PREPOSITION", "COMPARATIVE", "NEAREST", "AS")


def tokenize(phrases: list[Token], adjective_last: bool = False) -> list[Token]:
    """`adjective_last` takes a final concept word for an adjective, whatever English says."""
    tokens = _resolve_commas(_without_tag(_resolve_by_context(phrases)))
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


def is_pronoun(phrases: list[Token], place: int) -> bool:
    """In "this one", the word is no concept even where 1 is."""
    return [t.text for t in phrases[max(place - 1, 0) : place + 1]] in (
        ["this", "one"],
        ["that", "one"],
    )


def _resolve_by_context(tokens: list[Token]) -> list[Token]:
    """Drops the words that change nothing, and settles those that have two uses."""
    kept = [EDGE]
    is_inexact = all(token.text != "exactly" for token in tokens)
    tokens = [token for token in tokens if token.terminal != "FILLER" or token.text == "also"]
    is_removal = any(token.terminal == "REMOVE" for token in tokens)
    for place, token in enumerate(tokens):
        previous, rest = kept[-1], [*tokens[place + 1 :], EDGE]
        following = rest[0]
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
                following.terminal in ("IN", "TO", "ATTRIBUTE", "SHAPE", "PARTICIPLE")
            ):
                token = Token("SAME", token.text)
            case "LIKE" if following.terminal == "PARTICIPLE":  # "like colored things"
                token = Token("SAME", token.text)
            case "THAT" if previous.terminal in _BEFORE_NOUN_PHRASE and following.terminal != "OF":
                token = Token("THE" if _begins_noun(rest) else "IT", token.text)
            case "IS" | "ARE" if _terminals(kept[-2:]) == ["TELL", "THERE"]:
                kept[-1], token = token, previous  # "tell me if there is" asks "is there"
            case "JUST" if following.terminal in ("PREPOSITION", "RELATION"):
                token = Token("DIRECTLY", token.text)
            case "JUST" if following.terminal != "AS":
                token = Token("ONLY", token.text)
            case "ITS_SIDE":  # "to its left" is "left of it"
                kept.append(Token("PREPOSITION", token.text, token.value))
                token = Token("IT")
            case "PRESENT" if token.text == "remaining" and previous.terminal in ("THE", "NUMERAL"):
                if is_removal:
                    continue
                token = Token("OTHER", token.text)
            case "HEAD" if previous.terminal in ("WHAT", "WHICH") and _names_attribute(token, rest):
                continue  # "which object shape"
            case "HEAD" if previous.terminal == "EXTREME" and following.terminal in _ATTRIBUTES:
                token = token._replace(value=token.value._replace(plural=False))  # lacks its "'"
            case "ATTRIBUTE" if previous.terminal == "ADJECTIVE_WORD" and _is_word(following):
                continue  # "large size balls"
            case "HEAD" if token.text == "pairs" and following.terminal == "OF":
                token = Token("PAIRS", token.text)
            case "NOT" if len(kept) == 2 and previous.terminal in ("IS", "ARE", "DO", "DOES"):
                continue  # "isn't the cube red?" asks whether it is
            case "PREPOSITION" if following is EDGE and _asks_for_landmark(kept):
                pass
            case "PREPOSITION" if token.text.endswith("hiding") and (
                following.terminal in ("EDGE", "BETWEEN", "PREPOSITION", "EXTREME")
            ):
                token = Token("ADJECTIVE_WORD", token.text, Objects(HIDDEN_OBJECTS))
            case "PREPOSITION" if token.text == "touching" and (
                following.terminal in ("EDGE", "COMMA")
            ):
                token = Token("ADJECTIVE_WORD", token.text, Objects(apply("touching", SELF)))
            case "EXTREME" if token.text in ("nearest", "closest") and (
                following.terminal in ("THE", "IT")
            ):
                token = Token("NEAREST", token.text, "nearest")
            case "EXTREME" if token.text.startswith("to the") and _shares_landmark(token, rest):
                operation, side, _ = token.value.node
                link = Link("relate" if operation == "most" else "beyond", side)
                token = Token("PREPOSITION", token.text, link)
            case "ANY" if previous.terminal == "COMPARATIVE" and following.terminal == "OTHER":
                token = Token("EVERY", token.text)  # "larger than any other ball"
            case "RELATION" if previous.text + token.text == ",right" and following is EDGE:
                continue  # "the cube is red, right?"
            case "RELATION":
                token = _resolve_relation(token, previous, following, is_removal)
                if previous.terminal == token.terminal == "EXTREME" and (
                    both := corner(previous.value, token.value)
                ):
                    token = Token("EXTREME", f"{kept.pop().text} {token.text}", both)
            case "SHAPES" if _is_attribute(kept, following):
                token = token._replace(terminal="ATTRIBUTE")
            case "SHAPE" if _terminals(kept[-2:]) in _AFTER_ATTRIBUTE:
                token = token._replace(terminal="ATTRIBUTE")
            case "HEAD" if (
                token.text == "one"
                and following.terminal == "OF"
                and is_inexact
                and (_terminals(kept[1:]) in (["IS"], ["DOES"]))
            ):
                token = Token("ANY", token.text)  # "is one of the cubes red?"
            case "HEAD" if token.text in ("one", "ones"):
                token = _resolve_one(token, kept, following)
        kept.append(token)
    return kept[1:]


def _is_word(token: Token) -> bool:
    return token.terminal in _WORDS


def _terminals(tokens: list[Token]) -> list[str]:
    return [token.terminal for token in tokens]


def _begins_noun(tokens: list[Token]) -> bool:
    """ "That | red cube" does, but "is that | red?" does not."""
    first = next(t for t in tokens if t.terminal not in ("ADJECTIVE_WORD", "EXTREME"))
    return first.terminal in (*_WORDS, *_ATTRIBUTES)


def _names_attribute(head: Token, rest: list[Token]) -> bool:
    return head.value.base is SCENE and not head.value.plural and rest[0].terminal in _ATTRIBUTES


def _is_attribute(before: list[Token], following: Token) -> bool:
    """Whether "shapes" is the attribute, and does not stand for the objects."""
    terminals = _terminals(before)
    return (
        terminals[-1] in (*_COMPARING, "THEIR")
        or terminals[-2:] in (["KIND", "OF"], *_AFTER_ATTRIBUTE)
        or (terminals[-2:] == ["OF", "ALL"] and _is_word(before[-3]))
        or (terminals[1:] == ["WHAT", "ARE", "THE"] and following.terminal == "OF")
    )


def _asks_for_landmark(before: list[Token]) -> bool:
    """In "what is the cube | touching?", the answer is not about the cube."""
    terminals = _terminals(before)
    is_one = _is_word(before[-1]) and not before[-1].value.plural
    return is_one and terminals[1] in ("WHAT", "WHICH") and "THE" in terminals


def _shares_landmark(token: Token, rest: list[Token]) -> bool:
    """As the first side does in "to the left | and in front of the cube"."""
    is_side = token.value.loose and token.value.is_side and token.value.node.argument
    first, *others = (other.terminal for other in rest if other.terminal != "DIRECTLY")
    return bool(is_side) and first in ("AND", "OR") and others[0] in ("PREPOSITION", "RELATION")


def _without_tag(tokens: list[Token]) -> list[Token]:
    """Drops the end of "is it red | or not?" and of "has it the same finish | on it?"."""
    end = _terminals(tokens[-3:])
    is_tag = end[1:] == ["OR", "NOT"] or end in (["ATTRIBUTE", "ON", w] for w in ("IT", "THEY"))
    return tokens[:-2] if is_tag else tokens


def _is_second_clause(before: list[Token]) -> bool:
    """In "a cube behind the ball that is | also red", the clause is not the nearest noun's."""
    has_clause = any(token.terminal in ("PREPOSITION", "COMPARATIVE", "AS") for token in before)
    return has_clause and any(token.terminal in ("THAT", "WHICH") for token in before[-2:])


def _resolve_relation(token: Token, previous: Token, following: Token, is_removal: bool) -> Token:
    link, side = token.value
    if token.text == "left" and is_removal:
        return Token("PRESENT", token.text)  # "how many are left"
    if token.text == "left" and previous.terminal == "ARE" and following is EDGE:
        return token._replace(terminal=STRAY)  # on the left, or left over?
    is_adverb = previous.terminal not in ("THE", "AND", "OR", "EXTREME")
    if token.text == "right" and is_adverb and following.terminal in ("PREPOSITION", "RELATION"):
        return Token("DIRECTLY", token.text)  # "right behind the cube"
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
