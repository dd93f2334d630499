"""groups.csv. Users correct it, so it is replaced only while it is as an audit wrote it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from vsa.audit.objects import hash_file
from vsa.audit.results import RESULTS
from vsa.errors import UserError
from vsa.files import read_json
from vsa.sheets import write_csv

GROUPS = "groups.csv"


def is_users(folder: Path) -> bool:
    if not (folder / GROUPS).exists():
        return False
    earlier = read_json(folder / RESULTS) if (folder / RESULTS).exists() else {}
    written = earlier.get("discovery", {}).get("groups_sha256")
    return not (folder / GROUPS).is_file() or written != hash_file(folder / GROUPS)


def refuse_users(folder: Path) -> None:
    if is_users(folder):
        raise UserError(
            f"{folder / GROUPS} is your own, or you have edited it. Move it, or choose a new "
            "--output."
        )


def write_groups(folder: Path, lines: Sequence[Sequence[Any]]) -> str:
    """Returns the file's hash, by which audit.json knows it again."""
    write_csv(folder / GROUPS, lines[0], lines[1:])
    return hash_file(folder / GROUPS)
