"""The `seq2seq` parser: a trained `parser` model, frozen."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Self

from vsa import UserError
from vsa.config import CfgNode, require
from vsa.modeling import Parser, load_model
from vsa.structures import Program, Vocabulary, compile_program, to_device
from vsa_language.seq2seq.feed import Sample, collate
from vsa_language.seq2seq.model import ParserModel


class Seq2SeqParser(Parser):
    def __init__(self, vocabulary: Vocabulary, model: ParserModel) -> None:
        super().__init__(vocabulary)
        self.model = model.eval().requires_grad_(False)

    @classmethod
    def from_config(cls, cfg: CfgNode, vocabulary: Vocabulary) -> Self:
        weights = cfg.MODEL.PARSER_WEIGHTS
        require(bool(weights), "MODEL.PARSER_WEIGHTS", "a run of configs/language/seq2seq.yaml")
        try:
            model = load_model(weights, cfg)
        except UserError as error:
            raise UserError(f"MODEL.PARSER_WEIGHTS: {error}") from error
        if not isinstance(model, ParserModel):
            holds = model.cfg.MODEL.META_ARCHITECTURE
            raise UserError(f"MODEL.PARSER_WEIGHTS: {weights} holds a {holds}, not a parser.")
        return cls(vocabulary, model)

    @cached_property
    def fingerprint(self) -> str:
        content = hashlib.sha256(repr(self.model.stored_vocabulary).encode())
        for weights in self.model.state_dict().values():
            content.update(weights.cpu().numpy().tobytes())
        return content.hexdigest()

    def parse(self, question: str) -> Program:
        (outcome,) = self.parse_many([question])
        if isinstance(outcome, UserError):
            raise outcome
        return outcome

    def parse_many(self, questions: Sequence[str]) -> Iterator[Program | UserError]:
        samples, refusals = [], {}
        for index, question in enumerate(questions):
            try:
                samples.append(Sample(index, self.model.words.encode(question), []))
            except UserError as refusal:
                samples.append(Sample(index, [], []))
                refusals[index] = refusal
        programs = self.model.predict(to_device(collate(samples), self.model.device))
        for index, program in enumerate(programs):
            yield refusals[index] if program is None else self._checked(program)

    def _checked(self, program: Program) -> Program | UserError:
        """Refuses a program with a word that the parser knows and the learner does not."""
        try:
            compile_program(program, self.vocabulary)
        except UserError as refusal:
            return refusal
        return program
