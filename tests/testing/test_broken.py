"""Each check fails, with the right rule, on a component that has one fault."""

import uuid
from dataclasses import replace

import numpy as np
import pytest
import torch

from vsa import testing
from vsa.concepts import Loss, Scorer
from vsa.data import Feed, Labels, Question, QuestionDataset, QuestionTable
from vsa.modeling import Detector, TrainableDetector
from vsa.plugins import load_plugins
from vsa.structures import Answers, Detections, Vocabulary
from vsa_nscl.executors.batched import BatchedExecutor


@pytest.fixture
def check():
    """Checks a subclass of `base` that has the given members."""
    load_plugins.cache_clear()

    def run(kind, base, **members):
        name = f"Faulty{uuid.uuid4().hex}"
        component = globals()[name] = type(name, (base,), {"__module__": __name__, **members})
        registry = {"loss": "losses"}.get(kind, f"{kind}s")
        getattr(load_plugins(()).registries, registry).register(name, component)
        getattr(testing, f"check_{kind}")(name)

    yield run
    load_plugins.cache_clear()


def faults(*cases):
    return pytest.mark.parametrize(("rule", "members"), cases, ids=[rule for rule, _ in cases])


class Shift(Scorer):
    def __init__(self):
        super().__init__()
        self.register_buffer("seen", torch.zeros(()))
        self.offset = 0

    def change(self, concepts):
        return concepts + self.seen + self.offset

    def forward(self, scores, space):
        return replace(scores, concepts=self.change(scores.concepts))

    def observe(self, step):
        self.seen += 1


@faults(
    ("return Scores", {"forward": lambda self, scores, space: scores.concepts}),
    ("not change its input", {"change": lambda self, c: c.add_(1)}),
    ("change no state", {"change": lambda self, c: c + self.seen.add_(1)}),
    ("concepts must have the shape", {"change": lambda self, c: c[..., :1]}),
    ("concepts must be finite", {"change": lambda self, c: c / 0}),
    ("valid must stay", {"forward": lambda self, s, space: replace(s, valid=~s.valid)}),
    ("makes_exclusive", {"forward": lambda self, s, space: replace(s, exclusive=True)}),
    ("cannot both", {"needs_exclusive": True, "makes_exclusive": True}),
    ("pass gradients", {"change": lambda self, c: c.detach()}),
    ("finite gradients", {"change": lambda self, c: (c - c).sqrt()}),
    ("not vary", {"change": lambda self, c: c + torch.randn_like(c)}),
    ("padding", {"change": lambda self, c: c - c.mean(1, keepdim=True)}),
    ("other images", {"change": lambda self, c: c + c.mean(0)}),
    ("all of the state", {"observe": lambda self, step: setattr(self, "offset", 1)}),
    ("plain values", {"get_extra_state": lambda self: np.float64(1)}),
    ("scalar", {"losses": lambda self, step: {"mine": step.scores.concepts}}),
    ("fit in JSON", {"summary": lambda self, space: {"seen": self.seen}}),
)
def test_scorer(check, rule, members):
    with pytest.raises(AssertionError, match=rule):
        check("scorer", Shift, **members)


class Wrapped(BatchedExecutor):
    def before(self, tables):
        return tables

    def after(self, answers):
        return answers

    def forward(self, programs, tables):
        return self.after(super().forward(programs, self.before(tables)))


@faults(
    ("must give", {"before": lambda self, t: replace(t, valid=torch.ones_like(t.valid))}),
    ("must give", {"before": lambda self, t: replace(t, relations=t.relations.transpose(1, 2))}),
    ("must give", {"before": lambda self, t: replace(t, same=t.same.flip(-1))}),
    ("must give", {"before": lambda self, t: replace(t, query=t.query.flip(0))}),
    ("not change the tables", {"before": lambda self, t: replace(t, same=t.same.mul_(2))}),
    ("to tables.same", {"before": lambda self, t: replace(t, same=t.same.detach())}),
    (
        "NUMBER must pass gradients",
        {"train": lambda self, mode=True: BatchedExecutor.train(self, False)},
    ),
    ("shape", {"after": lambda self, a: Answers(a.values[:, None], a.words)}),
    ("must be zero", {"after": lambda self, a: Answers(a.values, a.words + 1)}),
    ("each step", {"trace": lambda *arguments: [torch.zeros(())]}),
)
def test_executor(check, rule, members):
    with pytest.raises(AssertionError, match=rule):
        check("executor", Wrapped, **members)


class Squares(Loss):
    def forward(self, step):
        return step.answers.values.square().mean()


