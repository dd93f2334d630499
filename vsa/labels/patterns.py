"""Takes labels out of class names and paths, as "{color}-{piece}" does from "black-pawn"."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

from vsa.config import CfgNode
from vsa.errors import UserError
from vsa.labels.layout import read_folders
from vsa.labels.rows import FOLDER, Rows
from vsa.sheets import spelling

logger = logging.getLogger(__name__)

FIELD = "([^/]+?)"


def columns_from_pattern(rows: Rows, pattern: str) -> dict[str, list[str]]:
    """The pattern must fit a box's class name, or whole parts of an image's path."""
    parts = re.split(r"\{([^{}]+)\}", pattern)
    if len(parts) == 1:
        raise UserError(f"LABELS.PATTERN {pattern!r} needs fields, as in {{color}}-{{shape}}.")
    literals = (re.escape(text).replace(r"\*", "[^/]*") for text in parts[::2])
    literals = (re.sub(r"(?<=\w)\\\?", "?", text) for text in literals)
    # The last place that fits is taken, and a file's suffix may be left out.
    expression = rf"(?:.*/)?{FIELD.join(literals)}(?:/.*|\.[a-z]{{3,4}})?"
    names = rows.classes or [*map(rows.folder.name, rows.images)]
    return _match(names, expression, [*map(spelling, parts[1::2])], f"LABELS.PATTERN {pattern!r}")


def columns_from_classes(
    rows: Rows, attributes: Sequence[str], keys: CfgNode
) -> dict[str, list[str]]:
    """Without a pattern, a class name or the folders' names hold the attributes in order."""
    if rows.classes and len(attributes) == 1 and keys.VERSION > 1:
        return {attributes[0]: rows.classes}
    names = rows.classes or [folders for _, folders in read_folders(rows.images, keys)]
    if FOLDER in rows.columns:
        names = [given or name for given, name in zip(rows.columns[FOLDER], names, strict=True)]
    if not rows.classes and len(attributes) == 1 and keys.VERSION > 1:
        _refuse_two_levels(names, attributes[0])
    word = "([^/]+)" if len(attributes) == 1 else r"([^/\-_ ]+)"
    nested = "/".join(["([^/]+)"] * len(attributes))
    joined = r"[\-_ ]".join([word] * len(attributes))
    is_nested = len(attributes) > 1 and any(re.fullmatch(nested, name) for name in set(names))
    expression = nested if is_nested else f"(?:.*?/)??{joined}(?:/.*)?"
    return _match(names, expression, attributes, f"The form {'-'.join(attributes)}")


def _refuse_two_levels(names: Sequence[str], attribute: str) -> None:
    """Where folders hold the same folders, either level may be the class, and the other splits."""
    pairs = sorted({tuple(name.split("/")[:2]) for name in set(names) if "/" in name})
    outer, inner = (Counter(pair[level] for pair in pairs) for level in (0, 1))
    repeated = sorted(name for name, count in inner.items() if count > 1)
    if len(repeated) > max(len(inner) / 2, 1):
        first, second, *_ = outer
        raise UserError(
            f"The folders {first} and {second} hold the same folders, such as {repeated[0]}, so "
            f"either may be the {attribute}. If the outer ones are splits, set LABELS.SPLITS "
            f'"{first}=train,{second}=test". If both are labels, name two in LABELS.ATTRIBUTES. '
            f'Otherwise set LABELS.PATTERN "{{{attribute}}}/*/*" or "*/{{{attribute}}}/*".'
        )


def _match(
    names: Sequence[str], expression: str, fields: Sequence[str], subject: str
) -> dict[str, list[str]]:
    compiled, nothing = re.compile(expression, re.IGNORECASE), ("",) * len(fields)

    @cache
    def labels_in(name: str) -> tuple[str, ...]:
        return found.groups() if (found := compiled.fullmatch(name)) else nothing

    labels = [*map(labels_in, names)]
    if misfits := [name for name, found in zip(names, labels, strict=True) if found is nothing]:
        if len(misfits) == len(names):
            raise UserError(
                f"{subject} fits no class name or path, such as {misfits[0]!r}. Give a "
                "LABELS.PATTERN such as {color}-{shape}, in which * stands for any text."
            )
        logger.warning(
            "%s does not fit %d of %d names, such as %r. They have no labels.",
            *(subject, len(misfits), len(names), misfits[0]),
        )
    return {field: [found[place] for found in labels] for place, field in enumerate(fields)}
