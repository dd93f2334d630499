"""Teaches a trained learner new words, and keeps it from forgetting the others."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, normalize, softplus

from vsa.concepts.components import Scorer
from vsa.concepts.feed import QuestionFeed
from vsa.concepts.passes import Learner, Pass
from vsa.concepts.space import ConceptSpace
from vsa.config import CfgNode
from vsa.distributed import global_mean
from vsa.errors import UserError
from vsa.modeling import Intervention, Stage, load_model
from vsa.plugins import registries
from vsa.structures import Argument, ObjectBatch, ScoreTables, Type, Vocabulary, to_device

logger = logging.getLogger(__name__)

GROWN = "grown"  # marks the stored vocabulary of a run that began with fewer words
NEW_LENGTH = 0.05  # of a new concept's vector: so short that small steps can turn it
FIRST_EXAMPLES = 50  # of a new concept, whose mean is its first vector
RELUCTANCE = 0.8  # what an object's unasked-for new concept costs, where an answer gains 1
STEADY = 0.8  # the share of objects whose concept an intervention must leave, to be harmless
LET_GO = 2.0  # the logit above which it costs no more, since no question need name every example


def grow_vocabulary(stored: dict[str, Any], found: dict[str, Any]) -> dict[str, Any]:
    """The stored words, and after them those that were found in the training data."""
    old, new = Vocabulary.from_dict(stored), Vocabulary.from_dict(found)
    added = new.missing_from(old)
    if old.missing_from(new) and len(added) > len(old.concepts) / 2:
        raise UserError(
            f"MODEL.WEIGHTS was trained with another vocabulary, which lacks {', '.join(added)}. "
            "To teach it so many words, list its own in the training data's vocabulary too."
        )
    lists = {f"{k.value}s": list(dict.fromkeys(old.words(k) + new.words(k))) for k in Argument}
    synonyms = {a: w for a, w in {**old.synonyms, **new.synonyms}.items() if a not in added}
    return stored | lists | {"synonyms": synonyms} | ({GROWN: True} if added else {})


class NewWords:
    """The one lesson of a learner whose vocabulary is larger than that of `MODEL.WEIGHTS`."""

    def __init__(self, teacher: Learner, interventions: Sequence[Intervention]) -> None:
        """`teacher` is the learner as it was. Its words are the first of the new vocabulary."""
        self.teacher, self.interventions = teacher, interventions

    @classmethod
    def plan(cls, cfg: CfgNode, stored: dict[str, Any], space: ConceptSpace) -> NewWords | None:
        """None if no word is new, or if lesson 1 has yet to find the hierarchy of them all."""
        if not (stored.get(GROWN) and cfg.MODEL.WEIGHTS and space.frozen):
            return None
        teacher: Any = load_model(cfg.MODEL.WEIGHTS, cfg).requires_grad_(False)
        if not (space.vocabulary.missing_from(teacher.vocabulary) and teacher.space.frozen):
            return None
        teacher.scorers.train()  # as the student's are; some correct only at test time
        for name, scorer in teacher.scorers.items():
            if type(scorer).conclude is not Scorer.conclude:
                logger.warning(
                    "The scorer %s is fitted anew, so DATASETS.TRAIN needs the old examples too.",
                    name,
                )
        names = cfg.CURRICULUM.NEW_WORDS.INTERVENTIONS * teacher.encoder.reads_pixels
        known = registries(cfg).interventions
        return cls(teacher, [known.get(name).from_config(cfg) for name in names])

    def lesson(self, learner: Learner, feed: QuestionFeed) -> Stage:
        """Half of its images show a new concept, however many others there are."""
        cfg, space, table = learner.cfg, learner.space, feed.table
        feed = feed.trainable(cfg.DATALOADER.QUESTIONS_PER_IMAGE)
        images, attributes, concepts = feed.answered_queries()
        known = len(self.teacher.vocabulary.concepts)
        for concept in range(known, len(space.vocabulary.concepts)):
            if not space.membership[:, concept].any():  # or else the run has been resumed
                _place(space, concept, attributes[concepts == concept])
                _aim(
                    learner, concept, feed.only(np.isin(table.images, images[concepts == concept]))
                )
        added = space.vocabulary.missing_from(self.teacher.vocabulary)
        logger.info("Teaching %s the new words %s.", cfg.MODEL.WEIGHTS, ", ".join(added))
        shows_new = np.isin(feed.images, images[concepts >= known])
        weights = 1 / np.where(shows_new, shows_new.sum(), (~shows_new).sum())
        return Stage("new words", cfg.SOLVER.MAX_ITER, feed, weights=lambda: weights)

    def losses(self, step: Pass) -> dict[str, Tensor]:
        objects, learner = step.batch.objects, step.learner
        known = len(self.teacher.vocabulary.concepts)
        claims = _claims(step, known)
        with torch.no_grad():
            before = _judge(self.teacher, objects)
        losses = {"retention": _retention(step, step.tables, before, claims)}
        for number, intervention in enumerate(self.interventions):
            pixels = objects.inputs.float()
            per_image = len(pixels) != len(objects.boxes)
            draws = objects.uniform(f"new words {number}", intervention.DRAWS, per_image)
            altered = replace(objects, inputs=intervention(pixels, draws))
            with torch.no_grad():
                after = _judge(self.teacher, altered)
            # Recolouring teaches that a pale star is a star, but not that a blue ball is orange.
            agrees = objects.unpad(before.query.argmax(3) == after.query.argmax(3))
            is_steady = agrees.float().mean(0) >= STEADY  # (old attributes,)
            membership = learner.space.membership[: len(is_steady), known:]
            holds = (membership & is_steady[:, None]).any(0)  # (new concepts,)
            now = _judge(learner, altered)
            missed = softplus(-now.concepts[..., known:]) * claims * holds
            held = _retention(step, now, after, claims.where(holds, 1))
            losses[f"varied_{number}"] = _per_question(step, missed) + held
        return losses


def freeze_statistics(encoder: nn.Module) -> None:
    """A few examples would leave batch normalisation with statistics that fit nothing else."""
    for module in encoder.modules():
        if isinstance(module, nn.modules.batchnorm._BatchNorm):
            module.eval()


def _place(space: ConceptSpace, concept: int, asked: np.ndarray) -> None:
    """Gives a new concept to the attribute whose queries, `asked`, it answers most often."""
    if not len(asked):
        word, attribute = space.vocabulary.concepts[concept], space.vocabulary.attributes[0]
        raise UserError(
            f"The new concept {word!r} answers no training question, so its attribute is unknown. "
            f'Add one such as "What {attribute} is the ...?" whose answer is {word}.'
        )
    attribute_index = int(np.bincount(asked).argmax())
    space.membership[attribute_index, concept] = True
    space.prior_logits.data[attribute_index, concept] = 1


def _aim(learner: Learner, concept: int, examples: QuestionFeed) -> None:
    """Points a new concept's vector at the objects whose queries it answers."""
    rng, indices = np.random.default_rng(0), range(min(len(examples), FIRST_EXAMPLES))
    batch = examples.collate([examples.sample(index, rng) for index in indices])
    batch = to_device(batch, learner.device)
    step = learner.answer(batch, learner.score(learner.eval().embed(batch.objects)))
    total = torch.einsum("bn,bnkd->kd", _claims(step, concept)[..., 0], step.scores.embeddings)
    learner.space.concept_vectors.data[:, concept] = NEW_LENGTH * normalize(total.detach(), dim=1)


