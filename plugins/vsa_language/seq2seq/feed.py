"""Questions and programs as batches of codes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from vsa import UserError
from vsa.data import Feed, QuestionDataset
from vsa.structures import Vocabulary
from vsa_language.seq2seq.actions import Actions
from vsa_language.seq2seq.network import PADDING
from vsa_language.words import question_words, split_words, unknown_word


class WordCodes:
    """Numbers the words of the training questions. Synonyms share one code."""

    def __init__(self, words: Sequence[str], vocabulary: Vocabulary) -> None:
        self.codes = {word: code for code, word in enumerate(words, PADDING + 1)}
        for alias, word in _synonyms(vocabulary).items():
            if word in self.codes:
                self.codes.setdefault(alias, self.codes[word])

    @staticmethod
    def collect(questions: Iterable[str], vocabulary: Vocabulary) -> list[str]:
        synonyms = _synonyms(vocabulary)
        words = {word for question in questions for word in split_words(question)}
        return sorted({synonyms.get(word, word) for word in words - {","}})

    def encode(self, question: str) -> list[int]:
        """A word that training never showed is a `UserError`: the network would only guess."""
        try:
            return [self.codes[word] for word in question_words(question) if word != ","]
        except KeyError as error:
            raise unknown_word(error.args[0], self.codes) from None


def _synonyms(vocabulary: Vocabulary) -> dict[str, str]:
    pairs = vocabulary.synonyms.items()
    return {alias + ending: word + ending for alias, word in pairs for ending in ("", "s")}


class Sample(NamedTuple):
    question: int  # its position in the dataset's table
    words: list[int]  # none if the question is refused
    actions: list[int]  # none outside training


class ParserBatch(NamedTuple):
    questions: np.ndarray  # (B,) positions in the dataset's table
    refused: np.ndarray  # (B,) such a question stands in `words` as one arbitrary word
    words: Tensor  # (B, L)
    lengths: np.ndarray  # (B,)
    actions: Tensor  # (B, T), -1 for padding


def collate(samples: Sequence[Sample]) -> ParserBatch:
    def pad(rows: list[list[int]], value: int) -> Tensor:
        tensors = [torch.tensor(row, dtype=torch.int64) for row in rows]
        return pad_sequence(tensors, batch_first=True, padding_value=value)

    words = [sample.words or [PADDING + 1] for sample in samples]
    return ParserBatch(
        np.array([sample.question for sample in samples]),
        np.array([not sample.words for sample in samples]),
        pad(words, PADDING),
        np.array([len(row) for row in words]),
        pad([sample.actions for sample in samples], -1),
    )


class ParserFeed(Feed):
    """A sample is a question. Training takes those that have a program."""

    def __init__(self, dataset: QuestionDataset, words: WordCodes, actions: Actions | None) -> None:
        """Training needs the model's `actions`."""
        self.table, self.words, self.actions = dataset.questions, words, actions
        training = actions is not None
        self.rows = np.flatnonzero(self.table.depths) if training else np.arange(len(self.table))
        if not len(self.rows):
            lacks = "programs to learn from" if training else "questions"
            raise UserError(f"The dataset {dataset.name} has no {lacks}.")

    def __len__(self) -> int:
        return len(self.rows)

    def sample(self, index: int, rng: np.random.Generator) -> Sample:
        row = int(self.rows[index])
        question, words = self.table[row], []
        with suppress(UserError):
            words = self.words.encode(question.text)
        if self.actions is None or question.program is None or not words:
            return Sample(row, words, [])
        return Sample(row, words, self.actions.encode(question.program))

    def collate(self, samples: list[Sample]) -> ParserBatch:
        return collate(samples)
