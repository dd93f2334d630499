"""What the names of the classes say, where they mean something to the text tower."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

import numpy as np

from vsa.discovery.shortcut import Shortcut
from vsa.features import TextTower

TEMPLATES = ("a photo of a {}.", "a picture of {}.", "{}")
MEANINGFUL_FROM = 0.6  # of the way from chance to 100%


def embed_names(
    tower: TextTower, names: Sequence[str], features: np.ndarray, codes: np.ndarray
) -> np.ndarray | None:
    """(K, D) of unit length, or None unless they alone sort the objects into their `codes` well."""
    spelled = [" ".join(_words(name)) for name in names]
    if not all(re.search(r"[^\W\d]", name) for name in spelled):
        return None
    embedded = zero_shot(tower, spelled)
    right = (tower.images(features) @ embedded.T).argmax(1) == codes
    recall = np.mean([right[codes == code].mean() for code in np.unique(codes[codes >= 0])])
    chance = 1 / len(names)
    # Two codes are told apart half the time, by luck.
    is_code = all(re.fullmatch(r"\w{0,5} ?\d+|\w", name) for name in spelled)
    return embedded if recall - chance >= MEANINGFUL_FROM * (1 - chance) and not is_code else None


def zero_shot(tower: TextTower, names: Sequence[str]) -> np.ndarray:
    """(K, D) of unit length: the mean embedding of some captions with each name."""
    texts = [template.format(name) for name in names for template in TEMPLATES]
    means = tower.embed(texts).reshape(len(names), len(TEMPLATES), -1).mean(1)
    return means / np.linalg.norm(means, axis=1, keepdims=True)


def is_the_class(
    shortcut: Shortcut,
    captions: Mapping[str, Sequence[str]],
    tower: TextTower,
    names: np.ndarray | None,
) -> bool:
    """Whether most ties only repeat the class's name, as "forest goes with forest" does.

    In a family that describes the object, so does the word that the name brings to mind, as
    "banana" does yellow. "Climbing" brings rocks to mind too, but a place is not the object.
    """
    words, repeats = [*captions], []
    stems = [_stems(" ".join([word, *texts])) for word, texts in captions.items()]
    for code in np.flatnonzero(shortcut.tied.any(1)).tolist():
        word = int((shortcut.shares[code] * shortcut.tied[code]).argmax())
        telling = {s for s in stems[word] if sum(s in each for each in stems) <= 2}
        is_repeat = bool(_stems(shortcut.names[code]) & (telling | _stems(words[word])))
        if names is not None and shortcut.guess.may_be_the_class:
            nearness = [(tower.embed(texts) @ names[code]).max() for texts in captions.values()]
            is_repeat |= np.argmax(nearness) == word
        repeats.append(is_repeat)
    return bool(np.mean(repeats) > 0.5)


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s").replace("gray", "grey") for word in _words(text) if word[2:]}
