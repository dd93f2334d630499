"""Near-duplicates, and what shares a source."""

import os

import numpy as np
import pytest
from PIL import Image, ImageOps

import vsa
from label_files import config, read, write
from photographs import write_rows
from vsa.data import build_dataset, read_labels
from vsa.labels import inspect_images
from vsa.labels.copies import group_copies, read_thumbnails, thumbnail


def scene(seed):
    coarse = np.random.default_rng(seed).integers(256, size=(5, 6, 3), dtype=np.uint8)
    return Image.fromarray(coarse).resize((96, 80), Image.Resampling.BICUBIC)


@pytest.fixture(scope="module")
def copied(tmp_path_factory):
    """Forty scenes, each with a smaller, a recompressed and a mirrored copy."""
    root = tmp_path_factory.mktemp("copied")
    for number in range(40):
        (home := root / f"kind{number % 2}").mkdir(exist_ok=True)
        image = scene(number)
        copies = [image, image.resize((48, 40)), image, ImageOps.mirror(image)]
        for copy, (picture, quality) in enumerate(zip(copies, (95, 80, 30, 80), strict=True)):
            picture.save(home / f"{number}-{copy}.jpg", quality=quality)
    return root


def test_a_drawn_split_keeps_copies_on_one_side(copied):
    table = read_labels(config(copied))
    numbers = [name.split("/")[1].split("-")[0] for name in table.images]
    assert len({*zip(numbers, table.sources, table.splits, strict=True)}) == 40
    assert len(set(table.sources)) == 40 and not table.repeated.any()
    assert [(table.splits == split).sum() for split in ("val", "test")] == [16, 32]


def test_the_audit_gives_the_figure_without_the_copies_of_training_images(copied, tmp_path):
    rows = [[f"kind{n % 2}/{n}-0.jpg", n % 2, "train" if n < 20 else "test"] for n in range(40)]
    rows += [[f"kind{n % 2}/{n}-1.jpg", n % 2, "test"] for n in range(20)]
    said = [[name, kind if name.endswith("-1.jpg") else 0] for name, kind, _ in rows[20:]]
    results = vsa.audit(
        write_rows(tmp_path / "a.csv", [["image", "kind", "split"], *rows]),
        predictions=write_rows(tmp_path / "b.csv", [["image", "kind"], *said]),
        overrides=["LABELS.IMAGE_ROOT", copied, "DISCOVERY.ENABLED", False],
        output=tmp_path / "audit",
    )
    fresh = results["without_duplicates"]
    assert (results["objects"]["accuracy"], fresh["accuracy"], fresh["left_out"]) == (75, 50, 20)
    assert "Without them, accuracy is 50.0% of 20" in results["findings"][1]["text"]


def test_a_drifting_film_is_one_source_but_not_a_set_of_small_changes_to_one_backdrop():
    first, last = (np.asarray(scene(seed), float) for seed in (0, 1))
    film = [first + (last - first) * t for t in np.linspace(0, 0.5, 30)]
    others = [np.asarray(scene(seed)) for seed in range(2, 302)]
    codes = group_copies(np.array([thumbnail(np.uint8(each)) for each in (*film, *others)]))
    assert (len(set(codes[:30])), len(set(codes))) == (1, 301)
    boards = np.tile(np.uint8(first), (30, 1, 1, 1))
    for number, board in enumerate(boards):
        x, y = 16 * (number % 6), 16 * (number // 6)
        board[y : y + 8, x : x + 8] ^= 128
    assert len(set(group_copies(np.array([*map(thumbnail, boards)])))) == 30


def test_similar_photographs_are_not_chained_into_one_source(test_data):
    files = sorted((test_data / "shop/images").iterdir())
    assert np.bincount(group_copies(read_thumbnails(files, 0))).max() <= 5


@pytest.mark.parametrize(
    "keys",
    [
        {"SOURCE_COLUMN": "Patient"},
        {"SOURCE_COLUMN": "p", "PATTERN": "{p}_*", "ATTRIBUTES": "kind"},
    ],
)
def test_a_stated_source_stays_whole_and_every_concept_keeps_a_training_row(tmp_path, keys):
    sizes = [60, *range(1, 13)]
    rows = [
        [f"{p}_{i}.png", f"k{min(p, 6)}", p] for p, size in enumerate(sizes) for i in range(size)
    ]
    path = write_rows(tmp_path / "a.csv", [["image", "kind", "patient"], *rows])
    table = read_labels(config(path, **keys))
    assert [*table.concepts] == ["kind"] and set(table.splits) == {"train", "val", "test"}
    assert len({(row[2], split) for row, split in zip(rows, table.splits, strict=True)}) == 13
    assert len(np.unique(table.codes[table.splits == "train"])) == 7


def test_roboflow_s_augmented_copies_share_a_source(tmp_path):
    names = [
        f"{k}/{n}_jpg.rf.{str(copy) * 32}.jpg" for k in "ab" for n in (1, 2) for copy in (1, 2)
    ]
    assert read(write(tmp_path, names)).sources.tolist() == [0, 0, 1, 1, 2, 2, 3, 3]


def test_an_image_that_is_replaced_with_its_size_and_date_is_read_again(tmp_path):
    first, second = (write(tmp_path, [name]) / name for name in ("a.bmp", "b.bmp"))
    for path in (first, second):
        os.utime(path, (1e9, 1e9))
    before = inspect_images([first, second])
    second.replace(first)
    assert inspect_images([first]) == before[1:] != before[:1]


@pytest.mark.parametrize(("peak", "expected"), [(4000, [125, 250]), (40_000, [7, 156])])
def test_the_16_bit_images_of_a_set_get_one_scale(tmp_path, peak, expected):
    for name, value in ("train/a", 2000), ("train/b", 2000), ("test/b", peak):
        (tmp_path / name).mkdir(parents=True)
        Image.fromarray(np.full((4, 4), value, np.uint16)).save(tmp_path / name / "0.png")
    datasets = [
        build_dataset(config(tmp_path, VAL_SHARE=0), f"labels_{s}") for s in ("train", "test")
    ]
    assert [dataset.image(0).max() for dataset in datasets] == expected
