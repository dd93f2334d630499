"""The `attributes` of COCO boxes, as labels for evaluation."""

import logging
from collections.abc import Sequence
from typing import Any

from vsa.data import Labels
from vsa.errors import suggest
from vsa.sheets import spelling
from vsa.structures import Vocabulary
from vsa_files.spelling import read_answer

logger = logging.getLogger(__name__)


def read_labels(images: Sequence[Sequence[dict[str, Any]]], words: Vocabulary) -> Labels | None:
    """Keeps only known words: tools add `occluded`, and values such as `__undefined__`."""
    unknown: list[str] = []

    def label(attributes: dict[str, Any]) -> dict[str, str]:
        known = {}
        for name, value in attributes.items():
            attribute = words.synonyms.get(spelling(name), spelling(name))
            if attribute in words.attributes and (concept := read_answer(value, words)):
                if concept in words.concepts:
                    known[attribute] = concept
                else:
                    unknown.append(concept)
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
