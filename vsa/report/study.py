"""A study's tables, from the content of study.json."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from vsa.report.blocks import Block, Note, Section, Table, texts
from vsa.report.overview import spell_setting, spell_settings

STUDY_VERSION = 1

Summary = Mapping[str, Any]


def study_sections(summary: Summary, charts: Sequence[Block] = ()) -> list[Section]:
    seeds, confidence = summary["seeds"], f"{summary['confidence']:.0%}"
    method = (
        f"Mean ± standard deviation over seeds {spell_setting(seeds)}. Brackets hold the "
        f"{confidence} interval of the mean. A cell that lacks seeds says how many it has."
        if len(seeds) > 1
        else f"One seed ({seeds[0]}), so there is no spread and no test."
    )
    tests = (
        f"Each difference has its two-sided {confidence} interval and Cohen's d. A claim "
        f"is supported at p < {1 - summary['confidence']:.2f}, with no correction for the number "
        "of tests. p is one-sided where the claim has a direction; equality takes two such tests. "
        "A claim that fails is a significant loss if the whole interval is below 0."
    )
    sections = [
        Section("Results", [*_notes(summary), method, *result_tables(summary)]),
        Section("Charts", charts),
        Section("Tests", [tests, verdict_table(summary)] if summary["tests"] else []),
        Section("Variants", [_variants(summary)] if any(summary["variants"].values()) else []),
    ]
    return [section for section in sections if section.blocks]


def study_markdown(summary: Summary) -> str:
    parts = [f"# {_escape(summary['title'])}"]
    for section in study_sections(summary):
        parts += [f"## {section.title}", *map(_markdown, section.blocks)]
    return "\n\n".join(parts) + "\n"


def distinct(summary: Summary, key: str) -> list[str]:
    """The variants, datasets or metrics that have a cell, in order."""
    return list(dict.fromkeys(cell[key] for cell in summary["cells"]))


def by_name(summary: Summary) -> dict[tuple[str, str, str], Mapping[str, Any]]:
    return {(cell["variant"], cell["dataset"], cell["metric"]): cell for cell in summary["cells"]}


def _notes(summary: Summary) -> Iterator[Note]:
    runs = summary["runs"]
    for run in runs:
        if run["status"] == "failed":
            yield Note(f"{run['variant']} failed at seed {run['seed']}: {run['error']}")
    if pending := sum(run["status"] == "pending" for run in runs):
        yield Note(f"Unfinished: {pending} of {len(runs)} results are still to come.")
    yield from map(Note, summary["warnings"])


def result_tables(summary: Summary, intervals: bool = True) -> Iterator[Table]:
    """A metric's table has the test sets as columns; that of a family has the family's members.

    With one test set, the lone metrics stand side by side, and the variants' notes beside them.
    """
    cells, datasets = by_name(summary), distinct(summary, "dataset")
    families: dict[str, list[str]] = {}
    for metric in distinct(summary, "metric"):
        families.setdefault(metric.rpartition(".")[0] or metric, []).append(metric)

    def table(caption: str, columns: Mapping[str, tuple[str, str]], intervals: bool) -> Table:
        columns = {name: key for name, key in columns.items() if any(k[1:] == key for k in cells)}
        seeds = len(summary["seeds"])
        rows = [
            [name, *(_cell(cells.get((name, *key)), seeds, intervals) for key in columns.values())]
            for name in summary["variants"]
        ]
        return Table(["", *columns], [row for row in rows if any(row[1:])], caption)

    lone = [metrics[0] for metrics in families.values() if len(metrics) == 1]
    if len(datasets) == 1 and len(lone) > 1:
        found = table(datasets[0], {metric: (datasets[0], metric) for metric in lone}, False)
        yield _with_notes(found, summary.get("notes", {}))
        families = {family: metrics for family, metrics in families.items() if len(metrics) > 1}
    for family, metrics in families.items():
        if len(metrics) == 1:
            yield table(
                metrics[0], {dataset: (dataset, metrics[0]) for dataset in datasets}, intervals
            )
            continue
        for dataset in datasets:
            members = {metric.rpartition(".")[2]: (dataset, metric) for metric in metrics}
            if (found := table(f"{family} on {dataset}", members, False)).rows:
                yield found


def _with_notes(table: Table, notes: Mapping[str, str]) -> Table:
    if not notes:
        return table
    rows = [[*row, notes.get(row[0])] for row in table.rows]
    return Table([*table.header, "Note"], rows, table.caption)


def _cell(cell: Mapping[str, Any] | None, seeds: int, with_interval: bool) -> str | None:
    if cell is None:
        return None
    text = f"{cell['mean']:.2f}"
    if cell["std"] is not None:
        text += f" ± {cell['std']:.2f}" + f" {_interval(cell['interval'])}" * with_interval
    return text if len(cell["values"]) == seeds else f"{text} (n = {len(cell['values'])})"


def _interval(bounds: Sequence[float] | None) -> str | None:
    return None if bounds is None else f"({bounds[0]:.2f}, {bounds[1]:.2f})"


def verdict_table(summary: Summary) -> Table:
    from vsa.evaluation.statistics import unsupported  # SciPy would slow down `vsa ask`

    header = ["", "Claim", "Verdict", "Difference", "Interval", "d", "p", "Test"]
    rows = [
        [
            test["name"],
            _claim(test),
            # A stored study may say only "not supported" of a loss.
            unsupported(test["interval"])
            if test["verdict"] == "not supported"
            else test["verdict"],
            test["difference"],
            _interval(test["interval"]),
            test["effect_size"],
            None if test["p_value"] is None else f"{test['p_value']:.2g}",
            test["method"],
        ]
        for test in summary["tests"]
    ]
    return Table(header, rows)


def _claim(test: Mapping[str, Any]) -> str:
    a, b = (f"{test[side]['variant']} on {test[side]['dataset']}" for side in "ab")
    margin = test["margin"]
    relation = {
        "greater": f"is less than {margin:g} below" if margin else "is above",
        "different": "differs from",
        "equal": f"is within {margin:g} of",
    }[test["hypothesis"]]
    return f"{test['metric']}: {a} {relation} {b}"


def _variants(summary: Summary) -> Table:
    """The first variant in full, and then what each other one changes."""
    first = next(iter(summary["variants"].values()))
    rows = []
    for name, settings in summary["variants"].items():
        shown = {k: v for k, v in settings.items() if settings is first or v != first[k]}
        rows.append([name, spell_settings(shown) or None])
    table = Table(["", "Settings"], rows, "Where the variants differ from the first")
    return _with_notes(table, summary.get("notes", {}))


def _markdown(block: Block) -> str:
    if isinstance(block, Table):
        header = [_escape(name) for name in block.header]
        rows = [header, ["---"] * len(header), *([*map(_escape, row)] for row in texts(block))]
        lines = "\n".join(f"| {' | '.join(row)} |" for row in rows)
        return f"**{_escape(block.caption)}**\n\n{lines}" if block.caption else lines
    return f"> {_escape(block.text)}" if isinstance(block, Note) else _escape(str(block))


def _escape(text: str) -> str:
    """Leaves what is harmless, such as an underscore inside a word, so the file reads well."""
    return re.sub(r"[\\`*|&~]|<(?! )|\](?=[(\[])|\b_|_\b", r"\\\g<0>", " ".join(text.split()))
