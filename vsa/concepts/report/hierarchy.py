"""A concept learner's hierarchy and its bias audit."""

from __future__ import annotations

import numpy as np

from vsa.concepts.learner import ConceptLearner
from vsa.evaluation.audit import BIASED_FROM
from vsa.report.blocks import Block, Table, heat_map
from vsa.report.overview import side_by_side
from vsa.report.run import Run


def learner(run: Run) -> ConceptLearner:
    assert isinstance(run.model, ConceptLearner)
    return run.model


def hierarchy(run: Run) -> list[Block]:
    space = learner(run).space
    words = [word for group in space.hierarchy().values() for word in group]
    prior = space.log_prior().exp().cpu().numpy()[:, _positions(run, words)]
    return [
        "The prior b: how likely each word is to belong to each superordinate. It is learned from "
        "questions and answers, and each word goes to the superordinate that it favours.",
        heat_map(prior, space.vocabulary.attributes, words),
    ]


def audit(run: Run) -> list[Block]:
    entries = run.results["datasets"]  # a plugin's evaluator need not audit
    audits = {name: entry["audit"] for name, entry in entries.items() if "audit" in entry}
    if not audits:
        return []
    pairs = next(iter(audits.values()))["dependence"]  # of the training data, so all agree
    rows = [
        [" and ".join(pair["attributes"]), pair["cramers_v"], "yes" if pair["biased"] else "no"]
        for pair in pairs
    ]
    blocks: list[Block] = [
        "What the training data ties together, by the model's own judgements and without labels. "
        f"A pair is biased if Cramér's V reaches {BIASED_FROM} or a combination never occurs.",
        Table(["Superordinates", "Cramér's V", "Biased"], rows, "Dependence in training"),
    ]
    biased = [pair["attributes"] for pair in pairs if pair["biased"]]
    blocks += [_counts(run, *attributes) for attributes in biased]
    labelled = {name: entry for name, entry in audits.items() if entry.get("by_attribute")}
    if labelled:
        by_attribute = {name: entry["by_attribute"] for name, entry in labelled.items()}
        blocks += [
            "The objects of the test sets, judged against their labels. Good answers to "
            "questions can hide one attribute that is mostly wrong.",
            side_by_side(by_attribute, "Accuracy on objects"),
        ]
        tables = [
            _accuracies(run, name, attributes)
            for attributes in biased
            for name, entry in labelled.items()
            if "/".join(sorted(attributes)) in entry["by_combination"]
        ]
        if tables:
            blocks += [
                "For each combination of a biased pair. Darker cells have more errors.",
                *tables,
            ]
    return blocks


def _positions(run: Run, words: list[str]) -> list[int]:
    return [learner(run).vocabulary.concepts.index(word) for word in words]


def _sides(run: Run, attributes: list[str]) -> list[list[str]]:
    """The words of two superordinates, the fewer first, which suits a wide page."""
    return sorted((run.results["hierarchy"][name] for name in attributes), key=len)


def _counts(run: Run, first: str, second: str) -> Table:
    rows, columns = _sides(run, [first, second])
    combinations = learner(run).combinations.cpu().numpy()
    counts = combinations[np.ix_(_positions(run, rows), _positions(run, columns))]
    caption = f"Sampled training objects, by {first} and {second}"
    return heat_map(counts, rows, columns, caption, counts / max(counts.max(), 1))


def _accuracies(run: Run, dataset: str, attributes: list[str]) -> Table:
    rows, columns = _sides(run, attributes)
    audited = run.results["datasets"][dataset]["audit"]["by_combination"]
    found = audited["/".join(sorted(attributes))]
    values = np.array(
        [[found.get(f"{a} {b}", found.get(f"{b} {a}", np.nan)) for b in columns] for a in rows]
    )
    caption = f"{dataset}: {' and '.join(attributes)} both right"
    return heat_map(values, rows, columns, caption, 1 - values / 100)
