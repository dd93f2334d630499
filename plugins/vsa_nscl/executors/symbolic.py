"""The executor that first decides on one scene, and then reasons on it without doubt."""

import torch
from torch import Tensor

from vsa.structures import CERTAIN, Answers, Program, ProgramBatch, ScoreTables, Vocabulary
from vsa_nscl.executors.batched import BatchedExecutor


class SymbolicExecutor(BatchedExecutor):
    """Each object gets exactly one concept of each attribute. For testing only."""

    differentiable = False

    def forward(self, programs: ProgramBatch, tables: ScoreTables) -> Answers:
        return super().forward(programs, decide(tables))

    def trace(
        self, program: Program, tables: ScoreTables, vocabulary: Vocabulary, image: int = 0
    ) -> list[Tensor]:
        return super().trace(program, decide(tables), vocabulary, image)


def decide(tables: ScoreTables) -> ScoreTables:
    chosen = tables.query.argmax(-1)  # (B, N, K)
    answers = torch.zeros_like(tables.query, dtype=torch.bool).scatter(-1, chosen[..., None], True)
    return ScoreTables(
        tables.valid,
        _harden(answers.any(-2), tables.concepts),
        _harden(tables.relations > 0, tables.relations),
        _harden(chosen[:, :, None] == chosen[:, None], tables.same),
        _harden(answers, tables.query),
    )


def _harden(decisions: Tensor, logits: Tensor) -> Tensor:
    """Keeps a trace of the scores, so that "the X" with no match, or two, takes the likeliest."""
    return torch.where(decisions, CERTAIN, -CERTAIN) + 0.01 * logits.clamp(-CERTAIN, CERTAIN)
