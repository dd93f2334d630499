import base64
import json
import re

import numpy as np
from markdown_it import MarkdownIt

from vsa.cli import main
from vsa.evaluation.statistics import summarize
from vsa.report import study_charts
from vsa.report.study import study_markdown
from vsa.report.study_charts import find_sweep

SWEEP = {
    "without": {"ALPHA": 0.01, "SCORERS": ["a"]},
    **{f"at {alpha}": {"ALPHA": alpha, "SCORERS": ["a", "b"]} for alpha in (0.1, 0.001, 0.01)},
}


def summary_of(variants, values=(1.0, 3.0)):
    cells = [
        {"variant": name, "dataset": "d", "metric": "m", "values": values, **summarize(values)}
        for name in variants
    ]
    empty = {"tests": [], "runs": [], "warnings": []}
    return {
        "format_version": 1,
        "title": "t",
        "seeds": [0, 1],
        "confidence": 0.95,
        "variants": variants,
        "cells": cells,
    } | empty


def test_a_sweep_leaves_out_the_variant_that_differs_otherwise():
    assert find_sweep(SWEEP) == ("ALPHA", {"at 0.1": 0.1, "at 0.001": 0.001, "at 0.01": 0.01})
    assert find_sweep({name: SWEEP[name] for name in list(SWEEP)[:3]}) == ("", {})


def test_the_command_draws_a_sweep_from_study_json_alone(tmp_path):
    (tmp_path / "study.json").write_text(json.dumps(summary_of(SWEEP)))
    assert main(["report", str(tmp_path)]) == 0
    (chart,) = re.findall(r'base64,([^"]*)', (tmp_path / "report.html").read_text("utf-8"))
    labels = re.findall(r">([^<]*)</text>", base64.b64decode(chart).decode())
    assert {"ALPHA", "0.001", "0.01", "0.1", "without"} <= set(labels)


def test_a_sweep_from_zero_over_decades_keeps_its_points_apart(monkeypatch):
    monkeypatch.setattr(study_charts, "Picture", lambda figure, caption: figure)
    alphas = [0, 0.0001, 0.001, 0.01, 0.1]
    (figure,) = study_charts.study_charts(summary_of({str(a): {"ALPHA": a} for a in alphas}))
    gaps = np.diff(figure.axes[0].xaxis.get_transform().transform(np.array(alphas)))
    assert gaps.max() < 1.5 * gaps.min()


def test_a_cell_that_lacks_seeds_says_so():
    assert "| a | 1.00 (n = 1) |" in study_markdown(summary_of({"a": {}}, [1.0]))


def test_names_survive_a_markdown_renderer():
    names = ["a|b", "<b>x</b>", "[a](b)", "*a*", "_a_", "a_b_c", "`a`", "&amp;", "a\\"]
    markdown = study_markdown(summary_of({name: {} for name in names}))
    tokens = MarkdownIt().enable("table").parse(markdown)
    spans = [token.children for token in tokens if token.type == "inline"]
    plain = {span[0].content for span in spans if len(span) == 1 and span[0].type == "text"}
    assert set(names) <= plain
