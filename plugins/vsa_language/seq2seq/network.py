"""A GRU encoder and decoder with attention: B questions of L words, programs of T actions."""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from vsa_language.seq2seq.actions import Actions, Draft

PADDING = 0  # no word has this code
_POSITIONS = 64  # later words share the last embedding


class Memory(NamedTuple):
    """What the decoder attends to."""

    values: Tensor  # (B, L, H)
    keys: Tensor  # (B, L, H)
    padding: Tensor  # (B, 1, L)


def _without_fp16(like: Tensor) -> AbstractContextManager[Any]:
    """Under any autocast, cuDNN runs a GRU in fp16, which can overflow where bf16 would not."""
    return torch.autocast("cuda", enabled=False) if like.is_cuda else nullcontext()


class Seq2Seq(nn.Module):
    def __init__(
        self,
        words: int,
        actions: int,
        word_dim: int,
        position_dim: int,
        hidden_dim: int,
        dropout: float,
    ) -> None:
        super().__init__()
        width = 2 * hidden_dim
        self.start = actions  # the decoder's first input
        self.word_embedding = nn.Embedding(words + 1, word_dim, padding_idx=PADDING)
        self.position_embedding = nn.Embedding(_POSITIONS, position_dim)
        self.action_embedding = nn.Embedding(actions + 1, word_dim)
        self.encoder = nn.GRU(
            word_dim + position_dim, hidden_dim, batch_first=True, bidirectional=True
        )
        self.decoder = nn.GRU(word_dim, width, batch_first=True)
        self.key = nn.Linear(width, width, bias=False)
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Sequential(
            nn.Linear(2 * width, width), nn.Tanh(), self.dropout, nn.Linear(width, actions)
        )

    def forward(self, words: Tensor, lengths: np.ndarray, actions: Tensor) -> Tensor:
        """(B, T, actions) logits of each action, given the true ones before it."""
        previous = nn.functional.pad(actions[:, :-1], (1, 0), value=self.start)
        return self._decode(previous, *self._encode(words, lengths))[0]

    def translate(self, words: Tensor, lengths: np.ndarray, actions: Actions) -> list[list[int]]:
        """Each question's actions, chosen greedily among those that keep it well typed."""
        memory, state = self._encode(words, lengths)
        drafts = [Draft(actions) for _ in lengths]
        chosen = words.new_full((len(drafts), 1), self.start)
        while any(draft.holes for draft in drafts):
            logits, state = self._decode(chosen, memory, state)
            allowed = torch.from_numpy(np.stack([draft.allowed() for draft in drafts]))
            chosen = logits.masked_fill(~allowed[:, None].to(words.device), -torch.inf).argmax(-1)
            for draft, (code,) in zip(drafts, chosen.tolist(), strict=True):
                draft.append(code)
        return [draft.codes for draft in drafts]

    def _encode(self, words: Tensor, lengths: np.ndarray) -> tuple[Memory, Tensor]:
        """The memory, and the decoder's first state, (1, B, H)."""
        positions = torch.arange(words.shape[1], device=words.device).clamp(max=_POSITIONS - 1)
        places = self.position_embedding(positions).expand(len(words), -1, -1)
        inputs = self.dropout(torch.cat([self.word_embedding(words), places], -1))
        counts = torch.from_numpy(lengths)
        packed = pack_padded_sequence(inputs, counts, batch_first=True, enforce_sorted=False)
        with _without_fp16(words):
            packed, last = self.encoder(packed)
        values, _ = pad_packed_sequence(packed, batch_first=True)
        memory = Memory(values, self.key(values), (words == PADDING)[:, None])
        return memory, torch.cat(last.unbind(), -1)[None]

    def _decode(self, previous: Tensor, memory: Memory, state: Tensor) -> tuple[Tensor, Tensor]:
        with _without_fp16(previous):
            queries, state = self.decoder(self.action_embedding(previous), state)
        attention = (queries @ memory.keys.mT).masked_fill(memory.padding, -torch.inf).softmax(-1)
        return self.output(torch.cat([queries, attention @ memory.values], -1)), state
