"""What the names of folders and files say: which split an image is in, and which class."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from unicodedata import normalize

from vsa.config import CfgNode, require
from vsa.files import read_text
from vsa.labels.images import NameIndex
from vsa.sheets import spelling

SPLITS = ("train", "val", "test")
SKIP, EVAL, UNKNOWN = "skip", "eval", "?"  # `eval` tests, unless something else does
PLAIN_WORDS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}
WORDS = {
    **PLAIN_WORDS,
    **dict.fromkeys(("trainval", "trn"), "train"),
    **dict.fromkeys(("dev", "devel", "development", "validate"), "val"),
    **dict.fromkeys(("tests", "tst"), "test"),
    **dict.fromkeys(("eval", "evaluation", "holdout", "heldout"), EVAL),
    **dict.fromkeys(("pred", "predict", "prediction", "unlabeled", "unlabelled"), SKIP),
}
CONTAINERS = ("images", "image", "imgs", "img", "jpegimages", "photos", "pictures", "data", "rgb")
COMPANIONS = ("masks", "mask", "labels", "annotations", "segmentations", "thumbnails", "depth")

Place = tuple[str, str]  # a split or "", and the folders that tell an image apart
Parts = tuple[str, ...]


def split_named(name: str, keys: CfgNode) -> str:
    """The split that `valid`, `train2017`, `seg_test` or `PublicTest` names; or nothing."""
    for entry in keys.SPLITS:
        written, _, split = str(entry).rpartition("=")
        require(split in (*SPLITS, SKIP), "LABELS.SPLITS", "such as [extra=train, old=skip]")
        if spelling(written) == spelling(name):
            return split
    if keys.VERSION == 1:
        return PLAIN_WORDS.get(re.sub(r"20\d\d$", "", name.lower()), "")
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", normalize("NFKC", name))
    found = {WORDS.get(re.sub(r"(set|data|images|list)$", "", word.lower())) for word in words}
    if found >= {"train", "test"}:  # as in train_test_split
        return ""
    return next((split for split in (SKIP, "test", "train", "val", EVAL) if split in found), "")


def split_of_file(path: Path, keys: CfgNode) -> str:
    words = re.split(r"[\W_]+", path.stem) if keys.VERSION == 1 else [path.stem]
    return next(filter(None, (split_named(word, keys) for word in words)), "")


def listed_splits(lists: Iterable[tuple[str, Path]], images: Sequence[str]) -> dict[str, str]:
    """The split of each of `images` that a list such as train.txt names. Training yields."""
    index, found = NameIndex(images), {}
    for split, path in sorted(lists, key=lambda each: each[0] != "train"):
        for line in filter(str.strip, read_text(path).splitlines()) if split else ():
            # A label may follow the name.
            if len(fitting := index.fitting(line) or index.fitting(line.split()[0])) == 1:
                found[fitting[0]] = split
    return found


def read_folders(images: Sequence[str], keys: CfgNode) -> list[Place]:
    """For each image, the split that its folders name, and the other folders that tell it apart.

    Folders are splits only at a level where most are named so, since "train" may be a class. One
    of the others there gives `UNKNOWN` and its name.
    """
    homes = [image.replace("\\", "/").rpartition("/")[0] for image in images]
    parts = {home: tuple(home.split("/")) for home in set(homes)}
    splits = dict.fromkeys(parts, "")
    if keys.VERSION > 1:
        parts, companions = _without_containers(parts, keys)
        splits |= dict.fromkeys(companions, SKIP)
    only_folder = next(iter(parts.values()))[-1:] if len(parts) == 1 else ()
    parts = _without_shared_start(parts)
    for level in range(max(map(len, parts.values()))):
        named = {p[level]: split_named(p[level], keys) for p in parts.values() if level < len(p)}
        known = [split for split in named.values() if split]
        if len(set(known)) > 1 and 2 * len(known) > len(named):
            for home, each in parts.items():
                if level < len(each):
                    splits[home] = named[each[level]] or UNKNOWN + each[level]
                parts[home] = each[:level] + each[level + 1 :]
            parts = _without_shared_start(parts) if keys.VERSION > 1 else parts
            break
    places = {h: (split, "/".join(parts.get(h) or only_folder)) for h, split in splits.items()}
    return [places[home] for home in homes]


def _without_shared_start(parts: Mapping[str, Parts]) -> dict[str, Parts]:
    levels = zip(*filter(None, parts.values()), strict=False)
    shared = len([*takewhile(lambda names: len(set(names)) == 1, levels)])
    return {home: each[shared:] for home, each in parts.items()}


def _without_containers(
    parts: Mapping[str, Parts], keys: CfgNode
) -> tuple[dict[str, Parts], Collection[str]]:
    """Drops the `images` of cat/images, and the second folder of train/train.

    Also returns the homes of pictures that only accompany images, as cat/masks does.
    """
    inside = defaultdict(set)
    for each in parts.values():
        for level, name in enumerate(each):
            inside[each[:level]].add(name.lower())

    def is_container(above: Parts, name: str) -> bool:
        if name.lower() in CONTAINERS:
            return len(inside[above].difference(COMPANIONS)) == 1
        if not above or len(inside[above]) > 1:
            return False
        return name == above[-1] or split_named(name, keys) == split_named(above[-1], keys) != ""

    def is_companion(above: Parts, name: str) -> bool:
        others = inside[above].difference(COMPANIONS) if name.lower() in COMPANIONS else set()
        return len(others) == 1 and not others.isdisjoint(CONTAINERS)

    kept = {
        home: tuple(name for level, name in enumerate(each) if not is_container(each[:level], name))
        for home, each in parts.items()
        if not any(is_companion(each[:level], name) for level, name in enumerate(each))
    }
    return kept, parts.keys() - kept.keys()
