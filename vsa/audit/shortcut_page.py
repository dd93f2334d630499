"""The section "Shortcuts" of an audit's report."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from vsa.discovery.families import CUES, UNNAMED
from vsa.discovery.wording import advise, describe_ties, title
from vsa.report import Heading, Picture, Table, heat_map
from vsa.report.audit import MAX_CELLS

MAX_WORDS = 8  # columns of a table of counts

Results = Mapping[str, Any]
Strip = Callable[[Sequence[int], str], list[Picture]]  # the pictures of some rows, with a caption


def shortcut_blocks(results: Results, strip: Strip) -> list[Any]:
    blocks: list[Any] = []
    for entry in results["shortcuts"]:
        name, how = title(entry), "guessed each image's word from captions"
        if cue := CUES.get(entry["family"]):
            how = f"measured {cue.meaning}"
        elif entry["family"] == UNNAMED:
            how = "clustered the images by their look, which the pictures below show"
        text = (
            f"The audit {how}, and found that {describe_ties(entry)}. Knowing it removes "
            f"{entry['strength']:.0%} of the doubt about {entry['attribute']}. Of "
            f"{results['discovery']['searched']:,} objects, {entry['counterexamples']:,} are "
            "counterexamples; some of those may be wrong guesses."
        )
        if entry["echoes"]:
            text += f" These only follow from it: {', '.join(entry['echoes'])}."
        blocks += [Heading(name[0].upper() + name[1:]), text, advise(entry)]
        blocks += [*_counts(entry), *_accuracies(entry)]
        for concept, sides in entry["examples"].items():
            words = " or ".join(entry["ties"][concept])
            blocks += strip(sides["typical"], f"{concept}, typical" + f": {words}" * bool(words))
            blocks += strip(sides["counterexamples"], f"{concept}, counterexamples")
            blocks.append("")  # starts a new row
    return blocks


def confusion_blocks(confusion: Mapping[str, Mapping[str, Mapping[str, int]]]) -> list[Table]:
    tables = []
    for attribute, counts in confusion.items():
        said = [*dict.fromkeys([*counts, *(word for line in counts.values() for word in line)])]
        if len(counts) * len(said) <= MAX_CELLS:
            values = np.array([[line.get(word, 0) for word in said] for line in counts.values()])
            caption = f"The true {attribute} (down), and what the model said (across)"
            shades = values / values.sum(1, keepdims=True)
            tables.append(
                heat_map(values, [*counts], [w or "no answer" for w in said], caption, shades)
            )
    return tables


def _counts(entry: Results) -> list[Table]:
    counts = entry["counts"]
    tied = dict.fromkeys(word for words in entry["ties"].values() for word in words)
    every = [*dict.fromkeys([*tied, *(word for line in counts.values() for word in line)])]
    values = np.array([[line.get(word, 0) for word in every] for line in counts.values()])
    shown = min(len(tied), MAX_WORDS)
    if len(every) > shown + 1:
        values, every = (
            np.c_[values[:, :shown], values[:, shown:].sum(1)],
            [*every[:shown], "other"],
        )
    caption = f"Objects, by {entry['attribute']} (down) and guessed {entry['family']} (across)"
    shades = values / values.sum(1, keepdims=True)
    return [heat_map(values, [*counts], every, caption, shades)] * (values.size <= MAX_CELLS)


def _accuracies(entry: Results) -> list[Table]:
    rows = [
        [
            f"{side.capitalize()} the shortcut",
            figure["accuracy"],
            "{:.1f} to {:.1f}".format(*figure["interval"]),
            figure["count"],
        ]
        for side in ("with", "against")
        if (figure := entry.get(side))
    ]
    return [Table(["", "Accuracy", "95% interval", "Count"], rows, "The model")] * bool(rows)
