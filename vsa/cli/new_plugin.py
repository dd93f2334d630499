"""`vsa new-plugin`."""

import argparse
import re
import shlex
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from vsa.errors import UserError

# Each template in plugin_template/, and where it goes.
FILES = {
    "pyproject.toml.jinja": "pyproject.toml",
    "README.md.jinja": "README.md",
    "hooks.py.jinja": "src/{package}/__init__.py",
    "scorer.py.jinja": "src/{package}/scorer.py",
    "test_scorer.py.jinja": "tests/test_scorer.py",
}


def add_command(commands: Any) -> None:
    parser = commands.add_parser("new-plugin", help="write an installable plugin with a test")
    parser.add_argument("name", metavar="NAME", help="names the new folder, scorer and config node")
    parser.set_defaults(handler=run)


def run(arguments: argparse.Namespace) -> None:
    from tempfile import TemporaryDirectory

    from jinja2 import Environment, PackageLoader, StrictUndefined

    from vsa.files import writing

    folder = Path(arguments.name)
    names = _derive_names(folder.name)
    if folder.exists():
        raise UserError(f"{folder} exists. Remove it, or choose another name.")
    templates = Environment(
        loader=PackageLoader("vsa.cli", "plugin_template"),
        undefined=StrictUndefined,
        keep_trailing_newline=True,
    )
    with writing(folder), TemporaryDirectory(prefix=".partial-", dir=folder.parent) as partial:
        draft = Path(partial) / folder.name
        for template, target in FILES.items():
            path = draft / target.format(**names)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(templates.get_template(template).render(names), encoding="utf-8")
        draft.rename(folder)
    print(f"Wrote {folder}. Install it: pip install -e {shlex.quote(str(folder.resolve()))}")


def _derive_names(name: str) -> dict[str, str]:
    """The package, scorer, class and config node for a name such as `my-idea` or `vsa_my_idea`."""
    from vsa.config import get_cfg
    from vsa.plugins import load_plugins

    if not (match := re.fullmatch(r"(?:vsa[-_])?([a-z][a-z0-9]*(?:[-_][a-z0-9]+)*)", name.lower())):
        raise UserError(
            f"{name!r} cannot name a plugin. Use ASCII letters and digits, starting with a letter, "
            "with - or _ between words."
        )
    scorer = match[1].replace("-", "_")
    package, node = f"vsa_{scorer}", scorer.upper()
    installed = find_spec(package)
    clashes = {
        f"The package {package}": installed and installed.origin,  # a plain folder has no origin
        f"The scorer {scorer}": scorer in load_plugins(()).registries.scorers,
        f"The config node {node}": node in get_cfg(),
    }
    if subject := next(filter(clashes.get, clashes), None):
        raise UserError(f"{subject} already exists. Choose another name.")
    title = scorer.title().replace("_", "")
    return {"package": package, "scorer": scorer, "node": node, "class": f"{title}Scorer"}
