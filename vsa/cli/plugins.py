"""`vsa plugins`."""

import argparse
from typing import Any


def add_command(commands: Any) -> None:
    parser = commands.add_parser("plugins", help="list the plugins and all they register")
    parser.add_argument("--config-file", metavar="FILE", help="also load this config's PLUGINS")
    parser.set_defaults(handler=run)


def run(arguments: argparse.Namespace) -> None:
    from vsa.config import get_cfg
    from vsa.plugins import load_plugins

    plugins = load_plugins(tuple(get_cfg(arguments.config_file).PLUGINS))
    by_kind = plugins.registries.by_kind()
    for plugin in plugins.names:
        print(plugin)
        for kind, registry in by_kind.items():
            if names := [name for name, owners in registry.owners.items() if plugin in owners]:
                print(f"  {kind}: {', '.join(names)}")
