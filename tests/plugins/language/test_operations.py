"""The registered operations, in random programs on random scores."""

import numpy as np
import pytest
import torch

from support import WORDS, random_tables
from vsa.structures import (
    OPERATIONS,
    Program,
    ProgramBatch,
    ScoreTables,
    Step,
    Type,
    find_operation,
)
from vsa_language.operations import NAMES
from vsa_nscl.executors.batched import BatchedExecutor
from vsa_nscl.executors.reference import ReferenceExecutor

REGISTERED = " ".join(NAMES.values()).split()
LEAVES = {
    Type.SET: ("scene", "filter"),
    Type.OBJECT: ("unique",),
    Type.NUMBER: ("count",),
    Type.TRUTH: ("exist",),
    Type.WORD: ("query",),
}


def random_program(rng, depth):
    every, steps = [*map(find_operation, (*OPERATIONS, *REGISTERED))], []

    def grow(wanted, depth):
        choices = [
            o for o in every if o.output is wanted and (depth > 0 or o.name in LEAVES[wanted])
        ]
        operation = choices[rng.integers(len(choices))]
        inputs = tuple(grow(kind, depth - 1) for kind in operation.inputs)
        word = str(rng.choice(operation.words(WORDS)[:8])) if operation.argument else ""
        steps.append(Step(operation.name, inputs, word))
        return len(steps) - 1

    grow([Type.NUMBER, Type.TRUTH, Type.WORD][rng.integers(3)], depth)
    return Program(steps)


@pytest.fixture(scope="module")
def programs():
    rng = np.random.default_rng(0)
    return [random_program(rng, 1 + number % 4) for number in range(300)]


def test_the_programs_use_every_operation_and_survive_compiling(programs):
    assert {step.operation for p in programs for step in p.steps} == {*OPERATIONS, *REGISTERED}
    batch = ProgramBatch.compile(programs, [0] * len(programs), WORDS)
    assert [batch[position] for position in range(len(batch))] == programs


@pytest.mark.parametrize("training", [True, False])
def test_batched_equals_reference_in_value_gradient_and_confidence(programs, training):
    rng = np.random.default_rng(1)
    batch = ProgramBatch.compile(programs, rng.integers(4, size=len(programs)), WORDS)
    tables = random_tables(rng, [5, 0, 1, 3])
    leaves = [tables.concepts, tables.relations, tables.same, tables.query]
    weights = torch.from_numpy(rng.normal(size=(len(programs), 1 + len(WORDS.concepts))))
    outcomes = []
    for executor in BatchedExecutor(), ReferenceExecutor():
        result = executor.train(training)(batch, tables)
        outputs = torch.cat([result.values[:, None], result.words], dim=1)
        gradients = torch.autograd.grad((outputs * weights).sum(), leaves)
        with torch.no_grad():
            outcomes.append([outputs, *gradients, executor.confidence(batch, tables)])
    torch.testing.assert_close(*outcomes)
    assert all(value.isfinite().all() for value in outcomes[0])


def test_padding_changes_no_answer(programs):
    batch = ProgramBatch.compile(programs, [0] * len(programs), WORDS)
    t = random_tables(np.random.default_rng(2), [4, 7])
    alone = ScoreTables(
        *(table[:1, :4] for table in (t.valid, t.concepts)),
        *(table[:1, :4, :4] for table in (t.relations, t.same)),
        *(table[:1, :4] for table in (t.query, t.boxes)),
        t.aspects[:1],
    )
    first, second = (BatchedExecutor().eval()(batch, tables) for tables in (t, alone))
    assert first.spell(batch.answer_types, WORDS) == second.spell(batch.answer_types, WORDS)
