"""The figures of an audit in sentences, for warnings, the terminal and reports alike."""

from collections.abc import Mapping, Sequence
from typing import Any

from vsa.evaluation.intervals import describe_rate

MAX_NAMED = 8
REMEDY = "labels/robust.yaml"


def describe_bias(
    pair: Mapping[str, Any], data: str = "the training data", is_treated: bool = False
) -> str:
    """What a biased entry of `dependence` found, and what is left to do about it."""
    return f"{_describe_tie(pair, data)} {_advise(pair, is_treated)}"


def _describe_tie(pair: Mapping[str, Any], data: str) -> str:
    source = "" if pair["exact"] else ", as the model judges it"
    text = (
        f"In {data}{source}, {' and '.join(pair['attributes'])} depend on each other "
        f"(Cramér's V {pair['cramers_v']:.2f})."
    )
    if missing := [spell_combination(pair, words) for words in pair["missing"]]:
        total = count_missing(pair)
        text += f" {'Never seen' if pair['exact'] else 'Not found'}: {spell_some(missing, total)}."
    if rare := [
        f"{spell_combination(pair, (a, b))} ({pair['counts'][a][b]:,})" for a, b in pair["rare"]
    ]:
        text += f" Rare: {spell_some(rare)}."
    return text


def count_missing(pair: Mapping[str, Any]) -> int:
    """Of a very large table, `missing` lists only the first."""
    lines = pair["counts"].values()
    filled = sum(bool(count) for line in lines for count in line.values())
    return len(lines) * len(set().union(*lines)) - filled


def _advise(pair: Mapping[str, Any], is_treated: bool) -> str:
    collect = spell_some([spell_combination(pair, words) for words in pair["collect"]])
    if pair["connected"]:
        remedy = "This run" if is_treated else f"The config {REMEDY}"
        return f"{remedy} treats this. The most useful images to add: {collect}."
    return (
        f"The seen combinations are not connected, so no method can separate the two, not even "
        f"{REMEDY}. Collect images of: {collect}."
    )


def describe_groups(figures: Mapping[str, Any]) -> list[str]:
    """The worst group, seen against unseen, and what near-duplicates hide, from `group_figures`."""
    lines = []
    if isinstance(worst := figures.get("worst_group"), Mapping):
        lines.append(f"The worst group is {spell_group(worst['group'])}: {describe_rate(worst)}.")
    if lines and "unseen" in figures:
        seen = (
            f", against {describe_rate(figures['seen'])} on the others" if "seen" in figures else ""
        )
        lines.append(
            "On combinations that are missing or rare in training, accuracy is "
            f"{describe_rate(figures['unseen'])}{seen}."
        )
    return lines + describe_repeats(figures)


def describe_repeats(figures: Mapping[str, Any]) -> list[str]:
    if not (fresh := figures.get("without_duplicates")):
        return []
    subject = f"{fresh['left_out']:,} objects share a source with training, as near-duplicates do"
    if "accuracy" not in fresh:
        return [f"All {subject}, so the figures say nothing of new images."]
    return [f"{subject}. Without them, accuracy is {describe_attributes(fresh['each_attribute'])}."]


def describe_attributes(each_attribute: Mapping[str, Mapping[str, Any]]) -> str:
    return spell_some([f"{describe_rate(each)} on {name}" for name, each in each_attribute.items()])


def spell_group(group: Mapping[str, str]) -> str:
    """As in "red cube", but "y=1 & place=0" where the concepts alone would say nothing."""
    concepts = group.values()
    if len(set(concepts)) == len(group) and all(map(_speaks_for_itself, concepts)):
        return " ".join(concepts)
    return " & ".join(f"{attribute}={concept}" for attribute, concept in group.items())


def spell_combination(pair: Mapping[str, Any], concepts: Sequence[str]) -> str:
    return spell_group(dict(zip(pair["attributes"], concepts, strict=True)))


def spell_some(names: Sequence[str], total: int = 0) -> str:
    """The first few of `names`, and how many more there are, of `total` if that is larger."""
    total = max(total, len(names))
    more = f" and {total - MAX_NAMED:,} more" if total > MAX_NAMED else ""
    return ", ".join(names[:MAX_NAMED]) + more


def _speaks_for_itself(concept: str) -> bool:
    return any(map(str.isalpha, concept)) and concept.lower() not in ("yes", "no", "true", "false")
