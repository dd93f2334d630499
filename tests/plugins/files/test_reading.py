"""A dataset of three images, saved in many ways."""

import json
import logging
import os
import random
from unicodedata import normalize

import numpy as np
import pytest
from PIL import Image

import vsa
from vsa.data import QuestionDataset, build_dataset
from vsa.modeling import Parser
from vsa.modeling.model import build_model
from vsa.structures import Program, Vocabulary
from vsa.testing import check_dataset
from vsa_files.spelling import read_answer

VOCABULARY = """\
attributes: [texture, kind]
concepts: [striped, plain, mug, tea pot]
relations: [left]
synonyms: {cup: mug}
"""
TABLE = """\
image,question,answer
b.png,"How many mugs, in all, are there?",2
a.png,Is there a striped thing?,yes
sub/c.png,What is the kind of the plain thing?,mug
"""
READ = [
    ("b.png", "How many mugs, in all, are there?", "2"),
    ("a.png", "Is there a striped thing?", "yes"),
    ("sub/c.png", "What is the kind of the plain thing?", "mug"),
]
RECORDS = [dict(zip(("image", "question", "answer"), row, strict=True)) for row in READ]


def coco(*annotations, **first_image):
    images = [{"id": 7, "file_name": "a.png", "width": 40, "height": 30} | first_image]
    images += [{"id": 3, "file_name": "b.png"}, {"id": 5, "file_name": "sub/c.png"}]
    return json.dumps({"images": images, "annotations": [{"image_id": 7} | a for a in annotations]})


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "mes données"
    (root / "images/sub").mkdir(parents=True)
    for name in ("a.png", "b.png", "sub/c.png", "unasked.png"):
        Image.new("RGB", (40, 30), (len(name), 0, 0)).save(root / "images" / name)
    return root


