"""Ways to guess each object's word in a family: from captions, measures, marks or clusters."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from vsa.discovery.families import (
    BORDER,
    CUES,
    FAULT_TIED_FROM,
    MARKS,
    NATURAL_TIED_FROM,
    OF_THE_OBJECT,
    OTHER,
    SUSPECTED,
    TIED_FROM,
    UNNAMED,
    Side,
)
from vsa.discovery.faults import EDGE_KINDS, FRAME_WITHIN, SMALL
from vsa.discovery.statistics import Classes, spread, tie_sizes
from vsa.discovery.view import View
from vsa.features import TextTower

# A class itself moves the logits of captions by up to about 5, as watches do that of a timestamp.
CONTRAST_FROM, SUSPECT_CONTRAST_FROM = 6.5, 3.0
RARE_HANDICAP = 3.0  # at most, in logits
TYPICAL_EVIDENCE = 8.0  # in logits, of an object that lies as far from a cut as most do
MOST_CUTS = 6
CUT_GAINS = 0.25  # a further cut must tell this share of what the first does
MARK_GAP, MARK_EDGES, MARK_Z, HALO = 0.4, 8, 5.0, 4.5  # see `_marks`
COMPONENTS = 12
PLACES = (
    *("top left", "top", "top right", "left", "centre", "right"),
    *("bottom left", "bottom", "bottom right"),
)


@dataclass(frozen=True)
class Guess:
    """A rule that gives any object one of a family's W words, and sees no label to do so."""

    family: str
    words: Sequence[str]
    evidence: Callable[[View], np.ndarray]  # (N, W) log odds
    tied_from: float = TIED_FROM
    contrast_from: float = 0.0
    tries: float = 1.0  # the number of rules that it was chosen from with the labels' help
    precedence: float = 1.0
    may_be_the_class: bool = False
    handicaps: np.ndarray | None = None  # (W,) which `evidence` includes, if it is from captions

    def __call__(self, view: View) -> np.ndarray:
        """(N,) positions in `words`."""
        return self.evidence(view).argmax(1)


class Scale(NamedTuple):
    """As a `Side`, of any `values`."""

    word: str
    values: Callable[[View], np.ndarray]
    floor: float = -np.inf
    span: float = 0.0


def guess_captions(
    view: View, tower: TextTower, family: str, captions: Mapping[str, Sequence[str]]
) -> Guess:
    """The word whose caption fits best. A word that few objects get must fit better."""
    texts = [text for each in captions.values() for text in each]
    starts = np.cumsum([0, *map(len, captions.values())])[:-1]

    def logits(view: View) -> np.ndarray:
        return np.maximum.reduceat(tower.logits(view.features, texts), starts, axis=1)

    own, prior = logits(view), np.zeros(len(captions))
    for _ in range(3):
        counts = np.bincount((own + prior).argmax(1), minlength=len(captions)) + 0.5
        prior = np.log(counts / counts.max()).clip(-RARE_HANDICAP)
    return Guess(
        family,
        [*captions],
        lambda view: logits(view) + prior,
        contrast_from=CONTRAST_FROM,
        precedence=1.05,  # red ink is better called red than tinted
        may_be_the_class=family in OF_THE_OBJECT,
        handicaps=prior,
    )


def guess_suspects(
    view: View, classes: Classes, tower: TextTower, suspects: Sequence[str]
) -> Guess:
    """The user's words need not exclude each other, so each is a scale of its own."""

    def lead(word: str, view: View) -> np.ndarray:
        logits = tower.logits(view.features, [f"a picture with {word}.", f"{word}.", "a picture."])
        return logits[:, :2].mean(1) - logits[:, 2]

    scales = [Scale(word, partial(lead, word), span=SUSPECT_CONTRAST_FROM) for word in suspects]
    return Guess(SUSPECTED, *_cut(view, classes, scales, TIED_FROM), tries=_tries(view, scales))


