"""The error that users can mend."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

__all__ = ["UserError", "naming_extras", "suggest"]

# The extra of setup.py that installs each optional module.
EXTRAS = {
    "lark": "parsing",
    "mlxtend": "digits",
    **dict.fromkeys(("onnx", "onnxruntime", "onnxscript"), "export"),
    "pycocotools": "detection",
    "timm": "timm",
}


class UserError(Exception):
    """A mistake in a config, file or question. Commands print it and exit with status 2."""


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the known names nearest to `name`, or else lists them."""
    by_folded = {candidate.casefold(): candidate for candidate in sorted(known)}
    if nearest := get_close_matches(name.casefold(), by_folded):
        return f"Did you mean {' or '.join(by_folded[match] for match in nearest)}?"
    return f"Known: {', '.join(by_folded.values()) or 'none'}."


@contextmanager
def naming_extras() -> Iterator[None]:
    """Turns the failed import of an optional module into a `UserError` that says how to get it."""
    try:
        yield
    except ModuleNotFoundError as error:
        if (module := str(error.name).partition(".")[0]) not in EXTRAS:
            raise
        raise UserError(
            f"This needs {module}, which is not installed. In vsa's source folder, run: "
            f'pip install ".[{EXTRAS[module]}]"'
        ) from error
