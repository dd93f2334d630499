"""Reads a questions file, and derives the vocabulary from its programs and answers."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, TypeGuard

from vsa.data import Question
from vsa.errors import UserError
from vsa.files import read_json
from vsa.structures import Argument, Step, Vocabulary, find_operation, normalize_answer
from vsa_clevr.programs import convert_program
from vsa_clevr.words import ATTRIBUTES, RELATIONS, SYNONYMS


@dataclass(frozen=True)
class QuestionFile:
    questions: list[Question]  # `image` is still the file's `image_index`
    image_names: dict[int, str]  # by `image_index`, where the file gives one
    is_rendered: bool


def read_questions(path: Path) -> QuestionFile:
    names: dict[int, str] = {}
    positions = count()

    # Compacting each record as it is parsed keeps the release's 700,000 out of memory as dicts.
    def compact(record: dict[str, Any]) -> Any:
        if "question" not in record:
            return record
        number = record.get("question_index", next(positions))
        image, text, official = record.get("image_index"), record["question"], record.get("program")
        try:
            if not (_is_id(number) and _is_id(image) and isinstance(text, str)):
                raise UserError(
                    "`question` must be text, and `image_index` and `question_index` whole numbers."
                )
            program = convert_program(official) if official else None
            name = str(record.get("image_filename") or "")
            if name and names.setdefault(image, name) != name:
                raise UserError(
                    f"the image_index {image} stands for both {names[image]} and {name}. Keep each "
                    "split in its own files, or give each image its own index."
                )
        except UserError as error:
            raise UserError(f"{path}, question {number}: {error}") from error
        return Question(number, image, text, program, record.get("answer"))

    content = read_json(path, compact)
    questions = content.get("questions") if isinstance(content, dict) else None
    if not questions or not isinstance(questions, list):
        raise UserError(f'{path} must hold {{"questions": [...]}}, with at least one question.')
    for position, question in enumerate(questions):
        if not isinstance(question, Question):
            raise UserError(f"{path}: entry {position} of `questions` has no `question`.")
    info = content.get("info")
    return QuestionFile(questions, names, isinstance(info, dict) and "rendered_by_vsa" in info)


def derive_vocabulary(questions: Iterable[Question]) -> Vocabulary:
    """The words that programs use or that queries answer; CLEVR's own if there is no program."""
    steps: set[Step] = set()
    answers: set[str] = set()
    for question in questions:
        if question.program:
            steps.update(question.program.steps)
            if question.program.steps[-1].operation == "query" and question.answer is not None:
                answers.add(normalize_answer(question.answer))
    if steps:
        attributes, concepts, relations = (
            {step.argument for step in steps if find_operation(step.operation).argument is kind}
            for kind in (Argument.ATTRIBUTE, Argument.CONCEPT, Argument.RELATION)
        )
        concepts |= {word for word in answers if word and SYNONYMS.get(word) not in concepts}
    else:
        attributes, relations = set(ATTRIBUTES), set(RELATIONS)
        concepts = {word for words in ATTRIBUTES.values() for word in words}
    synonyms = {a: word for a, word in SYNONYMS.items() if word in concepts and a not in concepts}
    return Vocabulary(
        tuple(sorted(attributes)), tuple(sorted(concepts)), tuple(sorted(relations)), synonyms
    )


def _is_id(value: object) -> TypeGuard[int]:
    return type(value) is int and 0 <= value < 2**63
