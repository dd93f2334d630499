"""audit.json, and the folder that holds it, for an audit of any kind."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from vsa.errors import UserError
from vsa.files import read_json, write_json, writing

FORMAT_VERSION = 1
RESULTS, PAGE = "audit.json", "report.html"

Finding = tuple[bool, str]  # whether it needs attention, and its text


def claim_folder(output: str | Path, figure: str, journal: str) -> Path:
    """It may hold an earlier audit of the same kind, but nothing else that would be replaced.

    Such an audit has `figure` among its results, or has left the file `journal`.
    """
    folder = Path(output).expanduser()
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        taken = [name for name in (RESULTS, PAGE) if (folder / name).exists()]
    if RESULTS in taken:
        is_ours = isinstance(earlier := read_json(folder / RESULTS), dict) and figure in earlier
    else:
        is_ours = not taken or (folder / journal).exists()
    if not is_ours:
        raise UserError(f"{folder} already holds another {taken[0]}. Choose a new --output.")
    return folder


def audit_results(
    source: str, figures: Mapping[str, Any], findings: Iterable[Finding], warnings: Iterable[str]
) -> dict[str, Any]:
    """What every audit.json holds, around its own `figures`. A `model` among those has a `name`."""
    return {
        "format_version": FORMAT_VERSION,
        "source": source,
        **figures,
        "findings": [{"needs_attention": needs, "text": text} for needs, text in findings],
        "warnings": list(warnings),
    }


def write_results(folder: Path, results: Mapping[str, Any]) -> None:
    write_json(folder / RESULTS, results)
