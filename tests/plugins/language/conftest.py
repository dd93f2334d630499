import pytest

from vsa.structures import Vocabulary
from vsa_clevr.words import ATTRIBUTES, RELATIONS, SYNONYMS


@pytest.fixture(scope="session")
def vocabulary():
    concepts = tuple(sorted(word for words in ATTRIBUTES.values() for word in words))
    return Vocabulary(tuple(ATTRIBUTES), concepts, RELATIONS, SYNONYMS)