def guess_cues(view: View, classes: Classes) -> Iterator[Guess]:
    """One for each measured family."""

    def values(family: str, side: Side, view: View) -> np.ndarray:
        return side.sign * view.measure(family, side.measure)

    marks = [*_marks(view, classes)]
    for family, cue in CUES.items():
        if family not in (*view.cues, MARKS):
            continue
        sides = cue.sides
        if family == "file type":
            kinds = dict.fromkeys(name for each in view.cues[family] for name in each)
            sides = [Side(kind.partition("saved as ")[2], kind) for kind in kinds]
        scales = [Scale(side.word, partial(values, family, side), *side[3:]) for side in sides]
        scales += [scale for owner, scale in marks if owner == family]
        words, evidence = _cut(view, classes, scales, cue.tied_from)
        # A mark in the centre may be the outline of objects that are all posed alike.
        is_central = f"a mark at the {PLACES[4]}" in words
        yield Guess(
            family,
            words,
            evidence,
            cue.tied_from,
            tries=_tries(view, scales),
            precedence=0.95 if is_central else cue.precedence,
            may_be_the_class=cue.may_be_the_attribute or is_central,
        )


def guess_clusters(view: View, width: int, count: int) -> Iterator[Guess]:
    """Clusters of the first `width` features, the shallowest, which hold more look than meaning."""
    from sklearn.cluster import KMeans
    from sklearn.decomposition import PCA
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    def shallow(view: View) -> np.ndarray:
        return view.features[:, :width].astype(np.float32)

    if not np.ptp(shallow(view), axis=0).any():
        return
    reduction = PCA(min(COMPONENTS, width, len(view)), svd_solver="randomized", random_state=0)
    reduce = make_pipeline(StandardScaler(), reduction).fit(shallow(view))
    points = reduce.transform(shallow(view))

    def evidence(centres: np.ndarray, view: View) -> np.ndarray:
        return reduce.transform(shallow(view)) @ centres.T - (centres**2).sum(1) / 2

    distinct = len(np.unique(points.round(3), axis=0))
    for size in sorted({min(n, 12, distinct) for n in (2, count, 2 * count)} - {1}):
        centres = KMeans(size, n_init=3, random_state=0).fit(points).cluster_centers_
        lead = np.median(np.diff(np.sort(evidence(centres, view))[:, -2:]))
        yield Guess(
            UNNAMED,
            [f"look {number + 1}" for number in range(size)],
            lambda view, c=centres, k=TYPICAL_EVIDENCE / lead: k * evidence(c, view),  # type: ignore[misc]
            NATURAL_TIED_FROM,
            may_be_the_class=True,
        )


def _cut(
    view: View, classes: Classes, scales: Sequence[Scale], tied_from: float
) -> tuple[list[str], Callable[[View], np.ndarray]]:
    """Words and evidence from cutting, one after another, the scales that tell the classes best."""
    measured = [(scale, scale.values(view)) for scale in scales]
    measured = [(scale, each) for scale, each in measured if _span(each, classes) >= scale.span]
    scales, values = [m[0] for m in measured], [m[1] for m in measured]
    cuts: list[tuple[Scale, float, np.ndarray]] = []  # with how far objects lie above and below
    left, needed = np.arange(len(view)), 1e-6
    while scales and len(cuts) < MOST_CUTS and len(left) > 1:
        options = [
            _best_cut(each[left], classes.members[left], scale.floor)
            for scale, each in zip(scales, values, strict=True)
        ]
        # Of the scales that do about as well, the first is the most specific.
        most = max(gain for gain, _ in options)
        best = next(k for k, (gain, _) in enumerate(options) if gain >= 0.97 * most)
        offsets = values[best] - options[best][1]
        if most < needed:
            break
        # A word that is tied only among what earlier cuts have left would mislead.
        size = tie_sizes(classes.table((offsets > 0).astype(int), 2))[:, 1].max()
        if size < (min(tied_from, FAULT_TIED_FROM) if cuts else TIED_FROM):
            break
        needed = max(needed, CUT_GAINS * most)
        reaches = np.median(offsets[offsets > 0]), -np.median(offsets[offsets <= 0])
        cuts.append((scales[best], options[best][1], np.maximum(reaches, 1e-9)))
        left = left[offsets[left] <= 0]
    words = [*dict.fromkeys([OTHER, *(scale.word for scale, _, _ in cuts)])]

    def evidence(view: View) -> np.ndarray:
        odds = np.full((len(view), len(words)), -np.inf)
        odds[:, 0], is_left = 0, np.ones(len(view), bool)
        for scale, threshold, (above, below) in cuts:
            offsets, column = scale.values(view) - threshold, words.index(scale.word)
            lead = TYPICAL_EVIDENCE * offsets / np.where(offsets > 0, above, below)
            odds[:, column] = np.maximum(odds[:, column], np.where(is_left, lead, lead.clip(max=0)))
            is_left &= offsets <= 0
        return odds

    return words, evidence


