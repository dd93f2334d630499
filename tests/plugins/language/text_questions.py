"""A plugin for these tests: the datasets `text_train`, `_val` and `_test`, without images."""

import json
from itertools import product
from pathlib import Path

from vsa.data import Question, QuestionDataset, QuestionTable
from vsa.plugins import hookimpl
from vsa.structures import Vocabulary
from vsa_clevr.programs import convert_program
from vsa_clevr.words import ATTRIBUTES, RELATIONS, SYNONYMS

CONCEPTS = tuple(sorted(word for words in ATTRIBUTES.values() for word in words))
VOCABULARY = Vocabulary(tuple(ATTRIBUTES), CONCEPTS, RELATIONS, SYNONYMS)


def small_language():
    frames = {"count": "How many {} {}s are there?", "exist": "Is there a {} {}?"}
    for function, color, shape in product(frames, ATTRIBUTES["color"], ATTRIBUTES["shape"]):
        steps = [
            ("scene", []),
            ("filter_color", [color]),
            ("filter_shape", [shape]),
            (function, []),
        ]
        yield {
            "question": frames[function].format(color, shape),
            "program": [
                {"function": name, "inputs": [index - 1][:index], "value_inputs": values}
                for index, (name, values) in enumerate(steps)
            ],
        }


class TextQuestions(QuestionDataset):
    def __init__(self, cfg, name):
        self.paths = cfg.TEXT[name.removeprefix("text_").upper()]
        self._table = QuestionTable.cached(self.paths, lambda: (VOCABULARY, self._read()))

    def _read(self):
        rows = [
            row for path in self.paths for row in json.loads(Path(path).read_text())["questions"]
        ]
        for index, row in enumerate(rows):
            program = convert_program(row["program"]) if "program" in row else None
            yield Question(index, 0, row["question"], program)

    def __len__(self):
        return 1

    @property
    def questions(self):
        return self._table

    @property
    def fingerprint(self):
        return self.paths

    def image(self, index):
        raise AssertionError("A parser reads no image.")


@hookimpl
def register_config(cfg):
    cfg.TEXT = type(cfg)()
    cfg.TEXT.TRAIN = ()
    cfg.TEXT.VAL = ()
    cfg.TEXT.TEST = ()


@hookimpl
def register_components(registries):
    for name in ("text_train", "text_val", "text_test"):
        registries.datasets.register(name, TextQuestions)
