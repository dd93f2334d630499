import logging
import pickle
import random

import numpy as np
import pytest
from PIL import Image

import vsa
from vsa import UserError
from vsa.data import build_dataset
from vsa_clevr import reader


def test_a_split_is_read_by_image_index(release):
    dataset = release.load()
    assert [dataset.image_name(i) for i in range(len(dataset))] == sorted(release.images)
    first = dataset.questions[0]
    assert (first.id, first.image, first.answer) == (10, 1, "red")
    assert str(first.program) == "query[color](unique(filter[cube](scene)))"
    assert dataset.boxes(1).tolist() == [[5, 5, 20, 20], [30, 10, 50, 30]]
    assert dataset.image(1)[0, 0].tolist() == [0, 128, 128]
    labels = dataset.labels()
    assert labels.objects[0] == [{"color": "blue", "shape": "sphere"}]
    assert labels.hierarchy == {"color": ["blue", "red"], "shape": ["cube", "sphere"]}


def test_the_vocabulary_comes_from_programs_and_answers(release):
    vocabulary = release.load().vocabulary
    assert vocabulary.attributes == ("color",)
    assert vocabulary.concepts == ("blue", "cube", "red")
    assert vocabulary.synonyms["block"] == "cube"
    assert "ball" not in vocabulary.synonyms


def test_other_attributes_and_words_need_no_code(release):
    steps = "filter_texture striped", "unique", "same_texture", "unique", "query_texture"
    release.questions = [
        release.questions[0] | {"program": release.program(*steps), "answer": "Box"}
    ]
    release.scenes[0]["objects"][0]["texture"] = "striped"
    dataset = release.load()
    assert dataset.vocabulary.attributes == ("texture",)
    assert dataset.vocabulary.concepts == ("box", "striped")
    assert [item.get("texture") for item in dataset.labels().objects[0]] == ["striped", None]


@pytest.mark.parametrize("answers", [("red", True, 2), ("Red", "Yes", "2")])
def test_spellings_of_answers_agree(new_release, contents, answers):
    respelt = new_release("respelt")
    for question, answer in zip(respelt.questions, answers, strict=True):
        question["answer"] = answer
    assert contents(respelt.load()) == contents(new_release("plain").load())


def test_order_and_family_numbers_do_not_matter(new_release, contents):
    shuffled = new_release("shuffled")
    shuffled.scenes = [{"image_index": 99, "objects": []}, *shuffled.scenes[::-1]]
    shuffled.questions = [q | {"question_family_index": 5} for q in shuffled.questions[::-1]]
    assert contents(shuffled.load()) == contents(new_release("plain").load())


def test_questions_outside_a_subset_of_scenes_are_counted(new_release, contents, caplog):
    subset, whole = new_release("subset"), contents(new_release("whole").load())
    del subset.scenes[1]
    dataset = subset.load()
    assert contents(dataset) == {10: whole[10], 12: whole[12]}
    assert dataset.describe()["questions_without_scene"] == 1
    assert "Left out 1 questions" in caplog.text


def test_a_bom_crlf_and_an_odd_path_change_nothing(new_release, contents):
    odd = new_release("mes données [1]").write(
        lambda s: s.replace("\n", "\r\n").encode("utf-8-sig")
    )
    assert contents(odd.read()) == contents(new_release("plain").load())


def test_nscls_layout(new_release, contents):
    nscl = new_release("nscl")
    nscl.image_folder, nscl.scene_file = "val/images", "val/scenes.json"
    nscl.question_file = "val/questions.json"
    assert contents(nscl.load()) == contents(new_release("official").load())


@pytest.mark.parametrize("folder", [".", "questions", "CLEVR-Humans"])
def test_humans_has_answers_and_clevrs_words(release, folder):
    release.question_file = f"{folder}/CLEVR-Humans-val.json"
    for question in release.questions:
        del question["program"], question["question_index"]
    dataset = release.load("clevr_humans_val")
    assert [(q.id, q.program, q.answer) for q in dataset.questions][1] == (1, None, "yes")
    assert len(dataset.vocabulary.concepts) == 15


def test_a_test_split_has_only_images_and_text(release, caplog):
    caplog.set_level(logging.INFO)
    release.scenes = None
    for question in release.questions:
        del question["program"], question["answer"]
    dataset = release.load()
    assert dataset.questions[0] == (10, 1, "What color is the cube?", None, None)
    assert dataset.boxes(0) is None
    assert "CLEVR_val_scenes.json, so the split has no boxes" in caplog.text
    assert dataset.labels() is None


def test_stripped_labels_change_nothing_that_training_reads(new_release, contents):
    stripped, labelled = new_release("stripped"), new_release("labelled").load()
    for scene in stripped.scenes:
        scene["objects"] = [{"bbox": item["bbox"]} for item in scene["objects"]]
    dataset = stripped.load()
    assert contents(dataset) == contents(labelled)
    assert dataset.vocabulary == labelled.vocabulary
    assert dataset.labels() is None


def test_boxes_are_clipped_or_dropped_with_a_count(release, caplog):
    cube, sphere = release.scenes[0]["objects"]
    cube["bbox"], sphere["bbox"] = [9, 9, 9, 30], [50, -5, 70, 10]
    release.scenes[1]["objects"] = []
    dataset = release.load()
    assert dataset.boxes(0).shape == (0, 4)
    assert dataset.boxes(1).tolist() == [[50, 0, 60, 10]]
    assert dataset.labels().objects == [[], [{"color": "blue", "shape": "sphere"}]]
    assert "1 were clipped to the image and 1 dropped" in caplog.text


