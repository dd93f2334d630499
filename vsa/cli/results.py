"""Prints a run's results."""

from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from vsa.evaluation import describe_groups

# Nested entries of a dataset's results that get rows, and how those rows are labelled.
DETAILS = {("by_type",): "{} questions", ("audit", "by_attribute"): "{} of objects"}
GROUPS = {
    "seen": "seen combinations",
    "unseen": "unseen combinations",
    "worst_group": "worst group",
}


def print_results(results: dict[str, Any], folder: str) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    for title, lists in results.items():
        if _is_word_lists(lists):
            console.print(title.replace("_", " ").capitalize(), style="bold")
            for name, words in lists.items():
                console.print(f"  {name}: {', '.join(words)}")
    if columns := {name: _figures(entry) for name, entry in results["datasets"].items()}:
        table = Table("", box=box.SIMPLE_HEAD)
        for name in columns:
            table.add_column(name, justify="right", overflow="fold")
        for row in dict.fromkeys(row for column in columns.values() for row in column):
            table.add_row(row, *(column.get(row, "") for column in columns.values()))
        console.print(table)
    for name, entry in results["datasets"].items():
        for line in describe_groups(entry):
            console.print(f"{name}: {line}", soft_wrap=True)
    console.print(f"Results are in {folder}", soft_wrap=True)


def _is_word_lists(entry: Any) -> bool:
    """Whether an entry of a model's summary is named lists of words, which are worth printing."""
    lists = entry.values() if isinstance(entry, dict) else ()
    return bool(lists) and all(
        isinstance(words, list) and all(isinstance(word, str) for word in words) for words in lists
    )


def _figures(entry: dict[str, Any]) -> dict[str, str]:
    figures = {name.replace("_", " "): entry[name] for name in entry if name not in GROUPS}
    for path, label in DETAILS.items():
        nested = entry
        for key in path:
            nested = nested.get(key, {})
        figures |= {label.format(name.replace("_", " ")): value for name, value in nested.items()}
    for key, label in GROUPS.items():
        figure = entry.get(key)  # a plugin's evaluator may have a plain number of that name
        figures[label] = figure.get("accuracy") if isinstance(figure, dict) else figure
    return {
        name: f"{value:.2f}" if isinstance(value, float) else f"{value:,}"
        for name, value in figures.items()
        if isinstance(value, int | float)
    }
