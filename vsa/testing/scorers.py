"""The contract of `vsa.concepts.Scorer`."""

import pickle
from dataclasses import fields
from io import BytesIO

import torch

from vsa.concepts import ConceptLearner, Scorer
from vsa.config import CfgNode
from vsa.plugins import registries
from vsa.structures import Scores, Vocabulary
from vsa.testing.expectations import (
    alike,
    expect,
    expect_gradients,
    expect_json,
    expect_loss,
    seeded,
    snapshot,
)
from vsa.testing.learner import COUNTS, ToyScorer, toy_batch, toy_learner, toy_space
from vsa.testing.scenes import VOCABULARY

TRAINING_STEPS = 3


def check_scorer(name: str, cfg: CfgNode | None = None, words: Vocabulary = VOCABULARY) -> None:
    """Runs the scorer at each place in a chain that its flags allow.

    Give `words` if it needs particular attribute names.
    """
    with seeded(cfg) as cfg:
        kind = registries(cfg).scorers.get(name)
        expect(issubclass(kind, Scorer), "a scorer must subclass vsa.concepts.Scorer")
        kind.check_config(cfg)
        takes = {False: not kind.needs_exclusive, True: not kind.makes_exclusive}
        before = [[ToyScorer(exclusive)] for exclusive in takes if takes[exclusive]]
        expect(before, "a scorer cannot both need exclusive scores and make them")
        for chain in [[]] if kind.starts_chain else before:
            learner, restored = (
                toy_learner(cfg, space, [*chain, kind.from_config(cfg, space)])
                for space in (toy_space(cfg, words), toy_space(cfg, words))
            )
            _check_forward(learner.train())
            _train(learner)
            _check_forward(learner.eval())
            _check_independence(learner)
            _check_checkpoint(learner, restored.eval())


def _check_forward(learner: ConceptLearner) -> None:
    *before, scorer = learner.chain
    given = learner.embed(toy_batch(learner.vocabulary).objects)
    for earlier in before:
        given = earlier(given, learner.space)
    inputs, state = snapshot(given), snapshot(learner.state_dict())
    scores = scorer(given, learner.space)
    expect(isinstance(scores, Scores), "forward must return Scores")
    expect(alike(inputs, given), "forward must not change its input; use dataclasses.replace")
    expect(alike(state, learner.state_dict()), "forward must change no state; do that in observe")
    for name in (field.name for field in fields(Scores) if field.name != "exclusive"):
        value, shape = getattr(scores, name), getattr(given, name).shape
        found = value.shape[-len(shape) :] if name == "log_shares" else value.shape
        expect(found == shape, f"{name} must have the shape {tuple(shape)}, not {tuple(found)}")
        expect(value.isfinite().all(), f"{name} must be finite, for padding too")
    expect(torch.equal(scores.valid, given.valid), "valid must stay as it is")
    expect(
        scores.exclusive == (given.exclusive or scorer.makes_exclusive),
        "scores must become exclusive if, and only if, the class sets makes_exclusive",
    )
    if learner.training:
        concepts = scores.concepts[scores.valid]
        mixed = (concepts * torch.randn_like(concepts)).sum()
        expect_gradients(mixed, [*learner.encoder.parameters()], "concepts", "the encoder")


def _train(learner: ConceptLearner) -> None:
    scorer, batch = learner.chain[-1], toy_batch(learner.vocabulary)
    for _ in range(TRAINING_STEPS):
        for name, loss in learner(batch).items():
            expect_loss(loss, f"the loss {name}")
            expect_gradients(loss, [*learner.parameters()], f"the loss {name}", "a parameter")
    with torch.no_grad():
        learner.eval().calibrate(lambda: 100.0)
    expect_json(scorer.summary(learner.space), "summary")


@torch.no_grad()
def _check_independence(learner: ConceptLearner) -> None:
    count = COUNTS[1]

    def scores_of(image: int, counts: tuple[int, ...], padding: int) -> list[torch.Tensor]:
        batch = toy_batch(learner.vocabulary, counts, padding)
        scores = learner.score(learner.embed(batch.objects))
        return [scores.concepts[image, :count], scores.relations[image, :count, :count]]

    alone = scores_of(0, (count,), 0)
    expect(alike(alone, scores_of(0, (count,), 0)), "scores must not vary in eval mode")
    expect(alike(alone, scores_of(0, (count,), 3)), "padding must not change an object's scores")
    expect(alike(alone, scores_of(1, COUNTS, 0)), "in eval mode, other images must not matter")


@torch.no_grad()
def _check_checkpoint(learner: ConceptLearner, restored: ConceptLearner) -> None:
    stream = BytesIO()
    torch.save(learner.state_dict(), stream)
    try:
        state = torch.load(BytesIO(stream.getvalue()), weights_only=True)
    except pickle.UnpicklingError:
        state = None
    expect(state is not None, "state_dict must hold only tensors and plain values")
    restored.load_state_dict(state)
    batch = toy_batch(learner.vocabulary)
    expect(
        alike(learner.predict(batch).scores, restored.predict(batch).scores),
        "state_dict must hold all of the state; use nn.Parameter and register_buffer",
    )
