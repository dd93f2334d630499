"""The texts that stand for a program's words."""

from vsa_open_world.english.words import NUMBERS, is_participle, plural, with_article
from vsa_open_world.lexicon import IMAGE

PHOTO = "a photo"
PHOTO_MARGIN = 3.0  # logits by which a true caption beats `PHOTO`, at least
WORDINGS = {"front": "in front of", "far": "far from", "near": "next to"}  # of relations


def of_noun(noun: str) -> str:
    return PHOTO if noun == IMAGE else f"{PHOTO} of {with_article(noun)}"


def of_number(noun: str, number: int) -> str:
    return f"{PHOTO} of {[*NUMBERS][number]} {noun if number == 1 else plural(noun)}"


def of_property(noun: str, words: str) -> str:
    """Such as "a photo of a wet dog", or "a photo of a dog on the grass"."""
    if words.startswith(("a ", "an ", "the ")):
        return f"{PHOTO} of {words}"
    noun = "scene" if noun == IMAGE else noun
    if (" " in words and " and " not in words) or (is_participle(words) and words.endswith("ing")):
        return f"{of_noun(noun)} {words}"
    return of_noun(f"{words} {noun}")


def of_relation(subject: str, relation: str, landmark: str) -> str:
    return f"{of_noun(subject)} {WORDINGS.get(relation, relation)} {with_article(landmark)}"
