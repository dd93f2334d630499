"""Tests a function that answers questions about images, group by group."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from vsa.audit.answers import Answers
from vsa.audit.journal import Failure
from vsa.audit.objects import hash_file, some_of
from vsa.audit.predictions import concept_key
from vsa.audit.problems import Problems
from vsa.config import CfgNode
from vsa.data import QuestionDataset, check_images, number_distinct, read_image
from vsa.errors import UserError
from vsa.evaluation import Records, explain_errors, find_ties, group_figures, rate
from vsa.evaluation.intervals import rates
from vsa.labels.facts import bits_of_set
from vsa.labels.spellings import folded, read_cells
from vsa.sheets import read_table, spelling

NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


class Asked(NamedTuple):
    image: str
    stamp: Any  # a cache key that changes when the image does
    pixels: Callable[[], np.ndarray]
    text: str
    answer: str
    group: dict[str, str]  # its first attribute holds the conditions that are compared
    synonyms: Mapping[str, str]
    all_answers: frozenset[str]  # those of its dataset, whichever questions are asked


def from_datasets(datasets: Sequence[QuestionDataset], limit: int | None) -> list[Asked]:
    """At most `limit` questions of each dataset, grouped by dataset and type."""
    asked = []
    for dataset in datasets:
        if not len(answered := np.flatnonzero(dataset.questions.answers >= 0)):
            raise UserError(f"The questions of {dataset.name} have no answers.")
        all_answers = frozenset(dataset.questions.answer_texts)
        for index in answered[some_of(len(answered), limit)]:
            _, image, text, program, answer = dataset.questions[index]
            kind = program.last_operation.question_type if program else "any"
            stamp, pixels = (dataset.fingerprint, image), partial(dataset.image, image)
            group, synonyms = {"dataset": dataset.name, "type": kind}, dataset.vocabulary.synonyms
            asked.append(
                Asked(
                    dataset.image_name(image),
                    stamp,
                    pixels,
                    text,
                    answer,
                    group,
                    synonyms,
                    all_answers,
                )
            )
    return asked


def from_table(
    path: Path, attributes: Sequence[str], limit: int | None, keys: CfgNode
) -> list[Asked]:
    """Grouped by the columns `attributes`, or else by the split, or else by the answer."""
    sheet = read_table(path, ["image", "question", "answer", *attributes])
    names, texts, answers = (sheet.columns[name] for name in ("image", "question", "answer"))
    if not names:
        raise UserError(f"{path} has no questions.")
    for line, *cells in zip(sheet.lines, names, texts, answers, strict=True):
        if not all(cells):
            raise UserError(f"{path}, line {line} lacks its image, question or answer.")
    attributes = attributes or ["split" if "split" in sheet.columns else "answer"]
    files = {row: path.parent / names[row].replace("\\", "/") for row in some_of(len(names), limit)}
    check_images(distinct := list(dict.fromkeys(files.values())))
    hashes = {file: hash_file(file) for file in distinct}
    keys, one_split, columns = keys.clone(), [""] * len(names), {}
    keys.MISSING = ()  # every cell is an answer or a group
    for name in ("answer", *attributes):
        meant = read_cells(name, sheet.columns[name], one_split, True, keys)
        columns[name] = [meant[cell] for cell in sheet.columns[name]]
    answers, bits = columns["answer"], bits_of_set(distinct)
    asked, all_answers = [], frozenset(answers)
    for row, file in files.items():
        group = {name: columns[name][row] or "(empty)" for name in attributes}
        stamp, pixels = hashes[file], partial(read_image, file, bits)
        asked.append(
            Asked(names[row], stamp, pixels, texts[row], answers[row], group, {}, all_answers)
        )
    return asked


def audit_vqa(answers: Answers, asked: Sequence[Asked], problems: Problems) -> dict[str, Any]:
    stamps = [[each.stamp, each.text] for each in asked]
    said = answers.collect(stamps, lambda at: _arguments(asked[at]), str, f"Asking {answers.name}")
    failed = np.array([isinstance(answer, Failure) for answer in said])
    if failed.all():
        raise UserError(f"{answers.name} failed on every question, the first with {said[0]}")
    problems.add(
        "raised", [f"{asked[i].image} ({said[i]})" for i in np.flatnonzero(failed).tolist()]
    )
    truth = [_plain(each.answer, each.synonyms) for each in asked]
    given = [_plain(answer, each.synonyms) for answer, each in zip(said, asked, strict=True)]
    written = frozenset[str]().union(*{each.all_answers for each in asked})
    known = {_plain(answer, {}) for answer in (*written, "yes", "no")}
    odd = ~failed & np.array([not (word in known or word.isdecimal()) for word in given])
    problems.add("unknown_answers", [repr(said[i].strip()) for i in np.flatnonzero(odd).tolist()])
    right = ~failed & (np.array(given, object) == np.array(truth, object))
    twins = {word for word, count in Counter(map(folded, written)).items() if count > 1}
    for row, each in enumerate(asked):
        if folded(each.answer) in twins:  # as A and a, which only their spelling tells apart
            right[row] &= said[row].strip(".!\"' \n") == each.answer
    sources = number_distinct(str(each.stamp) for each in asked)  # the questions about one image

    concepts = {name: list(dict.fromkeys(a.group[name] for a in asked)) for name in asked[0].group}
    codes = np.array([[concepts[k].index(word) for k, word in a.group.items()] for a in asked])
    condition, which = next(iter(concepts)), codes[:, 0]
    # Records know attributes, not answers, so a wrong answer stands as a wrong condition.
    records = Records(concepts, codes, {condition: np.where(right, which, -1)}, sources)
    figures = group_figures(records)
    mistakes = explain_errors(records, figures["groups"])["mistakes"]
    for mistake in mistakes:
        each, answer = asked[mistake["row"]], said[mistake["row"]]
        mistake["image"] = each.image
        mistake["predicted"] = {f"{each.text} (The answer is {each.answer}.) Said": answer}
    sides = {"outcome": ["wrong", "right"], "condition": concepts[condition]}
    (gap,) = find_ties(sides, np.stack([right, which], 1), sources)
    return {
        "model": {"name": answers.name},
        "answered": rate(~failed & ~odd, "share", sources),
        "questions": rate(right, sources=sources),
        "conditions": {
            "attribute": condition,
            "accuracy": dict(zip(concepts[condition], rates(right, which, sources), strict=True)),
            "p_value": gap["p_value"],
        },
        "worst_group": figures["worst_group"],
        "groups": figures["groups"],
        "mistakes": mistakes,
    }


def _arguments(asked: Asked) -> tuple[Image.Image, str]:
    return Image.fromarray(asked.pixels()), asked.text


def _plain(answer: str, synonyms: Mapping[str, str]) -> str:
    """One spelling for "Two." and "2", and for "a ball" and "sphere" if they are synonyms."""
    word = concept_key(re.sub(r"^(an?|the) ", "", spelling(answer).strip(".!\"' ")))
    return str(NUMBERS.index(word)) if word in NUMBERS else synonyms.get(word, word)
