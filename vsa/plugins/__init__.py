"""Plugin hooks, discovery and registries."""

from vsa.plugins.discovery import load_plugins as load_plugins  # for the core only
from vsa.plugins.discovery import registries
from vsa.plugins.functions import import_function
from vsa.plugins.hookspecs import hookimpl
from vsa.plugins.registry import Registries, Registry

__all__ = ["Registries", "Registry", "hookimpl", "import_function", "registries"]
