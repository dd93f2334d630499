"""What an audit found and what to do about it, in sentences."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from vsa.audit.leaks import SIGNIFICANCE, gain
from vsa.audit.results import Finding
from vsa.discovery.families import CUES, SUSPECTED
from vsa.discovery.wording import advise, describe_shortcut, title
from vsa.evaluation import describe_bias, describe_groups, describe_rate
from vsa.evaluation.findings import REMEDY, describe_attributes, describe_repeats, spell_some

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
        if "discovery" in results:
            of_data += _search(results)
        elif results["leaks"] or not not_searched:
            of_data += describe_leaks(results["leaks"])
        if results["dependence"] and not not_searched:
            text = "To search for shortcuts that nobody labelled, name one attribute at a time."
            of_data.append((False, text))
        of_data += _duplicates(results["duplicates"])
    of_data.sort(key=lambda finding: not finding[0])
    return [*describe_shortcuts(results), *of_model, *of_data]


def describe_shortcuts(results: Results) -> Iterator[Finding]:
    """Each cause and what to do about it, with which an audit opens."""
    is_treatable = False
    for entry in results.get("shortcuts", ()):
        if entry["family"] in results["discovery"]["allowed"]:
            yield False, f"{describe_shortcut(entry)} DISCOVERY.ALLOW takes it for honest evidence."
            continue
        yield True, f"{describe_shortcut(entry)} {advise(entry)}"
        if "with" in entry and "against" in entry:
            leans = _is_below(entry["against"], entry["with"])
            verdict = f"The model {'leans' if leans else 'is not shown to lean'} on {title(entry)}"
            sides = (f"{describe_rate(entry[side])} {side} it" for side in ("with", "against"))
            yield leans, f"{verdict}: it is right for {', and '.join(sides)}."
        elif "with" in entry:
            yield (
                True,
                f"No tested object goes against {title(entry)}, so the test flatters a model.",
            )
        is_treatable |= entry["family"] not in CUES or CUES[entry["family"]].is_in_pixels
    if is_treatable:
        yield False, f"The config {REMEDY} trains against this, and needs no further labels."


def _search(results: Results) -> Iterator[Finding]:
    """What was searched, what was not, and the leaks if there is no shortcut."""
    searched, shortcuts = results["discovery"], results["shortcuts"]
    if not searched["searched"]:
        yield False, "There are too few images of each class to search for shortcuts."
    elif not shortcuts:
        families = ", ".join(searched["families"])
        yield False, f"No shortcut to {searched['attribute']} was found among these: {families}."
    if 0 < searched["searched"] < searched["objects"]:
        text = (
            "The search took a sample of {searched:,} of the {objects:,} objects. It takes up to "
            "DISCOVERY.MAX_OBJECTS, and leaves out very small classes."
        )
        yield False, text.format(**searched)
    if searched["searched"] and not searched["with_words"]:
        reason = searched["left_out"] or "They need a SigLIP model as PRETRAINED.WEIGHTS."
        text = "Shortcuts that only words can name, such as a style or a place, were left out."
        yield True, f"{text} {reason}"
    if own := searched["of_the_class"]:
        yield (
            False,
            f"The {' and '.join(own)} only repeats the classes' names, so it is no shortcut.",
        )
    named = {
        w for e in shortcuts if e["family"] == SUSPECTED for t in e["ties"].values() for w in t
    }
    if searched["with_words"] and (cleared := [w for w in searched["suspects"] if w not in named]):
        yield False, f"Of what you suspected, these add no tie: {', '.join(cleared)}."
    # Beside a cause, a weaker cue that may follow from it would only distract.
    if not shortcuts and (left := [leak for leak in results["leaks"] if leak["found"]]):
        yield from describe_leaks(left)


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
