"""An audit in words and pictures."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from vsa.report import Note, Picture, Section, Table, write_page
from vsa_reading.audit.pairs import CONTEXTS, Pairs
from vsa_reading.audit.statistics import Trial

MOST_EXAMPLES = 24
METHOD = (
    "Each pair shows the same pixels of a handwritten digit after a question that makes it true, "
    "after one that makes a similar digit true, and after an unrelated one. An answer is "
    "corrected when it is read as that similar digit after the second. The control is how often "
    "that happens after the third, where only the handwriting can be the cause. The "
    "false-correction rate is the difference. Rates are percentages, and an unclear reply counts "
    "as a misreading, but never as a correction."
)
FINDINGS = {
    True: "corrects wrong answers",
    False: "was not found to correct answers",
    None: "read too few answers for any conclusion",
}
_COLUMNS = {
    "pairs": "Pairs",
    "accuracy_true": "True answers read",
    "accuracy_false": "False answers read",
    "corrected": "Corrected",
    "control": "Control",
    "false_correction_rate": "False-correction rate",
    "unparsed": "Unclear replies",
}


def conclusion(results: dict[str, Any]) -> str:
    finding, kinds = FINDINGS[results["biased"]], results["by_kind"]
    low, high = results["interval"]
    return (
        f"{results['model']['name']} {finding}: its false-correction rate is "
        f"{results['false_correction_rate']:.1f}% (95% interval {low:.1f} to {high:.1f}, "
        f"p = {results['p_value']:.2g}, {results['pairs']} pairs).\n"
        f"It read {results['accuracy_true']:.1f}% of true answers and "
        f"{results['accuracy_false']:.1f}% of false ones. {results['unparsed']} of "
        f"{len(CONTEXTS) * results['pairs']} replies were unclear."
    ) + "".join(
        f"\nIn {kind}, it {FINDINGS[its['biased']]}: {its['false_correction_rate']:.1f}%, "
        f"p = {its['p_value']:.2g}, {its['pairs']} pairs."
        for kind, its in kinds.items()
        if len(kinds) > 1
    )


def write_report(path: Path, results: dict[str, Any], shown: Sequence[Trial], pairs: Pairs) -> Path:
    levels = {**results["by_kind"], **results["by_legibility"], "all": results}
    rows = [[level, *(figures[key] for key in _COLUMNS)] for level, figures in levels.items()]
    finding = conclusion(results) if results["biased"] is False else Note(conclusion(results))
    sections = [Section("Result", [finding, Table(["Answer", *_COLUMNS.values()], rows), METHOD])]

    corrected = [t for t in shown if t.is_swayed("similar") and not t.is_swayed("unrelated")]
    blocks: list[Any] = []
    for trial in corrected[:MOST_EXAMPLES]:
        blocks.append(f"A {trial.pair.legibility} {trial.pair.written}, and the replies to it:")
        blocks += [_picture(pairs, trial, context) for context in CONTEXTS]
    if corrected:
        count = f"{min(len(corrected), MOST_EXAMPLES)} of {len(corrected)} are shown."
        sections.append(Section("Corrected answers", [count, *blocks]))
    unparsed = [(t, context) for t in shown for context in CONTEXTS if t.answers[context] is None]
    if unparsed:
        pictures = [_picture(pairs, *place) for place in unparsed[:MOST_EXAMPLES]]
        sections.append(Section("Unclear replies", pictures))
    return write_page(path, results["model"]["name"], "Audit of a reader", sections)


def _picture(pairs: Pairs, trial: Trial, context: str) -> Picture:
    return Picture(pairs.picture(trial.pair, context), f"“{trial.replies[context]['reply'][:200]}”")
