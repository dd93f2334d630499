"""The `attributes` of COCO boxes, as labels for evaluation."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from vsa.data import Labels
from vsa.errors import suggest
from vsa.sheets import spelling
from vsa.structures import Vocabulary
from vsa_files.spelling import read_answer

logger = logging.getLogger(__name__)

MAX_GROUP_VALUES = 20


def read_labels(images: Sequence[Sequence[dict[str, Any]]], words: Vocabulary) -> Labels | None:
    """Keeps known words, and what else can form groups. Tools add values like `__undefined__`."""
    unknown: list[str] = []
    groups = _group_labels(images, words)

    def label(attributes: dict[str, Any]) -> dict[str, str]:
        known = {}
        for name, value in attributes.items():
            attribute = words.synonyms.get(spelling(name), spelling(name))
            if attribute in words.attributes and (concept := read_answer(value, words)):
                if concept in words.concepts:
                    known[attribute] = concept
                else:
                    unknown.append(concept)
            elif attribute in groups and spelling(value) in groups[attribute]:
                known[attribute] = spelling(value)
        return known

    objects = [[*map(label, image)] for image in images]
    if unknown:
        logger.warning(
            "Left out %d labels of boxes that are not concepts, such as %r. %s",
            *(len(unknown), unknown[0], suggest(unknown[0], words.concepts)),
        )
    pairs = {pair for image in objects for known in image for pair in known.items()}
    hierarchy: dict[str, list[str]] = {}
    for attribute, concept in sorted(pairs):
        hierarchy.setdefault(attribute, []).append(concept)
    return Labels(hierarchy, objects) if pairs else None


def _group_labels(
    images: Sequence[Sequence[dict[str, Any]]], words: Vocabulary
) -> dict[str, set[str]]:
    """Attributes outside the vocabulary that have a few words as values, such as the place.

    Tools add others, such as `occluded` and `track_id`, which are flags or numbers.
    """
    values, not_words = defaultdict(set), set()
    for name, value in (pair for image in images for each in image for pair in each.items()):
        attribute = words.synonyms.get(spelling(name), spelling(name))
        if attribute not in words.attributes and value not in (None, "", "__undefined__"):
            values[attribute].add(spelling(value))
            not_words |= set() if isinstance(value, str) else {attribute}
    varied = {name: found for name, found in values.items() if len(found) > 1}
    unfit = [n for n in varied if n in not_words or len(varied[n]) > MAX_GROUP_VALUES]
    if unfit:
        logger.warning(
            "The labels %s of boxes form no groups. That takes at most %d words as values.",
            *(", ".join(unfit), MAX_GROUP_VALUES),
        )
    return {name: found for name, found in varied.items() if name not in unfit}