@pytest.mark.parametrize(
    ("mode", "suffix"), [("RGBA", "png"), ("L", "png"), ("P", "png"), ("RGB", "jpg")]
)
def test_kinds_of_image(release, mode, suffix):
    image = Image.new("RGB", (90, 50), (102, 102, 102)).convert(mode)
    release.images[f"other.{suffix}"] = image
    release.questions[1]["image_filename"] = f"other.{suffix}"
    assert np.array_equal(release.load().image(0), np.full((50, 90, 3), 102))


def test_boxes_belong_to_the_upright_image(release):
    release.write()
    exif = Image.Exif()
    exif[0x0112] = 6  # the picture lies on its side
    Image.new("RGB", (40, 60)).save(
        release.root / release.image_folder / "CLEVR_val_000003.png", "JPEG", exif=exif
    )
    assert release.read().boxes(0).tolist() == [[30, 10, 50, 30]]


def test_damaged_images_are_named_and_counted_even_after_a_good_load(release):
    release.load()
    first, second = sorted((release.root / release.image_folder).iterdir())
    first.write_bytes(first.read_bytes()[:-30])
    second.unlink()
    with pytest.raises(UserError, match=r"CLEVR_val_000003\.png.* 2 of 2 images"):
        release.read()


def test_a_later_load_parses_nothing_and_an_edit_is_seen(release, contents, monkeypatch):
    first = release.load()
    with monkeypatch.context() as patch:
        patch.delattr(reader, "read_questions")
        patch.delattr(reader, "read_scenes")
        again = release.read()
    assert (contents(again), again.fingerprint) == (contents(first), first.fingerprint)
    release.scenes[1]["objects"][0]["bbox"] = [1, 2, 30, 40]
    edited = release.load()
    assert edited.boxes(0).tolist() == [[1, 2, 30, 40]]
    assert edited.fingerprint != first.fingerprint


def test_a_dataset_reaches_spawned_workers(release, contents):
    dataset = release.load()
    assert contents(pickle.loads(pickle.dumps(dataset))) == contents(dataset)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda r: r.questions[1]["program"][1].update(function="sort"), "question 11: .*'sort'"),
        (lambda r: r.questions[1].pop("image_index"), "question 11: .*`image_index`"),
        (lambda r: r.questions[1].pop("question"), "entry 1 .* no `question`"),
        (lambda r: r.questions[1].update(question="?" * 1001), "11: .*limit is 1,000"),
        (lambda r: r.questions[1].update(program=r.program(*["count"] * 100)), "limit is 100"),
        (lambda r: r.questions.clear(), "at least one question"),
        (
            lambda r: [q.update(image_filename=f"{q['answer']}.png") for q in r.questions],
            "question 12: the image_index 7 stands for both red.png and 2.png",
        ),
        (lambda r: r.scenes.clear(), "No question .* is about a scene"),
        (lambda r: r.scenes.append(dict(r.scenes[0])), "two scenes with image_index 7"),
        (lambda r: r.scenes[1].update(objects=[{}] * 101), "scene 3.*limit is 100"),
        (lambda r: r.scenes[1]["objects"][0].pop("bbox"), "scenes.json: scene 3 gives no boxes"),
        (lambda r: r.scenes[0]["objects"][0].update(bbox=[1, 2]), "scene 7 has a malformed"),
        (lambda r: r.scenes[1]["objects"][0].update(bbox=[None] * 4), "scene 3 has a malformed"),
        (lambda r: setattr(r, "questions", None), "CLEVR_val_questions.json.*CLEVR.ROOT"),
    ],
)
def test_a_mistake_is_named(release, edit, message):
    edit(release)
    with pytest.raises(UserError, match=message):
        release.load()


def test_the_scenes_of_another_split_are_refused(release):
    release.questions[1]["image_filename"] = "CLEVR_val_000003.png"
    release.scenes[1]["image_filename"] = "CLEVR_val_000003.jpg"  # the same image, converted
    assert release.load().image_name(0) == "CLEVR_val_000003.png"
    release.scenes[1]["image_filename"] = "CLEVR_train_000003.png"
    with pytest.raises(UserError, match=r"is CLEVR_val_000003\.png in .* but CLEVR_train_000003"):
        release.load()


def test_a_cut_off_file_is_named(release):
    with pytest.raises(UserError, match=r"questions\.json is not valid JSON"):
        release.write(lambda text: text[:-20].encode()).read()


def test_an_unset_root_is_named():
    with pytest.raises(UserError, match=r"CLEVR\.ROOT"):
        build_dataset(vsa.get_cfg(), "cogent_valB")


def test_any_damaged_field_gives_a_dataset_or_a_user_error(new_release):
    rng = random.Random(0)
    junk = [None, True, -1, 2**70, 1.5, float("nan"), "", "é\0", [], [0, 0], [[0]], {}, [{}]]
    for trial in range(60):
        release = new_release(str(trial))
        scene = release.scenes[0]
        record = rng.choice([release.questions[0], scene, scene["objects"][0]])
        key = rng.choice([*record, "image_filename", "image_size", "objects_detection"])
        record[key] = rng.choice(junk)
        try:
            dataset = release.load()
        except UserError:
            continue
        assert all(np.isfinite(dataset.boxes(q.image)).all() for q in dataset.questions)


def test_the_official_images_get_projected_boxes(test_data, caplog):
    caplog.set_level(logging.INFO)
    cfg = vsa.get_cfg(None, ["CLEVR.ROOT", str(test_data / "clevr")])
    dataset = build_dataset(cfg, "clevr_train")
    assert (len(dataset), len(dataset.questions)) == (150, 1560)
    assert len(dataset.vocabulary.concepts) == 15
    assert "projected from scene geometry" in caplog.text
