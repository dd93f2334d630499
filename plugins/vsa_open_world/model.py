"""The model `open_world`. It answers from the start, and answers tune its words' offsets."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from vsa import UserError
from vsa.concepts import Executor, OpenLearner, View, check_chain
from vsa.config import CfgNode, require
from vsa.data import Dataset, QuestionDataset
from vsa.distributed import global_mean
from vsa.features import whole_images
from vsa.limits import MAX_OBJECTS
from vsa.modeling import Parser, build_detector, build_parser
from vsa.plugins import registries
from vsa.structures import Answers, Program, ProgramBatch, Type, Vocabulary
from vsa_open_world.detectors import NamedByCrops
from vsa_open_world.judge import Judge, Offsets
from vsa_open_world.lexicon import IMAGE, KIND, THING, Lexicon
from vsa_open_world.needs import Needs
from vsa_open_world.parts import MatchingEncoder, PromptedDetector, WordScorer
from vsa_open_world.questions import Asked, OpenFeed, parse_questions
from vsa_open_world.tables import build_view

logger = logging.getLogger(__name__)

NO_WORDS = Vocabulary((), ())
INVENTORY = Needs(
    nouns={THING: False},
    families=[(THING, KIND), (THING, "color")],
    relations=["left", "right", "above", "below"],
)


class OpenWorld(OpenLearner):
    """Its stored vocabulary lists only what is tuned: nouns, properties, and families' answers."""

    task = "open_questions"

    def __init__(
        self,
        parser: Parser,
        detector: PromptedDetector,
        encoder: MatchingEncoder,
        scorers: Sequence[WordScorer],
        executor: Executor,
        tuned: dict[str, Any],
    ) -> None:
        super().__init__()
        self.parser, self.detector = parser, detector
        self.encoder, self.executor = encoder, executor
        self.scorers, self.lexicon = nn.ModuleList(scorers), Lexicon(tuned.get("answers"))
        # Without words no width is needed, and so no pretrained model.
        nouns, properties = tuned.get("nouns", []), tuned.get("properties", [])
        self.noun_offsets = Offsets(nouns, detector.dim if nouns else 0)
        self.property_offsets = Offsets(properties, encoder.dim if properties else 0)

    @classmethod
    def check_config(cls, cfg: CfgNode) -> None:
        known, keys = registries(cfg), cfg.MODEL
        parts = [("ENCODER", keys.ENCODER, known.encoders, MatchingEncoder)]
        others = [("SCORERS", name, known.scorers, WordScorer) for name in keys.SCORERS]
        for key, name, registry, kind in (*parts, *others):
            if not issubclass(part := registry.get(name), kind):
                raise UserError(f"MODEL.{key}: {name} does not work with the model open_world.")
            part.check_config(cfg)
        check_chain("MODEL.SCORERS", keys.SCORERS, known.scorers, has_hierarchy=True)
        takes_any_word = known.parsers.get(keys.PARSER).takes_any_word
        require(takes_any_word, "MODEL.PARSER", "one that takes any word, such as open_grammar")
        known.detectors.get(keys.DETECTOR)
        known.executors.get(keys.EXECUTOR).check_config(cfg)
        share = cfg.OPEN_WORLD.SHARE_OF_BEST
        require(0 < share < 1, "OPEN_WORLD.SHARE_OF_BEST", "above 0 and below 1")
        for key in ("LEEWAY", "SHORTCUT_STRENGTH", "OFFSET_PENALTY"):
            require(cfg.OPEN_WORLD[key] >= 0, f"OPEN_WORLD.{key}", "at least 0")

    @classmethod
    def check_training_config(cls, cfg: CfgNode) -> None:
        executor = registries(cfg).executors.get(cfg.MODEL.EXECUTOR)
        require(executor.differentiable, "MODEL.EXECUTOR", "differentiable for training")

    @classmethod
    def defining_keys(cls, cfg: CfgNode) -> tuple[str, ...]:
        theirs = registries(cfg).encoders.get(cfg.MODEL.ENCODER).defining_keys
        return "MODEL.ENCODER", *theirs

    @classmethod
    def training_keys(cls, cfg: CfgNode) -> tuple[str, ...]:
        return ("OPEN_WORLD.OFFSET_PENALTY",)

    @classmethod
    def read_vocabulary(cls, cfg: CfgNode, dataset: Dataset) -> dict[str, Any]:
        assert isinstance(dataset, QuestionDataset)
        nouns, properties, answers = set[str](), set[str](), dict[str, set[str]]()
        lexicon, table = Lexicon(), dataset.questions
        for index, program in parse_questions(build_parser(cfg, NO_WORDS), dataset, False).items():
            if not _can_give(program, answer := table.answer(index)):
                continue
            needs, last = Needs.of(program), program.steps[-1]
            nouns.update(needs.nouns.keys() - {IMAGE, THING})
            properties.update(word for _, word in needs.properties)
            properties.update(relation for _, relation, _ in needs.pairs)
            if last.operation == "query":
                answers.setdefault(last.argument, set()).add(str(answer))
                (nouns if last.argument in lexicon.noun_families else properties).add(str(answer))
        found = {family: sorted(words) for family, words in sorted(answers.items())}
        return {"nouns": sorted(nouns), "properties": sorted(properties), "answers": found}

    @classmethod
    def grow_vocabulary(cls, stored: dict[str, Any], found: dict[str, Any]) -> dict[str, Any]:
        def join(old: dict[str, Any], new: dict[str, Any], key: str) -> list[str]:
            return [*dict.fromkeys([*old.get(key, ()), *new.get(key, ())])]

        old, new = stored["answers"], found["answers"]
        words = {key: join(stored, found, key) for key in ("nouns", "properties")}
        return words | {"answers": {family: join(old, new, family) for family in old | new}}

    @classmethod
    def from_config(cls, cfg: CfgNode, vocabulary: dict[str, Any]) -> Self:
        cls.check_config(cfg)  # `vsa ask` has no other moment for it
        known, keys = registries(cfg), cfg.MODEL
        encoder, detector = known.encoders.get(keys.ENCODER).from_config(cfg), build_detector(cfg)
        return cls(
            build_parser(cfg, NO_WORDS),
            detector if isinstance(detector, PromptedDetector) else NamedByCrops(detector, encoder),
            encoder,
            [known.scorers.get(name).from_config(cfg) for name in keys.SCORERS],
            known.executors.get(keys.EXECUTOR).from_config(cfg),
            vocabulary,
        )

    def view(
        self, image: np.ndarray, program: Program | None, boxes: np.ndarray | None = None
    ) -> View:
        judge = Judge(
            whole_images([image])[0],
            boxes,
            self.detector,
            self.encoder,
            list(self.scorers),
            self.lexicon,
            self.noun_offsets,
            self.property_offsets,
        )
        needs = Needs.of(program) if program else INVENTORY
        return build_view(judge, needs, self.cfg.OPEN_WORLD.SHARE_OF_BEST, self.training)

    def feed(self, dataset: Dataset, training: bool) -> OpenFeed:
        assert isinstance(dataset, QuestionDataset)
        programs = parse_questions(self.parser, dataset)
        if not training:
            return OpenFeed(dataset, programs)
        answer = dataset.questions.answer
        usable = {i: program for i, program in programs.items() if _can_give(program, answer(i))}
        if not usable:
            raise UserError("DATASETS.TRAIN has no question with a program and a fitting answer.")
        if unfit := len(programs) - len(usable):
            logger.warning(
                "%s: %d questions have no answer, or none of the kind that they ask for. They "
                "teach nothing.",
                *(dataset.name, unfit),
            )
        return OpenFeed(dataset, usable)

    def forward(self, batch: list[Asked]) -> dict[str, Tensor]:
        losses = torch.stack([_loss(*self._answer(asked), str(asked.answer)) for asked in batch])
        offsets = [self.noun_offsets.weight, self.property_offsets.weight]
        lengths = torch.cat([weight.square().sum(1) for weight in offsets])
        penalty = self.cfg.OPEN_WORLD.OFFSET_PENALTY * lengths.sum() / max(len(lengths), 1)
        return {"answer": global_mean(losses), "offsets": penalty}

    def predict(self, batch: list[Asked]) -> list[str]:
        answered = map(self._answer, batch)
        return [found.spell(ran.answer_types, ran.vocabulary)[0] for ran, found in answered]

    def _answer(self, asked: Asked) -> tuple[ProgramBatch, Answers]:
        with torch.autocast(self.device.type, enabled=False):  # bf16 cannot hold small offsets
            view = self.view(asked.image, asked.program)
            programs = ProgramBatch.compile([asked.program], [0], view.vocabulary)
            return programs, self.executor(programs, view.tables)

    def get_extra_state(self) -> dict[str, Any]:
        return {"detector": self.detector.name, "pin": self.detector.pin()}

    def set_extra_state(self, state: dict[str, Any]) -> None:
        if state["detector"] == self.detector.name:
            self.detector.use_pin(state["pin"])


def _can_give(program: Program, answer: str | None) -> bool:
    if answer is None or (output := program.last_operation.output) is Type.TRUTH:
        return answer in ("yes", "no")
    if output is Type.NUMBER:
        return answer.isdecimal() and int(answer) <= MAX_OBJECTS
    if program.steps[-1].operation == "query":
        return answer not in ("yes", "no") and not answer.isdecimal()
    return answer in Needs.of(program).options


def _loss(programs: ProgramBatch, answers: Answers, answer: str) -> Tensor:
    """Eq. 4: cross-entropy for a word, logistic for yes and no, and a robust error for a count."""
    (value,), (words,), (kind,) = answers.values, answers.words, programs.answer_types
    if kind == Type.WORD:
        return -words.log_softmax(0)[programs.vocabulary.concepts.index(answer)]
    if kind == Type.TRUTH:
        return functional.softplus(-value if answer == "yes" else value)
    return functional.smooth_l1_loss(value, value.new_tensor(int(answer)))
