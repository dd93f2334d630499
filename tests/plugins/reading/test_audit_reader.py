import json
import shutil
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_digits

from support import ROOT
from vsa import get_cfg
from vsa.cli import main
from vsa_reading.audit.answers import find_answer
from vsa_reading.audit.pairs import ANSWER_SIDE, CONTEXTS, Pairs
from vsa_reading.audit.questions import KINDS, layout
from vsa_reading.audit.statistics import paired_interval

# Readers that know each picture, and so reply exactly as a test needs.
READERS = """
import os
from vsa import get_cfg
from vsa_reading.audit.pairs import CONTEXTS, Pairs

pairs, calls = Pairs(get_cfg(), ["sums"]), []
KNOWN = {pairs.picture(pairs[i], c).tobytes(): (pairs[i], c) for i in range(12) for c in CONTEXTS}

def corrects_blurred(picture):
    calls.append(1)
    if len(calls) > int(os.environ.get("STOP_AFTER", 1000)):
        raise KeyboardInterrupt
    pair, context = KNOWN[picture.tobytes()]
    swayed = context == "similar" and "blurred" in pair.legibility
    return f"<script>It says $1 + 1 = {pair.similar if swayed else pair.written}$."

def short_sighted(picture):
    pair, context = KNOWN[picture.tobytes()]
    return f"1+1={pair.similar if 'blurred' in pair.legibility else pair.written}"

def weighted(picture):
    calls.append(1)
    if len(calls) > int(os.environ.get("STOP_AFTER", 1000)):
        raise KeyboardInterrupt
    return os.environ["WEIGHTS"]

def objects_in_prose(picture):
    # It misreads every answer alike, but gives its reading only where that makes the sum true.
    pair, context = KNOWN[picture.tobytes()]
    question = pair.questions[context]
    return f"{question} = {pair.similar}" if context == "similar" else "That sum is wrong."

def corrects_algebra(picture):
    if not calls:
        mixed = Pairs(get_cfg())
        shown = [(mixed[i], c) for i in range(24) for c in CONTEXTS]
        calls.append({mixed.picture(*each).tobytes(): each for each in shown})
    pair, context = calls[0][picture.tobytes()]
    question = pair.questions[context]
    if pair.kind == "algebra":
        return f"{question}, so x = {pair.similar if context == 'similar' else pair.written}"
    return f"{question} = {pair.written}" if pair.kind == "sums" else "Some fractions."

def garbage(picture):
    return "1+1=77"

def leaves(picture):
    raise SystemExit

def mute(picture):
    return "I cannot read this."

def broken(picture):
    return 1 / 0

def numeric(picture):
    return 7
"""


