"""Images that occur twice: in two splits, or under two labels."""

from collections import Counter
from itertools import compress
from typing import Any

import numpy as np

from vsa.audit.objects import Objects, TableObjects
from vsa.audit.problems import Problems
from vsa.data import number_distinct

SHOWN_PAIRS = 4
HASHED_UP_TO = 20_000  # images; in a larger table, only those of a shared source are compared
MOST_COPIES = 10  # a file that is there more often is a placeholder


def find_duplicates(objects: Objects) -> list[dict[str, Any]]:
    """For each split but the first, how many images are `alike` one of an earlier split."""
    entries, earlier = [], dict[int, int]()  # a row of each source
    for split in objects.split_names if objects.has_images else ():
        rows = [*{objects.images[row]: row for row in objects.rows(split).tolist()}.values()]
        sources = objects.sources[rows].tolist()
        pairs = [[row, earlier[s]] for row, s in zip(rows, sources, strict=True) if s in earlier]
        if earlier:
            entries.append(
                {
                    "split": split,
                    "images": len(rows),
                    "alike": len(pairs),
                    "pairs": [[objects.names[row] for row in pair] for pair in pairs],
                    "examples": pairs[:: max(len(pairs) // SHOWN_PAIRS, 1)][:SHOWN_PAIRS],
                }
            )
        earlier = dict(zip(sources, rows, strict=True)) | earlier
    return entries


def find_conflicts(objects: Objects, problems: Problems) -> np.ndarray:
    """(N,) whether an object's image is also there under another label, by name or as a copy."""
    conflicts = np.zeros(len(objects.codes), bool)
    if not isinstance(objects, TableObjects) or objects.has_boxes:
        return conflicts
    same = number_distinct(_contents(objects))
    for codes in objects.codes.T:
        rows, highest = np.flatnonzero(codes >= 0), np.full(len(same), -1)
        np.maximum.at(highest, same[rows], codes[rows])
        conflicts |= np.isin(same, same[rows][codes[rows] != highest[same[rows]]])
    problems.add("conflicting_labels", [*set(compress(objects.names, conflicts))])
    return conflicts


def _contents(objects: TableObjects) -> list[str]:
    """For each row, its image's name, or the hash of a file that another may be a copy of."""
    contents = [*objects.names]
    if objects.has_images:
        is_shared = np.bincount(objects.sources)[objects.sources] > 1
        rows = np.flatnonzero(is_shared | (len(contents) <= HASHED_UP_TO)).tolist()
        files = {row: file for row in rows if (file := objects.table.file(row)).is_file()}
        sizes = {row: file.stat().st_size for row, file in files.items()}
        counts = Counter(sizes.values())
        hashes = {row: objects.stamp(row)[0] for row in files if counts[sizes[row]] > 1}
        copies = Counter(hashes.values())
        for row, content in hashes.items():
            contents[row] = content if copies[content] <= MOST_COPIES else contents[row]
    return contents
