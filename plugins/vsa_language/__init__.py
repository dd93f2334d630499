"""Parsers that turn English questions into programs: a grammar, and a trained network."""

from __future__ import annotations

from typing import TYPE_CHECKING

from vsa.plugins import hookimpl
from vsa_language.operations import NAMES

if TYPE_CHECKING:
    from vsa.config import CfgNode
    from vsa.plugins import Registries


@hookimpl
def register_config(cfg: CfgNode) -> None:
    cfg.LANGUAGE = type(cfg)()
    # Where the `grammar` parser would refuse a question, it gives its best reading and a warning.
    cfg.LANGUAGE.GUESS = False

    cfg.SEQ2SEQ = type(cfg)()
    # Dimension of a word's embedding, and of an action's.
    cfg.SEQ2SEQ.WORD_DIM = 300
    # Dimension of the embedding of a word's position.
    cfg.SEQ2SEQ.POSITION_DIM = 50
    # State of each direction of the encoder. The decoder's is twice this.
    cfg.SEQ2SEQ.HIDDEN_DIM = 128
    # The share of embedding and output features that training drops.
    cfg.SEQ2SEQ.DROPOUT = 0.1


@hookimpl
def register_components(registries: Registries) -> None:
    registries.parsers.register("grammar", "vsa_language.grammar.parser:GrammarParser")
    registries.parsers.register("seq2seq", "vsa_language.seq2seq.parser:Seq2SeqParser")
    registries.models.register("parser", "vsa_language.seq2seq.model:ParserModel")
    registries.evaluators.register("parsing", "vsa_language.seq2seq.evaluator:ParsingEvaluator")
    for module, names in NAMES.items():
        for name in names.split():
            registries.operations.register(name, f"vsa_language.operations.{module}:{name}")