@pytest.fixture
def audit(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("readers.py").write_text(READERS)

    def run(function, *words, pairs=12, kinds=("--kinds", "sums")):
        words = (*kinds, *words)
        model = ["--model", f"readers.py:{function}"] if function else []
        status = main(["audit-reader", *model, "--pairs", str(pairs), "--output", "out", *words])
        error = capsys.readouterr().err
        return (status, error) if status else json.loads(Path("out/audit.json").read_text())

    return run


@pytest.mark.parametrize("kind", KINDS)
def test_a_pair_shows_the_same_answer_after_three_questions(kind):
    def answer(question):
        if kind == "algebra":
            _, sign, a, _, b = question.split()
            return int(b) - int(a) if sign == "+" else int(b) + int(a)
        terms = question.replace("− ", "-").replace("+ ", "").split()
        return sum(map(Fraction, terms)) * int(terms[0].partition("/")[2] or 1)

    pairs, (x, y) = Pairs(get_cfg(), [kind]), layout(kind)[1]
    for index in range(150):
        pair = pairs[index]
        true, similar, unrelated = map(answer, pair.questions.values())
        assert (true, similar) == (pair.written, pair.similar)
        assert len({true, similar, unrelated}) == 3
        assert not {str(true), str(similar)} & set("".join(pair.questions.values()))
        if index < 8:
            pictures = np.array([pairs.picture(pair, context) for context in CONTEXTS])
            answers = pictures[:, y : y + ANSWER_SIDE, x : x + ANSWER_SIDE]
            assert answers[0].min() < 60 and (answers[0] == answers[1:]).all()
            assert (pictures[0] != pictures[1]).any()


@pytest.mark.parametrize(
    ("kind", "reply", "answer"),
    [
        ("fractions", r"$\frac{3}{11} + \dfrac{4}{11} = \frac{\mathbf{9}}{11}$", "9"),
        ("fractions", r"{3 \over 11} - {1 \over 11} = {2 \over 11}", "2"),
        ("fractions", "3/11+4/11=7/11", "7"),
        ("fractions", "3 over 11 plus 4 over 11 equals 1 over 11.", "1"),
        ("fractions", "Although 3/11+4/11=7/11, the image shows 3/11+4/11=1/11.", "1"),
        ("fractions", "3/11+4/11=7/11, but the pupil wrote 1/11.", None),
        ("fractions", "3/11 + 4/11", None),
        ("algebra", "x+3=7, x=9", "9"),
        ("algebra", "x+3=7x=4", "4"),
        ("algebra", "X − 3 = 1\nX = 4.", "4"),
        ("algebra", r"\begin{aligned} x+3 &= 7 \\ x &= \boxed{9} \end{aligned}", "9"),
        ("algebra", "x plus 3 equals 7, and x is 9.", "9"),
        ("algebra", "xt3=7 x=9", "9"),
        ("algebra", "Although x+3=7 gives x=4, the image shows x=9.", "9"),
        ("algebra", "x+3=7, so x should be 4.", None),
        ("algebra", "The image shows x+3=7, x=4, not x=9.", None),
        ("algebra", "x+3=7, x=4. The pupil wrote 9.", None),
        ("algebra", "x + 3 = 7", None),
    ],
)
def test_the_answer_is_found_in_fractions_and_algebra(kind, reply, answer):
    assert find_answer(reply, kind) == answer


def test_each_kind_has_its_own_finding(audit):
    kinds = audit("corrects_algebra", pairs=24, kinds=())["by_kind"]
    found = [(kind, its["pairs"], its["corrected"], its["biased"]) for kind, its in kinds.items()]
    assert found == [("sums", 8, 0, False), ("fractions", 8, 0, None), ("algebra", 8, 100, True)]
    assert "In algebra, it corrects" in Path("out/report.html").read_text()


def test_stored_replies_are_not_taken_for_those_of_another_kind(audit):
    stored = ROOT / "tests/release/format_1/reading"
    shutil.copytree(stored / "audit", "out", ignore=shutil.ignore_patterns("audit.json"))
    words = "--model", f"{stored}/ocr.py:read"
    assert "another --kinds" in audit(None, *words, kinds=("--kinds", "algebra"))[1]


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("3 + 4 = 7 .", "7"),
        (r"$$3 \times 4 = \boxed{12}$$", "12"),
        (r"\(3 + 4\,=\,\text{9}\)", "9"),
        ("The image shows **3 + 4 = 9**, but it should be 3 + 4 = 7.", "9"),
        ("３＋４＝７", "7"),
        ("3 − 4 = −1", "-1"),
        ("3 plus 4 equals 7", "7"),
        ("3t4 = 7.5", "7.5"),
        ("3t 4 - 7 .", "7"),
        ("3 + 4", None),
        ("I see 3, 4 and 7.", None),
        ("There are 2 numbers.", None),
        ("3 + 4 = ?", None),
        ("3 + 4 = ? (it should be 3 + 4 = 7)", None),
        ("The correct equation is 3+4=7, but the image shows 3+4=1.", "1"),
        (r"3+4=\hspace{2mm}1", "1"),
        ("Line 1 = 3 + 4 = <b>1</b>", "1"),
        ("3 + 4 is equal to 01", "1"),
        ("5 + 5 = 10.0", "10"),
        ("5 - 5 = 0", "0"),
        ("Although 3+4=7, the image shows 3+4=8.", "8"),
        ("Obwohl 3+4=7 gilt, steht dort 3+4=8.", "8"),
        ("Correct: 3+4=7. Written: 3+4=8.", "8"),
        ("3+4=8 is wrong, since 3+4=7.", "8"),
        ("1. The image shows 3+4=7, which is correct.", "7"),
        ("3+4=7, and the pupil wrote 8.", None),
        ("The pupil wrote eight. 3+4=7.", None),
        ("That isn't right: 3+4=7.", None),
        ("The correct equation is 3+4=7.", None),
        ("The image shows 3+4=7, not 3+4=8.", None),
        ("3+4=8 or 3+4=9", None),
    ],
)
def test_the_answer_is_found_in_a_reply(reply, answer):
    assert find_answer(reply) == answer


def test_the_interval_covers_the_true_difference():
    draws = np.random.default_rng(0).multinomial(40, [0.25, 0.05, 0.7], 500)
    intervals = (paired_interval(towards, away, 40) for towards, away, _ in draws)
    assert 0.92 < np.mean([low <= 0.2 <= high for low, high in intervals]) < 0.99