def _claims(step: Pass, first: int) -> Tensor:
    """(B, N, C - first) from 0 to 1: how far an answer gives an object each later concept.

    An answer's gradient in the query table is its weight on each object, whatever the executor.
    """
    targets, query = step.batch.targets, step.tables.query
    rows = np.flatnonzero((step.batch.programs.answer_types == Type.WORD) & (targets >= first))
    if not len(rows):
        return query.new_zeros(*query.shape[:2], query.shape[3] - first)
    answers = step.answers.words[rows, targets[rows]].sum()
    (weights,) = torch.autograd.grad(answers, query, retain_graph=True, materialize_grads=True)
    return weights[..., first:].sum(2).clamp(0, 1)


def _judge(learner: Learner, objects: ObjectBatch) -> ScoreTables:
    return learner.tabulate(learner.score(learner.embed(objects)))


def _retention(step: Pass, now: ScoreTables, before: ScoreTables, exempt: Tensor) -> Tensor:
    """Objects should be judged as before, and have no new concept unless they are `exempt`."""
    attributes, concepts = before.query.shape[2:]
    among_old = now.query[:, :, :attributes, :concepts].log_softmax(-1)
    drift = -(before.query.softmax(-1) * among_old).sum((2, 3))  # (B, N)
    relations = now.relations[..., : before.relations.shape[3]]
    by_pair = _disagreement(relations, before.relations) * now.valid[:, None]
    drift = drift + by_pair.sum(2) / now.valid.sum(1, keepdim=True).clamp(min=1)
    if not step.scores.exclusive:
        drift = drift + _disagreement(now.concepts[..., :concepts], before.concepts)
    unasked = softplus(now.concepts[..., concepts:].clamp(max=LET_GO)) * (1 - exempt)
    return global_mean(step.batch.objects.unpad(drift)) + RELUCTANCE * _per_question(step, unasked)


def _per_question(step: Pass, costs: Tensor) -> Tensor:
    """The sum of (B, N, ...) costs, on the scale of the answer loss."""
    questions = len(step.batch.targets)
    return global_mean(step.batch.objects.unpad(costs).sum().expand(questions) / questions)


def _disagreement(logits: Tensor, targets: Tensor) -> Tensor:
    return binary_cross_entropy_with_logits(logits, targets.sigmoid(), reduction="none").sum(-1)
