"""Which rows come from one source, and so are not independent of each other."""

import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from vsa.data import LabelTable, number_distinct
from vsa.labels.copies import group_copies, read_thumbnails
from vsa.labels.facts import bits_of_set

logger = logging.getLogger(__name__)

AUGMENTED = re.compile(r"\.rf\.[0-9A-Za-z]{16,}\.\w+$")  # Roboflow's copies differ only in this


def add_sources(
    table: LabelTable, naming: Callable[[str], str], stated: Sequence[str] | None, search: bool
) -> LabelTable:
    """Joins the rows of one image, those with one `stated` cell and, with `search`, its copies."""
    names = [*map(naming, table.images)]
    images = number_distinct(names)
    ties, bits = [images], 0
    if stated is not None:
        ties.append(number_distinct(cell or row for row, cell in enumerate(stated)))
    if table.has_images():
        files = [*map(table.file, np.unique(images, return_index=True)[1].tolist())]
        bits = bits_of_set(files)
        if search:
            ties.append(group_copies(read_thumbnails(files, bits))[images])
            ties.append(number_distinct(AUGMENTED.sub("", name) for name in names))
    sources = join_codes(ties)
    if (count := sources.max() + 1) <= images.max():
        logger.info("The %d images come from %d sources.", images.max() + 1, count)
    return replace(table, sources=sources, bits=bits)


def join_codes(ties: Sequence[np.ndarray]) -> np.ndarray:
    """(rows,) codes from 0, equal for rows that equal codes in any of `ties` link."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    if len(ties) == 1:
        return ties[0]
    firsts = [first[which] for _, first, which in (np.unique(t, True, True) for t in ties)]
    rows = np.tile(np.arange(size := len(ties[0]), dtype=np.int32), len(ties))
    edges = np.ones(len(rows)), (rows, np.concatenate(firsts).astype(np.int32))
    return connected_components(coo_array(edges, (size, size)), directed=False)[1].astype(np.int64)
