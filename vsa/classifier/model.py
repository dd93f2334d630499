"""files -> table -> features -> estimator -> predictions."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from vsa.classifier.estimator import build_estimator
from vsa.classifier.familiarity import Familiarity, pictures_of_nothing
from vsa.classifier.feed import ObjectFeed, Objects, labelled_crops
from vsa.classifier.shortcuts import Guide, describe_guidance
from vsa.concepts import ConceptLearner, Perceiver, Survey
from vsa.concepts.tables import tables_of_labels
from vsa.config import CfgNode, get_cfg, require
from vsa.data import Dataset, ImageDataset, build_dataset
from vsa.discovery import View, check_keys
from vsa.distributed import gather, global_mean
from vsa.errors import UserError
from vsa.estimators import Labels, Plain, Readout, describe_choices
from vsa.evaluation import count_pairs, measure_dependence, source_p_values
from vsa.features import Backbone, Changes, Crop, Extractor, crops_of, whole_images
from vsa.labels.datasets import LabelledObjects, concept_words
from vsa.modeling import Model, Stage, build_detector, build_interventions
from vsa.plugins import registries
from vsa.structures import ScoreTables, Vocabulary, clip_boxes

logger = logging.getLogger(__name__)

CLOSE = 0.5  # in log-odds; rounding to bf16 seldom moves them further
# Only a concept learner reads these, so a classifier refuses them rather than ignore them.
LEARNERS_KEYS = ("MODEL.ENCODER", "MODEL.LOSSES", "MODEL.SAMPLER", "BASELINES.")


class Judgement(NamedTuple):
    """Of N objects."""

    log_probabilities: list[np.ndarray]  # for each attribute, (N, its concepts)
    unfamiliar: np.ndarray  # (N,) whether it is unlike anything in training

    @property
    def codes(self) -> np.ndarray:
        """(N, K) each attribute's likeliest concept."""
        return np.stack([each.argmax(1) for each in self.log_probabilities], axis=1)

    @property
    def confidences(self) -> np.ndarray:
        """(N, K) its probability."""
        return np.exp(np.stack([each.max(1) for each in self.log_probabilities], axis=1))


def model_of_labels(cfg: CfgNode) -> type[Model]:
    """The classifier, or a concept learner if `MODEL.SCORERS` names scorers to try on the table."""
    return ConceptLearner if cfg.MODEL.SCORERS else Classifier


