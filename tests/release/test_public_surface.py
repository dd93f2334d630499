"""What programs written against a release rely on. `surface.txt` only ever gains lines.

After adding something public on purpose, run this file as a script to pin it.
"""

import ast
import dataclasses
import inspect
from importlib import import_module
from pathlib import Path

from vsa import get_cfg
from vsa.cli import build_parser
from vsa.concepts.description import DescribedObject, Description
from vsa.concepts.trace import Trace, TracedStep
from vsa.plugins import hookspecs, load_plugins
from vsa.plugins.discovery import HOOKS
from vsa.study.design import STUDY_KEYS, TEST_KEYS

PINNED = Path(__file__).with_name("surface.txt")
CONFIGS = Path(__file__).parents[2] / "configs"
PACKAGES = [
    "concepts",
    "config",
    "data",
    "evaluation",
    "modeling",
    "plugins",
    "report",
    "structures",
    "testing",
]
MODULES = ["cli", "distributed", "errors", "files", "limits", "progress", "sheets"]
PUBLIC = ["vsa", *(f"vsa.{name}" for name in PACKAGES + MODULES)]
# What `Predictor` returns. Programs read them, but neither import nor build them.
RETURNED = {
    Trace: ["draw", "to_dict"],
    TracedStep: [],
    Description: ["draw", "to_dict"],
    DescribedObject: [],
}


def describe(name, value):
    if not callable(value) or not getattr(value, "__module__", "").startswith("vsa"):
        yield name
        return
    function = vars(value).get("__init__") if inspect.isclass(value) else value
    parameters = inspect.signature(function).parameters.values() if function else ()
    shown = [p.name + "=" * (p.default is not p.empty) for p in parameters if p.name != "self"]
    yield f"{name}({', '.join(shown)})"
    for member in vars(value) if inspect.isclass(value) else ():
        if not member.startswith("_"):
            yield from describe(f"{name}.{member}", getattr(value, member))


def surface():
    for module in map(import_module, PUBLIC):
        for name in module.__all__:
            yield from describe(f"{module.__name__}.{name}", getattr(module, name))
    for kind, methods in RETURNED.items():
        for name in (*methods, *(field.name for field in dataclasses.fields(kind))):
            yield from describe(f"returned {kind.__name__}.{name}", getattr(kind, name, None))
    yield from (
        f"config {path.relative_to(CONFIGS).as_posix()}" for path in CONFIGS.rglob("*.yaml")
    )
    yield from (f"study key {key}" for key in (*STUDY_KEYS, *(f"TESTS.*.{k}" for k in TEST_KEYS)))
    for hook in HOOKS:
        yield from describe(f"hook {hook}", getattr(hookspecs, hook))
    yield from (f"key {key}: {type(value).__name__}" for key, value in get_cfg().flat().items())
    for kind, registry in load_plugins().registries.by_kind().items():
        yield from (f"{kind} {name}" for name in registry.owners)
    for command, parser in build_parser()._actions[-1].choices.items():
        for action in parser._actions:
            yield from (f"vsa {command} {flag}" for flag in action.option_strings or [action.dest])


def test_nothing_released_has_gone_or_changed():
    assert set(PINNED.read_text().splitlines()) - set(surface()) == set()


def test_nothing_became_public_by_accident():
    assert set(surface()) - set(PINNED.read_text().splitlines()) == set()


def test_built_in_plugins_use_only_public_names():
    private = [
        f"{path.name}: {node.module}.{alias.name}"
        for path in (Path(__file__).parents[2] / "plugins").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] == "vsa"
        for alias in node.names
        if node.module not in PUBLIC or alias.name not in import_module(node.module).__all__
    ]
    assert private == []


if __name__ == "__main__":
    lines = {*PINNED.read_text().splitlines(), *surface()}
    PINNED.write_text("".join(f"{line}\n" for line in sorted(lines)))
