"""What a search gives an estimator: guessed columns, directions to ignore, and a start."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from vsa.discovery.families import CUES
from vsa.discovery.search import Search
from vsa.discovery.shortcut import Shortcut
from vsa.discovery.view import View

MOST_COLUMNS = 3
ROWS_AT_ONCE = 4096


def treatable(found: Search, allowed: Sequence[str]) -> list[Shortcut]:
    """The strongest of those that the user does not allow, and that features can show.

    A measure in which classes differ by nature, such as brightness, counts only if it is alone.
    """
    shown = [
        shortcut
        for shortcut in found.shortcuts
        if shortcut.family not in allowed
        and (shortcut.family not in CUES or CUES[shortcut.family].is_in_pixels)
    ]
    surer = [s for s in shown if not s.guess.may_be_the_class or s.guess.precedence >= 1]
    return (surer or shown)[:MOST_COLUMNS]


def guessed_columns(shortcuts: Sequence[Shortcut], view: View) -> np.ndarray:
    """(N, shortcuts) the words to train against, for all the objects of `view`."""
    columns, [concepts] = (
        np.empty((len(view), len(shortcuts)), np.int64),
        view.table.concepts.values(),
    )
    for start in range(0, len(view), ROWS_AT_ONCE):
        part = view.part(rows := slice(start, start + ROWS_AT_ONCE))
        for k, shortcut in enumerate(shortcuts):
            codes = shortcut.codes_of(concepts)[view.table.codes[part.rows, 0]]
            columns[rows, k] = shortcut.groups(shortcut.guess.evidence(part), codes)
    return columns


def shifts(shortcuts: Sequence[Shortcut], view: View) -> np.ndarray:
    """(m, F) how the features of the searched objects move with their words, within a class.

    Where captions gave the words, how well each fits varies even without any counterexample.
    """
    features = view.features.astype(np.float32)
    rows = [features[:0]]
    for shortcut in shortcuts:
        kept = shortcut.plain(shortcut.evidence)[:, shortcut.common]
        causes = [np.eye(kept.shape[1])[kept.argmax(1)] * kept.shape[1] ** 0.5]
        if shortcut.guess.handicaps is not None:
            leads = kept - kept.mean(1, keepdims=True)
            causes.append(leads / leads.std().clip(1e-9))
        classes = np.eye(len(shortcut.names))[shortcut.classes.codes]
        for cause in causes:
            within = cause - classes @ np.linalg.lstsq(classes, cause)[0]
            if abs(within).max() > 1e-6:
                rows.append((np.linalg.pinv(within, 1e-4) @ features).astype(np.float32))
    return np.vstack(rows)
