"""Small configs, and seeded random programs and scores, that many tests share."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
import torch

import vsa
from vsa import engine
from vsa.concepts import ConceptLearner, ConceptSpace
from vsa.data import build_dataset
from vsa.data.loaders import training_batches
from vsa.modeling.model import build_model
from vsa.modeling.weights import read_checkpoint
from vsa.structures import OPERATIONS, Program, Scores, ScoreTables, Step, Type, Vocabulary

ROOT = Path(__file__).parents[1]

TRUE_HIERARCHY = {
    "color": ["blue", "brown", "cyan", "gray", "green", "purple", "red", "yellow"],
    "material": ["metal", "rubber"],
    "shape": ["cube", "cylinder", "sphere"],
    "size": ["large", "small"],
}
WORDS = Vocabulary(("color", "shape"), ("red", "blue", "cube", "ball", "cone"), ("left", "front"))

TINY = {
    "CLEVR.RENDERED.TRAIN_SCENES": 40,
    "CLEVR.RENDERED.DEV_SCENES": 8,
    "CLEVR.RENDERED.TEST_SCENES": 8,
    "CLEVR.RENDERED.IMAGE_WIDTH": 120,
    "NSCL.CROP_CNN.SIZE": 8,
    "NSCL.CROP_CNN.WIDTHS": "[8]",
    "CURRICULUM.LESSON1.FRACTION": 0.5,
    "SOLVER.MAX_ITER": 16,
    "SOLVER.IMS_PER_BATCH": 8,
    "TEST.EVAL_PERIOD": 0,
    "DATASETS.TEST": "rendered_valA",
    "MODEL.DEVICE": "cpu",
}
FULL_CHAIN = ("MODEL.SCORERS", "nscl,superordinate,quasi_center,shortcut")


def read_json(path):
    return json.loads(path.read_text())


def assert_holds(found, stored, tolerance=1e-3):
    """All that is stored is found again. A later release may add keys."""
    if isinstance(stored, dict):
        for key, value in stored.items():
            assert_holds(found[key], value, tolerance)
    elif isinstance(stored, list):
        for pair in zip(found, stored, strict=True):
            assert_holds(*pair, tolerance)
    else:
        assert found == pytest.approx(stored, abs=tolerance)


def tiny_overrides(folder, *overrides):
    """Command-line arguments that shrink a concept learner's run to about a second."""
    pairs = [part for pair in TINY.items() for part in pair]
    return [str(part) for part in (*pairs, "OUTPUT_DIR", folder, *overrides)]


def tiny_cfg(folder, *overrides, config="quickstart.yaml"):
    return vsa.get_cfg(config, tiny_overrides(folder, *overrides))


def toy_cfg(folder, *overrides):
    """A line fitted to noisy points: the trainer without any concept."""
    return vsa.get_cfg(ROOT / "tests/toy.yaml", ["OUTPUT_DIR", folder, *overrides])


def train_with_own_cache(folder, overrides):
    """The body of a child process, which must be importable."""
    os.environ["VSA_CACHE"] = str(folder / "cache")
    engine.train(tiny_cfg(folder / "run", *overrides), resume=True)


def learner_and_batch(*overrides):
    """An untrained learner in lesson 2, with the true hierarchy, and one batch."""
    cfg = tiny_cfg("unused", *overrides)
    dataset = build_dataset(cfg, "rendered_trainA")
    torch.manual_seed(0)
    learner = build_model(cfg, dataset.vocabulary.to_dict())
    impose_hierarchy(learner.space, TRUE_HIERARCHY)
    return learner, next(training_batches(cfg, learner.stages(dataset)[1].feed, 0, range(1)))


def impose_hierarchy(space, hierarchy):
    words = space.vocabulary
    inside = [[word in hierarchy[name] for word in words.concepts] for name in words.attributes]
    space.prior_logits.data = torch.tensor(inside).float()
    space.freeze_hierarchy()


def plane_space():
    """WORDS in two dimensions, with each concept on an axis so that cosines are easy by hand."""
    space = ConceptSpace(WORDS, object_dim=2, pair_dim=2, dim=2)
    axes = torch.tensor([[1.0, 0], [0, 1], [1, 0], [0, 1], [-1, 0]])  # red, blue, cube, ball, cone
    space.concept_vectors.data = 3 * axes.expand(2, 5, 2).clone()
    space.relation_vectors.data = torch.eye(2)
    impose_hierarchy(space, {"color": ["red", "blue"], "shape": ["cube", "ball", "cone"]})
    return space


def scores_of(space, embeddings, probabilities=None):
    """One image. `embeddings` is (N, K, D); `probabilities` (N, C) makes the scores exclusive."""
    embeddings = torch.tensor([embeddings]).float()
    count = embeddings.shape[1]
    exclusive = probabilities is not None
    return Scores(
        valid=torch.ones(1, count, dtype=torch.bool),
        embeddings=embeddings,
        pair_embeddings=torch.tensor([1.0, 0]).expand(1, count, count, 2),
        concepts=torch.tensor([probabilities]).log() if exclusive else torch.zeros(1, count, 5),
        relations=torch.zeros(1, count, count, 2),
        log_shares=space.log_prior(),
        exclusive=exclusive,
    )


def random_program(rng, vocabulary=WORDS, depth=7):
    steps = []

    def grow(wanted, depth):
        choices = [o for o in OPERATIONS.values() if o.output is wanted]
        if wanted is Type.SET:
            choices = choices[:1] if depth <= 0 else choices + [OPERATIONS["filter"]] * 6
        operation = choices[rng.integers(len(choices))]
        inputs = tuple(grow(kind, depth - len(operation.inputs)) for kind in operation.inputs)
        word = str(rng.choice(vocabulary.words(operation.argument))) if operation.argument else ""
        steps.append(Step(operation.name, inputs, word))
        return len(steps) - 1

    grow([Type.NUMBER, Type.TRUTH, Type.TRUTH, Type.WORD][rng.integers(4)], depth)
    return Program(steps)


def random_tables(rng, counts, vocabulary=WORDS):
    """Float64 tables that record gradients, for images with `counts` objects."""
    b, n = len(counts), max(*counts, 1)
    c, r, k = len(vocabulary.concepts), len(vocabulary.relations), len(vocabulary.attributes)
    shapes = (b, n, c), (b, n, n, r), (b, n, n, k), (b, n, k, c)
    logits = [torch.tensor(rng.normal(0, 3, shape), requires_grad=True) for shape in shapes]
    valid = torch.from_numpy(np.arange(n) < np.array(counts)[:, None])
    corners, sides = rng.uniform(0, 0.7, (b, n, 2)), rng.uniform(0.05, 0.3, (b, n, 2))
    boxes = torch.from_numpy(np.concatenate([corners, corners + sides], -1))
    return ScoreTables(valid, *logits, boxes, torch.from_numpy(rng.uniform(0.5, 2, b)))


def assert_same_weights(first, second, **tolerance):
    """Bit for bit, unless a tolerance is given."""
    ours, theirs = (read_checkpoint(run)["model"] for run in (first, second))
    assert (
        ours.keys() - {*ConceptLearner.added_state, "encoder._extra_state"}
        <= theirs.keys()
        <= ours.keys()
    )
    for name, value in ((name, ours[name]) for name in theirs):
        if isinstance(value, torch.Tensor):
            close = {"rtol": 0, "atol": 0} | tolerance
            torch.testing.assert_close(value, theirs[name], **close, msg=lambda m, n=name: n + m)
        else:
            assert value == theirs[name]
