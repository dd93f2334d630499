"""Earley parsing with Lark, and the choice among the readings of an ambiguous sentence."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import islice, product
from typing import Any, NamedTuple

from lark import Lark, Token
from lark.lexer import Lexer
from lark.parsers.earley_forest import SymbolNode, TokenNode

from vsa_language.grammar.meaning import Meaning

_MAX_READINGS = 8  # two that differ are enough to refuse a question


class Tree(NamedTuple):
    rule: str  # a method of Meaning
    parts: tuple[Tree | int, ...]  # an int is a token's position


Parts = tuple[Tree | int, ...]


class _Terminals(Lexer):
    """Hands Lark terminal names that are lexed already. A token's value is its position."""

    def __init__(self, configuration: Any) -> None:
        pass

    def lex(self, names: Any) -> Iterator[Token]:  # type: ignore[override]
        return (Token(name, position) for position, name in enumerate(names.split()))


@cache
def _lark() -> Lark:
    return Lark.open_from_package(
        __package__, "questions.lark", parser="earley", lexer=_Terminals, ambiguity="forest"
    )


def keywords() -> dict[str, str]:
    """The terminal of each word that the grammar spells out."""
    return {terminal.pattern.value: terminal.name for terminal in _lark().terminals}


@lru_cache(maxsize=20_000)
def best_readings(terminals: str) -> Sequence[Tree]:
    """The trees of highest priority for space-separated terminals. Raises `UnexpectedInput`.

    Earley is slow, but it never sees a concept word, so questions of one form share one parse.
    """
    forest: Any = _lark().parse(terminals)
    return [tree for (tree,) in _best(forest, {})[1] if isinstance(tree, Tree)]


def _best(node: Any, seen: dict[int, tuple[int, list[Parts]]]) -> tuple[int, list[Parts]]:
    """The highest total priority under a forest node, and the parts of each derivation with it."""
    if node is None:
        return 0, [()]
    if isinstance(node, TokenNode):
        return 0, [(node.token.value,)]
    if id(node) not in seen:
        derivations = [_derive(node, packed, seen) for packed in node.children]
        top = max(priority for priority, _ in derivations)
        tied = [parts for priority, options in derivations if priority == top for parts in options]
        seen[id(node)] = top, list(dict.fromkeys(tied))[:_MAX_READINGS]
    return seen[id(node)]


def _derive(node: SymbolNode, packed: Any, seen: dict[int, Any]) -> tuple[int, list[Parts]]:
    left_priority, lefts = _best(packed.left, seen)
    is_keyword = isinstance(packed.right, TokenNode) and packed.right.token.type in _keyword_names()
    right_priority, rights = _best(None if is_keyword else packed.right, seen)
    options = [left + right for left, right in islice(product(lefts, rights), _MAX_READINGS)]
    priority = left_priority + right_priority
    if node.is_intermediate:
        return priority, options
    name = str(packed.rule.alias or packed.rule.origin.name)
    if hasattr(Meaning, name):
        options = [(Tree(name, parts),) for parts in options]
    return priority + (packed.rule.options.priority or 0), options


@cache
def _keyword_names() -> frozenset[str]:
    return frozenset(keywords().values())
