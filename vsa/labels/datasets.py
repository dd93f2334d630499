"""The datasets `labels_*`: a label table's objects one by one, or its images as scenes."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from vsa.config import CfgNode, require
from vsa.data import (
    Labels,
    LabelTable,
    Question,
    QuestionDataset,
    QuestionTable,
    digest,
    read_image,
    read_labels,
)
from vsa.errors import UserError
from vsa.labels.facts import inspect_images
from vsa.labels.scene_questions import RELATIONS, ask_about
from vsa.structures import Program, Step, Vocabulary, normalize_answer

logger = logging.getLogger(__name__)

QUESTIONS_PER_OBJECT = 4  # at most, or the easy scenes would have as many as the full ones
QUESTIONS_VERSION = 2  # part of the cache key; raise it when a table gives other questions


@lru_cache(maxsize=1)
def _read_again(path: Path, content: str, bits: int) -> np.ndarray:
    """The objects of one image come one after another."""
    return read_image(path, bits)


def concept_words(table: LabelTable) -> dict[str, list[str]]:
    """Each concept as the learner's word: "red", but "place=1" where "1" would be ambiguous."""
    uses = Counter(map(str.lower, chain(table.concepts, RELATIONS, *table.concepts.values())))

    def word(attribute: str, concept: str) -> str:
        is_clear = uses[concept.lower()] == 1 and normalize_answer(concept) == concept.lower()
        return concept if is_clear else f"{attribute}={concept}"

    return {name: [word(name, c) for c in concepts] for name, concepts in table.concepts.items()}


class LabelledObjects(QuestionDataset):
    """Each object is an image with one box, and one query for each of its labels.

    `table` holds the objects, in the dataset's order.
    """

    evaluators: ClassVar[Mapping[str, str]] = {
        **QuestionDataset.evaluators,
        "labelling": "labelling",
    }
    relations: tuple[str, ...] = ()

    def __init__(self, table: LabelTable, rows: list[list[int]], source: str) -> None:
        """`rows` holds the table's rows for each image of the dataset."""
        self.table, self._rows, self._source = table, rows, source
        self.bits = table.bits
        self._files = [table.file(each[0]) for each in rows]
        self._facts = inspect_images(self._files)

    @cached_property
    def _objects(self) -> list[dict[str, str]]:
        words = concept_words(self.table)
        return [
            {name: words[name][code] for name, code in zip(words, codes, strict=True) if code >= 0}
            for codes in self.table.codes.tolist()
        ]

    @cached_property
    def _hierarchy(self) -> dict[str, list[str]]:
        words = concept_words(self.table)
        return {
            name: [words[name][code] for code in np.unique(codes[codes >= 0])]
            for name, codes in zip(words, self.table.codes.T, strict=True)
        }

    def __len__(self) -> int:
        return len(self._rows)

    @cached_property
    def fingerprint(self) -> str:
        boxes = None if self.table.boxes is None else self.table.boxes.tolist()
        return digest(["labels", [facts.key for facts in self._facts], self._rows, boxes])

    @cached_property
    def content_key(self) -> str:
        return digest([self.fingerprint, self._objects])

    def image(self, index: int) -> np.ndarray:
        return _read_again(self._files[index], self.image_key(index), self.table.bits).copy()

    def image_name(self, index: int) -> str:
        return self.table.images[self._rows[index][0]]

    def image_size(self, index: int) -> tuple[int, int]:
        return self._facts[index].size

    def image_key(self, index: int) -> str:
        return self._facts[index].key

    def boxes(self, index: int) -> np.ndarray:
        size, shares = self.image_size(index), self.table.boxes
        if shares is None:
            return np.array([[0, 0, *size]], np.float32)
        return shares[self._rows[index]] * np.array(size * 2, np.float32)

    def ignored_boxes(self, index: int) -> np.ndarray:
        shares = self.table.ignored.get(self.image_name(index), np.empty((0, 4)))
        return shares * (self.image_size(index) * 2)

    def sources(self) -> np.ndarray:
        return self.table.sources[[rows[0] for rows in self._rows]]

    def repeated(self) -> np.ndarray:
        return self.table.repeated[[rows[0] for rows in self._rows]]

    @cached_property
    def questions(self) -> QuestionTable:
        concepts = sorted(word for words in self._hierarchy.values() for word in words)
        vocabulary = Vocabulary(tuple(sorted(self._hierarchy)), tuple(concepts), self.relations)
        key = [QUESTIONS_VERSION, vocabulary.to_dict(), self._objects, self._question_key()]
        return QuestionTable.cached(key, lambda: (vocabulary, self._ask()))

    def _question_key(self) -> Any:
        return "objects"

    def _ask(self) -> Iterator[Question]:
        the_object = Step("scene"), Step("unique", (0,))
        programs = {n: Program([*the_object, Step("query", (1,), n)]) for n in self._hierarchy}
        asked = ((i, *label) for i, labels in enumerate(self._objects) for label in labels.items())
        for number, (image, name, word) in enumerate(asked):
            yield Question(
                number, image, f"What is the {name} of the object?", programs[name], word
            )

    def labels(self) -> Labels:
        return Labels(self._hierarchy, [[self._objects[r] for r in rows] for rows in self._rows])

    def describe(self) -> dict[str, Any]:
        given = self.table.boxes is not None
        return {"source": self._source, "box_source": "LABELS.FILE" if given else "whole images"}


