"""The `parser` model: learns to turn a dataset's questions into their programs."""

from __future__ import annotations

from typing import Any, Self

from torch import Tensor
from torch.nn.functional import cross_entropy

from vsa.config import CfgNode, require
from vsa.data import Dataset, QuestionDataset
from vsa.distributed import global_mean
from vsa.modeling import Model
from vsa.structures import OPERATIONS, Program, Vocabulary
from vsa_language.seq2seq.actions import Actions
from vsa_language.seq2seq.feed import ParserBatch, ParserFeed, WordCodes
from vsa_language.seq2seq.network import Seq2Seq


class ParserModel(Model):
    task = "parsing"

    def __init__(self, network: Seq2Seq, words: WordCodes, actions: Actions) -> None:
        super().__init__()
        self.network, self.words, self.actions = network, words, actions

    @classmethod
    def check_config(cls, cfg: CfgNode) -> None:
        for key in ("WORD_DIM", "POSITION_DIM", "HIDDEN_DIM"):
            require(cfg.SEQ2SEQ[key] > 0, f"SEQ2SEQ.{key}", "at least 1")
        require(0 <= cfg.SEQ2SEQ.DROPOUT < 1, "SEQ2SEQ.DROPOUT", "at least 0 and below 1")

    @classmethod
    def read_vocabulary(cls, cfg: CfgNode, dataset: Dataset) -> dict[str, Any]:
        assert isinstance(dataset, QuestionDataset)
        table = dataset.questions
        words = WordCodes.collect(map(table.text, range(len(table))), table.vocabulary)
        # Only what its programs use, so that no plugin installed later changes the network.
        registered = sorted(set(table.operations) - set(OPERATIONS))
        stored = {**table.vocabulary.to_dict(), "words": words}
        return stored | ({"operations": registered} if registered else {})

    @classmethod
    def from_config(cls, cfg: CfgNode, vocabulary: dict[str, Any]) -> Self:
        keys, words, known = cfg.SEQ2SEQ, vocabulary["words"], Vocabulary.from_dict(vocabulary)
        actions = Actions(known, vocabulary.get("operations", ()))
        network = Seq2Seq(
            len(words),
            len(actions),
            keys.WORD_DIM,
            keys.POSITION_DIM,
            keys.HIDDEN_DIM,
            keys.DROPOUT,
        )
        return cls(network, WordCodes(words, known), actions)

    def feed(self, dataset: Dataset, training: bool) -> ParserFeed:
        assert isinstance(dataset, QuestionDataset)
        return ParserFeed(dataset, self.words, self.actions if training else None)

    def forward(self, batch: ParserBatch) -> dict[str, Tensor]:
        present = batch.actions >= 0
        logits = self.network(batch.words, batch.lengths, batch.actions.clamp(min=0))
        losses = cross_entropy(logits[present].float(), batch.actions[present], reduction="none")
        return {"program": global_mean(losses)}

    def predict(self, batch: ParserBatch) -> list[Program | None]:
        """Each question's program, or None for one with an unknown word."""
        translated = self.network.translate(batch.words, batch.lengths, self.actions)
        return [
            None if refused else self.actions.decode(codes)
            for codes, refused in zip(translated, batch.refused, strict=True)
        ]
