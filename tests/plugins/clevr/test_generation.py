import json
import re

import numpy as np
import pytest

import vsa
from vsa import UserError
from vsa.cli import main
from vsa.data import build_dataset, cache_root
from vsa_clevr import generation
from vsa_clevr.layout import SplitFiles
from vsa_clevr.recipe import Recipe
from vsa_clevr.rendering import SHIFTED_COLORS, shifted_palette

SETTINGS = {"TRAIN_SCENES": 6, "DEV_SCENES": 3, "TEST_SCENES": 3, "IMAGE_WIDTH": 96}
TINY = [part for key, value in SETTINGS.items() for part in (f"CLEVR.RENDERED.{key}", str(value))]


def rendered(name, *overrides):
    return build_dataset(vsa.get_cfg(None, [*TINY, *overrides]), name)


def files_in(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_any_number_of_workers_writes_the_same_bytes(tmp_path):
    recipe = Recipe("rendered_val", scenes=8, questions_per_scene=5, image_width=96, seed=0)
    for workers in (1, 3):
        files = SplitFiles.official(tmp_path / str(workers), "clevr_val")
        generation.write_split(recipe, files, workers)
    assert len(files_in(tmp_path / "1")) == 10
    assert files_in(tmp_path / "1") == files_in(tmp_path / "3")


def test_sizes_follow_the_config():
    dataset = rendered("rendered_trainA")
    assert (len(dataset), len(dataset.questions)) == (6, 120)
    assert dataset.image(0).shape == (64, 96, 3)
    assert sum(len(dataset.boxes(i)) <= 5 for i in range(6)) == 3
    assert dataset.describe()["source"] == "rendered by vsa"


def test_only_the_data_seed_and_the_name_change_the_scenes():
    base = rendered("rendered_devA")
    assert rendered("rendered_devA", "SEED", "5").fingerprint == base.fingerprint
    others = rendered("rendered_valA"), rendered("rendered_devA", "CLEVR.RENDERED.SEED", "1")
    assert len({d.boxes(i).tobytes() for d in (base, *others) for i in range(3)}) == 9


def test_perturb_asks_nothing_about_colour():
    dataset = rendered("rendered_perturb", "CLEVR.RENDERED.TEST_QUESTIONS", "40")
    assert dataset.vocabulary.attributes == ("material", "shape", "size")
    assert not set(dataset.vocabulary.concepts) & set(dataset.labels().hierarchy["color"])


def test_a_stronger_shift_changes_only_the_colours():
    mild, strong = rendered("rendered_perturb"), rendered("rendered_perturb_x4")
    assert shifted_palette(1) == SHIFTED_COLORS
    assert shifted_palette(3)["red"] == (255, 35 + 3 * 27, 35 + 3 * 27)
    assert np.array_equal(mild.boxes(0), strong.boxes(0))
    assert [*map(mild.questions.text, range(30))] == [*map(strong.questions.text, range(30))]
    assert not np.array_equal(mild.image(0), strong.image(0))


def test_a_jittered_set_moves_each_edge_by_up_to_a_tenth():
    exact, rough = rendered("rendered_valB"), rendered("rendered_valB_jittered")
    before, after = (np.vstack([*map(dataset.boxes, range(3))]) for dataset in (exact, rough))
    moves = np.abs(after - before) / np.tile(before[:, 2:] - before[:, :2], 2)
    assert 0.08 < moves.max() <= 0.1
    assert np.array_equal(rough.boxes(0), rough.boxes(0))
    assert np.array_equal(exact.image(0), rough.image(0))


def test_crowded_scenes_are_full():
    dataset = rendered("rendered_crowded")
    assert {len(dataset.boxes(index)) for index in range(6)} == {9, 10}


def test_an_interrupted_split_is_never_used(monkeypatch):
    make_scene = generation._make_scene

    def interrupt_the_last(recipe, files, index):
        if index == 2:
            raise KeyboardInterrupt
        return make_scene(recipe, files, index)

    with monkeypatch.context() as patch:
        patch.setattr(generation, "_make_scene", interrupt_the_last)
        with pytest.raises(KeyboardInterrupt):
            rendered("rendered_val")
    assert not [path for path in cache_root().iterdir() if path.is_dir()]
    assert len(rendered("rendered_val")) == 3


@pytest.mark.parametrize("key", ["TEST_SCENES", "TEST_QUESTIONS", "IMAGE_WIDTH", "SEED"])
def test_a_size_out_of_range_is_named(key):
    with pytest.raises(UserError, match=f"CLEVR.RENDERED.{key}"):
        rendered("rendered_val", f"CLEVR.RENDERED.{key}", "-1")


def test_generate_writes_what_the_official_reader_reads(tmp_path, contents):
    root = tmp_path / "my data"
    assert not main(["generate", "rendered_valB", "--output", str(root), *TINY])
    assert sorted(path.name for path in root.iterdir()) == ["images", "questions", "scenes"]
    read, cached = rendered("cogent_valB", "CLEVR.ROOT", str(root)), rendered("rendered_valB")
    assert contents(read) == contents(cached)
    assert np.array_equal(read.image(2), cached.image(2))
    assert read.describe()["source"] == "rendered by vsa"
    questions = json.loads((root / "questions/CLEVR_valB_questions.json").read_text())["questions"]
    assert [question["question_index"] for question in questions] == list(range(30))


@pytest.mark.parametrize(
    ("name", "message"), [("rendered_vall", "Did you mean"), ("rendered_val", "exists")]
)
def test_generate_refuses_and_changes_nothing(release, capsys, name, message):
    before = files_in(release.write().root)
    assert main(["generate", name, "--output", str(release.root), *TINY]) == 2
    assert re.search(message, capsys.readouterr().err)
    assert files_in(release.root) == before
