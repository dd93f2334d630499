"""Statistics of objects that come in sources, such as the objects of one photograph.

Sources are independent of each other, while the objects of one may be alike to any degree.
"""

import numpy as np

BLOCKS = 256  # more sources are pooled into so many, which are just as independent
MARGIN = 1.5  # on p; without it, 20 sources give 1.3% false alarms at a level of 1%


def source_p_value(first: np.ndarray, second: np.ndarray, sources: np.ndarray) -> float:
    """A test of the independence of two attributes, from their codes and the sources, all (N,).

    Pearson's χ² is the squared length of a sum of residuals, with one term for each source. Without
    a tie, each term is as likely to point the other way. The test gives every source one vote,
    and compares χ² with what all choices of the terms' signs give, through three exact moments.
    """
    from scipy.sparse import csr_array
    from scipy.stats import pearson3

    first, second, sources = (
        np.unique(c, return_inverse=True)[1] for c in (first, second, sources)
    )
    if not (len(first) and first.max() and second.max() and sources.max()):
        return 1.0
    sizes = np.bincount(sources)
    votes = 1 / sizes[sources]
    blocks = np.random.default_rng(0).permutation(len(sizes))[sources] % BLOCKS
    rarity = [(len(sizes) / np.bincount(codes, votes))[codes] for codes in (first, second)]

    def products(cells: np.ndarray, weights: np.ndarray | float) -> np.ndarray:
        """(blocks, blocks) the inner products of the blocks' weighted counts in `cells`."""
        counts = csr_array((votes * np.sqrt(weights), (blocks, cells)))
        return (counts @ counts.T).toarray()

    cells = np.unique(first * (second.max() + 1) + second, return_inverse=True)[1]
    terms = products(cells, rarity[0] * rarity[1]) + products(0 * cells, 1.0)
    terms -= products(first, rarity[0]) + products(second, rarity[1])
    own = np.trace(terms)
    np.fill_diagonal(terms, 0)  # no sign changes these
    if (spread := np.sqrt(2 * (terms**2).sum())) <= 1e-9 * own or not spread:
        return 1.0
    skew = 8 * (terms @ terms * terms).sum() / spread**3
    # Residuals about the data's own margins agree a little by themselves.
    excess = terms.sum() - own / (len(sizes) - 1)
    p_value = MARGIN * pearson3.sf(excess / spread, max(skew, 0))
    return float(np.clip(p_value, 2.0 ** (1 - len(terms)), 1))


def effective_counts(hits: np.ndarray, groups: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """(G,) the independent objects that would give each group's rate of `hits` as precisely.

    All three are (N,), and `groups` has each code below G. This is Kish's design effect, with the
    likeness of a source's objects from an analysis of variance.
    """
    from scipy.special import ndtri, stdtrit

    width = int(sources.max()) + 1
    keys, part = np.unique(groups.astype(np.int64) * width + sources, return_inverse=True)
    group, sizes, found = keys // width, np.bincount(part), np.bincount(part, hits)
    count, number, squares, total, explained = (
        np.bincount(group, each) for each in (sizes, None, sizes**2, found, found**2 / sizes)
    )
    with np.errstate(all="ignore"):
        between = (explained - total**2 / count) / (number - 1)
        within = (total - explained) / (count - number)
        typical = (count - squares / count) / (number - 1)
        likeness = (between - within) / (between + (typical - 1) * within)
        # Where nothing shows how alike they are, they may be copies.
        likeness = np.where(np.isfinite(likeness), likeness, 1).clip(0, 1)
        fewest = count**2 / squares
        effective = count / (1 + (count / fewest - 1) * likeness)
        # Few sources give the likeness only roughly, which Student's t allows for.
        doubt = np.nan_to_num((ndtri(0.975) / stdtrit(fewest - 1, 0.975)) ** 2)
    return np.maximum(effective * doubt, fewest)