def _best_cut(values: np.ndarray, members: np.ndarray, floor: float) -> tuple[float, float]:
    """The information that the best threshold gives about `members` (n, K), and that threshold."""
    order = np.argsort(-values, kind="stable")
    ordered, above, total = values[order], members[order].cumsum(0)[:-1], members.sum(0)
    gains = spread(total) - spread(above) - spread((total - above).clip(0))
    # Both sides tell the same, so the word goes to the smaller.
    gains *= (1 - 0.1 * (above.sum(1) > total.sum() * 0.6)) * (ordered[:-1] >= floor)
    gains *= ordered[:-1] > ordered[1:]
    at = int(gains.argmax())
    return float(gains[at]), float(ordered[at : at + 2].mean())


def _span(values: np.ndarray, classes: Classes) -> float:
    return np.ptp([np.median(values[classes.codes == c]) for c in np.unique(classes.codes)])


def _tries(view: View, scales: Sequence[Scale]) -> float:
    return float(max(len(scales) * len(view), 1))


def _share_of(mark: np.ndarray, view: View) -> np.ndarray:
    used = np.flatnonzero(mark)
    found = np.unpackbits(view.edges[:, used] & mark[used], axis=1)
    return found.sum(1) / np.unpackbits(mark).sum()


def _marks(view: View, classes: Classes) -> Iterator[tuple[str, Scale]]:
    """For each class that has a mark, its family, and how much of it an object shows.

    A mark is a set of edges that much of a class has in exactly one place, and few others do. Each
    must be commoner in the class by `MARK_GAP` and by `MARK_Z` standard errors. The outline of
    objects that are posed alike recurs too, but only roughly, so many weaker edges surround it.
    """
    members, counts = classes.members.astype(np.float32), np.zeros(1)
    for start in range(0, len(view), 256):
        part = slice(start, start + 256)
        counts = counts + members[part].T @ np.unpackbits(view.edges[part], axis=1)
    counts, sizes = np.reshape(counts, (-1, EDGE_KINDS, SMALL, SMALL)), members.sum(0)
    total = counts.sum(0)
    for own, size in zip(counts, sizes, strict=True):
        rest, pooled = sizes.sum() - size, total / sizes.sum()
        # Where other classes have a flat patch, any texture of this one would pass for a mark.
        others = (total - own) / rest
        gaps = own / size - np.maximum(others, others.mean((1, 2), keepdims=True))
        errors = np.sqrt((pooled * (1 - pooled)).clip(0.05) * (1 / size + 1 / rest))
        mark = gaps >= np.maximum(MARK_GAP, MARK_Z * errors)
        weak = gaps >= np.maximum(MARK_GAP / 2, 3 * errors)
        if mark.sum() >= max(MARK_EDGES, weak.sum() / HALO):
            family, word = _name_mark(np.argwhere(mark)[:, 1:] / SMALL)
            yield family, Scale(word, partial(_share_of, np.packbits(mark)), 0.3)


def _name_mark(places: np.ndarray) -> tuple[str, str]:
    """The family and the word for edges at `places` (n, 2), as shares of the height and width."""
    if places.std(0).min() > 0.22:
        is_outer = abs(places - 0.5).max(1) > 0.5 - FRAME_WITHIN
        return (BORDER, "a frame") if is_outer.mean() > 0.9 else (MARKS, "marks all over")
    row, column = (places.mean(0) * 3).astype(int)
    return MARKS, f"a mark at the {PLACES[3 * row + column]}"