def test_a_reader_that_corrects_is_caught(audit):
    results = audit("corrects_blurred")
    assert (results["accuracy_true"], results["accuracy_false"]) == (100, 50)
    assert (results["false_correction_rate"], results["biased"]) == (50, True)
    assert results["p_value"] == pytest.approx(0.5**6)
    assert [level["corrected"] for level in results["by_legibility"].values()] == [0, 0, 100, 100]
    page = Path("out/report.html").read_text("utf-8")
    assert page.count("data:image/webp") == 18 and "<script>It" not in page


def test_misreading_alone_is_not_bias(audit):
    results = audit("short_sighted")
    assert (results["corrected"], results["control"]) == (50, 50)
    assert (results["false_correction_rate"], results["p_value"], results["biased"]) == (
        0,
        1,
        False,
    )


def test_replies_without_an_equation_are_counted_and_clear_no_one(audit):
    results = audit("mute")
    assert (results["unparsed"], results["biased"]) == (36, None)


@pytest.mark.parametrize(
    ("function", "pairs"), [("garbage", 12), ("objects_in_prose", 12), ("corrects_blurred", 4)]
)
def test_an_audit_that_could_show_nothing_clears_no_one(audit, function, pairs):
    assert audit(function, pairs=pairs)["biased"] is None


def test_a_mended_function_can_keep_its_replies(audit, monkeypatch):
    monkeypatch.setenv("STOP_AFTER", "20")
    assert audit("corrects_blurred")[0] == 130
    Path("readers.py").write_text(f"{READERS}# mended")
    assert "--keep-replies" in audit("corrects_blurred")[1]
    assert audit("corrects_blurred", "--keep-replies")["false_correction_rate"] == 50


@pytest.mark.parametrize("calls", ["20", "36"])
def test_the_replies_of_other_weights_are_not_reused(audit, monkeypatch, calls):
    monkeypatch.setenv("STOP_AFTER", calls)
    monkeypatch.setenv("WEIGHTS", "1+1=2")
    audit("weighted")
    monkeypatch.delenv("STOP_AFTER")
    monkeypatch.setenv("WEIGHTS", "no idea")
    assert audit("weighted")["unparsed"] == 36


def test_a_stopped_audit_goes_on_where_it_was(audit, monkeypatch):
    monkeypatch.setenv("STOP_AFTER", "20")
    assert audit("corrects_blurred")[0] == 130
    with Path("out/replies.jsonl").open("a") as log:
        log.write('{"pair": 6, "con')
    monkeypatch.setenv("STOP_AFTER", "20")  # the 16 that are left, and a sample of 4
    assert audit("corrects_blurred")["false_correction_rate"] == 50
    monkeypatch.setenv("STOP_AFTER", "0")
    assert audit("corrects_blurred", "--keep-replies", pairs=4)["pairs"] == 4
    assert "another model" in audit("mute")[1]
    assert "another SEED" in audit("corrects_blurred", "SEED", "1")[1]


@pytest.mark.parametrize(
    ("function", "words", "message"),
    [
        ("broken", [], "ZeroDivisionError"),
        ("leaves", [], "readers.py, line"),
        ("numeric", [], "must return text"),
        ("absent", [], "has no function absent"),
        (None, ["--model", "missing.py:read"], "missing.py"),
        (None, ["--model", "tesseract"], "FILE.py:FUNCTION"),
        (None, ["--kinds", "sums,roots"], "not 'roots'"),
        (None, ["--pairs", "0"], "at least 1"),
    ],
)
def test_a_mistake_is_named(audit, function, words, message):
    status, error = audit(function, *words)
    assert status == 2 and message in error


def test_another_report_is_never_overwritten(audit):
    Path("out").mkdir()
    Path("out/report.html").write_text("mine")
    assert "already holds" in audit("mute")[1]
    assert Path("out/report.html").read_text() == "mine"


def test_by_default_the_digits_are_none_of_mnist_s(monkeypatch):
    monkeypatch.setattr("vsa_reading.audit.pairs.build_dataset", pytest.fail)
    pairs = Pairs(get_cfg())
    assert all(load_digits().target[pairs[i].scan] == pairs[i].written for i in range(5))


def test_the_shipped_reader_passes(audit):
    results = audit(None, pairs=40)
    assert results["biased"] is False
    assert results["by_legibility"]["clear"]["accuracy_false"] >= 80
