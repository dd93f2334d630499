"""The search by captions, with a text tower whose every answer the test has set."""

from dataclasses import replace
from importlib import import_module
from types import SimpleNamespace

import numpy as np
import pytest

import vsa
from vsa.data import read_labels
from vsa.discovery import View, search
from vsa.discovery.families import read_vocabulary

THINGS = ["snow", "grass", "night", "yellow", "red", "banana", "cherry", "cave", "pylon"]
CLASSES = np.repeat([0, 1], 60)
USUAL = CLASSES ^ (np.arange(120) % 15 == 0)  # with 4 counterexamples in each class


class Tower:
    """A feature for each of `THINGS`, which is the logit of any caption that names it."""

    def __init__(self, *_):
        pass

    def embed(self, texts):
        words = [text.replace(".", "").split() for text in texts]
        named = np.array([[thing in each for thing in THINGS] for each in words], float)
        named[:, THINGS.index("yellow")] += 0.3 * named[:, THINGS.index("banana")]
        named[:, THINGS.index("red")] += 0.3 * named[:, THINGS.index("cherry")]
        return named + 1e-9

    def images(self, features):
        return features

    def logits(self, features, texts):
        return features @ self.embed(texts).T + 0.5 * (np.array(texts) == "a picture.")


@pytest.fixture(scope="module")
def table(planted, tmp_path_factory):
    folder = planted(tmp_path_factory.mktemp("blank"), None, share=0)
    keys = ["LABELS.VAL_SHARE", 0, "LABELS.TEST_SHARE", 0, "LABELS.NEAR_DUPLICATES", False]
    return read_labels(vsa.get_cfg(None, ["LABELS.FILE", folder, *keys]))


@pytest.fixture
def searched(table, monkeypatch):
    module = import_module("vsa.discovery.search")  # the package has a function of that name
    monkeypatch.setattr(module, "TextTower", Tower)
    monkeypatch.setattr(module, "has_text_tower", lambda _: True)

    def run(names, *keys, **logits):
        features = np.random.default_rng(0).normal(0, 0.1, (120, len(THINGS)))
        for thing, column in logits.items():
            features[:, THINGS.index(thing)] += column
        backbone = SimpleNamespace(dims=[len(THINGS)])
        extractor = SimpleNamespace(backbone=backbone, network=None, device=None)
        labelled = replace(table, concepts={"kind": names}, codes=CLASSES[:, None])
        view = View(labelled, np.arange(120), extractor, features)
        return search(vsa.get_cfg(None, keys), view)

    return run


def test_a_place_is_named_and_what_follows_from_it_is_an_echo(searched):
    night = USUAL * (np.arange(120) % 7 > 0)
    [place] = searched(
        ("dog", "wolf"), snow=8 * USUAL, grass=8 - 8 * USUAL, night=9 * night
    ).shortcuts
    entry = place.entry("kind")
    assert entry["family"] == "place" and entry["ties"] == {"dog": ["grass"], "wolf": ["snow"]}
    assert "lighting" in entry["echoes"] and entry["counterexamples"] == 8
    assert sorted(entry["collect"]) == [["dog", "snow"], ["wolf", "grass"]]
    doubt = -(1 / 15 * np.log2(1 / 15) + 14 / 15 * np.log2(14 / 15))
    assert entry["strength"] == pytest.approx(1 - doubt, abs=0.02)


def test_a_faint_leaning_of_the_captions_is_the_class_itself(searched):
    assert not searched(("dog", "wolf"), snow=2 * CLASSES, grass=2 - 2 * CLASSES).shortcuts


def test_words_that_only_repeat_the_names_are_no_shortcut(searched):
    scenes = searched(("Grass", "snow_field"), snow=8 * CLASSES, grass=8 - 8 * CLASSES)
    assert not scenes.shortcuts and "place" in scenes.of_the_class
    fruit = {"banana": 9 - 9 * CLASSES, "cherry": 9 * CLASSES}
    assert not searched(
        ("banana", "cherry"), yellow=8 - 8 * USUAL, red=8 * USUAL, **fruit
    ).shortcuts
    [odd] = searched(("banana", "cherry"), red=8 - 8 * USUAL, yellow=8 * USUAL, **fruit).shortcuts
    assert odd.ties == {"banana": ["red"], "cherry": ["yellow"]}


def test_the_user_adds_words_by_a_file_or_as_suspects(searched, tmp_path):
    logits = {"cave": 9 * USUAL, "pylon": 0 * USUAL}
    assert not searched(("bat", "owl"), **logits).shortcuts
    (tmp_path / "words.yaml").write_text("shelter: {cave: [a photo taken in a cave.]}")
    [filed] = searched(
        ("bat", "owl"), "DISCOVERY.WORDS_FILE", tmp_path / "words.yaml", **logits
    ).shortcuts
    [suspected] = searched(("bat", "owl"), "DISCOVERY.SUSPECTS", "pylon, cave", **logits).shortcuts
    assert (filed.family, suspected.family) == ("shelter", "suspected")
    assert filed.ties == suspected.ties == {"bat": [], "owl": ["cave"]}


@pytest.mark.parametrize("text", ["place: [cave]", "place: {cave: []}", "noise: {hiss: [a.]}", "{"])
def test_a_faulty_file_of_words_is_refused_by_name(tmp_path, text):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(vsa.UserError, match=r"mine\.yaml"):
        read_vocabulary(str(tmp_path / "mine.yaml"))


def test_a_look_without_a_name_is_found_but_not_the_classes_or_wrong_labels(table):
    def families(own, look):
        features = np.random.default_rng(0).normal(0, 1, (120, 24))
        features[:, :18] += 8 * look[:, None]
        features[:, 18:] += 2 * own[:, None]
        extractor = SimpleNamespace(backbone=SimpleNamespace(dims=[18]), network="fine-tuned")
        labelled = replace(table, concepts={"kind": ("a", "b")}, codes=CLASSES[:, None])
        found = search(vsa.get_cfg(), View(labelled, np.arange(120), extractor, features))
        return [each.family for each in found.shortcuts]

    assert families(CLASSES, USUAL) == ["unnamed"]
    assert families(CLASSES, CLASSES) == families(USUAL, USUAL) == []
