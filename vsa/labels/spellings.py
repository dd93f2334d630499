"""Which cells of a column are one label, and which are no label."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from statistics import median
from unicodedata import normalize

from vsa.config import CfgNode, require
from vsa.sheets import spelling

logger = logging.getLogger(__name__)

BLANKS = ("na", "n/a", "nan", "null")  # as R, pandas and people write a gap; also words and codes
ERRORS = re.compile(r"#n/a|<na>|#[a-z/0]+[!?]")  # such as #DIV/0!
NUMBER = re.compile(r"-?(0|[1-9]\d*)([.,]\d+)?")
STRAY_BELOW = 0.25  # of the count of a label's commonest spelling
SHORTEST_WORD = 3  # letters; in a shorter label, such as A or Aa, the case means something


def folded(cell: str) -> str:
    """One spelling for "Red" and "red", and for 2 and the "2.0" of a column with gaps."""
    text = spelling(cell).replace("−", "-")
    is_number = re.fullmatch(r"-?\d+([.,]00?|([.,]\d+)?e\+\d\d)", text)
    number = float(text.replace(",", ".")) if is_number else None
    return str(int(number)) if number is not None and number.is_integer() else text


def read_cells(
    attribute: str, cells: Sequence[str], splits: Sequence[str], is_typed: bool, keys: CfgNode
) -> dict[str, str]:
    """The concept of each different cell, as it was written, or "" for no label.

    Cells of a table are typed, and may have slips. The names of folders and classes have none.
    """
    if keys.VERSION == 1:
        words = {cell: folded(cell) for cell in set(cells)}
        return {c: "" if w in BLANKS or ERRORS.fullmatch(w) else w for c, w in words.items()}
    choices = ("auto", "distinct", "merged")
    require(keys.SPELLINGS in choices, "LABELS.SPELLINGS", "auto, distinct or merged")
    words = {cell: " ".join(normalize("NFC", cell).split()) for cell in set(cells)}
    counts, homes = Counter[str](), defaultdict(set)
    for (cell, split), count in Counter(zip(cells, splits, strict=True)).items():
        if word := words[cell]:
            counts[word] += count
            homes[word].add(split)
    missing = set(keys.MISSING)
    if missing == {"auto"}:
        missing = _gaps(attribute, counts) if is_typed else set()
    twins = defaultdict(list)
    for word in sorted(counts.keys() - missing, key=lambda word: (-counts[word], len(word), word)):
        twins[folded(word)].append(word)
    meant = _merge(attribute, [*twins.values()], counts, homes, is_typed, keys.SPELLINGS)
    return {cell: meant.get(word, "") for cell, word in words.items()}


def _gaps(attribute: str, counts: Mapping[str, int]) -> set[str]:
    """NA is a gap among numbers or as a rare stray among words, but a label beside EU and AS."""
    gaps = {word for word in counts if ERRORS.fullmatch(word.lower())}
    doubtful = sorted(word for word in counts if word.lower() in BLANKS)
    others = counts.keys() - {*gaps, *doubtful}
    for word in doubtful if others else ():
        is_rare = counts[word] < median(map(counts.__getitem__, others)) / 2
        has_peers = any(len(o) == len(word) and o.isupper() == word.isupper() for o in others)
        is_code = has_peers and len(word) == 2
        if all(map(NUMBER.fullmatch, others)) or (is_rare and not is_code):
            gaps.add(word)
        taken, other = ("no label", "[]") if word in gaps else ("a label", f"[{word}]")
        logger.warning(
            "%s: %r, in %d rows, is taken for %s. If that is wrong, set LABELS.MISSING %s.",
            *(attribute, word, counts[word], taken, other),
        )
    return gaps


def _merge(
    attribute: str,
    twins: Sequence[Sequence[str]],
    counts: Mapping[str, int],
    homes: Mapping[str, set[str]],
    is_typed: bool,
    mode: str,
) -> dict[str, str]:
    """The label of each word. `twins` holds those that fold alike, the commonest first."""
    several = [each for each in twins if len(each) > 1]
    has_letters = any(each[0].isalpha() and len(each[0]) < SHORTEST_WORD for each in several)
    is_habit = len(several) > max(len(twins) / 2, 1)  # as when two people have filled the table

    def is_same(word: str, first: str) -> bool:
        if mode != "auto" or has_letters:
            return mode == "merged"
        is_slip = is_habit or counts[word] < STRAY_BELOW * counts[first]
        return homes[word].isdisjoint(homes[first]) or (is_typed and is_slip)

    meant = {word: each[0] if is_same(word, each[0]) else word for each in twins for word in each}
    pairs = [(word, each[0]) for each in several for word in each[1:]] * (mode == "auto")
    for are_one, verdict, other in (True, "one label", "distinct"), (False, "two labels", "merged"):
        if found := [f"{w!r} and {first!r}" for w, first in pairs if (meant[w] != w) == are_one]:
            logger.warning(
                "%s: %s are taken for %s%s. If that is wrong, set LABELS.SPELLINGS %s.",
                *(attribute, found[0], verdict),
                *(f", as are {len(found) - 1} more pairs" * (len(found) > 1), other),
            )
    return meant
