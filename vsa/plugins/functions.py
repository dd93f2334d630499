"""A function in a user's file, which a command names as FILE.py:FUNCTION."""

import sys
from collections.abc import Callable
from importlib import util
from pathlib import Path
from typing import Any

from vsa.errors import UserError, suggest


def import_function(path: Path, name: str) -> Callable[..., Any]:
    """Runs the file anew, with its neighbours importable as they are for a script."""
    spec = util.spec_from_file_location(f"_vsa_function_{path.stem.replace('.', '_')}", path)
    if spec is None or spec.loader is None:
        raise UserError(f"{path} is not a Python file.")
    module = sys.modules[spec.name] = util.module_from_spec(spec)
    sys.path.insert(0, str(path.resolve().parent))
    try:
        # From the source: bytecode is reused for an edit of the same size in the same second.
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except Exception as error:
        raise UserError(f"{path} does not import: {type(error).__name__}: {error}.") from error
    if not callable(function := getattr(module, name, None)):
        known = [each for each, value in vars(module).items() if callable(value)]
        raise UserError(f"{path} has no function {name}. {suggest(name, known)}")
    return function
