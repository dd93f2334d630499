"""The `grammar` parser."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Any

from lark import UnexpectedEOF, UnexpectedInput, UnexpectedToken

from vsa import UserError
from vsa.data import digest
from vsa.limits import check_limit
from vsa.modeling import Parser
from vsa.structures import Program, Vocabulary
from vsa_language.grammar.lexer import Lexer, Token
from vsa_language.grammar.meaning import Meaning
from vsa_language.grammar.readings import Tree, best_readings, keywords

# Earley's time is cubic in this. "The big red cube" is two; the longest CLEVR question, about 25.
MAX_PHRASES = 60


class GrammarParser(Parser):
    """Parses with a grammar of English questions, and refuses whatever it cannot read one way."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__(vocabulary)
        self.lexer = Lexer(vocabulary, keywords())
        self.meaning = Meaning(vocabulary)

    @property
    def fingerprint(self) -> str:
        """Any edit to the grammar or its code makes datasets be parsed again."""
        folder = Path(__file__).parent
        sources = [folder / "questions.lark", folder.parent / "words.py", *folder.glob("*.py")]
        return digest(sorted(path.read_text(encoding="utf-8") for path in sources))

    def parse(self, question: str) -> Program:
        tokens = self.lexer.tokenize(question)
        check_limit("The question", len(tokens), "phrases", MAX_PHRASES)
        try:
            return self._read(tokens)
        except UnexpectedInput as error:
            # "Is the cube mauve?": the last word may be an adjective that the lexer does not know.
            with suppress(UnexpectedInput):
                return self._read(self.lexer.tokenize(question, adjective_last=True))
            raise UserError(_describe(error, tokens)) from None

    def _read(self, tokens: list[Token]) -> Program:
        def interpret(part: Tree | int) -> Any:
            if isinstance(part, int):
                return tokens[part].value
            return getattr(self.meaning, part.rule)(*map(interpret, part.parts))

        trees = best_readings(" ".join([token.terminal for token in tokens]))
        first, *others = map(interpret, trees)
        for other in others:
            if other != first:
                raise UserError(
                    f"The question can be read in two ways: {first} or {other}. "
                    "Put 'that is' before a clause that describes an object."
                )
        return first


def _describe(error: UnexpectedInput, tokens: list[Token]) -> str:
    read = [token.text for token in tokens]
    if isinstance(error, UnexpectedToken):
        *before, stop = read[: error.token.value + 1]
        place = f"follow '{' '.join(before[-3:])}'" if before else "begin a question"
        return f"The word {stop.split()[0]!r} cannot {place}. Reword the question."
    assert isinstance(error, UnexpectedEOF)
    return f"The question ends too soon after '{' '.join(read[-3:])}'."
