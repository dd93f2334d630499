"""The model that wires encoder, scorers, executor and losses together."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import combinations, product
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from vsa.concepts.chain import check_chain
from vsa.concepts.components import Component, Encoder, Executor, Loss, Sampler, Scorer
from vsa.concepts.examples import Examples
from vsa.concepts.feed import QuestionFeed
from vsa.concepts.growth import NewWords, freeze_statistics, grow_vocabulary
from vsa.concepts.lessons import plan_lessons
from vsa.concepts.objects import ObjectStore
from vsa.concepts.passes import Pass
from vsa.concepts.perceiver import Perceiver
from vsa.concepts.space import ConceptSpace
from vsa.concepts.survey import Survey, survey_objects
from vsa.concepts.tables import add_boxes, derive_tables
from vsa.concepts.world import World
from vsa.config import CfgNode, require
from vsa.data import Dataset, Feed, ImageDataset, QuestionDataset
from vsa.errors import UserError
from vsa.evaluation import measure_dependence
from vsa.modeling.detection import build_detector
from vsa.modeling.model import Stage
from vsa.plugins import Registry, registries
from vsa.structures import ObjectBatch, QuestionBatch, Scores, ScoreTables, Vocabulary, to_device


class ConceptLearner(Perceiver):
    """image, boxes -> `embed` -> `score` -> `answer`."""

    task = "question_answering"

    added_state = ("combinations_are_exact", "source_p_values", "world.bounds")

    combinations: Tensor  # (C, C) training objects that have both concepts
    combinations_are_exact: Tensor  # () whether answers stated them; if not, they were judged
    source_p_values: Tensor  # (K, K) of the attributes' ties in training, tested by source

    def __init__(
        self,
        encoder: Encoder,
        space: ConceptSpace,
        scorers: Mapping[str, Scorer],
        chains: tuple[Sequence[str], Sequence[str]],
        executor: Executor,
        losses: Mapping[str, Loss],
        sampler: Sampler | None = None,
    ) -> None:
        """`chains` names the `scorers` to run before and after the hierarchy is frozen."""
        super().__init__()
        self.encoder, self.space, self.executor = encoder, space, executor
        self.scorers, self.losses = nn.ModuleDict(scorers), nn.ModuleDict(losses)
        self.sampler, self.world = sampler, World()
        self._new_words: NewWords | None = None  # `stages` sets it, if the vocabulary has grown
        self._chains = [[scorers[name] for name in names] for names in chains]
        concepts = len(space.vocabulary.concepts)
        self.register_buffer("combinations", torch.zeros(concepts, concepts, dtype=torch.long))
        self.register_buffer("combinations_are_exact", torch.tensor(False))
        self.register_buffer("source_p_values", torch.zeros([len(space.vocabulary.attributes)] * 2))

    @classmethod
    def read_vocabulary(cls, cfg: CfgNode, dataset: Dataset) -> dict[str, Any]:
        assert isinstance(dataset, QuestionDataset)
        if not (dataset.vocabulary.attributes and dataset.vocabulary.concepts):
            raise UserError(f"{dataset.name} must name at least one attribute and one concept.")
        return dataset.vocabulary.to_dict()

    @classmethod
    def grow_vocabulary(cls, stored: dict[str, Any], found: dict[str, Any]) -> dict[str, Any]:
        return grow_vocabulary(stored, found)

    @classmethod
    def check_config(cls, cfg: CfgNode) -> None:
        known, keys, components = registries(cfg), cfg.MODEL, _components(cfg)
        check_chain("MODEL.SCORERS", keys.SCORERS, known.scorers, has_hierarchy=True)
        first_chain = cfg.CURRICULUM.LESSON1.SCORERS
        check_chain("CURRICULUM.LESSON1.SCORERS", first_chain, known.scorers, has_hierarchy=False)
        for key, value in keys.CONCEPTS.items():
            require(value > 0, f"MODEL.CONCEPTS.{key}", "above 0")
        known.detectors.get(keys.DETECTOR)
        known.parsers.get(keys.PARSER)
        reads_pixels = known.encoders.get(keys.ENCODER).reads_pixels
        for name in keys.LOSSES:
            if known.losses.get(name).needs_pixels and not reads_pixels:
                raise UserError(
                    f"The loss {name} alters pixels, which the encoder {keys.ENCODER} does not "
                    "read. Drop it from MODEL.LOSSES, or change MODEL.ENCODER."
                )
        for component in components:
            component.check_config(cfg)

    @classmethod
    def check_training_config(cls, cfg: CfgNode) -> None:
        executor = registries(cfg).executors.get(cfg.MODEL.EXECUTOR)
        require(executor.differentiable, "MODEL.EXECUTOR", "differentiable for training")
        require(len(cfg.MODEL.LOSSES) > 0, "MODEL.LOSSES", "at least one loss")
        fraction = cfg.CURRICULUM.LESSON1.FRACTION
        require(0 <= fraction <= 1, "CURRICULUM.LESSON1.FRACTION", "from 0 to 1")

    @classmethod
    def defining_keys(cls, cfg: CfgNode) -> tuple[str, ...]:
        theirs = (key for component in _components(cfg) for key in component.defining_keys)
        return "MODEL.ENCODER", "MODEL.SCORERS", "MODEL.CONCEPTS.", *theirs

    @classmethod
    def training_keys(cls, cfg: CfgNode) -> tuple[str, ...]:
        return "CURRICULUM.", "MODEL.LOSSES", "MODEL.SAMPLER"

    @classmethod
    def from_config(cls, cfg: CfgNode, vocabulary: dict[str, Any]) -> Self:
        known, keys = registries(cfg), cfg.MODEL
        encoder = _of_kind(known.encoders, keys.ENCODER, Encoder).from_config(cfg)
        words = Vocabulary.from_dict(vocabulary)
        space = ConceptSpace.from_config(cfg, words, encoder.object_dim, encoder.pair_dim)
        chains = (cfg.CURRICULUM.LESSON1.SCORERS, keys.SCORERS)
        scorers = {
            name: _of_kind(known.scorers, name, Scorer).from_config(cfg, space)
            for name in dict.fromkeys((*chains[0], *chains[1]))
        }
        executor = known.executors.get(keys.EXECUTOR).from_config(cfg)
        losses = {name: known.losses.get(name).from_config(cfg, space) for name in keys.LOSSES}
        sampler = known.samplers.get(keys.SAMPLER).from_config(cfg) if keys.SAMPLER else None
        return cls(encoder, space, scorers, chains, executor, losses, sampler)

    @property
    def vocabulary(self) -> Vocabulary:
        return self.space.vocabulary

    @property
    def chain(self) -> list[Scorer]:
        return self._chains[self.space.frozen]

    def embed(self, objects: ObjectBatch) -> Scores:
        features = self.encoder(objects)
        with self._full_precision():
            return self.space.embed(features, objects.valid)

    def score(self, scores: Scores) -> Scores:
        with self._full_precision():
            for scorer in self.chain:
                scores = scorer(scores, self.space)
        return scores

    def tabulate(self, scores: Scores) -> ScoreTables:
        with self._full_precision():
            return derive_tables(scores, self.space)

    def answer(self, batch: QuestionBatch, scores: Scores) -> Pass:
        tables = add_boxes(self.tabulate(scores), batch.objects)
        with self._full_precision():
            return Pass(self, batch, scores, tables, self.executor(batch.programs, tables))

    def _full_precision(self) -> torch.autocast:
        """Mixed precision is for the encoder: bf16 cannot hold soft counts or small odds."""
        return torch.autocast(self.combinations.device.type, enabled=False)

    def predict(self, batch: QuestionBatch) -> Pass:
        return self.answer(batch, self.score(self.embed(batch.objects)))

    def forward(self, batch: QuestionBatch) -> dict[str, Tensor]:
        if self._new_words:
            freeze_statistics(self.encoder)
        step = self.predict(batch)
        losses = {name: loss(step) for name, loss in self.losses.items()}
        if self._new_words:
            losses |= self._new_words.losses(step)
        with self._full_precision():
            for scorer in self.chain:
                losses |= scorer.losses(step)
                with torch.no_grad():
                    scorer.observe(step)
        return losses

    def initialize(self) -> None:
        self.encoder.initialize()

    def feed(self, dataset: Dataset, training: bool) -> QuestionFeed:
        assert isinstance(dataset, QuestionDataset)
        jitter, preparer = 0.0 if training else self.cfg.TEST.BOX_JITTER, self.encoder.preparer
        return QuestionFeed.from_config(self.cfg, dataset, self.vocabulary, preparer, jitter)

    def stages(self, dataset: Dataset) -> list[Stage]:
        feed = self.feed(dataset, training=True)
        self._new_words = new = NewWords.plan(self.cfg, self.stored_vocabulary, self.space)
        *before, last = (
            [new.lesson(self, feed)] if new else plan_lessons(self.cfg, feed, self.space)
        )
        examples = self._examples(dataset, last.feed)
        for component in (module for module in self.modules() if isinstance(module, Component)):
            component.prepare(examples, self.space)
        return [*before, *(self.sampler.stages(last, examples) if self.sampler else [last])]

    def _examples(self, dataset: Dataset, feed: Feed) -> Examples:
        assert isinstance(dataset, QuestionDataset) and isinstance(feed, QuestionFeed)
        return Examples(self, dataset, feed, self.encoder.depth_dims or (self.encoder.object_dim,))

    def hierarchy(self) -> dict[str, list[str]]:
        return self.space.hierarchy()

    def misfits(self, image: np.ndarray) -> list[str] | None:
        return self.world.misfits(image) if self.world.bounds.isfinite().any() else None

    @torch.no_grad()
    def look(self, image: np.ndarray, boxes: np.ndarray) -> ScoreTables:
        preparer, (height, width) = self.encoder.preparer, image.shape[:2]
        inputs = preparer.collate([preparer(image, boxes.copy())])
        shares = boxes / (width, height, width, height)
        objects = to_device(ObjectBatch.build(inputs, [shares], [0], [width / height]), self.device)
        return add_boxes(self.tabulate(self.score(self.embed(objects))), objects)

    def survey(self, dataset: ImageDataset) -> Survey:
        boxes = build_detector(self.cfg, dataset).locate(dataset)
        store = ObjectStore(dataset, boxes, self.encoder.preparer)
        return survey_objects(self, store, np.arange(len(dataset)))

    def parameter_groups(self) -> list[list[nn.Parameter]]:
        shared = [p for name, p in self.named_parameters() if not name.startswith("scorers.")]
        return [shared, *(list(scorer.parameters()) for scorer in self.scorers.values())]

    def conclude(self, dataset: Dataset) -> None:
        examples = self._examples(dataset, self.feed(dataset, training=True))
        self.combinations = examples.combinations().to(self.device)
        self.combinations_are_exact.fill_(examples.are_stated)
        self.source_p_values.copy_(examples.source_p_values())
        assert isinstance(dataset, ImageDataset)
        self.world.learn(dataset, keep=bool(self.cfg.MODEL.WEIGHTS))
        for scorer in self.chain:
            scorer.conclude(examples, self.space)

    def training_dependence(self, concepts: Mapping[str, Sequence[str]]) -> list[dict[str, Any]]:
        counts = np.pad(self.combinations.cpu().numpy(), (0, 1))  # -1 is an unknown concept
        known = {word: index for index, word in enumerate(self.vocabulary.concepts)}
        at = {
            name: [known.get(f"{name}={word}", known.get(word, -1)) for word in words]
            for name, words in concepts.items()
        }
        tables = {(a, b): counts[np.ix_(at[a], at[b])] for a, b in combinations(concepts, 2)}
        pairs = product(self.vocabulary.attributes, repeat=2)
        by_source = {
            (a, b): p
            for (a, b), p in zip(pairs, self.source_p_values.flatten().tolist(), strict=True)
        }
        return measure_dependence(concepts, tables, bool(self.combinations_are_exact), by_source)

    def calibrate(self, validate: Callable[[], float]) -> None:
        for scorer in self.chain:
            scorer.calibrate(validate)

    def summary(self) -> dict[str, Any]:
        summary: dict[str, Any] = {"hierarchy": self.space.hierarchy()}
        for scorer in self.chain:
            summary |= scorer.summary(self.space)
        return summary


def _components(cfg: CfgNode) -> list[type[Component]]:
    known, keys = registries(cfg), cfg.MODEL
    scorers = (*cfg.CURRICULUM.LESSON1.SCORERS, *keys.SCORERS)
    return [
        _of_kind(known.encoders, keys.ENCODER, Encoder),
        *(_of_kind(known.scorers, name, Scorer) for name in scorers),
        known.executors.get(keys.EXECUTOR),
        *map(known.losses.get, keys.LOSSES),
        *map(known.samplers.get, filter(None, [keys.SAMPLER])),
    ]


def _of_kind(registry: Registry, name: str, kind: type[Component]) -> Any:
    """The registry also holds the parts of other models."""
    if not issubclass(found := registry.get(name), kind):
        raise UserError(f"The {kind.__name__.lower()} {name} does not work with a concept learner.")
    return found