@faults(
    ("scalar", {"forward": lambda self, s: s.answers.values}),
    ("pass gradients", {"forward": lambda self, s: s.answers.values.mean().detach()}),
    ("all unknown", {"forward": lambda self, s: s.answers.values[s.batch.targets >= 0].mean()}),
    ("padding", {"forward": lambda self, s: s.scores.concepts.mean()}),
    ("not a sum", {"forward": lambda self, s: s.answers.values.sum()}),
    ("other losses", {"forward": lambda self, s: s.answers.values.add_(1).mean()}),
    ("needs_pixels", {"forward": lambda self, s: s.learner.predict(s.batch).answers.values.mean()}),
)
def test_loss(check, rule, members):
    with pytest.raises(AssertionError, match=rule):
        check("loss", Squares, **members)


class Fixed(Detector):
    box, score = (40, 30, 60, 50), 0.9

    def one(self, image, batch):
        return Detections(np.float32([self.box]), np.zeros(1, np.int64), np.array([self.score]))

    def detect(self, images):
        return [self.one(image, images) for image in images]


class Learning(Fixed, TrainableDetector):
    @classmethod
    def untrained(cls, cfg, class_names):
        detector = cls()
        detector.weight = torch.nn.Parameter(torch.ones(()))
        return detector

    def losses(self, images, targets):
        return {"size": self.weight * 2}


def scored_by_batch(self, image, batch):
    return replace(Fixed.one(self, image, batch), scores=np.array([0.5 + len(batch) / 10]))


def per_object(self, images, targets):
    return {"size": self.weight / sum(len(target.boxes) for target in targets)}


@faults(
    ("x0, y0, x1, y1", {"box": (40, 30, 20, 20)}),
    ("in pixels", {"box": (0.4, 0.3, 0.6, 0.5)}),
    ("between 0 and 1", {"score": 90.0}),
    ("for each image", {"detect": lambda self, images: []}),
    ("not change the images", {"one": lambda self, i, b: i.fill(7) or Fixed.one(self, i, b)}),
    ("depend on the batch", {"one": scored_by_batch}),
    ("equal fingerprints", {"fingerprint": property(id)}),
    ("name one", {"covers": lambda self, dataset: dataset is not None}),
    ("pass gradients", {"losses": lambda self, *batch: {"size": self.weight.detach()}}),
    ("no objects", {"losses": per_object}),
)
def test_detector(check, rule, members):
    with pytest.raises(AssertionError, match=rule):
        check("detector", Learning, **members)


class Pictures(QuestionDataset):
    fingerprint, asked_about = "pictures", 1

    def __init__(self, cfg, name):
        pass

    def __len__(self):
        return 2

    def image(self, index):
        return np.zeros((8, 8, 3), np.uint8)

    def boxes(self, index):
        return np.float32([[2, 2, 4, 4]])

    @property
    def questions(self):
        asked = [Question(0, self.asked_about, "Is there a thing?")]
        return QuestionTable.cached(asked, lambda: (Vocabulary(("a",), ("a1",)), asked))


@faults(
    ("not be empty", {"__len__": lambda self: 0}),
    ("must be an evaluator", {"evaluators": {"detection": "detecton"}}),
    ("must pickle", {"__init__": lambda self, *_: setattr(self, "read", lambda: None)}),
    ("fingerprint must stay", {"fingerprint": property(id)}),
    ("fit in JSON", {"fingerprint": {1, 2}}),
    ("uint8", {"image": lambda self, index: np.zeros((8, 8, 3))}),
    ("uint8", {"image": lambda self, index: np.zeros((3, 8, 8), np.uint8)}),
    ("same image", {"image": lambda self, i: np.random.randint(0, 255, (8, 8, 3), np.uint8)}),
    ("even where n is 0", {"boxes": lambda self, index: np.float32([])}),
    ("index class_names", {"classes": lambda self, index: np.ones(1, np.int64)}),
    ("position in the dataset", {"asked_about": 2}),
    ("label for each box", {"labels": lambda self: Labels({}, [[], []])}),
    ("a1 under a", {"labels": lambda self: Labels({}, [[{"a": "a1"}]] * 2)}),
)
def test_dataset(check, rule, members):
    with pytest.raises(AssertionError, match=rule):
        check("dataset", Pictures, **members)


class Noise(Pictures, Feed):
    def sample(self, index, rng):
        return rng.random(3)


def test_a_feed_must_draw_from_its_generator(check):
    with pytest.raises(AssertionError, match="randomness from rng"):
        check("dataset", Noise, sample=lambda self, index, rng: np.random.random(3))


def test_the_same_components_pass_without_their_faults(check):
    check("scorer", Shift)
    check("executor", Wrapped)
    check("loss", Squares)
    check("detector", Fixed)
    check("detector", Learning)
    check("dataset", Noise)


def test_a_check_leaves_the_callers_random_numbers_alone(check):
    before = torch.get_rng_state()
    check("scorer", Shift)
    assert torch.equal(before, torch.get_rng_state())
