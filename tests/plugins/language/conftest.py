from pathlib import Path

import numpy as np
import pytest

import vsa
from plugins.language.text_questions import VOCABULARY
from vsa_clevr.sampling import relationships
from vsa_clevr.words import ATTRIBUTES


@pytest.fixture(scope="session")
def vocabulary():
    return VOCABULARY


@pytest.fixture(scope="session")
def scenes():
    rng = np.random.default_rng(0)

    def random_object():
        attributes = {name: str(rng.choice(words)) for name, words in ATTRIBUTES.items()}
        return {**attributes, "3d_coords": [*rng.uniform(-3, 3, 2), 0]}

    lists = [[random_object() for _ in range(3 + index % 8)] for index in range(40)]
    return [{"objects": objects, "relationships": relationships(objects)} for objects in lists]


@pytest.fixture(scope="session")
def seq2seq_config():
    """The shipped config with overrides, and with the datasets of text_questions.py."""

    def build(**overrides):
        overrides["PLUGINS"] = [Path(__file__).with_name("text_questions.py")]
        words = []
        for key, value in overrides.items():
            text = str(list(map(str, value))) if isinstance(value, list) else str(value)
            words += [key.replace("__", "."), text]
        return vsa.get_cfg("language/seq2seq.yaml", words)

    return build
