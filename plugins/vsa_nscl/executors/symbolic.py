"""The executor that first decides on one scene, and then reasons on it without doubt."""

from dataclasses import replace

import torch
from torch import Tensor

from vsa.structures import CERTAIN, Answers, Program, ProgramBatch, ScoreTables, Vocabulary
from vsa_nscl.executors.batched import BatchedExecutor


class SymbolicExecutor(BatchedExecutor):
    """Each object gets exactly one concept of each attribute. For testing only."""

    differentiable = False

    def forward(self, programs: ProgramBatch, tables: ScoreTables) -> Answers:
        return super().forward(programs, decide(tables))

    def confidence(self, programs: ProgramBatch, tables: ScoreTables) -> Tensor:
        return super().confidence(programs, decide(tables))

    def trace(
        self, program: Program, tables: ScoreTables, vocabulary: Vocabulary, image: int = 0
    ) -> list[Tensor]:
        return super().trace(program, decide(tables), vocabulary, image)


def decide(tables: ScoreTables) -> ScoreTables:
    chosen = tables.query.argmax(-1)  # (B, N, K)
    answers = torch.zeros_like(tables.query, dtype=torch.bool).scatter(-1, chosen[..., None], True)
    return replace(
        tables,
        concepts=_harden(answers.any(-2), tables.concepts),
        relations=_harden(tables.relations > 0, tables.relations) - _remoteness(tables),
        same=_harden(chosen[:, :, None] == chosen[:, None], tables.same),
        query=_harden(answers, tables.query),
    )


def _harden(decisions: Tensor, logits: Tensor) -> Tensor:
    """Keeps a trace of the scores, so that "the X" with no match, or two, takes the likeliest."""
    return torch.where(decisions, CERTAIN, -CERTAIN) + 0.01 * logits.clamp(-CERTAIN, CERTAIN)


def _remoteness(tables: ScoreTables) -> Tensor | float:
    """(B, N, N, 1) small, but enough that "the cube behind it" takes the nearest of several."""
    if tables.boxes is None:
        return 0.0
    centres = (tables.boxes[..., :2] + tables.boxes[..., 2:]) / 2
    return torch.cdist(centres, centres)[..., None]
