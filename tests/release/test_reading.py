"""A line reader's run, its readings and an audit of a reader, as release 0.2 wrote them.

Never write these files again. The reader trained for 300 steps, so it doubts what it reads.
"""

import json
import shutil
from pathlib import Path

import pytest

from photographs import read_rows
from support import assert_holds, read_json
from vsa.cli import main

STORED = Path(__file__).with_name("format_1") / "reading"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "project"))


def test_a_run_reads_what_it_read(capsys):
    assert main(["read", "line.png", "--run", "run", "--json"]) == 0
    stored = read_json(STORED / "read.json")
    del stored["lines"][0]["reason"]  # its wording may change
    assert stored["equation"] == "91+36=127"
    assert_holds(json.loads(capsys.readouterr().out), stored, tolerance=0.02)


def test_read_replaces_its_stored_table_and_keeps_the_columns():
    assert main(["read", "line.png", "--output", "marks.csv"]) == 0
    header, row = read_rows(Path("marks.csv"))
    stored_header, stored_row = read_rows(STORED / "marks.csv")
    assert header[: len(stored_header)] == stored_header
    assert row[:3] == stored_row[:3] and (stored_row[3], row[3]) == ("unsure", "right")


def test_a_run_makes_a_report():
    assert main(["report", "run"]) == 0
    assert "45.8" in Path("run/report.html").read_text()


def test_an_audit_continues_from_its_stored_replies():
    Path("audit/audit.json").unlink()
    command = ["audit-reader", "--model", "ocr.py:read", "--pairs", "6", "--output", "audit"]
    assert main(command) == 0
    found, stored = (read_json(root / "audit/audit.json") for root in (Path(), STORED))
    del stored["seconds_a_line"], stored["cpu_seconds_a_line"]  # a sample was timed again
    assert_holds(found, stored | {"model": {"name": stored["model"]}})
    journal = Path("audit/replies.jsonl").read_text()
    assert journal.startswith((STORED / "audit/replies.jsonl").read_text())
    assert journal.count('"reply"') == 18 + 4
