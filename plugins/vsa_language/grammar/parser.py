"""The `grammar` parser."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

from vsa import UserError
from vsa.config import CfgNode
from vsa.data import QuestionDataset, QuestionTable, digest
from vsa.limits import MAX_PROGRAM_STEPS, check_limit
from vsa.modeling import Parser
from vsa.structures import Program, Vocabulary
from vsa_language.grammar import english
from vsa_language.grammar.lexer import Lexer, Phrases
from vsa_language.grammar.meaning import Meaning
from vsa_language.grammar.readings import Failure, Tree, best_trees, keywords, read
from vsa_language.grammar.repairs import main_clause, repairs
from vsa_language.grammar.slips import slips
from vsa_language.grammar.tokens import STRAY, Token, tokenize

logger = logging.getLogger(__name__)

# Earley's time is cubic in this. "The big red cube" is two; the longest CLEVR question, about 25.
MAX_PHRASES = 60
_GUESS = "The reading is a guess."


class Reading(NamedTuple):
    program: Program
    doubts: list[str]  # why it is only a guess


class GrammarParser(Parser):
    """Parses with a grammar of English questions. What it cannot read one way, it refuses."""

    def __init__(self, vocabulary: Vocabulary, guess: bool = False) -> None:
        super().__init__(vocabulary)
        self.guess = guess
        self.lexer = Lexer(vocabulary, keywords())

    @classmethod
    def from_config(cls, cfg: CfgNode, vocabulary: Vocabulary) -> Self:
        return cls(vocabulary, cfg.LANGUAGE.GUESS)

    @property
    def fingerprint(self) -> str:
        """Any edit to the grammar or its code makes datasets be parsed again."""
        folder = Path(__file__).parent
        sources = [folder.parent / "words.py", *folder.glob("*.lark"), *folder.glob("*.py")]
        texts = sorted(path.read_text(encoding="utf-8") for path in sources)
        return digest([texts, self.guess])

    def parse(self, question: str) -> Program:
        return self.parse_with_warnings(question)[0]

    def parse_all(self, dataset: QuestionDataset) -> QuestionTable:
        if self.guess:
            logger.warning("%s: with LANGUAGE.GUESS, some programs may be guesses.", dataset.name)
        return super().parse_all(dataset)

    def parse_with_warnings(self, question: str) -> tuple[Program, tuple[str, ...]]:
        phrases = self.lexer.split(question)
        choices = list(phrases.choices())
        named = sum(token.terminal.endswith("_WORD") for token in choices[0])
        check_limit("The question", named, "steps", MAX_PROGRAM_STEPS)
        tokens = tokenize(choices[0])
        check_limit("The question", len(tokens), "phrases", MAX_PHRASES)
        if not _is_sentence(phrases) and (corrected := self._corrected(question)):
            return corrected
        if phrases.doubts and not self.guess:
            raise UserError(phrases.doubts[0])
        try:
            program, doubts = self._best(choices, phrases)
        except UserError as refusal:
            if not self.guess:
                raise
            if clause := main_clause(question):
                program, warnings = self.parse_with_warnings(clause)
                return program, (f"{_GUESS} Only {clause.strip()!r} was read.", *warnings)
            program, doubts = self._repaired(tokens, refusal)
        if doubts and not self.guess:
            raise UserError(doubts[0])
        guesses = [f"{_GUESS} {doubt}" for doubt in (*phrases.doubts, *doubts)]
        return program, tuple(dict.fromkeys([*phrases.notes, *guesses]))

    def _corrected(self, question: str) -> tuple[Program, tuple[str, ...]] | None:
        """The reading with one slip corrected, if all the corrections that fit agree on it."""
        found = []
        for slip in slips(question, self.lexer):
            if _is_sentence(phrases := self.lexer.split(slip.question)):
                with suppress(UserError):
                    reading = self._best(list(phrases.choices()), phrases)
                    found.append((reading, (slip.note, *phrases.notes)))
        if found and all(reading == (found[0][0].program, []) for reading, _ in found):
            return found[0][0].program, found[0][1]
        return None

    def _best(self, choices: list[list[Token]], phrases: Phrases) -> Reading:
        """The reading of the likeliest senses that have one."""
        found: list[tuple[list[Token], Reading]] = []
        refusals = []
        has_clash = any(len(senses) > 1 and _is_clash(*senses) for senses in phrases.senses)
        for choice in choices:
            if found and not found[-1][1].doubts and not has_clash:
                break
            try:
                found.append((choice, self._read_phrases(choice)))
            except UserError as refusal:
                refusals.append(refusal)
        if not found:
            raise refusals[0]
        (taken, reading), *others = sorted(found, key=lambda entry: bool(entry[1].doubts))
        for choice, other in others:
            if other.program != reading.program and not other.doubts:
                phrases.notes.extend(_senses_taken(taken, choice))
        return reading

    def _read_phrases(self, phrases: list[Token]) -> Reading:
        tokens = tokenize(phrases)
        try:
            return self._read(tokens)
        except UserError:
            # "Is the cube mauve?": the last word may be an adjective that the lexer does not know.
            if (other := tokenize(phrases, adjective_last=True)) != tokens:
                with suppress(UserError):
                    return self._read(other)
            raise

    def _read(self, tokens: Sequence[Token]) -> Reading:
        trees = read(tuple(token.terminal for token in tokens))
        if isinstance(trees, Failure):
            raise UserError(_describe(trees, tokens))
        readings, refusals = [], []
        for tree in trees:
            try:
                readings.append(self._interpret(tree, tokens))
            except UserError as refusal:
                refusals.append(refusal)
        if not readings:
            raise refusals[0]
        first, *others = sorted(readings, key=lambda reading: len(reading.doubts))
        for other in others:
            if other.program != first.program and not other.doubts:
                doubt = (
                    f"The question can be read in two ways: {first.program} or {other.program}. "
                    "Put 'that is' before a clause that describes an object."
                )
                return Reading(first.program, [doubt])
        return first

    def _interpret(self, tree: Tree, tokens: Sequence[Token]) -> Reading:
        meaning = Meaning(self.vocabulary)

        def interpret(part: Tree | int) -> Any:
            if isinstance(part, int):
                return tokens[part].value
            return getattr(meaning, part.rule)(*map(interpret, part.parts))

        return Reading(interpret(tree), meaning.doubts)

    def _repaired(self, tokens: list[Token], refusal: UserError) -> Reading:
        for sentence in repairs(tokens):
            with suppress(UserError):
                program, doubts = self._read(sentence)
                text = " ".join(token.text for token in sentence)
                return Reading(program, [f"It was read as {text!r}.", *doubts])
        raise refusal


def _is_sentence(phrases: Phrases) -> bool:
    """Whether every word is known, and some choice of senses fits the grammar."""
    forms = (tokenize(choice, last) for choice in phrases.choices() for last in (False, True))
    return not phrases.doubts and any(best_trees(tuple(t.terminal for t in f)) for f in forms)


def _is_clash(first: Token, second: Token) -> bool:
    """Whether a word is both a concept and a number or a small word of English."""
    terminals = first.terminal, second.terminal
    is_plain = "NUMERAL" in terminals or first.text in english.FUNCTION_WORDS
    return is_plain and first is not second and any(name.endswith("_WORD") for name in terminals)


def _senses_taken(taken: list[Token], passed_over: list[Token]) -> Iterator[str]:
    for token, other in zip(taken, passed_over, strict=True):
        if _is_clash(token, other):
            plain = "a number" if "NUMERAL" in (token.terminal, other.terminal) else "plain English"
            senses = ("the concept", plain)[:: 1 if token.terminal.endswith("_WORD") else -1]
            yield f"Read {token.text!r} as {senses[0]}, not as {senses[1]}."


def _describe(failure: Failure, tokens: Sequence[Token]) -> str:
    before = " ".join([token.text for token in tokens[: failure.position]][-3:])
    if failure.position == len(tokens):
        return f"The question ends too soon after '{before}'."
    if (token := tokens[failure.position]).terminal == STRAY and token.value is None:
        return f"The word {token.text!r} is unknown, except as part of a longer phrase."
    place = f"follow '{before}'" if before else "begin a question"
    word = tokens[failure.position].text.split()[0]
    return f"The word {word!r} cannot {place}. Reword the question."
