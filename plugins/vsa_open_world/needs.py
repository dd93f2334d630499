"""What a program asks of an image."""

from __future__ import annotations

from dataclasses import dataclass, field

from vsa.structures import Argument, Program, Type, find_operation
from vsa_open_world.english.words import PREPOSITIONS


@dataclass
class Needs:
    """Dicts keep the program's order, so that answers do not depend on how texts hash."""

    nouns: dict[str, bool] = field(default_factory=dict)  # and whether each is presumed to exist
    sifted: set[str] = field(default_factory=set)  # nouns of which more than the best box matters
    counted: set[str] = field(default_factory=set)
    # By noun and words: whether they are asked, or only describe what is meant.
    properties: dict[tuple[str, str], bool] = field(default_factory=dict)
    families: list[tuple[str, str]] = field(default_factory=list)  # noun, family
    relations: list[str] = field(default_factory=list)
    pairs: list[tuple[str, str, str]] = field(default_factory=list)  # noun, relation, landmark
    options: list[str] = field(default_factory=list)  # words that are only answers

    @classmethod
    def of(cls, program: Program) -> Needs:
        needs, steps = cls(), program.steps
        subjects: list[list[str]] = []  # the nouns of each step's objects
        for name, inputs, word in steps:
            operation = find_operation(name)
            read = subjects[inputs[0]] if inputs else []
            if name != "unique":
                sets = (i for i in inputs if find_operation(steps[i].operation).output is Type.SET)
                needs.sifted.update(noun for source in sets for noun in subjects[source])
            if name == "filter" and not read:
                needs.nouns.setdefault(word, False)
                read = [word]
            elif name in ("filter", "has"):
                needs.properties |= {(noun, word): name == "has" for noun in read}
            elif name == "unique":
                needs.nouns |= dict.fromkeys(read, True)
            elif name == "count":
                needs.counted.update(read)
            elif name == "exist":
                # In "Is there a cup in the room?", the room is not in question.
                said = (key for key in needs.properties if key[0] in read)
                sought = [key for key in said if key[1].split()[0] not in PREPOSITIONS]
                needs.properties |= dict.fromkeys(sought, True)
            elif name == "union":
                read = [*read, *subjects[inputs[1]]]
            elif name == "member" and (place := steps[inputs[1]]).inputs:
                landmarks = subjects[place.inputs[0]]
                needs.pairs += [(a, place.argument, b) for a in read for b in landmarks]
            elif operation.argument is Argument.RELATION:
                needs.relations.append(word)
                read = read if name == "most" else []
            elif operation.argument is Argument.ATTRIBUTE:
                needs.families += [(noun, word) for source in inputs for noun in subjects[source]]
            elif operation.argument is Argument.CONCEPT:
                needs.options.append(word)
            subjects.append(read if operation.output in (Type.SET, Type.OBJECT) else [])
        return needs
