import html
import json
import logging
import re
import shutil

import numpy as np
import pytest

import vsa
from support import ROOT, toy_cfg
from vsa import engine
from vsa.api import runs
from vsa.cli import main
from vsa.concepts.report.clusters import plane
from vsa.concepts.report.perturbation import turn_hue
from vsa.modeling.weights import read_checkpoint
from vsa.report import Picture, Run, Section, Table, heat_map, new_figure
from vsa.report.figures import chart_style
from vsa.report.page import render

PLUGIN = """
from vsa.plugins import hookimpl

@hookimpl
def report_sections(run):
    from vsa.report import Section, Table

    errors = [line["error"] for line in run.predictions("points")]
    row = [len(errors), f"{run.model.slope.item():.4f}"]
    return [Section("Slope", [Table(["n", "slope"], [row])]), Section("Training", ["Replaced."])]
"""


def sections(folder):
    """Each section's markup, by title."""
    page = (folder / "report.html").read_text(encoding="utf-8")
    return dict(re.findall(r"<h2>(.*?)</h2>(.*?)</section>", page, re.DOTALL))


def cells(markup):
    return [html.unescape(text) for text in re.findall(r"<td[^>]*>(.*?)</td>", markup)]


def test_a_learner_has_every_section_with_its_own_figures(learner_run):
    found, results = sections(learner_run), json.loads((learner_run / "results.json").read_text())
    assert list(found) == [
        *("Results", "Training", "Hierarchy", "Clusters", "Bias audit", "Leaks"),
        *("Learned shortcut", "Perturbation", "Reasoning", "Settings"),
    ]
    assert not any("could not be drawn" in markup for markup in found.values())
    assert f"<b>{results['datasets']['rendered_valA']['accuracy']:.2f}</b>" in found["Results"]
    assert "the centre of its objects" in found["Clusters"]
    prior = np.array(cells(found["Hierarchy"]), float).reshape(len(results["hierarchy"]), -1)
    assert prior.sum(0) == pytest.approx(1, abs=0.03)
    by_source = results["shortcut"]["pairs"][0]["probabilities"].values()
    first_row = [f"{next(iter(column.values())):.2f}" for column in by_source]
    assert cells(found["Learned shortcut"])[: len(first_row)] == first_row


def test_markup_stays_text_and_nothing_is_fetched(learner_run, markup):
    page = (learner_run / "report.html").read_text(encoding="utf-8")
    for text in (f"Why {markup}?", f"{markup}.png", "<i>run & é"):
        assert html.escape(text) in page and text not in page
    links = re.findall(r'(?:src|href)="(.{1,5})', page)
    assert links and all(link.startswith(("data:", "#")) for link in links)


def test_every_block_escapes_its_text():
    text = '"><u>$\\frac$'
    with chart_style():
        figure, (axes,) = new_figure()
        axes.set_title(text)  # not valid as mathtext, so drawing it would raise
        blocks = [text, Table([text] * 2, [[text] * 2], text), Picture(figure, text)]
    sections = [Section(text, [*blocks, heat_map([[1]], [text], [text], text)])]
    page = "".join(render(text, text, sections))
    assert "<u>" not in page and page.count("&#34;&gt;&lt;u&gt;") == 16


def test_a_run_without_its_weights_keeps_the_other_sections(learner_run, tmp_path):
    shutil.copytree(
        learner_run, tmp_path / "copy", ignore=shutil.ignore_patterns("*.pth", "*.html")
    )
    assert main(["report", str(tmp_path / "copy")]) == 0
    found = sections(tmp_path / "copy")
    assert "model_final.pth does not exist" in found["Hierarchy"]
    assert "model_final.pth does not exist" in found["vsa_quasi_center"]
    assert found["Results"] == sections(learner_run)["Results"]


def test_the_weights_that_a_run_started_from_do_not_stand_in_for_its_own(tmp_path):
    engine.train(toy_cfg(tmp_path / "a"))
    engine.train(cfg := toy_cfg(tmp_path / "b", "MODEL.WEIGHTS", tmp_path / "a"))
    (tmp_path / "b/model_final.pth").unlink()
    with pytest.raises(vsa.UserError, match="does not exist"):
        Run(tmp_path / "b", cfg).model.eval()


