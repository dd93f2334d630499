"""A question in English. A clause always belongs to the noun just before it."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

from vsa_clevr.questions.families import Question
from vsa_clevr.questions.groups import Clause, Group

# A field names the form of its phrase: `the` and `a` add that article, `one` is the bare
# singular, `many` the plural. A second phrase has the same form as the first.
FRAMES = {
    "query": (
        ("the", "Which {attribute} is {0}?"),
        ("the", "What {attribute} does {0} have?"),
        ("the", "Name the {attribute} of {0}."),
        ("the", "Can you tell me the {attribute} of {0}?"),
        ("the", "Find {0}. What {attribute} is it?"),
        ("the", "Look at {0}: what is its {attribute}?"),
    ),
    "count": (
        ("many", "Count the {0}."),
        ("many", "How many {0} can you see?"),
        ("many", "How many {0} does the scene contain?"),
        ("many", "What is the total number of {0}?"),
        ("many", "Tell me how many {0} there are."),
    ),
    "exist": (
        ("a", "Can you see {0}?"),
        ("a", "Does the scene contain {0}?"),
        ("one", "Is there at least one {0}?"),
        ("many", "Does the picture show any {0}?"),
        ("many", "Can you find any {0}?"),
    ),
    "equal": (
        ("the", "Does {0} match {1} in {attribute}?"),
        ("the", "Does {0} share its {attribute} with {1}?"),
        ("the", "Is {0} identical in {attribute} to {1}?"),
        ("the", "Does the {attribute} of {0} match that of {1}?"),
        ("the", "Compare {0} with {1}: do they have the same {attribute}?"),
    ),
    "greater_than": (
        ("many", "Do the {0} outnumber the {1}?"),
        ("many", "Can you see more {0} than {1}?"),
        ("many", "Is the count of {0} higher than the count of {1}?"),
    ),
    "less_than": (
        ("many", "Are the {0} outnumbered by the {1}?"),
        ("many", "Can you see fewer {0} than {1}?"),
        ("many", "Is the count of {0} lower than the count of {1}?"),
    ),
    "equal_integer": (
        ("many", "Are there exactly as many {0} as {1}?"),
        ("many", "Does the picture show equally many {0} and {1}?"),
        ("many", "Does the count of {0} match the count of {1}?"),
    ),
}

# (singular, plural)
SAME_CLAUSES = (
    ("with the same {attribute} as {0}",) * 2,
    ("of the same {attribute} as {0}",) * 2,
    ("that shares its {attribute} with {0}", "that share their {attribute} with {0}"),
    ("that matches {0} in {attribute}", "that match {0} in {attribute}"),
    ("whose {attribute} is that of {0}",) * 2,
)
PREPOSITIONS = {
    "left": ("left of", "to the left of", "on the left side of"),
    "right": ("right of", "to the right of", "on the right side of"),
    "front": ("in front of",),
    "behind": ("behind",),
}
SPELLINGS = {
    "thing": ("thing", "object"),
    "sphere": ("sphere", "ball"),
    "cube": ("cube", "block"),
    "large": ("large", "big"),
    "small": ("small", "tiny"),
    "metal": ("metal", "metallic", "shiny"),
    "rubber": ("rubber", "matte"),
}


class Writer:
    """Words questions, drawing frames and synonyms from its own random stream."""

    def __init__(self, random: Random) -> None:
        self.random = random

    def write(self, question: Question) -> str:
        frames = FRAMES[question.kind]
        form, frame = frames[int(self.random.random() * len(frames))]
        phrases = [self._phrase(group, form) for group in question.groups]
        return frame.format(*phrases, attribute=question.attribute)

    def _pick(self, options: Sequence[str]) -> str:
        return options[int(self.random.random() * len(options))]

    def _phrase(self, group: Group, form: str) -> str:
        words = [word for _, word in group.words]
        if not group.words or group.words[-1][0] != "shape":
            words.append("thing")
        text = " ".join([self._pick(SPELLINGS[w]) if w in SPELLINGS else w for w in words])
        if form == "many":
            text += "s"
        if group.clause:
            text = f"{text} {self._clause(group.clause, plural=form == 'many')}"
            if group.clause.kind == "same":  # the landmark does not count as sharing with itself
                text = f"other {text}"
        if form == "a":
            article = "an" if text.startswith("other") else "an " if text[0] in "aeiou" else "a "
            return article + text
        return f"the {text}" if form == "the" else text

    def _clause(self, clause: Clause, plural: bool) -> str:
        that_is = "that are" if plural else "that is"
        if clause.kind == "relate":
            return self._pick(("", f"{that_is} ")) + self._place(clause)
        if clause.kind == "same":
            frame = self._pick([frames[plural] for frames in SAME_CLAUSES])
            return frame.format(self._phrase(clause.parts[0], "the"), attribute=clause.value)
        first, second = clause.parts
        if clause.kind == "intersect":
            both = self._pick(("", "both "))
            return f"{that_is} {both}{self._place(first)} and {self._place(second)}"
        # In "cubes or balls behind the cylinder" the clause could be read as covering the cubes.
        anywhere = " anywhere" if second.clause and not first.clause else ""
        options = f"{self._phrase(first, 'many')}{anywhere} or {self._phrase(second, 'many')}"
        return f"{that_is} {self._pick(('', 'either '))}{options}"

    def _place(self, clause: Clause) -> str:
        return f"{self._pick(PREPOSITIONS[clause.value])} {self._phrase(clause.parts[0], 'the')}"
