"""The built-in plugins use only what any other plugin can."""

import ast
from importlib import import_module

from support import ROOT


def test_built_in_plugins_use_only_public_names():
    private = [
        f"{path.name}: {node.module}.{alias.name}"
        for path in (ROOT / "plugins").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] == "vsa"
        for alias in node.names
        if alias.name not in getattr(import_module(node.module), "__all__", ())
    ]
    assert private == []
