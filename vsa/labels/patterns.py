"""Takes labels out of class names and paths, as "{color}-{piece}" does from "black-pawn"."""

import logging
import re
from collections.abc import Sequence
from functools import cache

from vsa.errors import UserError
from vsa.labels.rows import Rows, read_folders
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


def columns_from_classes(rows: Rows, attributes: Sequence[str]) -> dict[str, list[str]]:
    """Without a pattern, a class name or the folders' names hold the attributes in order."""
    names = rows.classes or [folders for _, folders in read_folders(rows.images)]
    word = "([^/]+)" if len(attributes) == 1 else r"([^/\-_ ]+)"
    nested = "/".join(["([^/]+)"] * len(attributes))
    joined = r"[\-_ ]".join([word] * len(attributes))
    is_nested = len(attributes) > 1 and any(re.fullmatch(nested, name) for name in set(names))
    expression = nested if is_nested else f"(?:.*?/)??{joined}(?:/.*)?"
    return _match(names, expression, attributes, f"LABELS.ATTRIBUTES {','.join(attributes)}")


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
