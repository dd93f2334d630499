"""Small data sets on disk, for the tests of the label readers."""

import zlib
from collections import Counter

import numpy as np
from PIL import Image

import vsa
from vsa.data import read_labels

SIZE = (40, 20)


def write(root, files):
    """`files` has the text of each name, or None for a picture that is unlike all others."""
    for name, text in (files if isinstance(files, dict) else dict.fromkeys(files)).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if text is None:
            rng = np.random.default_rng(zlib.crc32(name.encode()))
            Image.fromarray(rng.integers(256, size=(*SIZE[::-1], 3), dtype=np.uint8)).save(
                root / name
            )
        else:
            (root / name).write_text(text, "utf-8")
    return root


def config(path, **keys):
    overrides = [part for key, value in keys.items() for part in (f"LABELS.{key}", value)]
    return vsa.get_cfg(None, ["LABELS.FILE", str(path), *overrides])


def read(path, **keys):
    """The table as the files give it, with no split drawn."""
    return read_labels(config(path, **{"VAL_SHARE": 0, "TEST_SHARE": 0} | keys))


def labels(table):
    """Each row's labels in one text, with ? for a gap."""
    words = [[*concepts, "?"] for concepts in table.concepts.values()]
    return [" ".join(each[c] for each, c in zip(words, row, strict=True)) for row in table.codes]


def counts(path, **keys):
    table = read(path, **keys)
    return dict(Counter(map("{} {}".format, table.splits, labels(table))))


def objects(path, **keys):
    """Each object's image, labels and box in pixels."""
    table = read(path, **keys)
    boxes = (table.boxes * (SIZE * 2)).round(2).tolist()
    return [
        *zip((table.file(r).name for r in range(len(table))), labels(table), boxes, strict=True)
    ]
