"""The search: every family is tried, and then the causes are told from their echoes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.special import bdtrc

from vsa.config import CfgNode, require
from vsa.data import LabelTable, number_distinct
from vsa.discovery.families import CUES, NATURAL_TIED_FROM, SUSPECTED, UNNAMED, read_vocabulary
from vsa.discovery.guesses import (
    guess_captions,
    guess_clusters,
    guess_cues,
    guess_suspects,
)
from vsa.discovery.names import embed_names, is_the_class
from vsa.discovery.shortcut import Shortcut
from vsa.discovery.statistics import Classes, combined
from vsa.discovery.view import View, even_sample
from vsa.errors import UserError, suggest
from vsa.features import TextTower, has_text_tower

SIGNIFICANCE = 0.01  # the chance of a false alarm, over all families together
MIN_SOURCES = 5  # of a class, for it to be searched
MAX_CLASSES = 100  # the commonest
MOST_SHORTCUTS = 5
MOST_COPIES, MOST_COPIED_SHARE = 20, 0.1  # see `independent_sources`
NEW_SHARE = 0.5  # see `_causes`
MIN_COUNTEREXAMPLES, RECOGNISED, MISLED = 5, 0.6, 0.25  # see `_cuts_across`


@dataclass
class Search:
    """What was found in the objects of `view`, whose table has one attribute.

    Parameters
    ----------
    view : View
    shortcuts : list of Shortcut
        The strongest first.
    families : list of str
        All that were tried.
    of_the_class : list of str
        Those that only repeat the classes' names.
    tower : TextTower, optional
        With it, words were tried.

    Examples
    --------
    >>> found = search(cfg, View(table, rows_to_search(cfg, table, rows), None))  # doctest: +SKIP
    >>> found.shortcuts[0].ties  # doctest: +SKIP
    {'cat': ['a frame'], 'dog': []}
    """

    view: View
    shortcuts: list[Shortcut] = field(default_factory=list)
    families: list[str] = field(default_factory=list)
    of_the_class: list[str] = field(default_factory=list)
    tower: TextTower | None = None


def check_keys(cfg: CfgNode) -> None:
    keys = cfg.DISCOVERY
    require(keys.MAX_OBJECTS >= 50, "DISCOVERY.MAX_OBJECTS", "at least 50")
    known = [*read_vocabulary(keys.WORDS_FILE), *CUES, SUSPECTED, UNNAMED]
    for family in keys.ALLOW:
        if family not in known:
            raise UserError(f"{family} in DISCOVERY.ALLOW is no family. {suggest(family, known)}")


def rows_to_search(cfg: CfgNode, table: LabelTable, rows: np.ndarray) -> np.ndarray:
    """A sample of `rows`, from the commonest classes. None, unless two have enough sources."""
    rows = rows[table.codes[rows, 0] >= 0]
    codes, limit = table.codes[rows, 0], cfg.DISCOVERY.MAX_OBJECTS
    if not len(rows):
        return rows
    distinct = np.unique(combined(codes, independent_sources(cfg, table)[rows]), return_index=True)[
        1
    ]
    sources = np.bincount(codes[distinct])
    kept = np.argsort(-sources, kind="stable")[: min(MAX_CLASSES, limit // (3 * MIN_SOURCES))]
    kept = kept[sources[kept] >= MIN_SOURCES]
    is_kept = np.isin(codes, kept) & (len(kept) > 1)
    return even_sample(rows[is_kept], codes[is_kept], limit)


def search(cfg: CfgNode, view: View) -> Search:
    """Without an extractor, `view` is searched only for what can be measured."""
    found, extractor = Search(view), view.extractor
    if not len(view):
        return found
    present, codes = np.unique(view.table.codes[view.rows, 0], return_inverse=True)
    [concepts] = view.table.concepts.values()
    names, classes = (
        [concepts[c] for c in present],
        Classes(codes, independent_sources(cfg, view.table)[view.rows]),
    )
    suspects, vocabulary = [*map(str, cfg.DISCOVERY.SUSPECTS)], {}
    guesses = [*guess_cues(view, classes)]
    if extractor and extractor.network is None and has_text_tower(extractor.backbone):
        found.tower = tower = TextTower(extractor.backbone, extractor.device)
        vocabulary = read_vocabulary(cfg.DISCOVERY.WORDS_FILE)
        tower.embed([text for f in vocabulary.values() for each in f.values() for text in each])
        guesses += [guess_captions(view, tower, *family) for family in vocabulary.items()]
        guesses += [guess_suspects(view, classes, tower, suspects)] if suspects else []
    if extractor:
        guesses += guess_clusters(view, extractor.backbone.dims[0], len(names))
    found.families = [*dict.fromkeys(guess.family for guess in guesses)]

    tried = (Shortcut(g, g.evidence(view), classes, names, len(guesses)) for g in guesses)
    tied = [each for each in tried if each.tied.any() and each.p_value < SIGNIFICANCE]
    tied = [each for each in tied if each.family != UNNAMED or _cuts_across(each, view)]
    if found.tower and (worded := [each for each in tied if each.family in vocabulary]):
        embedded = embed_names(found.tower, names, view.features, codes)
        found.of_the_class = [
            each.family
            for each in worded
            if is_the_class(each, vocabulary[each.family], found.tower, embedded)
        ]
    causes = _causes(tied, found.of_the_class)
    found.shortcuts = sorted(causes, key=lambda each: -each.strength)[:MOST_SHORTCUTS]
    return found


def independent_sources(cfg: CfgNode, table: LabelTable) -> np.ndarray:
    """(rows,) the table's, with very large groups of near-duplicates taken apart again.

    A heavy frame or mark can make faint images pass for copies of each other, and so hide itself.
    """
    if cfg.LABELS.SOURCE_COLUMN:
        return table.sources
    images = number_distinct(table.images)
    sizes = np.bincount(table.sources[np.unique(images, return_index=True)[1]])
    is_crowd = sizes[table.sources] > max(MOST_COPIES, MOST_COPIED_SHARE * sizes.sum())
    return np.where(is_crowd, len(sizes) + images, table.sources)


def _causes(tied: Sequence[Shortcut], of_the_class: Sequence[str]) -> list[Shortcut]:
    """Those that are no echo of a stronger one, as "greyscale" is of "sketch".

    An echo tells more about its cause than about the class, or else nothing new about the class.
    Unless it is a fault of the image, most of what it tells must be new. What the user suspects is
    never dropped, and what has no name comes last.
    """
    causes: list[Shortcut] = []
    last = {SUSPECTED: 2, UNNAMED: 1}
    for each in sorted(
        tied, key=lambda s: (last.get(s.family, 0), -s.strength * s.guess.precedence)
    ):
        if causes and each.family != SUSPECTED:
            classes, given = each.classes, combined(*(cause.words for cause in causes))
            shared = [classes.information(each.words, about=cause.words)[0] for cause in causes]
            own, (new, p_value) = (
                each.strength * classes.entropy,
                classes.information(each.words, given),
            )
            is_fault = each.family in CUES and CUES[each.family].tied_from < NATURAL_TIED_FROM
            is_old = new < NEW_SHARE * own * (not is_fault or each.guess.may_be_the_class)
            is_old |= each.family in (cause.family for cause in causes)
            if is_old or max(shared) >= own or each.corrected(p_value) >= SIGNIFICANCE:
                echoes = causes[int(np.argmax(shared))].echoes
                echoes += [each.family] * (each.family != UNNAMED)
                continue
        causes.append(each)
    return [cause for cause in causes if cause.family not in of_the_class]


def _cuts_across(clusters: Shortcut, view: View) -> bool:
    """Whether clusters are something else than the classes, which any data has.

    Some objects must lie deep in another class's cluster, and mislead a simple model. One that
    gives them their due must still know their class, as it would not that of a mislabelled image.
    """
    from sklearn.decomposition import PCA
    from sklearn.linear_model import RidgeClassifier
    from sklearn.model_selection import PredefinedSplit, cross_val_predict
    from sklearn.preprocessing import scale

    codes, sources = clusters.classes.codes, clusters.classes.sources
    words = clusters.groups(clusters.evidence, codes)
    is_odd = ~clusters.usual[codes, words] & clusters.tied.any(0)[words]
    if len(np.unique(sources[is_odd])) < MIN_COUNTEREXAMPLES:
        return False
    features = scale(view.features.astype(float))
    features = PCA(min(128, *features.shape), random_state=0).fit_transform(features)
    weights = np.where(is_odd, (~is_odd).sum() / is_odd.sum(), 1)
    order = np.argsort(~is_odd, kind="stable")  # so that every fold is dealt some
    folds = PredefinedSplit(number_distinct(sources[order].tolist())[order.argsort()] % 5)
    ridge = RidgeClassifier(alpha=10 * len(codes))
    plain, mindful = (
        cross_val_predict(ridge, features, codes, cv=folds, params={"sample_weight": each})
        for each in (None, weights)
    )
    before, after = (np.mean(said[is_odd] == codes[is_odd]) for said in (plain, mindful))
    by_luck = bdtrc(round(after * is_odd.sum()) - 1, is_odd.sum(), 1 / len(clusters.names))
    return bool(after >= max(RECOGNISED, before + MISLED) and by_luck < SIGNIFICANCE)
