"""The contract of `vsa.concepts.Executor`."""

import random
from collections.abc import Sequence

import numpy as np
import torch

from vsa.concepts import Executor
from vsa.config import CfgNode
from vsa.plugins import registries
from vsa.structures import CERTAIN, Answers, ProgramBatch, ScoreTables, Type, normalize_answer
from vsa.testing.expectations import alike, expect, expect_gradients, seeded, snapshot
from vsa.testing.scenes import VOCABULARY, Scene

SCENE_SIZES = (5, 0, 1, 3, 4, 2)
TRIES = 12  # programs drawn for each scene and each final operation


def check_executor(name: str, cfg: CfgNode | None = None) -> None:
    """Compares the executor, on scenes that are known for certain, with plain set logic."""
    rng = random.Random(0)
    scenes = [Scene.sample(size, VOCABULARY, rng) for size in SCENE_SIZES]
    asked = [
        (program, image, answer)
        for image, scene in enumerate(scenes)
        for program, answer in scene.ask(VOCABULARY, rng, TRIES).items()
    ]
    programs, images, truths = zip(*asked, strict=True)
    batch = ProgramBatch.compile(programs, images, VOCABULARY)
    with seeded(cfg) as cfg:
        kind = registries(cfg).executors.get(name)
        expect(issubclass(kind, Executor), "an executor must subclass vsa.concepts.Executor")
        kind.check_config(cfg)
        executor = kind.from_config(cfg)
        tables = _certain_tables(scenes)
        answers = _run(executor.eval(), batch, tables).spell(batch.answer_types, VOCABULARY)
        for program, image, found, truth in zip(programs, images, answers, truths, strict=True):
            scene, wanted = scenes[image], normalize_answer(truth)
            expect(found == wanted, f"{program} must give {wanted}, not {found}, on {scene}")
        steps = len(executor.trace(programs[0], tables, VOCABULARY, images[0]))
        expect(steps in (0, len(programs[0].steps)), "a trace must have one value for each step")
        if executor.differentiable:
            _check_gradients(executor.train(), batch, tables)


def _run(executor: Executor, batch: ProgramBatch, tables: ScoreTables) -> Answers:
    before = snapshot(tables)
    answers = executor(batch, tables)
    expect(isinstance(answers, Answers), "forward must return Answers")
    expect(alike(before, tables), "forward must not change the tables")
    expect(answers.values.shape == (len(batch),), "values must have the shape (Q,)")
    expect(answers.words.shape == (len(batch), len(VOCABULARY.concepts)), "words must be (Q, C)")
    expect(answers.values.isfinite().all(), "values must be finite")
    expect(answers.words.isfinite().all(), "words must be finite")
    is_word = torch.from_numpy(batch.answer_types == Type.WORD)
    unused = answers.values[is_word].any() or answers.words[~is_word].any()
    expect(not unused, "entries that do not fit a question's answer type must be zero")
    return answers


def _check_gradients(executor: Executor, batch: ProgramBatch, like: ScoreTables) -> None:
    names = ("concepts", "relations", "same", "query")
    logits = {name: torch.randn_like(getattr(like, name), requires_grad=True) for name in names}
    answers = _run(executor, batch, ScoreTables(like.valid, **logits))
    for kind in (Type.NUMBER, Type.TRUTH):
        values = answers.values[torch.from_numpy(batch.answer_types == kind)].sum()
        subject = f"in training, answers of the type {kind.name}"
        for name in names[:3]:
            expect_gradients(values, [logits[name]], subject, f"tables.{name}")
    expect_gradients(answers.words.sum(), [logits["query"]], "in training, words", "tables.query")


def _certain_tables(scenes: Sequence[Scene]) -> ScoreTables:
    """Padding claims every concept and relation, so that counting it shows."""
    attributes, words = VOCABULARY.attributes, np.array(VOCABULARY.concepts)
    slots = max(len(scene.objects) for scene in scenes)
    valid = np.zeros((len(scenes), slots), bool)
    query = np.ones((*valid.shape, len(attributes), len(words)), bool)
    relations = np.ones((*valid.shape, slots, len(VOCABULARY.relations)), bool)
    for image, scene in enumerate(scenes):
        size = len(scene.objects)
        valid[image, :size] = True
        for slot, truth in enumerate(scene.objects):
            query[image, slot] = [words == truth[attribute] for attribute in attributes]
        ranks = np.array([scene.ranks[name] for name in VOCABULARY.relations]).T  # (size, R)
        relations[image, :size, :size] = ranks[None] > ranks[:, None]
    same = (query[:, :, None] & query[:, None]).any(-1)
    facts = (query.any(-2), relations, same, query)
    logits = (torch.where(torch.from_numpy(table), CERTAIN, -CERTAIN) for table in facts)
    return ScoreTables(torch.from_numpy(valid), *logits)
