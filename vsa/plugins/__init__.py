"""Plugin hooks, discovery and registries."""

from vsa.plugins.discovery import Plugins, load_plugins, registries
from vsa.plugins.hookspecs import hookimpl
from vsa.plugins.registry import Registries, Registry

__all__ = ["Plugins", "Registries", "Registry", "hookimpl", "load_plugins", "registries"]
