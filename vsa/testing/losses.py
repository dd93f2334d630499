"""The contract of `vsa.concepts.Loss`."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from vsa.concepts import Loss
from vsa.config import CfgNode
from vsa.plugins import registries
from vsa.structures import QuestionBatch, Vocabulary
from vsa.testing.expectations import alike, expect, expect_gradients, expect_loss, seeded, snapshot
from vsa.testing.learner import COUNTS, ToyScorer, toy_batch, toy_learner, toy_space
from vsa.testing.scenes import VOCABULARY


def check_loss(name: str, cfg: CfgNode | None = None, words: Vocabulary = VOCABULARY) -> None:
    """Runs the loss on scores that are exclusive, and on scores that are not.

    Give `words` if it needs particular attribute names.
    """
    with seeded(cfg) as cfg:
        kind = registries(cfg).losses.get(name)
        expect(issubclass(kind, Loss), "a loss must subclass vsa.concepts.Loss")
        kind.check_config(cfg)
        for exclusive in (False, True):
            _check(kind, cfg, words, exclusive)


def _check(kind: type[Loss], cfg: CfgNode, words: Vocabulary, exclusive: bool) -> None:
    space = toy_space(cfg, words)
    learner = toy_learner(cfg, space, [ToyScorer(exclusive)])
    loss = kind.from_config(cfg, space)

    def measure(batch: QuestionBatch, subject: str = "the loss") -> Tensor:
        step = learner.predict(batch)
        read = [step.batch, step.scores, step.tables, step.answers]
        before, encodings = snapshot(read), learner.encoder.calls
        torch.manual_seed(0)
        value = loss(step)
        expect_loss(value, subject)
        expect(alike(before, read), "forward must not change what the other losses will read")
        encoded = learner.encoder.calls != encodings
        expect(loss.needs_pixels or not encoded, "a loss that encodes again must set needs_pixels")
        return value

    batch = toy_batch(words)
    value = measure(batch)
    expect_gradients(value, [*learner.parameters()], "the loss", "the model")
    unanswered = replace(batch, targets=np.full_like(batch.targets, -1))
    measure(unanswered, "the loss of a batch whose answers are all unknown")
    expect(alike(value, measure(toy_batch(words, padding=3))), "padding must not change the loss")
    expect(
        not alike(2 * value, measure(toy_batch(words, 2 * COUNTS))) or alike(value, 2 * value),
        "the loss must be a mean, not a sum; use vsa.distributed.global_mean",
    )
