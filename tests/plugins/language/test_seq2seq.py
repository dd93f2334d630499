"""The seq2seq parser, trained for a moment on a small language."""

import json

import numpy as np
import pytest
import torch

import vsa
from plugins.language.text_questions import small_language
from vsa import UserError
from vsa.data import build_dataset
from vsa.limits import MAX_PROGRAM_STEPS
from vsa.modeling import build_parser
from vsa.structures import Program, Vocabulary
from vsa_clevr.programs import convert_program
from vsa_clevr.questions import generate_questions
from vsa_language.seq2seq.actions import Actions, Draft
from vsa_language.seq2seq.evaluator import same_program
from vsa_language.seq2seq.feed import Sample, collate
from vsa_language.seq2seq.network import Seq2Seq


@pytest.fixture(scope="module")
def run(tmp_path_factory, seq2seq_config):
    """A finished run. Its test set: 5 held-out questions, one unknown word, one missing program."""
    folder, questions = tmp_path_factory.mktemp("seq2seq"), list(small_language())
    held_out = questions[::10]
    odd = [{**questions[0], "question": "Is there a mauve cube?"}, {"question": "a red cube"}]
    files = {"train": [q for q in questions if q not in held_out], "test": held_out + odd}
    for name, rows in files.items():
        (folder / f"{name}.json").write_text(json.dumps({"questions": rows}))
    cfg = seq2seq_config(
        OUTPUT_DIR=folder / "run",
        DATASETS__TRAIN="text_train",
        DATASETS__VAL=[],
        DATASETS__TEST="text_test",
        TEXT__TRAIN=[folder / "train.json"],
        TEXT__TEST=[folder / "test.json"],
        SEQ2SEQ__WORD_DIM=32,
        SEQ2SEQ__HIDDEN_DIM=48,
        SOLVER__MAX_ITER=300,
        SOLVER__IMS_PER_BATCH=16,
        SOLVER__BASE_LR=0.005,  # at 0.01, some seeds never learn to attend to the colour
        TEST__EVAL_PERIOD=0,
    )
    return folder / "run", vsa.train(cfg)["datasets"]["text_test"]


@pytest.fixture
def load(run, seq2seq_config):
    def build(vocabulary, weights=run[0]):
        cfg = seq2seq_config(MODEL__PARSER="seq2seq")
        cfg.MODEL.PARSER_WEIGHTS = str(weights)
        return build_parser(cfg, vocabulary)

    return build


def test_it_learns_and_a_refusal_counts_as_wrong(run):
    folder, results = run
    assert (results["questions"], results["refused"]) == (7, 1)
    assert results["accuracy"] == pytest.approx(100 * 5 / 6, abs=0.01)
    last = json.loads((folder / "predictions" / "text_test.jsonl").read_text().splitlines()[-1])
    assert Program.parse(last["prediction"])
    assert "correct" not in last


def test_the_loaded_parser_is_frozen_and_knows_synonyms(load, vocabulary):
    parser = load(vocabulary)
    assert str(parser.parse("how many grey BALLS are there")) == (
        "count(filter[sphere](filter[gray](scene)))"
    )
    assert not any(weights.requires_grad for weights in parser.model.parameters())
    assert parser.fingerprint == load(vocabulary).fingerprint
    with pytest.raises(UserError, match=r"'cubs' is unknown\. The nearest known: cubes"):
        parser.parse("How many red cubs are there?")


def test_a_dataset_is_parsed_in_batches_as_it_is_one_by_one(run, load, vocabulary):
    parser = load(vocabulary)
    dataset = build_dataset(parser.model.cfg, "text_test")
    *known, unknown, last = parser.parse_all(dataset)
    assert [q.program for q in known] == [q.program for q in dataset.questions][:5]
    assert unknown.program is None
    assert last.program == parser.parse(last.text)


def test_it_emits_no_word_that_the_learner_lacks(load):
    parser = load(Vocabulary(("color",), ("red", "cube")))
    assert parser.parse("Is there a red cube?")
    with pytest.raises(UserError, match="Unknown concept 'blue'"):
        parser.parse("Is there a blue cube?")


@pytest.mark.parametrize("weights", ["", "missing.pth"])
def test_it_never_runs_on_random_weights(load, vocabulary, weights):
    with pytest.raises(UserError, match=r"MODEL\.PARSER_WEIGHTS"):
        load(vocabulary, weights)


def test_actions_round_trip(vocabulary, scenes):
    actions = Actions(vocabulary)
    for question in generate_questions(scenes[-1], 200, np.random.default_rng(0)):
        program, draft = convert_program(question["program"]), Draft(actions)
        for code in actions.encode(program):
            assert draft.allowed()[code]
            draft.append(code)
        assert not draft.holes
        assert actions.decode(draft.codes) == program


def test_any_allowed_actions_make_a_program_within_the_limit(vocabulary):
    actions, rng, lengths = Actions(vocabulary), np.random.default_rng(0), []
    for _ in range(100):
        draft = Draft(actions)
        while draft.holes:
            draft.append(rng.choice(np.flatnonzero(draft.allowed())))
        lengths.append(len(actions.decode(draft.codes).steps))  # Program checks the types
    assert max(lengths) == MAX_PROGRAM_STEPS


def test_padding_changes_nothing():
    torch.manual_seed(0)
    network = Seq2Seq(9, 5, word_dim=8, position_dim=4, hidden_dim=6, dropout=0)
    short, long = Sample(0, [3, 1], [2, 4]), Sample(1, [1, 2, 3, 4, 5], [1, 1])
    alone, padded = (
        network(batch.words, batch.lengths, batch.actions)[0]
        for batch in (collate([short]), collate([short, long]))
    )
    torch.testing.assert_close(alone, padded)


def test_only_symmetric_operations_may_swap_their_inputs():
    red, every = "count(filter[red](scene))", "count(scene)"
    for operation, symmetric in (("equal_count", True), ("less_than", False)):
        first, second = f"{operation}({red}, {every})", f"{operation}({every}, {red})"
        assert same_program(Program.parse(first), Program.parse(second)) == symmetric
