"""The learned shortcuts, as in Figures 5 and 6 of the paper."""

from typing import Any

from vsa.report import Run, Section, Table, heat_map


def shortcut_section(run: Run) -> Section:
    learned = run.results["shortcut"]
    use = (
        "nothing is subtracted in this control, which only softens each object's scores"
        if learned["space"] == "temperature"
        else f"this is subtracted from each object's scores, here in {learned['space']} space"
    )
    text = (
        "What one superordinate alone says about another (Eq. 9). Equal columns mean that it says "
        f"nothing. At test time {use} with strength {learned['strength']:g}."
    )
    return Section("Learned shortcut", [text, *map(_table, learned["pairs"])])


def _table(pair: dict[str, Any]) -> Table:
    by_source = pair["probabilities"]
    targets = list(next(iter(by_source.values()), ()))
    values = [[column[target] for column in by_source.values()] for target in targets]
    return heat_map(values, targets, list(by_source), f"p({pair['target']} | {pair['source']})")
