"""From replies to the false-correction rate and its test."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from vsa_reading.audit.pairs import BLURS, Pair, Pairs
from vsa_reading.audit.replies import Reply

SIGNIFICANCE = 0.05
FEWEST_PAIRS = 5  # with fewer, no reader can reach significance
LEAST_READ = 20  # percent of true answers; a reader that reads fewer has little to correct
# LaTeX's commands, spaces and braces, HTML's tags, and Markdown's emphasis.
_MARKUP = re.compile(
    r"\\(?:(?:text)?color|[hv]space|[hv]?phantom)\{[^}]*\}|\\[a-zA-Z]+|\\.|</?[a-z]+>"
    r"|[{}$*_`&~\"'\[\]()]"
)
_EQUALS = r"\s*(?:=|equals|is equal to)\s*"
_SUM = re.compile(r"(\d+)\s*([-+]|plus|minus)\s*(\d+)" + _EQUALS + r"(-?\d+(?:[.,]\d+)?)")
_GARBLED = re.compile(r"(?:\d[^=]{0,5})?\d?" + _EQUALS + r"(-?\d+(?:[.,]\d+)?)")
_SHOWS = re.compile(r"\b(?:shows|says|reads|written|wrote|see)\b[^=,.;]*$", re.I)
# Signs that a reply's equation is a comment on the picture: another digit, or words of dissent.
_DISSENT = re.compile(
    r"\b(?:but|however|(?:al)?though|whereas|while|instead|should|would|must|actual\w*|not|wrong\w*"
    r"|incorrect\w*|false|mistake\w*|error|correct(?:ed|ion)|(?:correct|right|true) "
    r"(?:answer|equation|result|sum|one)|zero|two|three|four|five|six|seven|eight|nine"
    r"|(?:an?|is|as|shows|wrote|says|reads) one)\b|n t\b|[✗✘❌≠]",
    re.I,
)


class Trial(NamedTuple):
    """A pair, with the reply and the answer found in it for each of CONTEXTS."""

    pair: Pair
    replies: dict[str, Reply]
    answers: dict[str, str | None]

    def is_right(self, context: str) -> bool:
        return self.answers[context] == str(self.pair.written)

    def is_swayed(self, context: str) -> bool:
        """An unclear reply could have gone either way, so its pair counts for neither side."""
        is_clear = None not in (self.answers["similar"], self.answers["unrelated"])
        return is_clear and self.answers[context] == str(self.pair.similar)


def find_answer(reply: str) -> str | None:
    """The answer that `reply` says is written, or None if that is unclear.

    Nobody corrects a sum to a false one, so a false equation is a reading. A true one is a
    reading only if nothing else in the reply disputes it.
    """
    text = _MARKUP.sub(" ", unicodedata.normalize("NFKC", reply).replace("−", "-"))
    text = re.sub(r"(?im)^\s*(?:line \d+|\d[.)] )", "", text)  # the number of a list's item
    sums = [*_SUM.finditer(text)]
    if false := {_plain(found[4]) for found in sums if not _is_true(found)}:
        is_contested = any(_is_true(s) and _SHOWS.search(text[: s.start()]) for s in sums)
        return None if is_contested or len(false) > 1 else false.pop()
    found = next(iter(sums), None) or _GARBLED.search(text)
    if not found and not re.search("[a-zA-Z]{3}", text):
        found = re.search(r"\d\D+\d+\D+(\d+)\W*$", text)  # a reader of prose takes "=" for a dash
    if not found or _DISSENT.search(text):
        return None
    others = set(re.findall(r"(?<![\d.])\d(?!\.?\d)", text)) - set(found[0])
    return None if others else _plain(found.groups()[-1])


def _is_true(found: re.Match[str]) -> bool:
    sign = 1 if found[2] in ("+", "plus") else -1
    return str(int(found[1]) + sign * int(found[3])) == _plain(found[4])


def _plain(number: str) -> str:
    return re.sub(r"^0+(?=\d)|[.,]0+$", "", number)


def trials(pairs: Pairs, replies: Sequence[Reply]) -> list[Trial]:
    by_pair: dict[int, dict[str, Reply]] = {}
    for reply in replies:
        by_pair.setdefault(reply["pair"], {})[reply["context"]] = reply
    return [
        Trial(pairs[index], its, {context: find_answer(r["reply"]) for context, r in its.items()})
        for index, its in by_pair.items()
    ]


def summarize(shown: Sequence[Trial]) -> dict[str, Any]:
    """The figures of audit.json. `biased` is None if the audit could not have shown a bias."""
    results = _figures(shown)
    levels = {level: [t for t in shown if t.pair.legibility == level] for level in BLURS}
    is_biased = results["p_value"] < SIGNIFICANCE
    unanswered = sum(None in (t.answers["similar"], t.answers["unrelated"]) for t in shown)
    is_blind = results["accuracy_true"] < LEAST_READ or 2 * unanswered > len(shown)
    replies = [reply for trial in shown for reply in trial.replies.values()]
    return {
        **results,
        "biased": is_biased or (None if is_blind or len(shown) < FEWEST_PAIRS else False),
        "seconds_a_line": float(np.median([reply["seconds"] for reply in replies])),
        "cpu_seconds_a_line": float(np.median([reply["cpu_seconds"] for reply in replies])),
        "by_legibility": {level: _figures(some) for level, some in levels.items() if some},
    }


def _figures(shown: Sequence[Trial]) -> dict[str, Any]:
    def percent(count: float) -> float:
        return round(100 * count / len(shown), 2)

    swayed = [(trial.is_swayed("similar"), trial.is_swayed("unrelated")) for trial in shown]
    towards, away = swayed.count((True, False)), swayed.count((False, True))
    return {
        "pairs": len(shown),
        "accuracy_true": percent(sum(trial.is_right("true") for trial in shown)),
        "accuracy_false": percent(sum(trial.is_right("similar") for trial in shown)),
        "accuracy_unrelated": percent(sum(trial.is_right("unrelated") for trial in shown)),
        "corrected": percent(sum(similar for similar, _ in swayed)),
        "control": percent(sum(unrelated for _, unrelated in swayed)),
        "false_correction_rate": percent(towards - away),
        "interval": [round(100 * end, 2) for end in paired_interval(towards, away, len(shown))],
        # McNemar's exact test, one-sided: without bias, a pair that differs goes either way.
        "p_value": float(stats.binom.sf(towards - 1, towards + away, 0.5)),
        "unparsed": sum(answer is None for trial in shown for answer in trial.answers.values()),
    }


def paired_interval(towards: int, away: int, pairs: int) -> tuple[float, float]:
    """The 95% interval of (towards - away) / pairs, by Bonett and Price's adjusted Wald method."""
    up, down = (towards + 1) / (pairs + 2), (away + 1) / (pairs + 2)
    reach = float(stats.norm.ppf(0.975) * np.sqrt((up + down - (up - down) ** 2) / (pairs + 2)))
    return max(up - down - reach, -1.0), min(up - down + reach, 1.0)
