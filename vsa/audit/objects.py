"""The labelled objects under audit, from a label table or from registered datasets."""

import hashlib
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from vsa.audit.problems import Problems
from vsa.data import Labels, LabelTable, Photo, QuestionDataset, number_distinct, read_reduced
from vsa.discovery.cues import pixel_box, reduce_to
from vsa.errors import UserError, suggest
from vsa.labels.copies import group_copies, thumbnail
from vsa.labels.layout import SPLITS
from vsa.labels.sources import join_codes
from vsa.progress import track

COMPARED_OBJECTS = 20_000  # of each registered dataset, in the search for near-duplicates


class Objects(ABC):
    """N objects, one for each row. A code indexes `concepts`, and -1 is no label."""

    concepts: Mapping[str, Sequence[str]]  # each of K attributes -> its concepts
    codes: np.ndarray  # (N, K)
    names: Sequence[str]  # (N,) of the images
    images: Sequence[Hashable]  # (N,) equal for the objects of one image
    has_boxes: bool
    splits: np.ndarray  # (N,)
    split_names: Sequence[str]  # those that have objects, with the one for training first
    origins: Mapping[str, str]  # what each split is
    sources: np.ndarray  # (N,) equal for objects that are not independent
    has_images: bool

    @abstractmethod
    def photo(self, row: int, side: int | None = None) -> Photo:
        """The object's image, reduced to a longer side of at most `side`."""

    @abstractmethod
    def boxes(self, rows: Sequence[int], photo: Photo | None) -> np.ndarray | None:
        """(n, 4) as shares of the sides of their image, which is `photo` if it has a file."""

    @abstractmethod
    def stamp(self, row: int) -> Any:
        """A cache key that changes when the object's image does."""

    def path(self, row: int) -> str:
        return self.names[row]

    @property
    def training(self) -> str:
        return self.split_names[0]

    def rows(self, split: str) -> np.ndarray:
        return np.flatnonzero(self.splits == split)

    def repeated(self, rows: np.ndarray) -> np.ndarray:
        """(n,) whether each of `rows` is held out, and yet shares a source with training."""
        trains = (self.splits == self.training) & (self.training not in ("val", "test"))
        return ~trains[rows] & np.isin(self.sources[rows], self.sources[trains])

    def describe(self, split: str) -> dict[str, Any]:
        rows, concepts = self.rows(split), {}
        for codes, (name, words) in zip(self.codes[rows].T, self.concepts.items(), strict=True):
            unlabelled, *counts = np.bincount(codes + 1, minlength=len(words) + 1).tolist()
            concepts[name] = dict(zip(words, counts, strict=True))
            concepts[name] |= {"without a label": unlabelled} if unlabelled else {}
        images = len(set(map(self.images.__getitem__, rows.tolist())))
        source = self.origins[split]
        return {"source": source, "images": images, "objects": len(rows), "concepts": concepts}

    def sample_images(self, split: str, limit: int) -> list[list[int]]:
        """The rows of each of some random images, which hold about `limit` objects."""
        by_image = defaultdict(list)
        for row in self.rows(split).tolist():
            by_image[self.images[row]].append(row)
        images = list(by_image.values())
        order = np.random.default_rng(0).permutation(len(images))[:limit]
        enough = np.searchsorted(np.cumsum([len(images[index]) for index in order]), limit) + 1
        return [images[index] for index in order[:enough]]

    def try_photo(self, row: int, side: int | None, problems: Problems) -> Photo | None:
        if not self.has_images or self.names[row] in problems.unreadable:
            return None
        try:
            return self.photo(row, side)
        except UserError as error:
            problems.unreadable.add(self.names[row])
            problems.add("unreadable_images", [str(error)])
            return None

    def crop(self, row: int) -> np.ndarray:
        """(H, W, 3) uint8: the object's box, or else its whole image."""
        photo = self.photo(row)
        if (boxes := self.boxes([row], photo)) is None:
            return photo.pixels
        left, top, right, bottom = pixel_box(boxes[0], *photo.size)
        return photo.pixels[top:bottom, left:right]