class Classifier(Perceiver):
    """A linear readout of a pretrained backbone. Only fine-tuning takes gradient steps."""

    task = "labelling"

    def __init__(self, cfg: CfgNode, vocabulary: Mapping[str, Any]) -> None:
        super().__init__()
        self.concepts: dict[str, list[str]] = vocabulary["labels"]  # as the user wrote them
        self._words: dict[str, list[str]] = vocabulary["words"]
        self.backbone = Backbone.from_config(cfg)
        self.network = self.backbone.load() if cfg.PRETRAINED.FINE_TUNE else None
        if self.network is not None:
            self.network.rate_factor = cfg.PRETRAINED.RATE_FACTOR
        self.executor = registries(cfg).executors.get(cfg.MODEL.EXECUTOR).from_config(cfg)
        self.learned: dict[str, Any] = {}  # all that `conclude` fits, as a checkpoint holds it

    @classmethod
    def check_config(cls, cfg: CfgNode) -> None:
        Backbone.from_config(cfg)
        require(cfg.PRETRAINED.RATE_FACTOR >= 0, "PRETRAINED.RATE_FACTOR", "at least 0")
        require(cfg.ROBUST.INTERVENED_OBJECTS > 0, "ROBUST.INTERVENED_OBJECTS", "at least 1")
        registries(cfg).detectors.get(cfg.MODEL.DETECTOR)

    @classmethod
    def check_training_config(cls, cfg: CfgNode) -> None:
        build_estimator(cfg)
        check_keys(cfg)
        build_interventions(cfg, cfg.ROBUST.INTERVENTIONS)
        usual = get_cfg(None, ["PLUGINS", cfg.PLUGINS]).flat()
        for key, value in cfg.flat().items():
            if key.startswith(LEARNERS_KEYS) and value not in (usual[key], "pretrained"):
                raise UserError(
                    f"{key} is for a concept learner, and this config fits an estimator. Set its "
                    "ESTIMATOR.OPTIONS, or add MODEL.SCORERS nscl,superordinate."
                )

    @classmethod
    def defining_keys(cls, cfg: CfgNode) -> tuple[str, ...]:
        return "PRETRAINED.SIZE", "PRETRAINED.DEPTHS", "PRETRAINED.FINE_TUNE", "ESTIMATOR."

    @classmethod
    def training_keys(cls, cfg: CfgNode) -> tuple[str, ...]:
        return "ROBUST.", "DISCOVERY."

    @classmethod
    def read_vocabulary(cls, cfg: CfgNode, dataset: Dataset) -> dict[str, Any]:
        """The labels that training has, and the word by which a question names each."""
        assert isinstance(dataset, LabelledObjects)
        table, words = dataset.table, concept_words(dataset.table)
        columns = sorted(zip(table.concepts, table.codes.T, strict=True), key=lambda pair: pair[0])
        present = {name: np.unique(codes[codes >= 0]) for name, codes in columns}
        return {
            key: {name: [each[name][code] for code in codes] for name, codes in present.items()}
            for key, each in (("labels", table.concepts), ("words", words))
        }

    @classmethod
    def grow_vocabulary(
        cls, stored: dict[str, Any], found: dict[str, Any]
    ) -> dict[str, Any] | None:
        return found if "labels" in stored else None  # the readout is fitted anew in any case

    @classmethod
    def from_config(cls, cfg: CfgNode, vocabulary: dict[str, Any]) -> Self:
        if "labels" not in vocabulary:
            raise UserError(
                "These weights are not a classifier's. Use the config.yaml of their run."
            )
        return cls(cfg, vocabulary)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(tuple(self._words), sum(map(tuple, self._words.values()), ()))

    def hierarchy(self) -> dict[str, list[str]]:
        return self._words

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(map(len, self.concepts.values()))

    @property
    def extractor(self) -> Extractor:
        return Extractor(self.backbone, self.device, self.network)

    @property
    def readout(self) -> Readout:
        return Readout(**self.learned["readout"])

    def judge(self, features: np.ndarray, crops: Sequence[Crop], cached: bool = True) -> Judgement:
        """Close calls are encoded again in float32, so that every machine and ONNX agree."""
        features = features.astype(np.float32)
        if self.extractor.rounds:
            best_two = (np.sort(each)[:, -2:] for each in self.readout.log_probabilities(features))
            close = np.flatnonzero(np.min([np.ptp(each, axis=1) for each in best_two], 0) < CLOSE)
            exact = Extractor(self.backbone, self.device, exact=True)
            features[close] = exact.extract(
                [crops[i] for i in close.tolist()], "Checking", cached=cached
            )
        known = self.learned.get("familiarity")  # not yet, while it is being fine-tuned
        unfamiliar = (
            Familiarity(**known).is_unfamiliar(features) if known else np.zeros(len(features), bool)
        )
        return Judgement(self.readout.log_probabilities(features), unfamiliar)

    def feed(self, dataset: Dataset, training: bool) -> ObjectFeed:
        assert isinstance(dataset, LabelledObjects)
        crops, title = labelled_crops(dataset), f"Encoding {dataset.name}"
        features = self.extractor.extract(crops, title) if self.network is None else None
        return ObjectFeed(crops, self.codes_of(dataset), features, self.backbone.size)

    def respelled(self, name: str, theirs: Sequence[str]) -> list[str]:
        """Another table's concepts, with the model's capitals where only those differ."""
        ours = self.concepts.get(name, [])
        uses = Counter(concept.casefold() for concept in (*ours, *theirs))
        twins = {concept.casefold(): concept for concept in ours if uses[concept.casefold()] == 2}
        return [twins.get(concept.casefold(), concept) for concept in theirs]

    def codes_of(self, dataset: LabelledObjects) -> np.ndarray:
        """(N, K) its labels among the model's concepts; -1 for one that is missing or unknown."""
        table, codes = dataset.table, np.full((len(dataset.table), len(self.concepts)), -1)
        for column, (name, theirs) in zip(table.codes.T, table.concepts.items(), strict=True):
            if name in self.concepts:
                ours = {concept: code for code, concept in enumerate(self.concepts[name])}
                recoded = np.array([*(ours.get(c, -1) for c in self.respelled(name, theirs)), -1])
                codes[:, [*self.concepts].index(name)] = recoded[column]
        return codes

    def stages(self, dataset: Dataset) -> list[Stage]:
        """Fine-tuning starts from a plain readout: a random one would distort the backbone."""
        if self.network is None:
            return []
        feed = self.feed(dataset, training=True)
        if self.learned.get("concepts") != self.concepts:
            features = self.eval().extractor.extract(feed.crops)
            readout = asdict(Plain().fit(features, Labels(feed.codes, [*self.concepts])).readout_)
            self.learned = gather({"readout": readout, "concepts": self.concepts})[0]
        return [Stage("fine-tuning", self.cfg.SOLVER.MAX_ITER, feed)]

    def forward(self, batch: Objects) -> dict[str, Tensor]:
        assert self.network is not None
        features, readout = torch.cat(self.network(batch.inputs), dim=1), self.readout
        scores = features @ features.new_tensor(readout.weight) + features.new_tensor(readout.bias)
        losses = [
            cross_entropy(part, codes, ignore_index=-1, reduction="none")
            for part, codes in zip(scores.split(readout.sizes, 1), batch.codes.T, strict=False)
        ]
        return {"labels": global_mean(torch.stack(losses).sum(0))}

    def predict(self, batch: Objects) -> Judgement:
        inputs = batch.inputs.cpu().numpy()
        return self.judge(
            inputs if self.network is None else self.extractor.encode(inputs), batch.crops
        )

    def conclude(self, dataset: Dataset) -> None:
        assert isinstance(dataset, LabelledObjects)
        cfg, sources, validation = self.cfg, dataset.table.sources, None
        crops, features, codes = self._encoded(dataset)
        guide, labels = None, Labels(codes, [*self.concepts])
        if cfg.DISCOVERY.ENABLED and len(self.concepts) == 1:
            [names] = self.concepts.values()
            guide = Guide(cfg, self._view(dataset, features), names, codes[:, 0])
            labels = guide.labels
        for held_out in (build_dataset(cfg, name) for name in cfg.DATASETS.VAL):
            _, others, theirs = self._encoded(held_out)
            validation = others, Labels(theirs, [*self.concepts])
            if guide:
                validation = others, guide.with_guesses(self._view(held_out, others), theirs[:, 0])
        interventions = build_interventions(cfg, cfg.ROBUST.INTERVENTIONS)
        changes = Changes(self.extractor, crops, interventions, cfg.ROBUST.INTERVENED_OBJECTS)
        logger.info("Fitting the estimator %s.", cfg.ESTIMATOR.NAME)
        estimator = guide.estimator() if guide else build_estimator(cfg)
        estimator.fit(features, labels, validation=validation, changes=changes, sources=sources)
        guidance = guide.summary(estimator.choices_) if guide else {}
        for line in (*describe_guidance(guidance), *describe_choices(estimator.choices_)):
            logger.info(line)
        nothing = self.extractor.extract(whole_images(pictures_of_nothing()))
        width = self.backbone.dims[-1]
        learned = {
            "concepts": self.concepts,
            "readout": asdict(estimator.readout_),
            "choices": estimator.choices_,
            "guidance": guidance,
            "backbone": self.backbone.pin(),
            "familiarity": asdict(Familiarity.learn(features, sources, nothing, width)),
            "bits": dataset.table.bits,
            "counts": count_pairs(self.concepts, codes),
            "by_source": source_p_values(self.concepts, codes, sources),
        }
        self.learned = gather(learned)[0]  # so that every process tests the same model

    def _encoded(self, dataset: Dataset) -> tuple[list[Crop], np.ndarray, np.ndarray]:
        assert isinstance(dataset, LabelledObjects)
        crops = labelled_crops(dataset)
        features = self.extractor.extract(crops, f"Encoding {dataset.name}")
        return crops, features, self.codes_of(dataset)

    def _view(self, dataset: Dataset, features: np.ndarray) -> View:
        assert isinstance(dataset, LabelledObjects)
        return View(dataset.table, np.arange(len(features)), self.extractor, features)

    def training_dependence(self, concepts: Mapping[str, Sequence[str]]) -> list[dict[str, Any]]:
        def places(name: str) -> list[int]:
            known = {
                c: i for each in (self.concepts, self._words) for i, c in enumerate(each[name])
            }
            return [known.get(concept, -1) for concept in concepts[name]]

        tables, stored = {}, self.learned.get("counts", {})
        for a, b in combinations(concepts, 2):
            tables[a, b] = np.zeros((len(concepts[a]), len(concepts[b])), np.int64)
            if (a, b) in stored or (b, a) in stored:
                counts = np.pad(stored[a, b] if (a, b) in stored else stored[b, a].T, (0, 1))
                tables[a, b] = counts[np.ix_(places(a), places(b))]  # -1 is an unknown concept
        return measure_dependence(concepts, tables, by_source=self.learned.get("by_source"))

    def survey(self, dataset: ImageDataset) -> Survey:
        found = enumerate(build_detector(self.cfg, dataset).locate(dataset))
        clipped = (clip_boxes(rows, *dataset.image_size(index)) for index, rows in found)
        boxes = [rows[has_area] for rows, has_area in clipped]
        crops = [crop for i, rows in enumerate(boxes) for crop in crops_of(dataset, i, rows)]
        title, is_lasting = f"Encoding {dataset.name}", dataset.content_key is not None
        judged = self.judge(
            self.extractor.extract(crops, title, cached=is_lasting), crops, is_lasting
        )
        concepts = judged.codes + np.cumsum([0, *self.sizes[:-1]])
        columns = concepts, judged.confidences, np.hstack(judged.log_probabilities), concepts[:, :0]
        images = np.arange(len(boxes)).repeat([*map(len, boxes)])
        tensors = map(torch.from_numpy, columns)
        return Survey(images, np.vstack(boxes), *tensors, unfamiliar=judged.unfamiliar)

    def look(self, image: np.ndarray, boxes: np.ndarray) -> ScoreTables:
        crops = [Crop("", box, lambda: image) for box in boxes.round().astype(int).tolist()]
        judged = self.judge(self.extractor.extract(crops, cached=False), crops, cached=False)
        if len(crops) and judged.unfamiliar.all() and not self.cfg.TEST.ANY_IMAGE:
            raise UserError(
                "This image is outside the model's world: it is unlike any image of its training. "
                "Use a run that was trained on such images, or set TEST.ANY_IMAGE true."
            )
        return tables_of_labels(judged.log_probabilities, boxes, image.shape[1::-1])

    def summary(self) -> dict[str, Any]:
        pin = self.learned["backbone"]
        return {
            "hierarchy": self.concepts,
            "estimator": {"name": self.cfg.ESTIMATOR.NAME, "choices": self.learned["choices"]},
            "backbone": {"name": pin["name"], "commit": pin["commit"]},
            **self.learned.get("guidance", {}),
        }

    def get_extra_state(self) -> dict[str, Any]:
        return _converted(self.learned, np.ndarray, lambda a: torch.from_numpy(a.copy()))

    def set_extra_state(self, state: dict[str, Any]) -> None:
        self.learned = _converted(state, Tensor, Tensor.numpy)
        self.bits = self.learned.get("bits", 0)
        if self.network is None:  # its weights are not in the checkpoint
            self.backbone = self.backbone.pinned(self.learned["backbone"])


def _converted(state: Any, kind: type, convert: Any) -> Any:
    """A checkpoint can hold tensors but no arrays."""
    if isinstance(state, dict):
        return {key: _converted(value, kind, convert) for key, value in state.items()}
    return convert(state) if isinstance(state, kind) else state
