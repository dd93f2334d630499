"""The figures of docs/language.md. Run with `-m acceptance -s` to see them."""

import json
from collections import Counter

import pytest
import torch

import vsa
from vsa import UserError
from vsa.structures import CERTAIN, ProgramBatch, ScoreTables, normalize_answer
from vsa_language.grammar.parser import GrammarParser
from vsa_nscl.executors.symbolic import SymbolicExecutor

pytestmark = pytest.mark.acceptance

GENERATOR = "clevr-text/generator_questions.json"
RELEASE = "clevr-text/release_questions.json"
WITH_IMAGES = "clevr/questions/CLEVR_train_questions.json"
TEXT_SCENES = "clevr-text/CLEVR_train_scenes.json"


def true_tables(scene, vocabulary):
    objects = scene["objects"]
    query = torch.tensor(
        [[[o[a] == c for c in vocabulary.concepts] for a in vocabulary.attributes] for o in objects]
    )
    related = [scene["relationships"][relation] for relation in vocabulary.relations]
    indices = range(len(objects))
    relations = torch.tensor([[[j in r[i] for r in related] for j in indices] for i in indices])
    truths = (query.any(1), relations, (query[:, None] & query).any(-1), query)
    logits = (torch.where(truth, CERTAIN, -CERTAIN)[None] for truth in truths)
    return ScoreTables(torch.ones(1, len(objects), dtype=torch.bool), *logits)


def answer_on_true_scenes(questions_path, scenes_path, vocabulary):
    """Counts the questions that have a scene. In a well-posed one, each "the" fits one object."""
    scenes = {s["image_index"]: s for s in json.loads(scenes_path.read_text())["scenes"]}
    parser, executor, tally = GrammarParser(vocabulary), SymbolicExecutor().eval(), Counter()
    for question in json.loads(questions_path.read_text())["questions"]:
        if question["image_index"] not in scenes:
            continue
        tally["asked"] += 1
        try:
            program = parser.parse(question["question"])
        except UserError:
            continue
        batch = ProgramBatch.compile([program], [0], vocabulary)
        tables = true_tables(scenes[question["image_index"]], vocabulary)
        (answer,) = executor(batch, tables).spell(batch.answer_types, vocabulary)
        right = answer == normalize_answer(question["answer"])
        tally.update(parsed=1, right=int(right))
        values = executor.trace(program, tables, vocabulary)
        referents = [values[s.inputs[0]] for s in program.steps if s.operation == "unique"]
        if all((logits > 0).sum() == 1 for logits in referents):
            tally.update(well_posed=1, well_posed_and_right=int(right))
    print(f"\n{questions_path.name}: {dict(tally)}")
    return tally


@pytest.mark.parametrize(
    ("questions", "scenes"),
    [(WITH_IMAGES, "clevr/scenes/CLEVR_train_scenes.json"), (GENERATOR, TEXT_SCENES)],
)
def test_grammar_answers_template_questions(test_data, vocabulary, questions, scenes):
    tally = answer_on_true_scenes(test_data / questions, test_data / scenes, vocabulary)
    assert tally["right"] >= 0.999 * tally["asked"] > 0


def test_grammar_answers_human_questions(test_data, vocabulary):
    """Guards the documented figures. The aim, 93% of all parsed questions, is not reached."""
    questions = test_data / "clevr-text" / "CLEVR-Humans-train.json"
    tally = answer_on_true_scenes(questions, test_data / TEXT_SCENES, vocabulary)
    assert tally["parsed"] >= 0.5 * tally["asked"] > 0
    assert tally["right"] >= 0.9 * tally["parsed"]


def test_seq2seq_on_generated_questions(test_data, seq2seq_config, tmp_path):
    cfg = seq2seq_config(
        OUTPUT_DIR=tmp_path,
        DATASETS__TEST=["rendered_val", "text_test"],
        TEXT__TEST=[test_data / RELEASE],
    )
    results = vsa.train(cfg)["datasets"]
    print(results)
    assert results["rendered_val"]["accuracy"] >= 97


def test_seq2seq_on_official_questions(test_data, seq2seq_config, tmp_path):
    """Guards the documented figure, which is below 97%: this trains on only 4,570 questions."""
    cfg = seq2seq_config(
        OUTPUT_DIR=tmp_path,
        DATASETS__TRAIN="text_train",
        DATASETS__VAL=[],
        DATASETS__TEST="text_test",
        TEST__EVAL_PERIOD=0,
        TEXT__TRAIN=[test_data / GENERATOR, test_data / WITH_IMAGES],
        TEXT__TEST=[test_data / RELEASE],
    )
    results = vsa.train(cfg)["datasets"]
    print(results)
    assert results["text_test"]["accuracy"] >= 93
