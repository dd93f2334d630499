import json
import re
import shutil

import pytest
import torch

from support import (
    FULL_CHAIN,
    TINY,
    TRUE_HIERARCHY,
    assert_same_weights,
    learner_and_batch,
    tiny_cfg,
    tiny_overrides,
)
from vsa import UserError, engine
from vsa.cli import main
from vsa.data import build_dataset
from vsa.engine.trainer import Trainer
from vsa.modeling import Stage
from vsa.modeling.model import build_model
from vsa_clevr.dataset import ClevrDataset

ON_DISK = ("DATASETS.TRAIN", "clevr_train", "DATASETS.VAL", "[]", "DATASETS.TEST", "clevr_train")
QUESTIONS, SCENES = "questions/CLEVR_train_questions.json", "scenes/CLEVR_train_scenes.json"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A release-shaped folder, and a run on it."""
    root = tmp_path_factory.mktemp("trained")
    assert main(["generate", "rendered_train", "--output", str(root), *tiny_overrides("x")]) == 0
    engine.train(tiny_cfg(root / "run", *ON_DISK, "CLEVR.ROOT", root))
    return root


@pytest.fixture
def edited(trained, tmp_path):
    """Copies the data, changes the records of one file, and gives a config for the copy."""

    def edit(file, change, *overrides):
        root = tmp_path / "data"
        shutil.copytree(trained, root, ignore=shutil.ignore_patterns("run"))
        content = json.loads((root / file).read_text())
        for record in content[file.split("/")[0]]:
            change(record)
        (root / file).write_text(json.dumps(content))
        return tiny_cfg(tmp_path / "run", *ON_DISK, "CLEVR.ROOT", root, *overrides)

    return edit


def read_results(run):
    return json.loads((run / "results.json").read_text())["datasets"]["clevr_train"]


def read_predictions(run):
    return [*map(json.loads, (run / "predictions/clevr_train.jsonl").read_text().splitlines())]


def test_training_is_unchanged_when_scenes_hold_nothing_but_boxes(trained, edited, tmp_path):
    def strip(scene):
        scene["objects"] = [{"bbox": labels["bbox"]} for labels in scene["objects"]]
        del scene["relationships"]

    engine.train(edited(SCENES, strip))
    assert_same_weights(trained / "run", tmp_path / "run")
    assert read_results(trained / "run")["audit"]["by_attribute"].keys() == TRUE_HIERARCHY.keys()
    assert not read_results(tmp_path / "run")["audit"].get("by_attribute")


def test_training_is_unchanged_when_filters_name_the_wrong_attribute(trained, edited, tmp_path):
    def mislead(question):
        for step in question["program"]:
            step["function"] = re.sub("filter_.*", "filter_size", step["function"])

    engine.train(edited(QUESTIONS, mislead))
    assert_same_weights(trained / "run", tmp_path / "run")


def test_training_never_asks_for_labels(tmp_path, monkeypatch):
    monkeypatch.setattr(ClevrDataset, "labels", pytest.fail)
    cfg = tiny_cfg(tmp_path, "DATASETS.VAL", "[]", "DATASETS.TEST", "[]")
    assert engine.train(cfg)["hierarchy"] == TRUE_HIERARCHY


def rename(question):
    """Spells every concept backwards."""
    backwards = {word: word[::-1] for words in TRUE_HIERARCHY.values() for word in words}
    question["answer"] = backwards.get(question["answer"], question["answer"])
    for step in question["program"]:
        step["value_inputs"] = [backwards.get(word, word) for word in step["value_inputs"]]


def test_renamed_concepts_are_learned(edited):
    longer = ("SOLVER.MAX_ITER", 280, "MODEL.LOSSES", "answer,hierarchy")
    results = engine.train(edited(QUESTIONS, rename, *longer))
    renamed = {name: sorted(word[::-1] for word in words) for name, words in TRUE_HIERARCHY.items()}
    assert results["hierarchy"] == renamed
    scores = results["datasets"]["clevr_train"]
    assert scores["accuracy"] > scores["majority_baseline"] + 25


@pytest.mark.parametrize("run", [engine.train, engine.evaluate])
def test_weights_of_another_vocabulary_are_refused(trained, edited, run):
    with pytest.raises(UserError, match="another vocabulary"):
        run(edited(QUESTIONS, rename, "MODEL.WEIGHTS", trained / "run"))


def test_the_results_agree_with_the_predictions(trained):
    results, lines = read_results(trained / "run"), read_predictions(trained / "run")
    right = [line["prediction"] == line["answer"] for line in lines]
    assert results["questions"] == len(lines) == TINY["CLEVR.RENDERED.TRAIN_SCENES"] * 20
    assert results["accuracy"] == pytest.approx(100 * sum(right) / len(lines))
    counts = [hit for hit, line in zip(right, lines, strict=True) if line["answer"].isdigit()]
    assert results["by_type"]["count"] == pytest.approx(100 * sum(counts) / len(counts), abs=1e-3)


def test_a_split_without_answers_gives_predictions_and_no_accuracy(trained, edited, tmp_path):
    engine.evaluate(edited(QUESTIONS, lambda q: q.pop("answer"), "MODEL.WEIGHTS", trained / "run"))
    assert "accuracy" not in read_results(tmp_path / "run")
    given, expected = (read_predictions(root / "run") for root in (tmp_path, trained))
    assert [line["prediction"] for line in given] == [line["prediction"] for line in expected]


def test_a_question_with_an_unknown_word_counts_as_wrong(trained, edited, tmp_path, caplog):
    def add_word(question):
        if question["question_index"] == 0:
            next(s for s in question["program"] if "filter" in s["function"])["value_inputs"] = [
                "pink"
            ]

    engine.evaluate(edited(QUESTIONS, add_word, "MODEL.WEIGHTS", trained / "run"))
    first, *rest = read_predictions(tmp_path / "run")
    assert (first["prediction"], read_results(tmp_path / "run")["by_type"]["refused"]) == (None, 0)
    assert rest == read_predictions(trained / "run")[1:]
    assert "1 of 800 questions" in caplog.text and "pink" in caplog.text


def test_images_without_objects_count_zero(trained, edited, tmp_path):
    def empty(scene):
        scene["objects"] = scene["objects"][: 3 * (scene["image_index"] == 0)]

    engine.evaluate(edited(SCENES, empty, "MODEL.WEIGHTS", trained / "run"))
    counts = {
        line["prediction"]
        for line in read_predictions(tmp_path / "run")[20:]
        if line["type"] == "count"
    }
    assert counts == {"0"}


def test_too_many_objects_are_refused_with_the_limit(edited):
    with pytest.raises(UserError, match="objects; the limit is 100"):
        engine.train(edited(SCENES, lambda scene: scene.update(objects=scene["objects"] * 50)))


def test_lesson_1_takes_small_scenes_and_short_programs():
    cfg = tiny_cfg("unused")
    dataset = build_dataset(cfg, "rendered_trainA")
    first, second = build_model(cfg, dataset.vocabulary.to_dict()).stages(dataset)
    table = dataset.questions
    easy = [len(dataset.boxes(q.image)) < 6 and table.depths[i] < 6 for i, q in enumerate(table)]
    assert first.feed.usable.tolist() == easy and any(easy) and not all(easy)
    assert second.feed.usable.all()
    assert first.steps + second.steps == cfg.SOLVER.MAX_ITER


def test_a_superordinate_with_one_concept_stops_training(edited):
    def one_size(question):
        question["answer"] = question["answer"].replace("small", "large")
        for step in question["program"]:
            step["value_inputs"] = [word.replace("small", "large") for word in step["value_inputs"]]

    with pytest.raises(UserError, match="fewer than two concepts for size"):
        engine.train(edited(QUESTIONS, one_size))


def test_the_scorers_key_alone_turns_the_baseline_into_the_method(tmp_path):
    for name, chain in ("baseline", "[nscl]"), ("method", "[nscl, superordinate]"):
        engine.train(tiny_cfg(tmp_path / name, "MODEL.SCORERS", chain))
    end_of_lesson_1 = "model_0000007.pth"
    assert_same_weights(
        tmp_path / "baseline" / end_of_lesson_1, tmp_path / "method" / end_of_lesson_1
    )
    with pytest.raises(AssertionError):
        assert_same_weights(tmp_path / "baseline", tmp_path / "method")


@pytest.mark.parametrize(("setting", "dtype"), [("off", torch.float32), ("bf16", torch.bfloat16)])
def test_mixed_precision_reaches_the_encoder_and_not_the_scores(setting, dtype):
    learner, batch = learner_and_batch(*FULL_CHAIN, "SOLVER.AMP", setting)
    seen = {}
    learner.encoder.convolutions.register_forward_hook(lambda m, x, y: seen.update(maps=y.dtype))
    learner.executor.register_forward_hook(lambda m, x, y: seen.update(answers=y.values.dtype))
    Trainer(learner, [Stage("one step", 1, None)]).run_step(batch)
    assert seen == {"maps": dtype, "answers": torch.float32}


def test_jitter_in_evaluation_does_not_reach_training(trained, edited, tmp_path):
    engine.train(edited(SCENES, lambda scene: None, "TEST.BOX_JITTER", 0.3))
    assert_same_weights(trained / "run", tmp_path / "run")
    assert read_results(tmp_path / "run")["box_jitter"] == 0.3
    assert read_predictions(tmp_path / "run") != read_predictions(trained / "run")


@pytest.mark.parametrize(
    "change", [("MODEL.SCORERS", "nscl"), ("MODEL.CONCEPTS.GAMMA", 0.5), ("NSCL.LITERAL", True)]
)
def test_weights_that_fit_but_mean_something_else_are_refused(trained, tmp_path, change):
    with pytest.raises(UserError, match=f"another architecture: {change[0]} was"):
        engine.evaluate(tiny_cfg(tmp_path, "MODEL.WEIGHTS", trained / "run", *change))


def test_a_validation_set_without_answers_is_refused_before_training(edited, tmp_path):
    sets = ("DATASETS.TRAIN", "rendered_trainA", "DATASETS.VAL", "clevr_train")
    with pytest.raises(UserError, match=r"DATASETS\.VAL must be a dataset with answers"):
        engine.train(edited(QUESTIONS, lambda question: question.pop("answer"), *sets))
    assert not list(tmp_path.glob("run/*.pth"))


def test_one_unknown_word_does_not_refuse_a_small_test_set(trained, edited):
    def ask_for_pink_or_red(question):
        color = "red" if question["question_index"] else "pink"
        filtered = {"function": "filter_color", "inputs": [0], "value_inputs": [color]}
        steps = [{"function": "scene"}, filtered, {"function": "count", "inputs": [1]}]
        question.update(program=steps, answer="0")

    results = engine.evaluate(
        edited(QUESTIONS, ask_for_pink_or_red, "MODEL.WEIGHTS", trained / "run")
    )
    assert results["datasets"]["clevr_train"]["refused"] == 1


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("MODEL.SCORERS", "[]", "is empty"),
        ("MODEL.SCORERS", "superordinate", "cannot come first"),
        ("MODEL.SCORERS", "nscl,nscl", "appears twice"),
        ("MODEL.SCORERS", "nscl,quasi_center", "needs a scorer before it"),
        ("MODEL.SCORERS", "nscl,superordinat", "Did you mean superordinate"),
        ("CURRICULUM.LESSON1.SCORERS", "nscl,superordinate", "lesson 1 has yet to find"),
        ("MODEL.EXECUTOR", "batch", "Did you mean batched"),
        ("DATASETS.TEST", "rendered_valb", "Did you mean rendered_valB"),
        ("MODEL.EXECUTOR", "symbolic", "differentiable"),
        ("SEED", 2**64, "SEED must be"),
        ("SOLVER.OPTIMIZER", "adam", "one of adamw, sgd"),
        ("MODEL.DEVICE", "gpu", "MODEL.DEVICE gpu is not available"),
        ("MODEL.WEIGHTS", "absent.pth", "absent.pth does not exist"),
    ],
)
def test_a_senseless_config_is_refused_before_any_file_is_written(tmp_path, key, value, message):
    with pytest.raises(UserError, match=message):
        engine.train(tiny_cfg(tmp_path / "run", key, value))
    assert not (tmp_path / "run").exists()
