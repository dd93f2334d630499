"""Earley parsing with Lark, and the choice among the readings of an ambiguous sentence."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from functools import cache, lru_cache
from itertools import islice, product
from pathlib import Path
from typing import Any, NamedTuple

from lark import Lark, Token, UnexpectedEOF, UnexpectedInput, UnexpectedToken
from lark.lexer import Lexer
from lark.load_grammar import load_grammar
from lark.parsers.earley_forest import SymbolNode, TokenNode

from vsa_language.grammar.meaning import Meaning

_MAX_READINGS = 8  # two that differ are enough to refuse a question


class Tree(NamedTuple):
    rule: str  # a method of Meaning
    parts: tuple[Tree | int, ...]  # an int is a token's position


class Failure(NamedTuple):
    position: int  # of the first token that fits no rule, or the number of tokens if they all do
    expected: frozenset[str]  # the terminals that could stand there


Parts = tuple[Tree | int, ...]


class _Terminals(Lexer):
    """Hands Lark terminal names that are lexed already. A token's value is its position."""

    def __init__(self, names: Any) -> None:
        self.names = names

    def lex(self, *state: Any) -> Iterator[Token]:
        return (Token(name, position) for position, name in enumerate(self.names))


@cache
def _grammar() -> tuple[list[Any], list[Any]]:
    """Its terminals and its rules."""
    files = (Path(__file__).with_name(f"{name}.lark") for name in ("questions", "phrases"))
    text = "\n".join(path.read_text(encoding="utf-8") for path in files)
    terminals, rules, _ = load_grammar(text, "<grammar>", [], False)[0].compile(["start"], set())
    return terminals, rules


@cache
def _earley() -> Any:
    """A parser that is handed its rules later. Lark would analyse them at length, to no use."""
    blank = Lark('start: "a"', parser="earley", lexer=_Terminals, ambiguity="forest")
    earley = blank.parser.parser
    symbols = {symbol for rule in _grammar()[1] for symbol in rule.expansion}
    earley.TERMINALS = {symbol for symbol in symbols if symbol.is_term}
    earley.NON_TERMINALS = symbols - earley.TERMINALS
    return earley


def keywords() -> dict[str, str]:
    """The terminal of each word that the grammar spells out."""
    return {terminal.pattern.value: terminal.name for terminal in _grammar()[0]}


@lru_cache(maxsize=20_000)
def best_trees(terminals: tuple[str, ...]) -> Sequence[Tree]:
    """The trees of highest priority, or none if it is no sentence.

    Earley is slow, but it never sees a concept word, so questions of one form share one parse.
    """
    try:
        forest = _parse(terminals, _rules_within({*terminals}))
    except UnexpectedInput:
        return ()
    return [tree for (tree,) in _best(forest, {})[1] if isinstance(tree, Tree)]


@lru_cache(maxsize=20_000)
def read(terminals: tuple[str, ...]) -> Sequence[Tree] | Failure:
    if trees := best_trees(terminals):
        return trees
    try:
        _parse(terminals, _rules_begun({*terminals}))
    except UnexpectedToken as error:
        return Failure(error.token.value, frozenset(error.expected))
    except UnexpectedEOF as error:
        return Failure(len(terminals), frozenset(map(str, error.expected)))
    return trees


def _rules_within(terminals: set[str]) -> dict[Any, list[Any]]:
    """Each symbol's rules, without those that need another terminal. Most of them do."""
    usable = defaultdict(list)
    for rule, needed in _rules():
        if needed <= terminals:
            usable[rule.origin].append(rule)
    return usable


def _rules_begun(terminals: set[str]) -> dict[Any, list[Any]]:
    """Enough rules to tell where a sentence goes wrong: one of those that agree until they must."""
    usable: dict[Any, dict[tuple[str, ...], Any]] = defaultdict(dict)
    for rule, needed in _rules():
        names, lacking = [symbol.name for symbol in rule.expansion], needed - terminals
        end = min(map(names.index, lacking), default=len(names))
        usable[rule.origin][*names[: end + 1]] = rule
    return {origin: list(rules.values()) for origin, rules in usable.items()}


@cache
def _rules() -> list[tuple[Any, set[str]]]:
    return [(rule, {s.name for s in rule.expansion if s.is_term}) for rule in _grammar()[1]]


def _parse(terminals: Sequence[str], rules: dict[Any, list[Any]]) -> Any:
    earley = copy(_earley())
    earley.predictions = rules
    return earley.parse(_Terminals(terminals), "start")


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
    if not name.startswith("_") and hasattr(Meaning, name):
        options = [(Tree(name, parts),) for parts in options]
    elif name.startswith("_") and not name.startswith("__"):  # Lark's own rules have two
        options = [()]
    return priority + (packed.rule.options.priority or 0), options


@cache
def _keyword_names() -> frozenset[str]:
    return frozenset(keywords().values())
