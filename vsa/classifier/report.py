"""A classifier's sections of a run's report."""

from vsa.classifier.shortcuts import describe_guidance
from vsa.concepts.report.audit import audit
from vsa.estimators import describe_choices
from vsa.report import Run, Section, Table
from vsa.report.blocks import Block
from vsa.report.page import arrange


def classifier_sections(run: Run) -> list[Section]:
    return arrange(run, {"Method": _method, "Bias audit": audit}, [], {"Confidence": _confidence})


def _method(run: Run) -> list[Block]:
    estimator, backbone = run.results["estimator"], run.results["backbone"]
    commit = f" at commit {backbone['commit']}" if backbone["commit"] else ""
    source = f"The estimator {estimator['name']} reads the features of {backbone['name']}{commit}."
    return [source, *describe_guidance(run.results), *describe_choices(estimator["choices"])]


def _confidence(run: Run) -> list[Block]:
    rows = [
        [name, part, attribute, f"{error:.3f}"]
        for name, entry in run.results["datasets"].items()
        for part, errors in entry.get("calibration_error", {}).items()
        for attribute, error in errors.items()
    ]
    text = (
        "The calibration error is how far the stated confidence is from the share that is right, "
        "on average. It runs from 0 to 1, and a few hundred objects show 0.03 by chance alone."
    )
    header = ["Test set", "Combinations", "Attribute", "Calibration error"]
    return [text, Table(header, rows)] if rows else []
