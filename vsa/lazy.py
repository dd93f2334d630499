"""Names that a module offers without importing them: they are slow to load, or have moved."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any


def found_on_use(module: str, homes: Mapping[str, str]) -> Callable[[str], Any]:
    """A `__getattr__` for `module`, which imports each name from its home on first use."""

    def find(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        return getattr(import_module(homes[name]), name)

    return find
