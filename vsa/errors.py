"""The error that users can mend."""

from collections.abc import Iterable
from difflib import get_close_matches

__all__ = ["UserError", "suggest"]


class UserError(Exception):
    """A mistake in a config, file or question. Commands print it and exit with status 2."""


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the known names nearest to `name`, or else lists them."""
    by_folded = {candidate.casefold(): candidate for candidate in sorted(known)}
    if nearest := get_close_matches(name.casefold(), by_folded):
        return f"Did you mean {' or '.join(by_folded[match] for match in nearest)}?"
    return f"Known: {', '.join(by_folded.values()) or 'none'}."
