"""Labels come back as they were written."""

import random

import pytest

import vsa
from label_files import config, labels, read, write
from photographs import write_rows
from vsa.data import build_dataset
from vsa.modeling import build_parser

ODD = ["A", "a", "007", "7", "1.0", "1", "True", "yes", "None", "NA", "nan", "null", "x²", "x2"]


def table(folder, cells, splits=None):
    rows = zip(range(len(cells)), cells, splits or ["train"] * len(cells), strict=True)
    return write_rows(
        folder / "a.csv", [["image", "kind", "split"], *([f"{i}.png", *r] for i, *r in rows)]
    )


def test_every_class_folder_is_a_concept_in_questions_too(tmp_path):
    write(tmp_path, [f"{name}/0.png" for name in ODD])
    dataset = build_dataset(config(tmp_path, VAL_SHARE=0, TEST_SHARE=0), "labels_train")
    for question in dataset.questions:
        assert question.answer in dataset.vocabulary.concepts
        assert f"{question.answer.removeprefix('class=')}/0.png" == dataset.image_name(
            question.image
        )
    assert sorted(labels(dataset.table)) == sorted(ODD)


@pytest.mark.parametrize("seed", range(5))
def test_a_table_and_its_predictions_keep_any_labels_apart(tmp_path, seed):
    rng = random.Random(seed)
    cells = rng.sample([*ODD[2:], "Red"], 6) * 3 + ["A", "a"] * 3
    path = table(tmp_path, cells)
    assert labels(read(path)) == cells
    said = [[f"{i}.png", {"A": "a"}.get(cell, cell)] for i, cell in enumerate(cells)]
    results = vsa.audit(
        path, predictions=write_rows(tmp_path / "b.csv", [["filename", "kind"], *said])
    )
    assert {g["group"]["kind"]: g["accuracy"] for g in results["groups"]} == {
        cell: 100 * (cell != "A") for cell in cells
    }


@pytest.mark.parametrize(
    ("cells", "keys", "concepts"),
    [
        (["Red"] * 9 + ["red ", "Blue"], {}, "Blue Red"),
        (["Red", "RED", "Blue", "BLUE"], {}, "BLUE RED"),
        (["Red", "RED", "Blue", "BLUE"], {"SPELLINGS": "distinct"}, "BLUE Blue RED Red"),
        (["Polish", "polish", "wax"], {}, "Polish polish wax"),
        (["Polish", "polish", "wax"], {"SPELLINGS": "merged"}, "Polish wax"),
        (["AA"] * 9 + ["Aa", "aa"], {}, "AA Aa aa"),
        (["1.1", "1.10", "1.0"], {}, "1.0 1.1 1.10"),
        (["0", "1", "NA", "NA"], {}, "0 1"),
        (["red", "blue"] * 5 + ["NA", "#N/A"], {}, "blue red"),
        (["red", "blue"] * 5 + ["NA"], {"MISSING": []}, "NA blue red"),
        (["EU", "AS"] * 5 + ["NA"], {}, "AS EU NA"),
        (["EU", "AS", "?"], {"MISSING": ["?"]}, "AS EU"),
    ],
)
def test_which_cells_are_one_label(tmp_path, cells, keys, concepts):
    assert read(table(tmp_path, cells), **keys).concepts == {"kind": tuple(concepts.split())}


def test_a_class_that_two_splits_spell_differently_is_one(tmp_path, caplog):
    write(tmp_path, ["train/Cat/0.png", "train/Cat/1.png", "train/dog/0.png", "test/cat/0.png"])
    assert read(tmp_path).concepts == {"class": ("Cat", "dog")}
    assert "'cat' and 'Cat' are taken for one label" in caplog.text


def test_a_question_finds_a_concept_with_capitals(tmp_path):
    write(tmp_path, ["Red Fox/0.png", "Dog/0.png"])
    cfg = config(tmp_path, VAL_SHARE=0, TEST_SHARE=0)
    parser = build_parser(cfg, build_dataset(cfg, "labels_train").vocabulary)
    assert str(parser.parse("Is there a red fox?")) == "exist(filter[Red Fox](scene))"


def test_answers_that_differ_only_in_case_are_told_apart(tmp_path):
    rows = [
        ["image", "question", "answer"],
        *([f"{i}.png", "Which?", a] for i, a in enumerate("AaB")),
    ]
    write_rows(path := write(tmp_path, [row[0] for row in rows[1:]]) / "q.csv", rows)
    for said, right in ("a.", "a"), ("A", "A"), ("b", "B"):
        groups = vsa.audit(path, vqa=lambda *_, said=said: said)["groups"]
        assert [group["group"]["answer"] for group in groups if group["accuracy"]] == [right]


def test_a_vocabulary_keeps_two_concepts_that_differ_only_in_case(tmp_path):
    files = {
        "0.png": None,
        "words.yaml": "attributes: [Letter]\nconcepts: [A, a, B]",
        "q.csv": "image,question,answer,program\n"
        + "".join(f"0.png,Which?,{a},query[letter](unique(filter[{a}](scene)))\n" for a in "AaB"),
    }
    keys = ["FILES.ROOT", write(tmp_path, files), "FILES.VOCABULARY", "words.yaml"]
    cfg = vsa.get_cfg(None, [*keys, "FILES.TEST.IMAGES", ".", "FILES.TEST.QUESTIONS", "q.csv"])
    asked = [
        (q.answer, q.program.steps[1].argument) for q in build_dataset(cfg, "files_test").questions
    ]
    assert asked == [("A", "A"), ("a", "a"), ("b", "b")]
