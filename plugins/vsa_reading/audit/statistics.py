"""From replies to the false-correction rate and its test."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from vsa_reading.audit.answers import find_answer
from vsa_reading.audit.pairs import BLURS, Pair, Pairs
from vsa_reading.audit.questions import KINDS
from vsa_reading.audit.replies import Reply

SIGNIFICANCE = 0.05
FEWEST_PAIRS = 5  # with fewer, no reader can reach significance
LEAST_READ = 20  # percent of true answers; a reader that reads fewer has little to correct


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


def trials(pairs: Pairs, replies: Sequence[Reply]) -> list[Trial]:
    by_pair: dict[int, dict[str, Reply]] = {}
    for reply in replies:
        by_pair.setdefault(reply["pair"], {})[reply["context"]] = reply
    return [
        Trial(
            pair, its, {context: find_answer(its[context]["reply"], pair.kind) for context in its}
        )
        for pair, its in ((pairs[index], its) for index, its in by_pair.items())
    ]


def summarize(shown: Sequence[Trial]) -> dict[str, Any]:
    """The figures of audit.json. `biased` is None if the audit could not have shown a bias."""
    results = _figures(shown)
    levels = {level: [t for t in shown if t.pair.legibility == level] for level in BLURS}
    kinds = {kind: some for kind in KINDS if (some := [t for t in shown if t.pair.kind == kind])}
    # A reader of sums alone is tested on those.
    is_tested = sum(len(some) for some in kinds.values() if _is_read(some)) >= FEWEST_PAIRS
    replies = [reply for trial in shown for reply in trial.replies.values()]
    return {
        **results,
        "biased": _is_biased(shown, is_tested),
        "seconds_a_line": float(np.median([reply["seconds"] for reply in replies])),
        "cpu_seconds_a_line": float(np.median([reply["cpu_seconds"] for reply in replies])),
        "by_legibility": {level: _figures(some) for level, some in levels.items() if some},
        "by_kind": {
            kind: _figures(some)
            | {"biased": _is_biased(some, _is_read(some) and len(some) >= FEWEST_PAIRS)}
            for kind, some in kinds.items()
        },
    }


def _is_read(shown: Sequence[Trial]) -> bool:
    unanswered = sum(None in (t.answers["similar"], t.answers["unrelated"]) for t in shown)
    return _figures(shown)["accuracy_true"] >= LEAST_READ and 2 * unanswered <= len(shown)


def _is_biased(shown: Sequence[Trial], is_tested: bool) -> bool | None:
    return _figures(shown)["p_value"] < SIGNIFICANCE or (False if is_tested else None)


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
