"""The hooks that a plugin may implement, each marked with `@hookimpl`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pluggy

if TYPE_CHECKING:
    from argparse import _SubParsersAction

    from yacs.config import CfgNode

    from vsa.plugins.registry import Registries

hookspec = pluggy.HookspecMarker("vsa")
hookimpl = pluggy.HookimplMarker("vsa")


@hookspec
def register_config(cfg: CfgNode) -> None:
    """Adds the plugin's keys to `cfg`, under one node. A key's default gives it its type."""


@hookspec
def register_components(registries: Registries) -> None:
    """Names the plugin's components, as in `registries.scorers.register("mine", MyScorer)`."""


@hookspec
def register_commands(commands: _SubParsersAction[Any]) -> None:
    """Adds commands: `commands.add_parser(name, help=...).set_defaults(handler=function)`.

    The handler takes the parsed arguments. `vsa --help` calls this hook, so leave heavy imports
    to the handler.
    """


@hookspec
def report_sections(run: Any) -> Any:
    """Returns the `vsa.report.Section`s that the plugin has for `run`, a `vsa.report.Run`."""
