"""The parts of a concept learner that plugins supply. Shapes are as in `vsa.structures.scores`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, Self

import torch
from torch import Tensor, nn

from vsa.concepts.examples import Examples
from vsa.concepts.passes import Pass
from vsa.concepts.preparer import Preparer
from vsa.concepts.space import ConceptSpace
from vsa.config import CfgNode
from vsa.modeling import Stage
from vsa.structures import (
    Answers,
    Features,
    ObjectBatch,
    Program,
    ProgramBatch,
    Scores,
    ScoreTables,
    Vocabulary,
)
from vsa.structures.steps import trace_confidence


class Component(nn.Module, ABC):
    """What encoders, scorers, executors, losses and samplers have in common."""

    # Config keys that give its weights their meaning, so that testing must not change them.
    defining_keys: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def check_config(cls, cfg: CfgNode) -> None:
        """Raises `UserError` for a faulty value of its keys, before any data is read."""

    def prepare(self, examples: Examples, space: ConceptSpace) -> None:
        """Looks at the training data before the first step, and again when a run resumes."""


class Encoder(Component):
    """Gives a feature vector to each object and each pair of objects."""

    # Whether `ObjectBatch.inputs` is RGB in 0..255, (M or B, 3, H, W), which a loss may alter.
    reads_pixels: ClassVar[bool] = True
    object_dim: int  # the width of `Features.objects`
    pair_dim: int  # the width of `Features.pairs`
    # The widths of the parts of an object's features, if they come from several depths.
    depth_dims: tuple[int, ...] = ()
    preparer: Preparer  # makes `ObjectBatch.inputs` of an image and its boxes

    @classmethod
    @abstractmethod
    def from_config(cls, cfg: CfgNode) -> Self: ...

    def initialize(self) -> None:
        """Loads pretrained weights. Called only when training starts without a checkpoint."""

    @abstractmethod
    def forward(self, objects: ObjectBatch) -> Features: ...


class Scorer(Component):
    """One link of the chain `MODEL.SCORERS`. It may hold parameters and buffers."""

    starts_chain: ClassVar[bool] = False  # it scores from embeddings; others refine its scores
    needs_exclusive: ClassVar[bool] = False  # it takes only exclusive scores
    makes_exclusive: ClassVar[bool] = False  # it gives them, which takes a frozen hierarchy

    @classmethod
    def from_config(cls, cfg: CfgNode, space: ConceptSpace) -> Self:
        return cls()

    @abstractmethod
    def forward(self, scores: Scores, space: ConceptSpace) -> Scores:
        """New scores. It may run several times in a step, so it changes no state."""

    def observe(self, step: Pass) -> None:
        """Updates the scorer's state, once in each training step, without gradients."""

    def losses(self, step: Pass) -> dict[str, Tensor]:
        """Losses of the scorer's own. Its parameters' gradients are clipped on their own."""
        return {}

    def conclude(self, examples: Examples, space: ConceptSpace) -> None:
        """Fits what needs no gradient, once after the last step, in eval mode."""

    def calibrate(self, validate: Callable[[], float]) -> None:
        """Makes choices after training, as `Model.calibrate` does."""

    def treats(self, first: str, second: str) -> bool:
        """Whether it remedies a tie between these attributes. The bias warning then says so."""
        return False

    def summary(self, space: ConceptSpace) -> dict[str, Any]:
        """Entries for the top level of results.json."""
        return {}


class Executor(Component):
    """Runs programs on score tables: softly in training mode, with hard choices in eval mode."""

    differentiable: ClassVar[bool] = True  # whether a learner can train with it

    @classmethod
    def from_config(cls, cfg: CfgNode) -> Self:
        return cls()

    @abstractmethod
    def forward(self, programs: ProgramBatch, tables: ScoreTables) -> Answers: ...

    def trace(
        self, program: Program, tables: ScoreTables, vocabulary: Vocabulary, image: int = 0
    ) -> list[Tensor]:
        """The value of each step on one image, or nothing if the executor cannot tell.

        A set is (N,) logits, an object (N,) weights, a word (C,) logits, a truth value one logit
        and a number one value.
        """
        return []

    def confidence(self, programs: ProgramBatch, tables: ScoreTables) -> Tensor | None:
        """(Q,) the probability that every decision behind each answer is right, if it can tell."""
        confidences = []
        for question, image in enumerate(programs.images):
            program = programs[question]
            if not (values := self.trace(program, tables, programs.vocabulary, image)):
                return None
            confidences.append(trace_confidence(program, values))
        return torch.stack(confidences)


class Loss(Component):
    """One entry of `MODEL.LOSSES`."""

    needs_pixels: ClassVar[bool] = False  # it encodes altered pixels

    @classmethod
    def from_config(cls, cfg: CfgNode, space: ConceptSpace) -> Self:
        return cls()

    @abstractmethod
    def forward(self, step: Pass) -> Tensor:
        """A scalar. Average with `vsa.distributed.global_mean`, so that processes agree."""


class Sampler(Component):
    """`MODEL.SAMPLER`: how lesson 2 draws its images."""

    @classmethod
    def from_config(cls, cfg: CfgNode) -> Self:
        return cls()

    @abstractmethod
    def stages(self, lesson: Stage, examples: Examples) -> list[Stage]:
        """What takes the place of `lesson`, with as many steps in all. See `Stage.weights`."""
