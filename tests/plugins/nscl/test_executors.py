import json

import numpy as np
import pytest
import torch

from support import TRUE_HIERARCHY, WORDS, random_program, random_tables
from vsa.structures import Program, ProgramBatch, ScoreTables, Vocabulary, normalize_answer
from vsa_clevr.programs import convert_program
from vsa_nscl.executors.batched import BatchedExecutor
from vsa_nscl.executors.reference import ReferenceExecutor
from vsa_nscl.executors.symbolic import SymbolicExecutor

EXECUTORS = [BatchedExecutor, ReferenceExecutor, SymbolicExecutor]
CLEVR_WORDS = Vocabulary(
    tuple(TRUE_HIERARCHY),
    tuple(word for words in TRUE_HIERARCHY.values() for word in words),
    ("left", "right", "front", "behind"),
)


def true_tables(scenes, words):
    """What a learner that is never wrong would give."""
    b, n = len(scenes), max(1, *(len(scene["objects"]) for scene in scenes))
    query = np.zeros((b, n, len(words.attributes), len(words.concepts)), bool)
    relations = np.zeros((b, n, n, len(words.relations)), bool)
    for image, scene in enumerate(scenes):
        for i, labels in enumerate(scene["objects"]):
            for k, attribute in enumerate(words.attributes):
                query[image, i, k, words.concepts.index(labels[attribute])] = True
            for r, relation in enumerate(words.relations):
                relations[image, i, scene["relationships"][relation][i], r] = True
    same = (query[:, :, None] & query[:, None]).any(-1)
    facts = query.any(2), relations, same, query
    logits = (torch.from_numpy(np.where(fact, 8.0, -8.0)) for fact in facts)
    return ScoreTables(torch.from_numpy(query.any((2, 3))), *logits)


def answers(executor, programs, images, scenes, words):
    batch = ProgramBatch.compile(programs, images, words)
    return executor.eval()(batch, true_tables(scenes, words)).spell(batch.answer_types, words)


@pytest.mark.parametrize("executor", EXECUTORS)
@pytest.mark.parametrize(
    ("scene_file", "question_file", "count"),
    [
        (
            "clevr/scenes/CLEVR_train_scenes.json",
            "clevr/questions/CLEVR_train_questions.json",
            1560,
        ),
        ("clevr-text/CLEVR_train_scenes.json", "clevr-text/generator_questions.json", 3010),
    ],
)
def test_true_scenes_give_the_official_answers(
    test_data, executor, scene_file, question_file, count
):
    scenes = json.loads((test_data / scene_file).read_text())["scenes"]
    questions = json.loads((test_data / question_file).read_text())["questions"]
    positions = {scene["image_index"]: position for position, scene in enumerate(scenes)}
    programs = [convert_program(question["program"]) for question in questions]
    images = [positions[question["image_index"]] for question in questions]
    assert len(questions) == count
    given = answers(executor(), programs, images, scenes, CLEVR_WORDS)
    assert given == [normalize_answer(question["answer"]) for question in questions]


ROW = {  # from left to right
    "objects": [
        {"color": "red", "shape": "cube"},
        {"color": "blue", "shape": "ball"},
        {"color": "blue", "shape": "cone"},
    ],
    "relationships": {"left": [[], [0], [0, 1]], "front": [[], [], []]},
}


@pytest.mark.parametrize("executor", EXECUTORS)
def test_answers_worked_out_by_hand(executor):
    cases = {
        ("count(scene)", 0): "3",
        ("count(scene)", 1): "0",
        ("exist(scene)", 1): "no",
        ("count(difference(scene, filter[red](scene)))", 0): "2",
        ("query[shape](unique(most[left](filter[blue](scene))))", 0): "ball",
        ("has[red](unique(filter[cube](scene)))", 0): "yes",
        ("has[red](unique(filter[cone](scene)))", 0): "no",
        ("count(relate[left](unique(filter[cone](scene))))", 0): "2",
        ("count(same[color](unique(filter[cone](scene))))", 0): "1",
        ("less_than(count(filter[red](scene)), count(filter[blue](scene)))", 0): "yes",
        ("greater_than(count(filter[ball](scene)), count(filter[cone](scene)))", 0): "no",
    }
    programs, images = [Program.parse(text) for text, _ in cases], [image for _, image in cases]
    given = answers(executor(), programs, images, [ROW, {"objects": []}], WORDS)
    assert given == list(cases.values())


@pytest.mark.parametrize("training", [True, False])
@pytest.mark.parametrize("seed", range(8))
def test_batched_equals_reference_in_value_and_gradient(seed, training):
    rng = np.random.default_rng(seed)
    programs = [random_program(rng) for _ in range([1, 2, 40, 40][seed % 4])]
    batch = ProgramBatch.compile(programs, rng.integers(4, size=len(programs)), WORDS)
    tables = random_tables(rng, [5, 1, 3, 2])
    leaves = [tables.concepts, tables.relations, tables.same, tables.query]
    weights = torch.from_numpy(rng.normal(size=(len(programs), 1 + len(WORDS.concepts))))
    outcomes = []
    for executor in BatchedExecutor(), ReferenceExecutor():
        result = executor.train(training)(batch, tables)
        outputs = torch.cat([result.values[:, None], result.words], dim=1)
        total = (outputs * weights).sum() + sum(0 * leaf.sum() for leaf in leaves)
        outcomes.append([outputs, *torch.autograd.grad(total, leaves)])
    torch.testing.assert_close(*outcomes)


@pytest.mark.parametrize("training", [True, False])
def test_batched_is_as_confident_as_the_traces(training):
    rng = np.random.default_rng(0)
    programs = [random_program(rng, depth=4) for _ in range(60)]
    batch = ProgramBatch.compile(programs, rng.integers(3, size=60), WORDS)
    tables = random_tables(rng, [3, 1, 2])
    fast, plain = (kind().train(training).confidence(batch, tables) for kind in EXECUTORS[:2])
    torch.testing.assert_close(fast, plain)
    assert fast.std() > 0.1


def test_padding_changes_no_answer():
    rng = np.random.default_rng(0)
    batch = ProgramBatch.compile([random_program(rng) for _ in range(100)], [0] * 100, WORDS)
    padded = random_tables(rng, [3, 7])
    alone = ScoreTables(
        padded.valid[:1, :3],
        padded.concepts[:1, :3],
        padded.relations[:1, :3, :3],
        padded.same[:1, :3, :3],
        padded.query[:1, :3],
    )
    torch.testing.assert_close(*(vars(BatchedExecutor()(batch, t)) for t in (padded, alone)))


def test_the_number_of_tensor_operations_does_not_grow_with_the_batch():
    rng = np.random.default_rng(0)
    programs, tables = [random_program(rng) for _ in range(10)], random_tables(rng, [4])

    class Counter(torch.overrides.TorchFunctionMode):
        calls = 0

        def __torch_function__(self, function, types, args=(), kwargs=None):
            self.calls += 1
            return function(*args, **(kwargs or {}))

    def operations(copies):
        with Counter() as counter:
            BatchedExecutor()(
                ProgramBatch.compile(programs * copies, [0] * 10 * copies, WORDS), tables
            )
        return counter.calls

    assert 0 < operations(1) == operations(30)
