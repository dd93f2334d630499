"""The figures of docs/language.md. Run with `-m acceptance -s` to see them."""

import json
from collections import Counter

import numpy as np
import pytest

import vsa
from plugins.language.true_scenes import answer, true_tables
from vsa import UserError
from vsa.structures import normalize_answer
from vsa_clevr.boxes import find_boxes
from vsa_clevr.geometry import IMAGE_SIZE
from vsa_language.grammar.parser import GrammarParser
from vsa_nscl.executors.symbolic import SymbolicExecutor

pytestmark = pytest.mark.acceptance

GENERATOR = "clevr-text/generator_questions.json"
RELEASE = "clevr-text/release_questions.json"
HUMANS = "clevr-text/CLEVR-Humans-train.json"
WITH_IMAGES = "clevr/questions/CLEVR_train_questions.json"
TEXT_SCENES = "clevr-text/CLEVR_train_scenes.json"


def answer_on_true_scenes(questions_path, scenes_path, parser):
    """A tally for the questions about even scenes, and one for those about odd scenes."""
    scenes = json.loads(scenes_path.read_text())["scenes"]
    found = find_boxes(scenes, np.tile(np.array(IMAGE_SIZE, float), (len(scenes), 1)))
    tables = {
        scene["image_index"]: true_tables(scene, parser.vocabulary, boxes.boxes, IMAGE_SIZE)
        for scene, boxes in zip(scenes, found, strict=True)
    }
    executor, tallies = SymbolicExecutor(), (Counter(), Counter())
    for question in json.loads(questions_path.read_text())["questions"]:
        if (image := question["image_index"]) not in tables:
            continue
        tallies[image % 2]["asked"] += 1
        try:
            program = parser.parse(question["question"])
        except UserError:
            continue
        given = answer(executor, program, tables[image], parser.vocabulary)
        tallies[image % 2].update(
            parsed=1, right=int(given == normalize_answer(question["answer"]))
        )
    print(f"\n{questions_path.name}, guess={parser.guess}: even {tallies[0]}, odd {tallies[1]}")
    return tallies


@pytest.mark.parametrize(
    ("questions", "scenes"),
    [(WITH_IMAGES, "clevr/scenes/CLEVR_train_scenes.json"), (GENERATOR, TEXT_SCENES)],
)
def test_grammar_answers_template_questions(test_data, vocabulary, questions, scenes):
    parser = GrammarParser(vocabulary)
    for tally in answer_on_true_scenes(test_data / questions, test_data / scenes, parser):
        assert tally["right"] == tally["asked"] > 0


def test_grammar_answers_human_questions(test_data, vocabulary):
    """The gate is on even scenes. Odd ones are only reported: never read them or choose on them."""
    files = test_data / HUMANS, test_data / TEXT_SCENES
    strict, _ = answer_on_true_scenes(*files, GrammarParser(vocabulary))
    guessed, _ = answer_on_true_scenes(*files, GrammarParser(vocabulary, guess=True))
    assert strict["parsed"] >= 0.85 * strict["asked"] > 0
    assert strict["right"] >= 0.92 * strict["parsed"]
    assert guessed["right"] >= 0.8 * guessed["asked"]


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
    """The gate is on a tenth of the template questions. The release's are only reported."""
    files = (test_data / name for name in (GENERATOR, WITH_IMAGES))
    rows = [row for file in files for row in json.loads(file.read_text())["questions"]]
    held_out = {row["question"] for row in rows[::10]}
    for name, is_val in (("train.json", False), ("val.json", True)):
        part = [row for row in rows if (row["question"] in held_out) == is_val]
        (tmp_path / name).write_text(json.dumps({"questions": part}))
    cfg = seq2seq_config(
        OUTPUT_DIR=tmp_path / "run",
        DATASETS__TRAIN="text_train",
        DATASETS__VAL=[],
        DATASETS__TEST=["text_val", "text_test"],
        TEST__EVAL_PERIOD=0,
        TEXT__TRAIN=[tmp_path / "train.json"],
        TEXT__VAL=[tmp_path / "val.json"],
        TEXT__TEST=[test_data / RELEASE],
    )
    results = vsa.train(cfg)["datasets"]
    print(results)
    assert results["text_val"]["accuracy"] >= 90
