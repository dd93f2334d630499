"""Keeps a study's stored runs from standing for weights or code that have changed since."""

import hashlib
import inspect
from importlib import metadata
from pathlib import Path

from vsa.config import CfgNode
from vsa.errors import UserError
from vsa.files import read_json, write_json
from vsa.modeling.weights import checkpoint_path
from vsa.plugins import registries

RECORD = "sources.json"


def record_sources(cfg: CfgNode) -> None:
    write_json(Path(cfg.OUTPUT_DIR, RECORD), _checksums(cfg))


def refuse_changed_sources(cfg: CfgNode) -> None:
    """A file that is gone passes, as does a run that has no record."""
    if (record := Path(cfg.OUTPUT_DIR, RECORD)).exists():
        before = read_json(record)
        for name, checksum in _checksums(cfg).items():
            if before.get(name, checksum) != checksum:
                raise UserError(
                    f"{name} has changed since the run in {record.parent}. Restore it, delete "
                    "that run, or choose another RUNS_DIR."
                )


def _checksums(cfg: CfgNode) -> dict[str, str]:
    """Of the weights that `cfg` names, and of the components that it takes from users' packages."""
    files, names = {}, set()
    for key, value in cfg.flat().items():
        names |= set(value) if isinstance(value, tuple) else {value}
        if key.endswith(("WEIGHTS", "CONFIG_FILE")) and value and "://" not in str(value):
            files[key] = checkpoint_path(str(value))
    built_in = metadata.distribution("vsa").entry_points.names
    for kind, registry in registries(cfg).by_kind().items():
        for name in names & registry.owners.keys():
            # An edited file in PLUGINS starts new runs instead.
            if (plugin := registry.owners[name][0]) not in built_in and not plugin.endswith(".py"):
                module = inspect.getmodule(registry.get(name))
                files[f"{name}, among the {kind} of {plugin},"] = Path(
                    getattr(module, "__file__", "")
                )
    found = {name: path for name, path in files.items() if path.is_file()}
    return {name: hashlib.sha256(path.read_bytes()).hexdigest() for name, path in found.items()}