class LabelledScenes(LabelledObjects):
    """Each image with all its boxes, and questions that are generated from their labels."""

    evaluators = QuestionDataset.evaluators
    relations = RELATIONS

    def __init__(self, table: LabelTable, source: str, questions_per_scene: int) -> None:
        by_image: dict[str, list[int]] = {}
        for row, image in enumerate(table.images):
            by_image.setdefault(image, []).append(row)
        super().__init__(table, [*by_image.values()], f"{source}, with generated questions")
        self._questions_per_scene = questions_per_scene

    def _question_key(self) -> Any:
        return self.fingerprint, self._questions_per_scene, sorted(self.table.ignored)

    def _ask(self) -> Iterator[Question]:
        number = 0
        for image, rows in enumerate(self._rows):
            objects = [self._objects[row] for row in rows]
            is_partial = any(len(labels) < len(self._hierarchy) for labels in objects)
            if is_partial or len(self.ignored_boxes(image)):
                continue  # with a label or an object missing, no count is known
            rng = np.random.default_rng(int(self.image_key(image), 16))
            asked = ask_about(objects, self.boxes(image), self._hierarchy, rng)
            limit = min(self._questions_per_scene, QUESTIONS_PER_OBJECT * len(objects))
            for question in islice(asked, limit):
                yield Question(number, image, *question)
                number += 1


def load_split(cfg: CfgNode, name: str) -> LabelledObjects:
    split = name.rpartition("_")[2]
    whole = read_labels(cfg) if split == "train" else _read_quietly(cfg)
    table = whole.select(whole.splits == split)
    source = "labels in LABELS.FILE"
    if split in table.drawn_splits:
        source += f", with a {split} split drawn at random"
    if not (table.codes >= 0).any():
        advice = "" if split == "train" else f" To do without, add DATASETS.{split.upper()} []."
        if split in table.drawn_splits:
            advice = f" It has too few sources to draw one, since each stays whole.{advice}"
        raise UserError(f"LABELS.FILE has no labelled rows for the split {split}.{advice}")
    if split != "train" or table.drawn_splits or cfg.LABELS.HOLD_OUT:
        logger.info("Using %s", table.describe().lstrip())
    if split == "train":
        _check_training_labels(table)
    elif shared := {table.images[row] for row in np.flatnonzero(table.repeated).tolist()}:
        logger.warning(
            "%d images of the split %s, such as %s, are also in train, or share a source with one "
            "that is. The results give the figures without them too.",
            *(len(shared), split, min(shared)),
        )
    if "_scenes_" in name:
        require(table.boxes is not None, "LABELS.FILE", f"a file with boxes, for {name}")
        require(cfg.LABELS.QUESTIONS_PER_SCENE > 0, "LABELS.QUESTIONS_PER_SCENE", "at least 1")
        return LabelledScenes(table, source, cfg.LABELS.QUESTIONS_PER_SCENE)
    if missing := int((table.codes < 0).sum()):
        logger.info("%s: %d labels are missing; each object keeps its others.", name, missing)
        table = table.select((table.codes >= 0).any(1))
    return LabelledObjects(table, [[row] for row in range(len(table))], source)


def _read_quietly(cfg: CfgNode) -> LabelTable:
    """A run reads its table for each split, and tells what is in it once."""
    package = logging.getLogger("vsa.labels")
    level = package.level
    package.setLevel(logging.WARNING)
    try:
        return read_labels(cfg)
    finally:
        package.setLevel(level)


def _check_training_labels(table: LabelTable) -> None:
    for codes, (attribute, concepts) in zip(table.codes.T, table.concepts.items(), strict=True):
        seen = [concepts[code] for code in np.unique(codes[codes >= 0])]
        if len(seen) < 2:
            raise UserError(
                f"In the training rows, the attribute {attribute!r} has only one value or none "
                f"({', '.join(seen) or '-'}), so there is nothing to learn. Check the splits and "
                "LABELS.HOLD_OUT."
            )
        if unseen := [concept for concept in concepts if concept not in seen]:
            logger.warning(
                "No training row has the %s %s, so tests count it as wrong.",
                *(attribute, ", ".join(unseen)),
            )
