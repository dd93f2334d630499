"""The training data as a component may study it: by answers and judgements, never by labels."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
import torch

from vsa.concepts.feed import QuestionFeed
from vsa.concepts.intervened import Intervened, choose_images
from vsa.concepts.objects import ObjectStore
from vsa.concepts.passes import Learner
from vsa.concepts.survey import Survey, count_combinations, survey_objects
from vsa.data import QuestionDataset, build_dataset
from vsa.evaluation import source_p_values
from vsa.structures import ObjectBatch, to_device

COUNTED_IMAGES = 1000  # thousands of objects: enough to see a bias, whatever the dataset's size


class Examples:
    """The training data, as `prepare` and `conclude` are given it. It holds no labels."""

    def __init__(
        self,
        learner: Learner,
        dataset: QuestionDataset,
        feed: QuestionFeed,
        depth_dims: tuple[int, ...],
    ) -> None:
        self.learner, self._dataset, self._feed = learner, dataset, feed
        self.depth_dims = depth_dims  # the widths of the parts of `Survey.features`

    @property
    def images(self) -> np.ndarray:
        """(samples,) the position in the dataset of each image that lesson 2 draws from."""
        return self._feed.images

    @property
    def sources(self) -> np.ndarray:
        """(dataset's images,) a code that images share where they are not independent."""
        return self._dataset.sources()

    @cached_property
    def stated(self) -> np.ndarray:
        """(dataset's images, K) the concepts that answers give an image of one object, or -1.

        For a label table these are its labels. Index them with `QuestionBatch.images`.
        """
        return self._feed.stated_concepts()

    @property
    def are_stated(self) -> bool:
        """Whether answers state most objects' concepts outright, as a label table's do."""
        known = (self.stated[self.images] >= 0).sum(1)
        return bool((known >= min(2, self.stated.shape[1])).mean() >= 0.5)

    def objects(self, images: int) -> Iterator[ObjectBatch]:
        """Batches of about that many images, spread over the data, on the learner's device."""
        chosen, size = self._spread(images).tolist(), self.learner.cfg.TEST.IMS_PER_BATCH
        for start in range(0, len(chosen), size):
            batch = self._feed.objects.batch(chosen[start : start + size])
            yield to_device(batch, self.learner.device)

    def survey(self, with_features: bool = False) -> Survey:
        """Every object as the learner now judges it, but with the concepts that answers state."""
        found = survey_objects(self.learner, self._feed.objects, self.images, with_features)
        stated = torch.from_numpy(self.stated[found.images])
        return replace(found, concepts=stated.where(stated >= 0, found.concepts))

    def misjudged(self) -> np.ndarray:
        """The images for which the learner now contradicts a concept that an answer states."""
        found = survey_objects(self.learner, self._feed.objects, self.images)
        stated = self.stated[found.images]
        return found.images[((stated >= 0) & (stated != found.concepts.numpy())).any(1)]

    def combinations(self) -> torch.Tensor:
        """(C, C) the objects that have both concepts: all as stated, or else some as judged."""
        return count_combinations(self._counted[0], len(self.learner.vocabulary.concepts))

    def source_p_values(self) -> torch.Tensor:
        """(K, K) for each two attributes, `vsa.evaluation.source_p_values` of those objects."""
        concepts, images = self._counted
        names = self.learner.vocabulary.attributes
        found = source_p_values(dict.fromkeys(names, ()), concepts.numpy(), self.sources[images])
        return torch.tensor(
            [[found.get((a, b), found.get((b, a), 0.0)) for b in names] for a in names]
        )

    @cached_property
    def _counted(self) -> tuple[torch.Tensor, np.ndarray]:
        """The concepts (M, K) and the images (M,) of the objects that are counted."""
        if self.are_stated:
            return torch.from_numpy(self.stated[self.images]), self.images
        found = survey_objects(self.learner, self._feed.objects, self._spread(COUNTED_IMAGES))
        return found.concepts, found.images

    def validation(self) -> Examples | None:
        """The same of `DATASETS.VAL`, if it is set."""
        cfg = self.learner.cfg
        if not cfg.DATASETS.VAL:
            return None
        dataset = build_dataset(cfg, cfg.DATASETS.VAL[0])
        assert isinstance(dataset, QuestionDataset)
        preparer = self._feed.objects.preparer
        feed = QuestionFeed.from_config(cfg, dataset, self.learner.vocabulary, preparer, 0.0)
        return Examples(self.learner, dataset, feed, self.depth_dims)

    def feature_changes(self, intervention: str, objects: int) -> torch.Tensor:
        """(about `objects`, object_dim) how a registered intervention moves objects' features."""
        store = self._feed.objects
        chosen = choose_images(self._dataset, store.boxes, self.images, objects)
        changed = Intervened(self.learner.cfg, self._dataset, store.boxes, chosen, intervention)
        altered = ObjectStore(changed, [store.boxes[image] for image in chosen], store.preparer)
        before = survey_objects(self.learner, store, chosen, with_features=True)
        after = survey_objects(self.learner, altered, np.arange(len(chosen)), with_features=True)
        return after.features - before.features

    def _spread(self, images: int) -> np.ndarray:
        return self.images[:: -(-len(self.images) // images)]
