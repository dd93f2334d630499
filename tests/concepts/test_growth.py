"""The shipped learner is taught the color orange from ten objects."""

import json
import runpy
import shutil

import pytest

import vsa
from support import ROOT, assert_same_weights
from vsa import UserError, engine
from vsa.concepts.growth import grow_vocabulary
from vsa.data import Question, QuestionTable
from vsa.structures import Program, Vocabulary

TOOL = runpy.run_path(str(ROOT / "tools/benchmark_new_words.py"))
SHIPPED = "shipped://learner.pth"


def write_vocabulary(folder, *concepts, **synonyms):
    words = vsa.Predictor().learner.vocabulary.to_dict()
    words["concepts"] += concepts
    words["synonyms"] |= synonyms
    (folder / "vocabulary.yaml").write_text(json.dumps(words))


def config(folder, run, *overrides):
    keys = ["FILES.ROOT", folder, "OUTPUT_DIR", folder / run, "SOLVER.MAX_ITER", 16]
    return vsa.get_cfg("files/new_words.yaml", [*keys, "SOLVER.CHECKPOINT_PERIOD", 12, *overrides])


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    folder = tmp_path_factory.mktemp("orange")
    TOOL["write_examples"](folder, TOOL["solids"], "color", "orange", seed=20)
    write_vocabulary(folder, "orange")
    engine.train(config(folder, "run"))
    return folder


def test_it_learns_the_word_and_keeps_the_others(taught):
    scenes = [*map(TOOL["solids"], range(30))]
    before, after = (
        TOOL["accuracies"](r, scenes, "color", "orange") for r in (SHIPPED, taught / "run")
    )
    assert before[0] == 0
    assert after[0] > 80
    assert after[1] > before[1] - 3
    hierarchy = json.loads((taught / "run/results.json").read_text())["hierarchy"]
    assert hierarchy["color"][-1] == "orange"


def test_it_resumes_to_the_same_weights(taught):
    shutil.copytree(taught / "run", taught / "again")
    (taught / "again/model_final.pth").unlink()
    engine.train(config(taught, "again"), resume=True)
    assert "Resuming from" in (taught / "again/log.txt").read_text()
    assert_same_weights(taught / "run", taught / "again")


def test_a_concept_without_an_example_is_refused_by_name(taught, tmp_path):
    shutil.copytree(taught / "train", tmp_path / "train")
    write_vocabulary(tmp_path, "orange", "pink")
    with pytest.raises(UserError, match="'pink' answers no training question"):
        engine.train(config(tmp_path, "run"))


def test_a_synonym_that_came_after_training_is_used_in_tests(taught, tmp_path):
    shutil.copytree(taught / "train", tmp_path / "test")
    (tmp_path / "test/questions.csv").write_text(
        "image,question,answer\n0.png,Is anything amber?,yes"
    )
    write_vocabulary(tmp_path, "orange", amber="orange")
    keys = "MODEL.WEIGHTS", taught / "run", "DATASETS.TEST", "files_test"
    results = engine.evaluate(config(tmp_path, "run", *keys))["datasets"]["files_test"]
    assert (results["refused"], results["accuracy"]) == (0, 100)


def test_new_words_come_last_and_old_ones_need_not_be_listed():
    old = Vocabulary(("color",), ("red", "blue"), ("left",), {"pink": "red", "navy": "blue"})
    found = Vocabulary(("color",), ("pink", "red"), (), {"rosy": "pink"})
    assert Vocabulary.from_dict(grow_vocabulary(old.to_dict(), found.to_dict())) == Vocabulary(
        ("color",), ("red", "blue", "pink"), ("left",), {"navy": "blue", "rosy": "pink"}
    )
    assert grow_vocabulary(old.to_dict(), old.to_dict()) == old.to_dict()


def test_the_program_says_whether_true_is_a_concept_or_means_yes():
    words = Vocabulary(("verdict",), ("true", "false"))
    texts = "query[verdict](unique(scene))", "exist(scene)"
    questions = [Question(0, 0, "", Program.parse(text), "True") for text in texts]
    table = QuestionTable.cached(["verdicts"], lambda: (words, questions))
    assert [question.answer for question in table] == ["true", "yes"]
