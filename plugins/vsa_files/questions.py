"""Reads a questions file into a `QuestionTable`."""

import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from unicodedata import normalize

from vsa.config import CfgNode
from vsa.data import Question, QuestionTable, file_stamp
from vsa.errors import UserError, suggest
from vsa.limits import MAX_QUESTION_CHARACTERS, check_limit
from vsa.modeling import build_parser
from vsa.progress import track
from vsa.structures import Program, Vocabulary, compile_program, normalize_answer
from vsa_files.images import image_key
from vsa_files.records import Record, read_records
from vsa_files.vocabulary import spelling

logger = logging.getLogger(__name__)

READER_VERSION = 1  # part of the cache key; raise it when the same file gives another table
REQUIRED = ("image", "question")
FIELDS = (*REQUIRED, "answer", "program")
NUMBER_WORDS = re.findall(
    r"\w+",
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen twenty",
)


class QuestionFile:
    def __init__(self, path: Path, vocabulary: Vocabulary) -> None:
        self.path, self.vocabulary = path, vocabulary
        self.records = read_records(path, REQUIRED)
        if not self.records:
            raise UserError(f"{path} holds no questions.")
        for record in self.records:
            for field in REQUIRED:
                if not (isinstance(value := record.fields.get(field), str) and value.strip()):
                    raise UserError(f"{record.place} has no text under `{field}`.")
        if others := {name for record in self.records for name in record.fields} - {*FIELDS, ""}:
            ignored = ", ".join(sorted(others))
            logger.info("%s: reading %s, and ignoring %s.", path, ", ".join(FIELDS), ignored)
        self.images = [image_key(record.fields["image"]) for record in self.records]
        self.answers = [read_answer(r.fields.get("answer"), vocabulary) for r in self.records]
        self._report_impossible_answers()

    def table(self, cfg: CfgNode, positions: Mapping[str, int]) -> QuestionTable:
        """`positions` numbers the images. In a file with some programs, a parser gives the rest."""
        given = [bool(record.fields.get("program")) for record in self.records]
        parser = build_parser(cfg, self.vocabulary) if any(given) and not all(given) else None

        def read() -> Iterator[Question]:
            entries = zip(self.records, self.images, self.answers, strict=True)
            for record, image, answer in track(entries, f"Reading {self.path.name}", len(given)):
                text = " ".join(normalize("NFKC", record.fields["question"]).split())
                check_limit(record.place, len(text), "characters", MAX_QUESTION_CHARACTERS)
                program = self._program(record)
                if parser and not program:
                    with suppress(UserError):  # the model counts and reports such questions
                        program = parser.parse(text)
                yield Question(record.number, positions[image], text, program, answer)

        parsed_by = parser and [parser.name, parser.fingerprint]
        key = ["files", READER_VERSION, file_stamp(self.path), self.vocabulary.to_dict(), parsed_by]
        return QuestionTable.cached(key, lambda: (self.vocabulary, read()))

    def _program(self, record: Record) -> Program | None:
        if not (text := record.fields.get("program")):
            return None
        synonyms = self.vocabulary.synonyms
        try:
            if not isinstance(text, str):
                raise UserError("`program` must be text, such as count(filter[word](scene)).")
            steps = Program.parse(spelling(text)).steps
            program = Program(
                s._replace(argument=synonyms.get(s.argument, s.argument)) for s in steps
            )
            compile_program(program, self.vocabulary)  # here, so that the error names the line
        except UserError as error:
            raise UserError(f"{record.place}: {error}") from error
        return program

    def _report_impossible_answers(self) -> None:
        possible = {"yes", "no", *self.vocabulary.concepts}
        impossible = [
            (record, answer)
            for record, answer in zip(self.records, self.answers, strict=True)
            if answer and answer not in possible and not answer.isdecimal()
        ]
        if impossible:
            (record, answer), count = impossible[0], len(impossible)
            logger.warning(
                "%s: the answer %r is not yes, no, a count or a concept. %s %d such answers teach "
                "nothing in training and count as wrong in tests.",
                *(record.place, answer, suggest(answer, possible), count),
            )


def read_answer(value: object, vocabulary: Vocabulary) -> str | None:
    """One spelling for "Yes." and TRUE, for "two", "02" and "2.0", and for a word's synonyms."""
    if value is None:
        return None
    text = spelling(normalize_answer(spelling(value).rstrip(".!")))
    text = vocabulary.synonyms.get(text, text)
    if text in vocabulary.concepts:
        return text
    if text in NUMBER_WORDS:
        return str(NUMBER_WORDS.index(text))
    # Two decimals at most: 1,000 and 1.000 are a thousand to some.
    if whole := re.fullmatch(r"0*([0-9]+)([.,]00?)?", text):
        return whole[1]
    return text or None