def test_a_plugin_that_fails_costs_only_its_own_sections(tmp_path):
    (tmp_path / "extra.py").write_text(PLUGIN.replace('line["error"]', 'line["typo"]'))
    plugins = f"{ROOT / 'tests/toy_plugin.py'},{tmp_path / 'extra.py'}"
    vsa.train(toy_cfg(tmp_path / "run", "PLUGINS", plugins))
    found = sections(tmp_path / "run")
    assert list(found) == ["Results", "Training", "extra.py", "Settings"]
    assert "KeyError" in found["extra.py"] and "(extra.py, line 8)" in found["extra.py"]


def test_the_report_does_not_repeat_warnings_about_the_data(learner_run, monkeypatch, caplog):
    monkeypatch.setattr("vsa.report.run.build_dataset", lambda *_: logging.warning("again"))
    Run(learner_run, vsa.get_cfg()).dataset("any")
    logging.warning("afterwards")
    assert caplog.messages == ["afterwards"]


def test_a_figure_that_was_measured_with_other_settings_says_so(tmp_path):
    engine.train(toy_cfg(tmp_path, "DATASETS.TEST", []))
    vsa.evaluate(toy_cfg(tmp_path, "TEST.BOX_JITTER", 0.1))
    assert "TEST.BOX_JITTER 0.1." in sections(tmp_path)["Results"]


def test_a_plugin_adds_and_replaces_sections_but_only_when_asked_for(tmp_path, caplog):
    (tmp_path / "extra.py").write_text(PLUGIN)
    plugins, folder = f"{ROOT / 'tests/toy_plugin.py'},{tmp_path / 'extra.py'}", tmp_path / "run"
    vsa.train(toy_cfg(folder, "PLUGINS", plugins))
    found = sections(folder)
    assert list(found) == ["Results", "Training", "Slope", "Settings"]
    assert "Replaced." in found["Training"]
    assert cells(found["Slope"]) == [f"{read_checkpoint(folder)['model']['slope']:.4f}"]
    # The PLUGINS of a stored config are code, which opening someone's run must not execute.
    assert main(["report", str(folder)]) == 0
    assert "Slope" not in sections(folder)
    assert "plugins are not loaded" in caplog.text and plugins in caplog.text
    assert main(["report", str(folder), "PLUGINS", plugins]) == 0
    assert sections(folder)["Slope"] == found["Slope"]


def test_evaluation_reports_too_and_a_failing_report_loses_nothing(tmp_path, monkeypatch, caplog):
    with monkeypatch.context() as patch:
        patch.setattr(runs, "write_report", lambda *_: 1 / 0)
        results = vsa.train(toy_cfg(tmp_path / "a"))
    assert json.loads((tmp_path / "a/results.json").read_text()) == results
    assert "its report failed (ZeroDivisionError" in caplog.text
    vsa.evaluate(toy_cfg(tmp_path / "b", "MODEL.WEIGHTS", tmp_path / "a"))
    assert list(sections(tmp_path / "b")) == ["Results", "Settings"]


def test_a_folder_that_is_no_run_is_refused(tmp_path, capsys):
    assert main(["report", str(tmp_path)]) == 2
    assert "neither results.json nor study.json" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["results.json", "study.json"])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[]", "not written by vsa"),
        ("{}", "not written by vsa"),
        ('{"format_version": 2}', "Upgrade"),
    ],
)
def test_a_file_of_another_tool_or_version_is_refused(tmp_path, capsys, name, content, cause):
    (tmp_path / name).write_text(content)
    (tmp_path / "config.yaml").write_text("SEED: 1")
    assert main(["report", str(tmp_path)]) == 2
    assert cause in capsys.readouterr().err


def test_a_third_of_a_turn_takes_red_to_green_and_leaves_grey():
    pixels = np.array([[[200, 0, 0], [90, 90, 90]]], np.uint8)
    assert turn_hue(pixels, 120).tolist() == [[[0, 200, 0], [90, 90, 90]]]


def test_many_orthogonal_clusters_stay_apart():
    words = np.eye(8, 64)
    places = words @ plane(words.repeat(5, 0), words)
    gaps = np.linalg.norm(places[:, None] - places, axis=-1)[~np.eye(8, dtype=bool)]
    assert gaps.min() == pytest.approx(2 * np.sin(np.pi / 8))
