"""Finds plugins: the `vsa` entry points, and the files and modules under the `PLUGINS` key."""

from __future__ import annotations

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property, partial
from importlib import import_module, metadata, util
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

import pluggy

from vsa.errors import UserError, suggest
from vsa.plugins import hookspecs
from vsa.plugins.registry import Registries

if TYPE_CHECKING:
    from vsa.config import CfgNode

logger = logging.getLogger(__name__)

HOOKS = [name for name, value in vars(hookspecs).items() if hasattr(value, "vsa_spec")]


class Plugins:
    """The installed plugins, and those in `requested` (module names or `.py` files).

    A broken installed plugin is reported and left out. A broken requested one is an error.
    """

    def __init__(self, requested: tuple[str, ...] = ()) -> None:
        self.problems: list[str] = []
        self._requested = requested
        self._manager = pluggy.PluginManager("vsa")
        self._manager.add_hookspecs(hookspecs)
        # A set, because an editable install lists its entry points twice.
        for entry_point in sorted(set(metadata.entry_points(group="vsa")), key=lambda e: e.name):
            self._add(entry_point.name, entry_point.load)
        for name in requested:
            self._add(name, partial(_import_plugin, name))

    @property
    def names(self) -> list[str]:
        return [name for name, _ in self._manager.list_name_plugin()]

    @cached_property
    def registries(self) -> Registries:
        found = Registries()
        found.problems = self.problems
        for plugin in self._manager.hook.register_components.get_hookimpls():
            found.registering = plugin.plugin_name
            with self._blame(plugin.plugin_name):
                plugin.function(found)
        for registry in found.by_kind().values():
            for clash in registry.clashes():
                self._report(clash)
        return found

    def call(self, hook: str, **arguments: Any) -> list[Any]:
        """Each plugin's answer to `hook`. One that fails does not keep the others from it."""
        answers = []
        for plugin in getattr(self._manager.hook, hook).get_hookimpls():
            with self._blame(plugin.plugin_name):
                answers.append(plugin.function(*(arguments[name] for name in plugin.argnames)))
        return [answer for answer in answers if answer is not None]

    def _add(self, name: str, load: Callable[[], ModuleType]) -> None:
        with self._blame(name):
            module = load()
            for attribute in dir(module):
                if self._manager.parse_hookimpl_opts(module, attribute) and attribute not in HOOKS:
                    raise UserError(f"{attribute} is not a hook. {suggest(attribute, HOOKS)}")
            if not self._manager.is_registered(module):
                self._manager.register(module, name)

    @contextmanager
    def _blame(self, name: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            message = f"Plugin {name} failed: {type(error).__name__}: {error}"
            if name in self._requested:
                raise UserError(message) from error
            self._report(message)

    def _report(self, problem: str) -> None:
        if problem not in self.problems:
            self.problems.append(problem)
            logger.warning(problem)


def _import_plugin(name: str) -> ModuleType:
    if not name.endswith(".py"):
        return import_module(name)
    # One name for a given path, so that worker processes can unpickle the plugin's classes.
    module_name = f"_vsa_plugin_{Path(name).stem.replace('.', '_')}"
    known = sys.modules.get(module_name)
    if known is not None and known.__file__ == name:
        return known
    spec = util.spec_from_file_location(module_name, name)
    assert spec is not None and spec.loader is not None
    module = sys.modules[module_name] = util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[module_name]
        raise
    return module


@cache
def load_plugins(requested: tuple[str, ...] = ()) -> Plugins:
    """`Plugins(requested)`, loaded once in each process."""
    return Plugins(requested)


def registries(cfg: CfgNode) -> Registries:
    """All that is registered for `cfg`."""
    return load_plugins(tuple(cfg.PLUGINS)).registries