def config(root, *overrides, questions=TABLE, suffix=".csv", boxes=None, vocabulary=VOCABULARY):
    files = {f"q{suffix}": questions, "v.yaml": vocabulary}
    files["b.json"] = boxes or coco({"bbox": [1, 2, 10, 20]})
    for name, text in files.items():
        (root / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    keys = {"ROOT": root, "VOCABULARY": "v.yaml", "TEST.IMAGES": "images", "TEST.BOXES": "b.json"}
    keys["TEST.QUESTIONS"] = f"q{suffix}"
    pairs = [part for key, value in keys.items() for part in (f"FILES.{key}", value)]
    return vsa.get_cfg(None, [*pairs, *overrides])


def load(root, *overrides, **files):
    return build_dataset(config(root, *overrides, **files), "files_test")


def asked(dataset):
    return [(dataset.image_name(q.image), q.text, q.answer) for q in dataset.questions]


def test_the_files_are_read_as_written(root):
    dataset = load(root)
    assert asked(dataset) == READ
    assert dataset.questions.ids.tolist() == [2, 3, 4]
    assert [dataset.boxes(i).tolist() for i in range(len(dataset))] == [[[1, 2, 11, 22]], [], []]
    assert dataset.image(2)[0, 0].tolist() == [len("sub/c.png"), 0, 0]
    assert dataset.vocabulary == Vocabulary(
        ("kind", "texture"), ("mug", "plain", "striped", "tea pot"), ("left",), {"cup": "mug"}
    )
    assert dataset.labels() is None


def with_delimiter(delimiter):
    return "\n".join(delimiter.join(row) for row in [("image", "question", "answer"), *READ])


SAME_QUESTIONS = {
    "bom and crlf": (".csv", "\ufeff" + TABLE.replace("\n", "\r\n")),
    "old mac": (".csv", TABLE.replace("\n", "\r")),
    "semicolons": (".CSV", "sep=;\n" + with_delimiter(";")),
    "tabs": (".tsv", with_delimiter("\t")),
    "title and empty rows": (".csv", f"My questions,,\n\n{TABLE},,\n\n"),
    "header spelling": (
        ".csv",
        TABLE.replace("image,question,answer", 'Image , "QUESTION",answer,'),
    ),
    "joined files": (".csv", TABLE.replace("a.png", "image,question,answer\na.png")),
    "index column": (".csv", "".join(f"{i or ''},{s}\n" for i, s in enumerate(TABLE.splitlines()))),
    "paths": (".csv", TABLE.replace("sub/", "sub\\").replace("a.png", " ./a.png ")),
    "answers": (
        ".csv",
        TABLE.replace(",2", ",Two").replace("yes", "TRUE").replace(",mug", ",Cup."),
    ),
    "full width": (".csv", TABLE.replace(",2", ",\uff12").replace("a striped", "a\xa0striped")),
    "pandas": (".json", json.dumps([record | {"program": float("nan")} for record in RECORDS])),
    "broken line": (".csv", TABLE.replace("mugs, in", "mugs,\n in")),
    "json": (
        ".json",
        json.dumps([RECORDS[0] | {"answer": 2}, RECORDS[1] | {"answer": True}, RECORDS[2]]),
    ),
    "json object": (".json", json.dumps({"info": {}, "questions": RECORDS})),
    "json lines": (".jsonl", "\r\n\r\n".join(map(json.dumps, RECORDS))),
}


@pytest.mark.parametrize("form", SAME_QUESTIONS)
def test_ways_to_save_questions_agree(root, form):
    suffix, text = SAME_QUESTIONS[form]
    assert asked(load(root, questions=text, suffix=suffix)) == READ


def test_every_spelling_of_a_count_is_that_count():
    rng, words = random.Random(0), Vocabulary(("kind",), ("mug",))
    for count in [0, *(rng.randrange(100) for _ in range(50))]:
        spellings = [count, float(count), f" {count:03} ", f"{count},00", f"{count}."]
        assert {read_answer(value, words) for value in spellings} == {str(count)}
    assert [read_answer(value, words) for value in ("2.5", "1,000", "", None)] == [
        "2.5",
        "1,000",
        None,
        None,
    ]
    assert read_answer("One", Vocabulary(("digit",), ("one", "two"))) == "one"


def test_ways_to_save_a_vocabulary_agree(root):
    expected = load(root).vocabulary
    typed = "Concepts: Tea  Pot, mug, plain,striped, mug,\nattributes:\n- Kind\n- texture\n"
    typed += "relations: left\nsynonyms:\n  Cup: MUG\n"
    for text in ("\ufeff" + typed.replace("\n", "\r\n"), json.dumps(expected.to_dict())):
        assert load(root, vocabulary=text).vocabulary == expected


def test_given_programs_are_kept_and_the_rest_are_parsed(root, caplog):
    table = "image,question,answer,program\na.png,Tassen?,1,Count(filter[Cup](scene))\n"
    table += "a.png,Is there a tea pot?,no,\na.png,Why?,no\n"
    programs = [q.program and str(q.program) for q in load(root, questions=table).questions]
    assert programs == ["count(filter[mug](scene))", "exist(filter[tea pot](scene))", None]
    assert "q.csv, line 4: " in caplog.text


def test_a_parser_without_a_fingerprint_parses_anew(root, monkeypatch):
    cfg = config(root, questions=programmed(""))
    for program in ("count(scene)", "exist(scene)"):

        class Fixed(Parser):
            def parse(self, question, program=program):
                return Program.parse(program)

        monkeypatch.setattr("vsa_files.questions.build_parser", lambda _, words: Fixed(words))
        assert str(build_dataset(cfg, "files_test").questions[1].program) == program


@pytest.mark.parametrize(
    "file_name",
    [
        "images\\a.png",
        "..\\..\\label-studio\\media\\upload\\4\\a.png",
        "/data/upload/1/a.png",
        "C:\\Users\\me\\a.png",
        "https://example.org/bucket/a.png",
        "{root}/images/a.png",
    ],
)
@pytest.mark.parametrize("questions", ["q.csv", ""])
def test_a_labelling_tools_path_finds_the_image(root, file_name, questions):
    boxes = coco({"bbox": [1, 2, 10, 20]}, file_name=file_name.format(root=root))
    dataset = load(root, "FILES.TEST.QUESTIONS", questions, boxes=boxes)
    assert (dataset.image_name(0), dataset.boxes(0).tolist()) == ("a.png", [[1, 2, 11, 22]])


def test_an_image_never_takes_the_boxes_of_its_namesake_in_another_folder(root):
    Image.new("RGB", (40, 30)).save(root / "images/c.png")
    with pytest.raises(vsa.UserError, match=r"does not list the image c\.png"):
        load(root, questions=TABLE.replace("sub/", ""))


def test_an_image_never_takes_the_boxes_of_its_namesake_in_another_split(root):
    (root / "val").mkdir()
    Image.new("RGB", (40, 30)).save(root / "val/a.png")
    with pytest.raises(vsa.UserError, match=r"does not list the image a\.png"):
        load(root, boxes=coco(file_name="val/a.png"))


def test_an_exact_name_wins_over_the_end_of_a_path(root):
    boxes = json.loads(coco({"bbox": [1, 2, 10, 20]}))
    boxes["images"].insert(0, {"id": 1, "file_name": "elsewhere/a.png"})
    assert load(root, boxes=json.dumps(boxes)).boxes(0).tolist() == [[1, 2, 11, 22]]


@pytest.mark.parametrize("detour", ["", "images/.."])
def test_a_question_may_give_an_absolute_path(root, detour):
    questions = TABLE.replace("a.png", f"{root}/images/a.png")
    assert asked(load(root / detour, questions=questions)) == READ


def test_a_file_from_macos_in_a_folder_that_is_not(root):
    name = f"{normalize('NFC', 'été')}/{normalize('NFD', 'à.png')}"
    (root / "images" / name).parent.mkdir()
    (root / "images/a.png").rename(root / "images" / name)
    dataset = load(root, boxes=coco(file_name=name), questions=TABLE.replace("a.png", name))
    assert dataset.image(dataset.questions[1].image)[0, 0].tolist() == [len("a.png"), 0, 0]


@pytest.mark.parametrize("decomposed", ["disk", "boxes", "questions"])
def test_accents_as_macos_stores_them(root, decomposed):
    def name(place):
        return normalize("NFD" if place == decomposed else "NFC", "à.png")

    (root / "images/a.png").rename(root / "images" / name("disk"))
    boxes = coco({"bbox": [1, 2, 10, 20]}, file_name=name("boxes"))
    dataset = load(root, boxes=boxes, questions=TABLE.replace("a.png", name("questions")))
    image = dataset.questions[1].image
    assert dataset.boxes(image).tolist() == [[1, 2, 11, 22]]
    assert dataset.image(image)[0, 0].tolist() == [len("a.png"), 0, 0]


def test_an_impossible_answer_is_reported_on_every_load(root, caplog):
    cfg = config(root, questions=TABLE.replace(",mug\n", ",mugg\n"))
    for _ in range(2):
        build_dataset(cfg, "files_test")
    assert caplog.text.count("line 4: the answer 'mugg' is not") == 2
    assert "Did you mean mug?" in caplog.text


@pytest.mark.parametrize(("answer", "warned"), [("1", True), ("mug", True), ("no", False)])
def test_an_answer_of_the_wrong_kind_is_reported(root, caplog, answer, warned):
    cfg = config(root, "MODEL.ENCODER", "crop_cnn", questions=TABLE.replace("yes", answer))
    dataset = build_dataset(cfg, "files_test")
    build_model(cfg, dataset.vocabulary.to_dict()).feed(dataset, training=False)
    assert ("not of the kind" in caplog.text) == warned
    assert (f"{answer!r} to question 3, 'Is there a striped thing?'" in caplog.text) == warned


def test_a_misspelt_column_is_named(root, caplog):
    with caplog.at_level(logging.INFO):
        dataset = load(root, questions=TABLE.replace("answer", "answers"))
    assert "ignoring answers" in caplog.text
    assert [question.answer for question in dataset.questions] == [None] * 3


def test_odd_boxes_are_mended_or_dropped_with_their_labels(root, caplog):
    boxes = coco(
        {"bbox": [5, 5, 0, 9], "attributes": {"kind": "tea pot"}},
        {"bbox": [30, -4, 20, 14], "attributes": {"Kind": "Cup", "occluded": False}},
        {"bbox": [0, 0, 9, 9], "iscrowd": 1},
        {"bbox": ["20", "20", "-5", "-6.5"], "image_id": "7", "attributes": {"texture": "plain"}},
        {"bbox": [50, 50, 9, 9]},
    )
    dataset = load(root, boxes=boxes)
    assert dataset.boxes(0).tolist() == [[30, 0, 40, 10], [15, 13.5, 20, 20]]
    assert dataset.labels().objects == [[{"kind": "mug"}, {"texture": "plain"}], [], []]
    assert dataset.labels().hierarchy == {"kind": ["mug"], "texture": ["plain"]}
    assert "cut 1 boxes to their image, and dropped 2" in caplog.text
    assert "left out 1 boxes of crowds" in caplog.text
    check_dataset("files_test", config(root, boxes=boxes))


def test_words_outside_the_vocabulary_are_kept_for_groups_and_numbers_are_named(root, caplog):
    labels = [{"place": place, "track_id": n} for n, place in enumerate(["Land", "water"])]
    boxes = coco(*({"bbox": [0, 0, 9, 9], "attributes": each} for each in labels))
    assert load(root, boxes=boxes).labels().objects[0] == [{"place": "land"}, {"place": "water"}]
    assert "track_id of boxes form no groups" in caplog.text


def test_a_label_that_is_no_concept_is_left_out(root, caplog):
    attributes = {"kind": "mug", "texture": "__undefined__"}
    labels = load(root, boxes=coco({"bbox": [1, 1, 9, 9], "attributes": attributes})).labels()
    assert (labels.hierarchy, labels.objects[0]) == ({"kind": ["mug"]}, [{"kind": "mug"}])
    assert "1 labels of boxes that are not concepts, such as '__undefined__'" in caplog.text


def test_boxes_or_questions_may_be_absent(root):
    assert load(root, "FILES.TEST.BOXES", "").boxes(0) is None
    images = load(root, "FILES.TEST.QUESTIONS", "", "FILES.VOCABULARY", "")
    assert len(images) == 3 and not isinstance(images, QuestionDataset)
    for key in ("FILES.TEST.BOXES", "FILES.TEST.QUESTIONS"):
        check_dataset("files_test", config(root, key, ""))


@pytest.mark.parametrize(
    ("name", "old", "new", "seen"),
    [
        ("q.csv", ",2", ",3", lambda dataset: dataset.questions.answer(0)),
        ("v.yaml", "left", "near", lambda dataset: dataset.vocabulary),
        ("b.json", "10, 20", "12, 20", lambda dataset: dataset.fingerprint),
    ],
)
def test_an_edit_is_seen_even_if_it_keeps_the_files_size_and_date(root, name, old, new, seen):
    cfg, file = config(root), root / name
    before, status = seen(build_dataset(cfg, "files_test")), file.stat()
    file.write_text(file.read_text().replace(old, new))
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert seen(build_dataset(cfg, "files_test")) != before


def test_only_an_edited_image_changes_the_fingerprint(root):
    first = load(root).fingerprint
    assert load(root, questions=TABLE.replace("yes", "no")).fingerprint == first
    Image.fromarray(np.arange(1200, dtype=np.uint8).reshape(30, 40)).save(root / "images/b.png")
    assert load(root).fingerprint != first


def programmed(program):
    return f"image,question,program\na.png,Any?,exist(scene)\na.png,Many?,{program}\n"


MISTAKES = [
    ("q.csv needs a header line", {"questions": TABLE.replace("image", "file")}),
    ("q.csv holds no questions", {"questions": "image,question\n"}),
    ("two columns named 'answer'", {"questions": TABLE.replace("answer", "answer,Answer")}),
    ("line 2 has more cells", {"questions": TABLE.replace('"', "")}),
    ("line 2: .* quotation marks", {"questions": TABLE.replace('?"', "?")}),
    ("line 3 has no text under `image`", {"questions": TABLE.replace("a.png", "")}),
    ("Save it as UTF-8", {"questions": TABLE.encode("utf-16")}),
    ("Save it as .csv", {"suffix": ".xlsx"}),
    ("line 2 is not valid JSON", {"questions": "{}\n{", "suffix": ".jsonl"}),
    ("entry 1 must be an object", {"questions": "[1]", "suffix": ".json"}),
    ("must hold a list", {"questions": "{}", "suffix": ".json"}),
    ("line 3 has .* the limit is 1,000", {"questions": TABLE.replace("a striped", "a " * 600)}),
    (
        "line 3: Unknown concept 'mugs'. Did you mean mug",
        {"questions": programmed("count(filter[mugs](scene))")},
    ),
    ("line 3: Step 1 is unknown", {"questions": programmed("cuont(scene)")}),
    (
        "not list the image unasked.png.* 1 of the 3",
        {"questions": TABLE.replace("a.p", "unasked.p")},
    ),
    ("Cannot read the image .* 1 of 3", {"questions": TABLE.replace("a.png", "a" * 300)}),
    ("b.json lists no images", {"boxes": '{"images": [], "annotations": []}'}),
    ("holds only crowds", {"boxes": coco({"bbox": [1, 1, 5, 5], "iscrowd": 1})}),
    (
        "./b.png and b.png, which both fit",
        {"boxes": coco(file_name="./b.png"), "questions": "image,question\nb.png,Any?"},
    ),
    ("b.json is not a COCO file", {"boxes": "[]"}),
    ("b.json is not valid JSON", {"boxes": coco()[:-5]}),
    ("entry 1 of `images` needs", {"boxes": coco(file_name=None)}),
    ("entry 2 of `images` repeats", {"boxes": coco(id=3)}),
    ("a.png as 80x30, but the file is 40x30", {"boxes": coco(width=80)}),
    ("`image_id` 9", {"boxes": coco({"image_id": 9, "bbox": [1, 1, 5, 5]})}),
    ("four numbers", {"boxes": coco({"bbox": [1, 1, 5]})}),
    ("four numbers", {"boxes": coco({"bbox": [1, 1, 5, float("nan")]})}),
    ("in pixels", {"boxes": coco({"bbox": [0.1, 0.1, 0.5, 0.5]})}),
    ("Did you mean concepts", {"vocabulary": VOCABULARY.replace("concepts", "concept")}),
    ("one flat list", {"vocabulary": "attributes: [kind]\nconcepts: {kind: [mug]}"}),
    ("at least one word", {"vocabulary": "attributes: [kind]"}),
    ("two under `concepts`", {"vocabulary": "attributes: [kind]\nconcepts:\n  mug\n  plain"}),
    ("'mug' is in `concepts` and `relations`", {"vocabulary": VOCABULARY.replace("left", "mug")}),
    ("'plain' is in `concepts` and `synonyms`", {"vocabulary": VOCABULARY.replace("cup", "plain")}),
    ("stands for 'jug'", {"vocabulary": VOCABULARY.replace(": mug", ": jug")}),
    ("`synonyms` must have lines", {"vocabulary": VOCABULARY.replace("cup: mug", "mug: [cup]")}),
]


@pytest.mark.parametrize(("message", "files"), MISTAKES, ids=[message for message, _ in MISTAKES])
def test_a_mistake_in_a_file_is_named(root, message, files):
    with pytest.raises(vsa.UserError, match=message):
        load(root, **files)


@pytest.mark.parametrize(
    ("message", "overrides"),
    [
        ("FILES.TEST.IMAGES must be the folder", ["FILES.TEST.IMAGES", ""]),
        ("FILES.TEST.BOXES: .*box.json does not exist", ["FILES.TEST.BOXES", "box.json"]),
        ("FILES.VOCABULARY must be", ["FILES.VOCABULARY", ""]),
        ("QUESTIONS or FILES.TEST.BOXES", ["FILES.TEST.BOXES", "", "FILES.TEST.QUESTIONS", ""]),
    ],
)
def test_a_mistake_in_the_config_is_named(root, message, overrides):
    with pytest.raises(vsa.UserError, match=message):
        load(root, *overrides)


def test_missing_and_cut_short_images_are_counted(root):
    (root / "images/a.png").unlink()
    (root / "images/b.png").write_bytes((root / "images/b.png").read_bytes()[:60])
    with pytest.raises(vsa.UserError, match=r"a\.png.* 2 of 3 images"):
        load(root)
