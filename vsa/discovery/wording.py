"""An entry of `shortcuts` in sentences, for the terminal and for reports alike."""

from collections.abc import Mapping
from typing import Any

from vsa.discovery.families import CUES, OTHER, SUSPECTED, UNNAMED
from vsa.evaluation.findings import spell_some

TITLES = {SUSPECTED: "what you suspected", UNNAMED: "a look that no word fits"}

Entry = Mapping[str, Any]


def title(entry: Entry) -> str:
    return TITLES.get(entry["family"]) or entry["family"]


def describe_ties(entry: Entry) -> str:
    """As in "dog goes with photograph (96%), elephant with cartoon (95%)"."""
    ties: list[str] = []
    for name, words in entry["ties"].items():
        if words:
            counts = entry["counts"][name]
            share = sum(counts[word] for word in words) / sum(counts.values())
            verb = "with" if ties else "goes with"
            ties.append(f"{name} {verb} {' or '.join(words)} ({share:.0%})")
    return spell_some(ties)


def describe_shortcut(entry: Entry) -> str:
    return f"Shortcut by {title(entry)}: {describe_ties(entry)}."


def advise(entry: Entry) -> str:
    """What to collect, and what else would mend it."""
    wanted = spell_some([spell_pair(entry, *pair) for pair in entry["collect"]])
    text = f"collect images of {wanted}" if wanted else "collect more varied images"
    if cue := CUES.get(entry["family"]):
        text += f"; or {cue.advice}"
    doubt = "Unless that is the class itself" if entry["may_be_the_class"] else "To mend it"
    return f"{doubt}, {text}."


def spell_pair(entry: Entry, name: str, word: str) -> str:
    if word != OTHER:
        return f"{name} with {word}"
    tied = entry["ties"][name] or dict.fromkeys(w for each in entry["ties"].values() for w in each)
    return f"{name} without {' or '.join(tied)}"
