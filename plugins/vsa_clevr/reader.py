"""Turns a split's JSON files into cached tables. A file is parsed only if a table is missing."""

import os
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from vsa.data import Question, QuestionTable, cached_folder, check_images, digest, file_stamp
from vsa.errors import UserError
from vsa.files import read_json, write_json
from vsa.progress import console
from vsa.structures import Vocabulary
from vsa_clevr.layout import SplitFiles
from vsa_clevr.objects import ObjectTable, write_objects
from vsa_clevr.question_file import QuestionFile, derive_vocabulary, read_questions
from vsa_clevr.scene_file import Scene, read_scenes
from vsa_clevr.words import ATTRIBUTES

READER_VERSION = 1  # part of every key; raise it when the same files give other tables
LARGE_FILE = 50_000_000  # bytes


class SplitReader:
    def __init__(self, files: SplitFiles) -> None:
        self.files = files
        self.has_scenes = files.scenes.is_file()
        scenes = file_stamp(files.scenes) if self.has_scenes else None
        self._key = [READER_VERSION, file_stamp(files.questions), scenes]

    @cached_property
    def index(self) -> dict[str, Any]:
        """The `ids` and `names` of the images that have questions, in order of id."""
        return read_json(cached_folder("clevr-index", self._key, self._write_index) / "index.json")

    @cached_property
    def fingerprint(self) -> str:
        """Changes with any file of the split."""
        folder = f"{self.files.images.resolve()}{os.sep}"
        key = [self._key, folder, [_stamp(folder + name) for name in self.index["names"]]]
        return digest(key)

    def questions(self) -> QuestionTable:
        return QuestionTable.cached(["clevr", self._key], self._read_questions)

    def objects(self, attributes: tuple[str, ...]) -> ObjectTable | None:
        """The boxes and labels, if there are scenes. The images are checked either way."""

        def write(folder: Path) -> None:
            sizes = np.array(check_images([self.files.images / n for n in self.index["names"]]))
            if self.has_scenes:
                scenes = [self._scenes[image] for image in self.index["ids"]]
                try:
                    write_objects(folder, scenes, sizes, {*attributes, *ATTRIBUTES})
                except UserError as error:
                    raise UserError(f"{self.files.scenes}: {error}") from error

        folder = cached_folder("clevr-objects", self.fingerprint, write)
        return ObjectTable(folder) if self.has_scenes else None

    @cached_property
    def _question_file(self) -> QuestionFile:
        if self.files.questions.stat().st_size > LARGE_FILE:
            console.print(
                f"Reading {self.files.questions}. Later runs use the cache.", soft_wrap=True
            )
        return read_questions(self.files.questions)

    @cached_property
    def _scenes(self) -> dict[int, Scene]:
        return read_scenes(self.files.scenes) if self.has_scenes else {}

    def _write_index(self, folder: Path) -> None:
        read, scenes = self._question_file, self._scenes
        ids = {question.image for question in read.questions}
        if self.has_scenes and not (ids := ids & scenes.keys()):
            raise UserError(
                f"No question in {self.files.questions} is about a scene in {self.files.scenes}. "
                "They are matched by `image_index`."
            )
        index = {
            "ids": sorted(ids),
            "names": [self._image_name(image) for image in sorted(ids)],
            "left_out": sum(question.image not in ids for question in read.questions),
            "is_rendered": read.is_rendered,
        }
        write_json(folder / "index.json", index)

    def _image_name(self, image: int) -> str:
        asked = self._question_file.image_names.get(image)
        staged = str(self._scenes.get(image, {}).get("image_filename") or "")
        # Every split numbers its images from 0, so another split's scenes would match by index.
        if asked and staged and asked != staged and PurePath(asked).stem != PurePath(staged).stem:
            raise UserError(
                f"The image_index {image} is {asked} in {self.files.questions}, but {staged} in "
                f"{self.files.scenes}. Use the questions and scenes of one split."
            )
        return asked or staged or self.files.image_name(image)

    def _read_questions(self) -> tuple[Vocabulary, list[Question]]:
        positions = {image: position for position, image in enumerate(self.index["ids"])}
        questions = [
            Question(number, positions[image], text, program, answer)
            for number, image, text, program, answer in self._question_file.questions
            if image in positions
        ]
        return derive_vocabulary(questions), questions


def _stamp(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)  # noqa: PTH116 (a Path for each of 70,000 images is slow)
    except (OSError, ValueError):
        return None  # `check_images` says what is wrong
    return status.st_size, status.st_mtime_ns
