"""Reads a questions file into a `QuestionTable`."""

import logging
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from vsa.config import CfgNode
from vsa.data import Question, QuestionTable
from vsa.errors import UserError, suggest
from vsa.labels import ImageFolder, Record, read_records
from vsa.limits import MAX_QUESTION_CHARACTERS, check_limit
from vsa.modeling import Parser, build_parser
from vsa.progress import track
from vsa.sheets import spelling
from vsa.structures import Program, Vocabulary, compile_program
from vsa_files.spelling import read_answer, tidy

logger = logging.getLogger(__name__)

READER_VERSION = 2  # part of the cache key; raise it when the same records give another table
REQUIRED = ("image", "question")
FIELDS = (*REQUIRED, "answer", "program")
REFUSALS_LOGGED = 3


class QuestionFile:
    def __init__(self, path: Path, folder: ImageFolder, vocabulary: Vocabulary) -> None:
        self._path, self._vocabulary = path, vocabulary
        self._records = records = read_records(path, REQUIRED)
        if not records:
            raise UserError(f"{path} holds no questions.")
        for record in records:
            for field in REQUIRED:
                if not (isinstance(value := record.fields.get(field), str) and value.strip()):
                    raise UserError(f"{record.place} has no text under `{field}`.")
        if others := {name for record in records for name in record.fields} - {*FIELDS, ""}:
            ignored = ", ".join(sorted(others))
            logger.info("%s: reading %s, and ignoring %s.", path, ", ".join(FIELDS), ignored)
        known = {name: folder.known_name(name) for name in {r.fields["image"] for r in records}}
        names = [known[record.fields["image"]] for record in records]
        self.image_names = sorted(set(names))
        positions = {name: position for position, name in enumerate(self.image_names)}
        self._images = [positions[name] for name in names]
        self._answers = [read_answer(record.fields.get("answer"), vocabulary) for record in records]
        if vocabulary.concepts:
            self._report_impossible_answers()
        else:  # any word may be an answer, and no program can be compiled
            for record in records:
                record.fields.pop("program", None)

    def table(self, cfg: CfgNode) -> QuestionTable:
        """In a file with some programs, a parser gives the rest. With none, the model's does."""
        given = [bool(record.fields.get("program")) for record in self._records]
        parser = build_parser(cfg, self._vocabulary) if any(given) and not all(given) else None
        questions: Iterable[Question] = self._read(parser)
        parsed_by = parser and [parser.name, parser.fingerprint]
        if parser and parser.fingerprint is None:
            questions = list(questions)
            parsed_by = [str(question.program) for question in questions]
        # What was read, not the file's date: the file may have been saved again since.
        content = [(record.number, record.fields) for record in self._records], self._images
        key = ["files", READER_VERSION, content, self._vocabulary.to_dict(), parsed_by]
        return QuestionTable.cached(key, lambda: (self._vocabulary, questions))

    def _read(self, parser: Parser | None) -> Iterator[Question]:
        entries, refusals = zip(self._records, self._images, self._answers, strict=True), 0
        for record, image, answer in track(
            entries, f"Reading {self._path.name}", len(self._images)
        ):
            text = tidy(record.fields["question"])
            check_limit(record.place, len(text), "characters", MAX_QUESTION_CHARACTERS)
            program = self._given_program(record)
            if parser and not program:
                try:
                    program = parser.parse(text)
                except UserError as refusal:  # the model counts such questions
                    if (refusals := refusals + 1) <= REFUSALS_LOGGED:
                        logger.warning("%s: %s", record.place, refusal)
            yield Question(record.number, image, text, program, answer)

    def _given_program(self, record: Record) -> Program | None:
        if not (text := record.fields.get("program")):
            return None
        synonyms = self._vocabulary.synonyms
        try:
            if not isinstance(text, str):
                raise UserError("`program` must be text, such as count(filter[word](scene)).")
            # A concept such as A keeps its case.
            parts = re.split(r"(?<=\[)([^\]]*)", text)
            kept = (p if p in self._vocabulary.concepts else spelling(p) for p in parts)
            steps = Program.parse("".join(kept)).steps
            program = Program(
                s._replace(argument=synonyms.get(s.argument, s.argument)) for s in steps
            )
            compile_program(program, self._vocabulary)  # here, so that the error names the line
        except UserError as error:
            raise UserError(f"{record.place}: {error}") from error
        return program

    def _report_impossible_answers(self) -> None:
        possible = {"yes", "no", *self._vocabulary.concepts}
        impossible = [
            (record, answer)
            for record, answer in zip(self._records, self._answers, strict=True)
            if answer and answer not in possible and not answer.isdecimal()
        ]
        if impossible:
            (record, answer), count = impossible[0], len(impossible)
            logger.warning(
                "%s: the answer %r is not yes, no, a count or a concept. %s %d such answers teach "
                "nothing in training and count as wrong in tests.",
                *(record.place, answer, suggest(answer, possible), count),
            )
