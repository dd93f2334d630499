"""A plugin outside the repository adds operations, and nothing that was stored notices."""

import json
import shutil

import numpy as np
import pytest
import torch

import vsa
from support import ROOT, WORDS, random_tables
from vsa import UserError, engine
from vsa.data import Question, QuestionTable
from vsa.modeling import build_parser, load_model
from vsa.plugins import registries
from vsa.structures import Program, ProgramBatch, Type, Vocabulary, operation

PLUGIN = '''
from vsa.modeling import Parser
from vsa.plugins import hookimpl
from vsa.structures import CERTAIN, Program, Type, operation


@operation([Type.SET, Type.NUMBER], Type.SET, ("wide", "high"))
def among_first(tables, objects, rank, side):
    """The members that fewer than `rank` members exceed in width or height."""
    sides = tables.boxes[..., 2:] - tables.boxes[..., :2]
    length = sides[range(len(side)), :, side]
    ahead = ((length[:, None] > length[..., None]) * tables.members(objects)[:, None]).sum(2)
    return objects.minimum(CERTAIN * (rank[:, None] - ahead - 0.5))


@operation([Type.WORD], Type.NUMBER)
def tally(tables, word):
    having = tables.concepts[range(len(word)), :, word.argmax(1)]
    return (tables.members(having) * tables.valid).sum(1)


class Programs(Parser):
    def parse(self, question):
        return Program.parse(question)


@hookimpl
def register_components(registries):
    registries.operations.register("among_first", among_first)
    registries.operations.register("tally", tally)
    registries.parsers.register("programs", Programs)
'''
# The example image's big brown ball, big red cylinder and small red ball, from the widest.
BOXES = [[223, 156, 306, 239], [195, 53, 251, 124], [96, 129, 129, 161]]
WIDEST_TWO = "count(filter[red](among_first[wide](scene, count(filter[sphere](scene)))))"
AS_RED = "tally(query[color](unique(filter[cylinder](scene))))"
SEQ2SEQ = ROOT / "tests/release/format_1/seq2seq"


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    path = tmp_path_factory.mktemp("outside") / "ranks.py"
    path.write_text(PLUGIN)
    registries(vsa.get_cfg(None, ["PLUGINS", path]))
    return ["PLUGINS", str(path)]


def ask(plugin, executor, program):
    overrides = [*plugin, "MODEL.PARSER", "programs", "MODEL.EXECUTOR", executor]
    return vsa.Predictor(None, overrides).ask("shipped://example.png", program, BOXES)


@pytest.mark.parametrize("executor", ["batched", "reference", "symbolic"])
def test_every_executor_and_the_trace_run_it(plugin, executor):
    trace = ask(plugin, executor, WIDEST_TWO)
    assert trace.answer == "1"
    assert (str(trace.steps[4]), trace.steps[4].objects) == ("among_first[wide](#0, #3)", (0, 1))
    assert ask(plugin, executor, AS_RED).answer == "2"


def test_batched_runs_it_among_basic_programs_as_reference_does(plugin):
    texts = [
        "count(filter[red](scene))",
        "query[shape](unique(among_first[high](filter[red](scene), count(filter[ball](scene)))))",
        "less_than(tally(query[color](unique(scene))), count(same[color](unique(scene))))",
        "query[color](unique(relate[left](unique(filter[cube](scene)))))",
    ]
    batch = ProgramBatch.compile([*map(Program.parse, texts * 2)], [0, 1, 1, 0, 1, 0, 0, 1], WORDS)
    tables = random_tables(np.random.default_rng(0), [5, 3])
    executors = registries(vsa.get_cfg(None, plugin)).executors
    fast, plain = (executors.get(name)()(batch, tables) for name in ("batched", "reference"))
    torch.testing.assert_close(vars(fast), vars(plain))


def test_an_old_seq2seq_checkpoint_still_gives_its_programs(plugin):
    cfg = vsa.get_cfg(None, [*plugin, "MODEL.PARSER", "seq2seq", "MODEL.PARSER_WEIGHTS", SEQ2SEQ])
    parser = build_parser(cfg, Vocabulary.from_dict(load_model(SEQ2SEQ).stored_vocabulary))
    lines = (SEQ2SEQ / "predictions/rendered_valA.jsonl").read_text().splitlines()
    stored = [row for row in map(json.loads, lines) if row["prediction"]]
    programs = parser.parse_many([row["question"] for row in stored])
    assert [*map(str, programs)] == [row["prediction"] for row in stored] != []


def test_a_cache_holds_operations_by_name(plugin):
    words = Vocabulary(("color",), ("red", "sphere", "cylinder"))
    for texts in (WIDEST_TWO, AS_RED), (AS_RED, WIDEST_TWO):
        questions = [Question(0, 0, "", Program.parse(text)) for text in texts]
        table = QuestionTable.cached(texts, lambda questions=questions: (words, questions))
        assert tuple(str(question.program) for question in QuestionTable(table.folder)) == texts


def test_predictions_carry_a_confidence(tmp_path):
    run = shutil.copytree(SEQ2SEQ.with_name("run"), tmp_path / "run")
    engine.evaluate(vsa.get_cfg(run / "config.yaml", ["OUTPUT_DIR", run]))
    lines = (run / "predictions/rendered_valA.jsonl").read_text().splitlines()
    confidences = [json.loads(line)["confidence"] for line in lines]
    assert 0 <= min(confidences) < max(confidences) <= 1


def test_mistakes_are_named(plugin):
    with pytest.raises(UserError, match="at most 2 inputs"):
        operation([Type.SET] * 3, Type.SET)(min)
    with pytest.raises(UserError, match="cannot take 'deep'"):
        ask(plugin, "batched", WIDEST_TWO.replace("wide", "deep"))
    with pytest.raises(UserError, match=r"registers the operation 'taly'\. Did you mean tally"):
        Program.parse(AS_RED.replace("tally", "taly"))
