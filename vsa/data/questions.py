"""A dataset's questions, compiled once into arrays that every process maps from the cache."""

from __future__ import annotations

import hashlib
from array import array
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from vsa.data.cache import Ragged, cached_folder
from vsa.errors import UserError
from vsa.files import read_json, write_json
from vsa.limits import MAX_OBJECTS, MAX_QUESTION_CHARACTERS, check_limit
from vsa.structures import Program, Type, Vocabulary, compile_program, normalize_answer
from vsa.structures.compiler import ROW_WIDTH, decompile, program_depth
from vsa.structures.operations import BASIC_NAMES

TABLE_VERSION = 1  # part of the cache key; raise it when the arrays or the compiler change

COLUMNS = ("id", "image", "answer", "depth")


class Question(NamedTuple):
    """One row of a `QuestionTable`."""

    id: int  # as the dataset's file numbers it
    image: int  # the position of its image in the dataset
    text: str  # in English
    program: Program | None = None  # None leaves it to a parser
    answer: Any = None  # in any spelling; read back as `normalize_answer` spells it


class QuestionTable:
    """Questions in the order they were given. Build one with `QuestionTable.cached`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        header = read_json(folder / "header.json")
        self.vocabulary = Vocabulary.from_dict(header["vocabulary"])
        self.answer_texts: list[str] = header["answers"]
        self.operations: tuple[str, ...] = tuple(header.get("operations", BASIC_NAMES))  # by code
        # Each (questions,). An answer is an index into answer_texts or -1; no program is depth 0.
        self.ids, self.images, self.answers, self.depths = np.asarray(
            np.load(folder / "columns.npy", mmap_mode="r")
        )
        self.nodes = Ragged(folder / "nodes")
        self._texts = Ragged(folder / "texts")

    @classmethod
    def cached(
        cls, key: Any, read: Callable[[], tuple[Vocabulary, Iterable[Question]]]
    ) -> QuestionTable:
        """The table for `key`. `read` is called only if the cache does not hold it."""
        return cls(cached_folder("questions", [TABLE_VERSION, key], lambda to: _write(to, *read())))

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, index: int) -> Question:
        rows = self.nodes[index]
        program = decompile(rows, self.vocabulary, self.operations) if len(rows) else None
        image = int(self.images[index])
        return Question(int(self.ids[index]), image, self.text(index), program, self.answer(index))

    def __iter__(self) -> Iterator[Question]:
        return map(self.__getitem__, range(len(self)))

    @property
    def content_key(self) -> str:
        """A hash of the questions' texts, images and answers."""
        content = hashlib.sha256(repr(self.answer_texts).encode())
        for part in (self._texts.rows, self.images, self.answers):
            content.update(np.ascontiguousarray(part).data)
        return content.hexdigest()[:16]

    def text(self, index: int) -> str:
        return self._texts[index].tobytes().decode()

    def answer(self, index: int) -> str | None:
        return self.answer_texts[self.answers[index]] if self.answers[index] >= 0 else None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.folder,)


def _write(folder: Path, vocabulary: Vocabulary, questions: Iterable[Question]) -> None:
    columns, nodes, texts = array("q"), array("h"), bytearray()
    node_counts, text_lengths = array("q"), array("q")
    answer_codes: dict[str, int] = {}
    names = list(BASIC_NAMES)
    for question in questions:
        answer = _spell_answer(question, vocabulary)
        try:
            check_limit("It", len(question.text), "characters", MAX_QUESTION_CHARACTERS)
            rows = compile_program(question.program, vocabulary, names) if question.program else []
        except UserError as error:
            raise UserError(f"Question {question.id}: {error}") from error
        code = -1 if answer is None else answer_codes.setdefault(answer, len(answer_codes))
        columns.extend((question.id, question.image, code, program_depth(rows) if rows else 0))
        for row in rows:
            nodes.extend(row)
        text = question.text.encode(errors="replace")
        texts += text
        node_counts.append(len(rows))
        text_lengths.append(len(text))
    np.save(folder / "columns.npy", np.asarray(columns).reshape(-1, len(COLUMNS)).T.copy())
    Ragged.write_joined(folder / "nodes", np.asarray(nodes).reshape(-1, ROW_WIDTH), node_counts)
    Ragged.write_joined(folder / "texts", np.frombuffer(texts, np.uint8), text_lengths)
    header = {
        "vocabulary": vocabulary.to_dict(),
        "answers": list(answer_codes),
        "operations": names,
    }
    write_json(folder / "header.json", header)


def _spell_answer(question: Question, vocabulary: Vocabulary) -> str | None:
    """The program says whether "true" is a concept or means yes. Without one, it is left open."""
    if question.answer is None:
        return None
    answer, said = normalize_answer(question.answer), str(question.answer).strip().lower()
    if question.program and question.program.last_operation.output is not Type.WORD:
        return answer or None
    spellings = (str(question.answer).strip(), said)
    answer = next((word for word in spellings if word in vocabulary.concepts), answer)
    return vocabulary.synonyms.get(answer, answer) or None


def code_answers(texts: list[str], vocabulary: Vocabulary) -> np.ndarray:
    """(answer types, len(texts) + 1) each text as `Answers.decide` would code it, or -1.

    The extra last column serves questions whose answer index is -1.
    """
    codes = np.full((Type.WORD + 1, len(texts) + 1), -1)
    for column, text in enumerate(texts):
        if text.isdecimal() and len(text) < 10 and int(text) <= MAX_OBJECTS:
            codes[Type.NUMBER, column] = int(text)
        if text in ("no", "yes"):
            codes[Type.TRUTH, column] = text == "yes"
        if text in vocabulary.concepts:
            codes[Type.WORD, column] = vocabulary.concepts.index(text)
    return codes
