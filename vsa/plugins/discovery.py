"""Finds plugins: the `vsa` entry points, and the files and modules under the `PLUGINS` key."""

from __future__ import annotations

import logging
import sys
import traceback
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
        for plugin, register in self.implementations("register_components").items():
            found.registering = plugin
            with self._blame(plugin):
                register(registries=found)
        for registry in found.by_kind().values():
            for name in (name for name, owners in registry.owners.items() if len(owners) > 1):
                try:
                    registry.get(name)
                except UserError as clash:
                    self._report(str(clash))
        return found

    def implementations(self, hook: str) -> dict[str, Callable[..., Any]]:
        """Each plugin's function for `hook`. It takes the hook's arguments by keyword."""

        def invoke(found: pluggy.HookImpl, **arguments: Any) -> Any:
            return found.function(*(arguments[name] for name in found.argnames))

        every = getattr(self._manager.hook, hook).get_hookimpls()
        return {found.plugin_name: partial(invoke, found) for found in every}

    def call(self, hook: str, **arguments: Any) -> None:
        """Calls every plugin's `hook`. One that fails does not keep the others from it."""
        for plugin, function in self.implementations(hook).items():
            with self._blame(plugin):
                function(**arguments)

    def _add(self, name: str, load: Callable[[], ModuleType]) -> None:
        with self._blame(name):
            module = load()
            for attribute in dir(module):
                marked = self._manager.parse_hookimpl_opts(module, attribute)
                if marked and attribute not in HOOKS:
                    raise UserError(f"{attribute} is not a hook. {suggest(attribute, HOOKS)}")
                if not marked and attribute in HOOKS:
                    raise UserError(f"{attribute} needs the decorator @vsa.plugins.hookimpl.")
            if not self._manager.is_registered(module):
                self._manager.register(module, name)

    @contextmanager
    def _blame(self, name: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            message = describe_failure(name, error)
            if name in self._requested:
                raise UserError(message) from error
            self._report(message)

    def _report(self, problem: str) -> None:
        if problem not in self.problems:
            self.problems.append(problem)
            if not self._requested or problem not in load_plugins(()).problems:  # said already
                logger.warning(problem)


def describe_failure(plugin: str, error: Exception) -> str:
    """One line that stands in for a traceback."""
    if isinstance(error, UserError):
        return f"Plugin {plugin} failed: {error}"
    frames = traceback.walk_tb(error.__traceback__)
    machinery = ("vsa", "contextlib", "importlib", "pluggy")
    places = (
        f" ({Path(frame.f_code.co_filename).name}, line {line})"
        for frame, line in frames
        if frame.f_globals.get("__name__", "").partition(".")[0] not in machinery
    )
    return f"Plugin {plugin} failed: {type(error).__name__}: {error}{next(places, '')}"


def _import_plugin(name: str) -> ModuleType:
    if not name.endswith(".py"):
        return import_module(name)
    if not Path(name).is_file():
        raise UserError("there is no such file. Correct PLUGINS.")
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
