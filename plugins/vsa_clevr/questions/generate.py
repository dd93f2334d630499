"""Draws a scene's questions from the families, in the official proportions."""

from __future__ import annotations

from itertools import accumulate
from random import Random
from typing import Any

import numpy as np

from vsa_clevr.questions.families import FAMILIES, Question
from vsa_clevr.questions.groups import NoQuestion, SceneSets
from vsa_clevr.questions.programs import write_program
from vsa_clevr.questions.wording import Writer

_ATTEMPTS_PER_FAMILY = 12
_FAMILIES_PER_TYPE = 4
_SPARE_DRAWS = 50
_CUMULATIVE_SHARES = list(accumulate(family.share for family in FAMILIES))


def generate_questions(
    scene: dict[str, Any], count: int, rng: np.random.Generator, *, without: tuple[str, ...] = ()
) -> list[dict[str, Any]]:
    """Return `count` different questions about an official-format scene.

    Each has `question`, `program`, `answer` and `question_family_index`, spelt as in the official
    release. Every "the" names exactly one object, and every clause rules some object out. No
    question uses an attribute in `without`. A scene that has too few questions to offer, such as
    one of identical objects, gets fewer.
    """
    choices, wording = (Random(int(seed)) for seed in rng.integers(2**63, size=2))
    sets, writer = SceneSets(scene, without, choices), Writer(wording)
    asked: dict[Question, int] = {}
    for _ in range(2 * count + _SPARE_DRAWS):
        if len(asked) == count:
            break
        _ask_another(sets, asked)
    return [
        {
            "question": writer.write(question),
            "program": write_program(question),
            "answer": question.answer,
            "question_family_index": index,
        }
        for question, index in asked.items()
    ]


def _ask_another(sets: SceneSets, asked: dict[Question, int]) -> None:
    """Add a new question and its family's index to `asked`, if one turns up."""
    (index,) = sets.random.choices(range(len(FAMILIES)), cum_weights=_CUMULATIVE_SHARES)
    for _ in range(_FAMILIES_PER_TYPE):
        family = FAMILIES[index]
        for _ in range(_ATTEMPTS_PER_FAMILY):
            try:
                question = family.draw(sets)
            except NoQuestion:
                continue
            if question not in asked:
                asked[question] = index
                return
        # Three objects allow no three hops: stay within the type, so that the mix holds.
        index = sets.pick([i for i, other in enumerate(FAMILIES) if other.type == family.type])
