"""What an estimator chose, for the log and the report."""

from collections.abc import Mapping
from typing import Any

STEPS = {
    "erase": "erasing the tied attributes' effects",
    "recalibrate": "recalibrating on held-out objects",
    "boost": "moving the boundaries between combinations",
}
METHODS = {
    "groups": "the remedy on the guessed groups",
    "embedding": "a discriminant of the deepest features that is blind to the shortcuts",
    "plain": "plain training",
}


def describe_choices(choices: Mapping[str, Any]) -> list[str]:
    """An estimator's `choices_`, in sentences."""
    if "method" in choices:
        return _describe_guided(choices)
    if "attributes" not in choices:
        chosen = (f"{key} {value}" for key, value in choices.items() if value)
        return [f"It chose {'; '.join(chosen)}."] * any(choices.values())
    lines = [
        f"The remedy reads {name} apart from {' and '.join(given['tied_to'])}"
        + (f", and ignores {', '.join(given['ignores'])}." if given["ignores"] else ".")
        for name, given in choices["attributes"].items()
    ]
    if "rehearsal" not in choices:
        return lines or ["The remedy found no tie that it can treat, so this is plain training."]
    scores = "{robust}, against {plain} for plain training".format(**choices["rehearsal"])
    if choices.get("slips"):
        return ["The rare combinations look like wrong labels, so this is plain training."]
    if not lines:
        return [f"The remedy's rehearsal scored {scores}, so this is plain training."]
    kept, dropped = (
        ", ".join(text for step, text in STEPS.items() if (step in choices["steps"]) == wanted)
        for wanted in (True, False)
    )
    verdict = f"Its rehearsal scored {scores}. It kept {kept or 'no further step'}."
    return [*lines, verdict + (f" It dropped {dropped}." if dropped else "")]


def _describe_guided(choices: Mapping[str, Any]) -> list[str]:
    names = ", and adds what the classes' names say" * bool(choices["names_weight"])
    scores = ", ".join(f"{step} {score}" for step, score in choices["held_out"].items())
    return [f"It uses {METHODS[choices['method']]}{names}. Held-out accuracy: {scores}."]
