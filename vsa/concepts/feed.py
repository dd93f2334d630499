"""Batches of images with all their questions."""

from __future__ import annotations

import copy
import logging
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from vsa.concepts.objects import ObjectStore
from vsa.concepts.preparer import Preparer
from vsa.config import CfgNode
from vsa.data import Feed, QuestionDataset, QuestionTable
from vsa.data.questions import code_answers
from vsa.errors import UserError
from vsa.modeling.detection import build_detector
from vsa.modeling.parsing import build_parser
from vsa.structures import (
    OPERATIONS,
    Column,
    ObjectBatch,
    ProgramBatch,
    QuestionBatch,
    Type,
    Vocabulary,
    jitter_boxes,
)
from vsa.structures.compiler import Translation, output_types

logger = logging.getLogger(__name__)


class _Sample(NamedTuple):
    image: int
    inputs: np.ndarray
    questions: np.ndarray
    seed: int


class QuestionFeed(Feed):
    """One sample for each image. It holds the questions whose words the model knows."""

    def __init__(self, objects: ObjectStore, table: QuestionTable, vocabulary: Vocabulary) -> None:
        self.objects, self.table, self.vocabulary = objects, table, vocabulary
        self.sources: dict[str, Any] = {}  # where boxes and programs came from
        self.questions_per_image = 0
        self._translation = Translation(table.vocabulary, vocabulary, table.operations)
        self._answer_codes = code_answers(table.answer_texts, vocabulary)
        self.usable = table.depths > 0  # (questions,)
        if table.vocabulary.missing_from(vocabulary):
            self.usable &= ~self._holding(self._translation.fails(table.nodes.rows))
        self._index_questions()

    @classmethod
    def from_config(
        cls,
        cfg: CfgNode,
        dataset: QuestionDataset,
        vocabulary: Vocabulary,
        preparer: Preparer,
        jitter: float,
    ) -> QuestionFeed:
        unknown = dataset.vocabulary.missing_from(vocabulary)
        concepts = set(dataset.vocabulary.concepts)
        if len(concepts.intersection(unknown)) > max(len(concepts) / 2, 1):
            raise UserError(
                f"{dataset.name} has another vocabulary than the model, which does not know "
                f"{', '.join(unknown)}. Use weights that were trained on these words."
            )
        parser = build_parser(cfg, _with_synonyms(vocabulary, dataset.vocabulary), dataset)
        detector = build_detector(cfg, dataset)
        table, boxes = parser.parse_all(dataset), detector.locate(dataset)
        if jitter:
            rng = np.random.default_rng(0)
            boxes = [jitter_boxes(rows, rng.uniform(-jitter, jitter, rows.shape)) for rows in boxes]
        feed = cls(ObjectStore(dataset, boxes, preparer), table, vocabulary)
        feed.sources = {"detector": detector.name, "parser": parser.name} | (
            {"box_jitter": jitter} if jitter else {}
        )
        if refused := int((~feed.usable).sum()):
            words = f" (unknown words: {', '.join(unknown)})" if unknown else ""
            logger.warning(
                "%s: %d of %d questions have no usable program%s. They are left out of training "
                "and count as wrong in tests.",
                *(dataset.name, refused, len(table), words),
            )
        if len(misfits := feed._misfit_answers()):
            first = int(misfits[0])
            logger.warning(
                "%s: %d answers are impossible counts, or not of the kind that their question asks "
                "for, such as %r to question %d, %r. They teach nothing and are wrong in tests.",
                *(dataset.name, len(misfits), table.answer(first), table.ids[first]),
                table.text(first),
            )
        return feed

    def _holding(self, nodes: np.ndarray) -> np.ndarray:
        """(questions,) which hold any of the chosen nodes, a mask over all the table's."""
        owners = np.searchsorted(self.table.nodes.offsets, np.flatnonzero(nodes), "right") - 1
        return np.bincount(owners, minlength=len(self.table)) > 0

    def _misfit_answers(self) -> np.ndarray:
        """The questions whose answer their program could never give, such as 1 for "yes"."""
        nodes, answers = self.table.nodes, self.table.answers
        answered = np.flatnonzero(self.usable & (answers >= 0))
        last_codes = nodes.rows[nodes.offsets[answered + 1] - 1, Column.OPERATION]
        types = output_types(self.table.operations)[last_codes]
        return answered[self._answer_codes[types, answers[answered]] < 0]

    @property
    def images(self) -> np.ndarray:
        """(samples,) the position of each sample's image in the dataset."""
        return self._images

    def answered_queries(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each usable query with a known answer: its image, its attribute and that concept."""
        nodes, usable = self.table.nodes, np.flatnonzero(self.usable)
        last = self._translation.apply(nodes.rows[nodes.offsets[usable + 1] - 1])
        concepts = self._answer_codes[Type.WORD, self.table.answers[usable]]
        kept = (last[:, Column.OPERATION] == OPERATIONS["query"].code) & (concepts >= 0)
        return self.table.images[usable][kept], last[kept, Column.ARGUMENT], concepts[kept]

    def stated_concepts(self) -> np.ndarray:
        """(images, K) what the answers say of each image that has one object; else -1."""
        counts, (images, attributes, concepts) = self.objects.counts, self.answered_queries()
        stated = np.full((len(counts), len(self.vocabulary.attributes)), -1)
        alone = counts[images] == 1
        stated[images[alone], attributes[alone]] = concepts[alone]
        return stated

    def only(self, questions: np.ndarray, questions_per_image: int = 0) -> QuestionFeed:
        """The feed of the chosen questions, a (questions,) mask."""
        feed = copy.copy(self)
        feed.usable, feed.questions_per_image = self.usable & questions, questions_per_image
        feed._index_questions()
        return feed

    def trainable(self, questions_per_image: int) -> QuestionFeed:
        """The feed of the questions that have an answer, about an image that has objects."""
        has_objects = self.objects.counts[self.table.images] > 0
        feed = self.only((self.table.answers >= 0) & has_objects, questions_per_image)
        if not len(feed):
            raise UserError("DATASETS.TRAIN has no question with a program, an answer and objects.")
        return feed

    def _index_questions(self) -> None:
        usable = np.flatnonzero(self.usable)
        self._questions = usable[np.argsort(self.table.images[usable], kind="stable")]
        self._images, starts = np.unique(self.table.images[self._questions], return_index=True)
        self._bounds = np.append(starts, len(usable))

    def __len__(self) -> int:
        return len(self._images)

    def sample(self, index: int, rng: np.random.Generator) -> _Sample:
        image = int(self._images[index])
        questions = self._questions[self._bounds[index] : self._bounds[index + 1]]
        if 0 < self.questions_per_image < len(questions):
            questions = rng.choice(questions, self.questions_per_image, replace=False)
        return _Sample(image, self.objects.inputs(image), questions, int(rng.integers(2**62)))

    def collate(self, samples: list[Any]) -> QuestionBatch:
        images, inputs, asked, seeds = zip(*samples, strict=True)
        boxes = [self.objects.relative_boxes(image) for image in images]
        widths, heights = self.objects.sizes[list(images)].T
        collated = self.objects.preparer.collate(list(inputs))
        objects = ObjectBatch.build(collated, boxes, seeds, widths / heights)
        questions = np.concatenate(asked)
        nodes, offsets = self.table.nodes.take(questions)
        about = np.arange(len(images)).repeat([len(indices) for indices in asked])
        nodes = self._translation.apply(nodes)
        programs = ProgramBatch(nodes, offsets, about, self.vocabulary, self.table.operations)
        targets = self._answer_codes[programs.answer_types, self.table.answers[questions]]
        return QuestionBatch(objects, programs, targets, np.array(images), questions)


def _with_synonyms(known: Vocabulary, found: Vocabulary) -> Vocabulary:
    """A dataset may bring synonyms for the model's words that were not there in training."""
    words = {*known.attributes, *known.concepts, *known.relations}
    added = {a: word for a, word in found.synonyms.items() if word in words and a not in words}
    return replace(known, synonyms={**known.synonyms, **added})