class TableObjects(Objects):
    def __init__(self, table: LabelTable) -> None:
        self.table, self.concepts = table, table.concepts
        self.names = self.images = table.images
        self.codes, self.splits = table.codes, np.asarray(table.splits)
        self.has_boxes = table.boxes is not None
        self.split_names = [split for split in SPLITS if (self.splits == split).any()]
        self.origins = {
            split: "drawn at random" if split in table.drawn_splits else "as the labels give it"
            for split in self.split_names
        }
        self._hash = cache(hash_file)  # once for all the objects of an image
        self.sources, self.has_images = table.sources, table.has_images()

    def photo(self, row: int, side: int | None = None) -> Photo:
        photo = read_reduced(self.table.file(row), side, self.table.bits)
        return photo._replace(pixels=reduce_to(photo.pixels, side))

    def boxes(self, rows: Sequence[int], photo: Photo | None) -> np.ndarray | None:
        return None if self.table.boxes is None else self.table.boxes[rows]

    def stamp(self, row: int) -> Any:
        return self._hash(self.table.file(row)), np.asarray(self.boxes([row], None)).tolist()

    def path(self, row: int) -> str:
        return str(self.table.file(row))


class DatasetObjects(Objects):
    """The labelled boxes of `datasets`, each of which is a split."""

    has_images = has_boxes = True

    def __init__(
        self, labelled: Sequence[tuple[QuestionDataset, Labels]], attributes: Sequence[str] = ()
    ) -> None:
        self._places: list[tuple[QuestionDataset, int, int]] = []  # dataset, image and box
        truths: list[Mapping[str, str]] = []
        for dataset, labels in labelled:
            for image, objects in enumerate(labels.objects):
                self._places += [(dataset, image, box) for box in range(len(objects))]
                truths += objects
        concepts = defaultdict(list)
        for attribute, concept in sorted({pair for truth in truths for pair in truth.items()}):
            concepts[attribute].append(concept)
        if unknown := [name for name in attributes if name not in concepts]:
            raise UserError(
                f"No object has a label for {unknown[0]}. {suggest(unknown[0], concepts)}"
            )
        self.concepts = {name: concepts[name] for name in attributes or concepts}
        self.codes = np.empty((len(truths), len(self.concepts)), np.int64)
        for column, (name, words) in enumerate(self.concepts.items()):
            codes = {word: code for code, word in enumerate(words)}
            self.codes[:, column] = [codes.get(truth.get(name, ""), -1) for truth in truths]
        self.names = [dataset.image_name(image) for dataset, image, _ in self._places]
        self.images = [(dataset.name, image) for dataset, image, _ in self._places]
        self.splits = np.array([dataset.name for dataset, _, _ in self._places])
        self.split_names = [dataset.name for dataset, _ in labelled]
        self.origins = {each.name: each.describe().get("source", "") for each, _ in labelled}
        own = {dataset.name: dataset.sources().tolist() for dataset, _ in labelled}
        self.sources = number_distinct(
            (each.name, own[each.name][i]) for each, i, _ in self._places
        )

    def join_copies(self) -> None:
        """Gives near-duplicate images one source."""
        images = [
            rows for s in self.split_names for rows in self.sample_images(s, COMPARED_OBJECTS)
        ]
        photos = (self.photo(rows[0]) for rows in track(images, "Looking for near-duplicates"))
        copies = np.arange(len(self.sources))
        groups = group_copies(np.array([thumbnail(photo.pixels) for photo in photos]))
        copies[[rows[0] for rows in images]] = -1 - groups
        self.sources = join_codes([self.sources, copies])

    def photo(self, row: int, side: int | None = None) -> Photo:
        dataset, image, _ = self._places[row]
        pixels = dataset.image(image)
        return Photo(reduce_to(pixels, side), (pixels.shape[1], pixels.shape[0]), "")

    def boxes(self, rows: Sequence[int], photo: Photo | None) -> np.ndarray | None:
        dataset, image, _ = self._places[rows[0]]
        boxes = dataset.boxes(image)
        assert photo and boxes is not None
        return boxes[[self._places[row][2] for row in rows]] / np.tile(photo.size, 2)

    def stamp(self, row: int) -> Any:
        dataset, image, box = self._places[row]
        return dataset.fingerprint, image, box


def hash_file(path: Path) -> str:
    """Answers may have been paid for, so they must outlast a move or a copy of the images."""
    return hashlib.sha256(path.read_bytes()).hexdigest()


def some_of(count: int, limit: int | None) -> np.ndarray:
    """At most `limit` random positions, in order. A higher limit only adds to them."""
    return np.sort(np.random.default_rng(0).permutation(count)[:limit])
