"""Relative paths in a stored config, which mean the same wherever the run is used from.

A key holds a path if its name ends in ROOT, FILE or WEIGHTS.
"""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

ORIGIN = "STARTED_IN"  # in a stored config: the working directory of its run
PATH_KEYS = ("ROOT", "FILE", "WEIGHTS")


def origin_of(settings: Mapping[str, Any]) -> dict[str, str]:
    """What to store beside the dotted `settings`: where their relative paths start."""
    paths = _relative_paths(settings).values()
    return {ORIGIN: str(Path.cwd())} if any(map(_exists, paths)) else {}


def from_here(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Stored dotted `settings`, with each path that leads nowhere from here as it was meant."""
    found = dict(settings)
    if origin := found.pop(ORIGIN, None):
        for key, path in _relative_paths(settings).items():
            if not _exists(path) and _exists(origin / path):
                found[key] = str(origin / Path(settings[key]))
    return found


def is_same_setting(key: str, first: Any, second: Any) -> bool:
    """`d`, `d/` and the absolute path of d are one."""
    if key.endswith(PATH_KEYS) and all(isinstance(v, str) and v for v in (first, second)):
        return os.path.realpath(Path(first).expanduser()) == os.path.realpath(
            Path(second).expanduser()
        )
    return first == second


def _relative_paths(settings: Mapping[str, Any]) -> dict[str, Path]:
    """For each key, a path that shows whether it leads anywhere.

    "." exists everywhere, so a ROOT of "." is judged by the first path below it in its node.
    """
    paths = {}
    for key, value in settings.items():
        if key.endswith(PATH_KEYS) and isinstance(value, str) and value:
            if Path(value) == Path():
                node = key.rpartition(".")[0] + "."
                others = (v for k, v in settings.items() if k.startswith(node) and k != key)
                value = next((other for other in others if isinstance(other, str) and other), "/")
            if not Path(value).is_absolute():
                paths[key] = Path(value)
    return paths


def _exists(path: Path) -> bool:
    return os.path.exists(path)  # noqa: PTH110 (`Path.exists` raises on a name that is too long)
