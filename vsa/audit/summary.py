"""What an audit found and what to do about it, in sentences."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from vsa.audit.cues import CUES
from vsa.audit.leaks import SIGNIFICANCE, gain
from vsa.audit.results import Finding
from vsa.evaluation import describe_bias, describe_groups, describe_rate
from vsa.evaluation.findings import describe_attributes, describe_repeats, spell_some

MAX_TIES = 5
FLIPS_FROM = 10  # percent

Results = Mapping[str, Any]


def summarize(results: Results, not_searched: str) -> list[Finding]:
    """`not_searched` says why the images were not examined, if they were not."""
    of_model = [*_model(results), *_flips(results.get("flips", ()))]
    of_data: list[Finding] = [(False, not_searched)] if not_searched else []
    if "splits" in results:
        of_data += _ties(results["dependence"], first := next(iter(results["splits"])))
        if first == "test":  # data from the field, of which the run's own ties say more
            ties = _ties(results.get("training_dependence", ()), "the run's training data")
            of_data += (finding for finding in ties if finding[0])
        of_data += describe_leaks(results["leaks"]) if results["leaks"] or not not_searched else ()
        of_data += _duplicates(results["duplicates"])
    return of_model + sorted(of_data, key=lambda finding: not finding[0])


def describe_leaks(leaks: Sequence[Results]) -> Iterator[Finding]:
    if not leaks:
        yield False, "There are too few images of each concept to search for leaks."
    elif not any(leak["found"] for leak in leaks):
        cues = ", ".join(dict.fromkeys(leak["cue"] for leak in leaks))
        yield False, f"None of these gives an attribute away: {cues}."
    for name, cue in CUES.items():
        found = [leak for leak in leaks if leak["found"] and leak["cue"] == name]
        if not (found := sorted(found, key=gain, reverse=True)):
            continue
        given = ", ".join(
            f"{leak['attribute']} at {leak['accuracy']:.0f}% (chance is {leak['chance']:.0f}%)"
            for leak in found
        )
        hint = next((f": {leak['hint']}" for leak in found if leak["hint"]), "")
        doubt = (
            "Unless that is the attribute itself," if cue.may_be_the_attribute else "To mend it,"
        )
        text = f"The {name} alone predicts {given}{hint}. {doubt} {cue.advice}."
        yield not cue.may_be_the_attribute, text


def _model(results: Results) -> Iterator[Finding]:
    if not (model := results.get("model")):
        return
    overall = results.get("questions") or results["objects"]
    text = f"On the questions, {model['name']} is right for {describe_rate(overall)}."
    if each := results.get("each_attribute"):
        right = describe_attributes(each)
        text = f"In the split {model['split']}, {model['name']} is right for {right}."
        if len(each) > 1:
            text += f" It has all of them right for {describe_rate(overall)}."
    if others := model.get("does_not_predict"):
        text += f" It does not predict {' or '.join(others)}."
    if model.get("split") == "train":
        text += " If it was trained on these, the figures flatter it."
    if (answered := results["answered"]["share"]) < 100:
        text += f" It gave a valid answer for {answered:.1f}%."
    yield False, text
    if "conditions" in results:
        yield from _conditions(results["conditions"])
    yield from ((True, line) for line in describe_repeats(results))
    if worst := results.get("worst_group"):
        yield _stands_out(worst, overall, len(results["groups"])), describe_groups(results)[0]
    others = results.get("other_causes", {})
    for name, words in others.get("new_concepts", {}).items():
        yield True, f"Training lacks the {name} {spell_some(words)}. Errors there are no bias."
    yield from _unseen({**results, "unseen": None, **others} if others else results)
    for entry in results.get("suggested_errors", ()):
        if entry["interval"][0] > entry["by_chance"]:
            errors = f"Of its {entry['count']:,} errors on {entry['attribute']}"
            share = f"{entry['share']:.0f}% are what the {entry['given']} suggests in training"
            yield True, f"{errors}, {share} (chance is {entry['by_chance']:.0f}%)."


def _unseen(results: Results) -> Iterator[Finding]:
    if not (unseen := results.get("unseen")):
        return
    line = describe_groups(results)[1]
    ties = results.get("training_dependence", results["dependence"])
    is_worse = "seen" in results and _is_below(unseen, results["seen"])
    leans = is_worse and any(pair["biased"] for pair in ties)
    yield is_worse, f"The model leans on the bias. {line}" if leans else line


def _stands_out(worst: Results, overall: Results, groups: int) -> bool:
    """The lowest of many groups is low by chance, so its test is corrected for their number."""
    from scipy.special import bdtr

    hits = round(worst["accuracy"] * worst["count"] / 100)
    p_value = groups * bdtr(hits, worst["count"], overall["accuracy"] / 100)
    return bool(_is_below(worst, overall) and p_value < SIGNIFICANCE)


def _is_below(low: Results, high: Results) -> bool:
    return low["interval"][1] < high["interval"][0]


def _conditions(conditions: Results) -> Iterator[Finding]:
    if len(rates := conditions["accuracy"]) > 1:
        low, *_, high = sorted(rates, key=lambda name: rates[name]["accuracy"])
        ends = " and ".join(f"{describe_rate(rates[name])} on {name}" for name in (high, low))
        differs = conditions["p_value"] < SIGNIFICANCE
        verdict = f"Chance {'does not' if differs else 'could'} explain the gap"
        yield differs, f"By {conditions['attribute']}, it is {ends}. {verdict}."


def _flips(flips: Sequence[Results]) -> Iterator[Finding]:
    frequent = [
        f"{flip['attribute']} under {flip['intervention']} ({flip['flipped']:.0f}%)"
        for flip in flips
        if flip["flipped"] >= FLIPS_FROM
    ]
    if frequent:
        text = (
            f"Changing the image flips its {', '.join(frequent)}. Unless the change alters that "
            "attribute itself, the model reads it from the wrong thing; train with the change."
        )
        yield False, text


def _ties(dependence: Sequence[Results], split: str) -> Iterator[Finding]:
    tied = sorted(
        (pair for pair in dependence if pair["biased"]), key=lambda pair: -pair["cramers_v"]
    )
    for pair in tied[:MAX_TIES]:
        yield True, describe_bias(pair, "the training data" if split == "train" else split)
    if len(tied) > MAX_TIES:
        yield True, f"{len(tied) - MAX_TIES} more pairs of attributes are tied; audit.json has all."
    if dependence and not tied:
        yield False, "No two of the labelled attributes were found to be tied."


def _duplicates(entries: Sequence[Results]) -> Iterator[Finding]:
    if counts := [
        f"{e['alike']:,} of {e['images']:,} in {e['split']}" for e in entries if e["alike"]
    ]:
        yield (
            True,
            (
                f"Some held-out images nearly repeat one of an earlier split, or share its source: "
                f"{' and '.join(counts)}. They flatter a model. Split by scene, session or source."
            ),
        )
    elif entries:
        yield False, "No held-out image is a near-duplicate of one in an earlier split."
