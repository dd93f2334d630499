"""What lets a config that an earlier release stored mean what it meant then."""

from collections.abc import Mapping
from typing import Any

# Keys that no longer exist, and that a stored config may still hold.
REMOVED: tuple[str, ...] = (
    "NSCL.COUNT_LOSS",
    "QUASI_CENTER.CACHE_RULE",
    "ROBUST.BOOST",
    "ROBUST.SHRINKAGE",
    "ROBUST.TOLERANCE",
    "SHORTCUT.FIT",
)
# For a key, each value that has since been renamed, and its present name.
RENAMED: dict[str, dict[Any, Any]] = {}
# Newer keys, each with the value that a run had before the key existed.
RELEASED: dict[str, Any] = {
    "NSCL.FROZEN_ROI.CENTERED": True,
    "LABELS.VERSION": 1,
    "LABELS.NEAR_DUPLICATES": False,
}


def migrate(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The dotted `settings` of a file or a checkpoint, in today's keys and values."""
    kept = {key: value for key, value in settings.items() if key not in REMOVED}
    for key, names in RENAMED.items():
        if isinstance(kept.get(key), str):
            kept[key] = names.get(kept[key], kept[key])
    is_a_runs = {"PLUGINS", "SEED", "SOLVER.CLIP_NORM", "TEST.BOX_JITTER"} <= kept.keys()
    return RELEASED | kept if is_a_runs else kept
