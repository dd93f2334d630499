"""Finds plugins: the `vsa` entry points, and the files and modules under the `PLUGINS` key."""

from __future__ import annotations

import logging
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, cached_property, partial
from importlib import import_module, metadata, util
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple

import pluggy

from vsa.errors import UserError, suggest
from vsa.plugins import hookspecs
from vsa.plugins.guards import guard_function, guard_wrapper
from vsa.plugins.registry import Registries

if TYPE_CHECKING:
    from yacs.config import CfgNode

logger = logging.getLogger(__name__)

HOOKS = [name for name, value in vars(hookspecs).items() if hasattr(value, "vsa_spec")]


class Failure(NamedTuple):
    plugin: str
    message: str
    error: Exception


class Plugins:
    """The installed plugins, and those in `requested` (module names or `.py` files).

    A broken installed plugin is reported and left out. A broken requested one is an error.
    Hooks run in that order, unless pluggy's `tryfirst`, `trylast` or `wrapper` says otherwise.
    """

    def __init__(self, requested: tuple[str, ...] = ()) -> None:
        self.problems: list[str] = []
        self._requested = requested
        self._failures: list[Failure] = []  # of the hook call in progress
        self._filling = Registries()
        self._manager = pluggy.PluginManager("vsa")
        self._manager.add_hookspecs(hookspecs)
        # A set, because an editable install lists its entry points twice.
        installed = sorted(set(metadata.entry_points(group="vsa")), key=lambda entry: entry.name)
        loaders: list[tuple[str, Callable[[], ModuleType]]] = [(e.name, e.load) for e in installed]
        loaders += [(name, partial(_import_plugin, name)) for name in requested]
        names: dict[ModuleType, str] = {}
        for name, load in loaders:
            with self._running(name):
                names.setdefault(load(), name)
        for module, name in reversed(names.items()):  # pluggy calls the last one first
            with self._running(name):
                self._manager.register(self._guarded(module, name), name)
        self._blame(self._failures)

    @property
    def names(self) -> list[str]:
        return [name for name, _ in reversed(self._manager.list_name_plugin())]

    @cached_property
    def registries(self) -> Registries:
        found = self._filling = Registries()
        found.problems = self.problems
        self.call("register_components", registries=found)
        for registry in found.by_kind().values():
            for name in (name for name, owners in registry.owners.items() if len(owners) > 1):
                try:
                    registry.get(name)
                except UserError as clash:
                    self._report(str(clash))
        return found

    def call(self, hook: str, **arguments: Any) -> None:
        """Calls every plugin's `hook`. One that fails does not keep the others from it."""
        self._blame(self.attempt(hook, **arguments)[1])

    def attempt(self, hook: str, **arguments: Any) -> tuple[list[Any], list[Failure]]:
        """What the plugins' `hook` returned, and who failed, for the caller to deal with."""
        outer, self._failures = self._failures, []  # a hook may cause another to be called
        try:
            return getattr(self._manager.hook, hook)(**arguments) or [], self._failures
        finally:
            self._failures = outer

    def _guarded(self, module: ModuleType, name: str) -> ModuleType:
        """A stand-in for `module` that holds its hooks, each behind a guard."""
        stand_in = ModuleType(name)
        for attribute in dir(module):
            options = self._manager.parse_hookimpl_opts(module, attribute)
            if not options:
                if attribute in HOOKS:
                    raise UserError(f"{attribute} needs the decorator @vsa.plugins.hookimpl.")
                continue
            hook = options.get("specname") or attribute
            if hook not in HOOKS and not options.get("optionalhook"):
                raise UserError(f"{hook} is not a hook. {suggest(hook, HOOKS)}")
            wraps = options.get("wrapper") or options.get("hookwrapper")
            guard = guard_wrapper if wraps else guard_function
            function = getattr(module, attribute)
            setattr(stand_in, attribute, guard(function, partial(self._running, name)))
        return stand_in

    @contextmanager
    def _running(self, name: str) -> Iterator[None]:
        outer, self._filling.registering = self._filling.registering, name
        try:
            yield
        except Exception as error:
            self._failures.append(Failure(name, describe_failure(name, error), error))
        finally:
            self._filling.registering = outer

    def _blame(self, failures: Sequence[Failure]) -> None:
        for plugin, message, error in failures:
            if plugin in self._requested:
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


_LOADED: list[Plugins] = []


@cache
def load_plugins(requested: tuple[str, ...] = ()) -> Plugins:
    """`Plugins(requested)`, loaded once in each process."""
    _LOADED.append(Plugins(requested))
    return _LOADED[-1]


def registries(cfg: CfgNode) -> Registries:
    """All that is registered for `cfg`."""
    return load_plugins(tuple(cfg.PLUGINS)).registries


def registries_in_use() -> Iterator[Registries]:
    """Those of every config of this process, the latest first, for code that is given no config."""
    load_plugins(())
    for plugins in _LOADED[::-1]:
        with suppress(UserError):  # the config that names a broken plugin is told so
            yield plugins.registries
