"""Builds docs/api-reference.md from the docstrings and field comments of the public names.

A class's example is in its docstring, or under its name in docs/api-examples.txt.
"""

import ast
import inspect
import re
import textwrap
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

EXAMPLES = Path(__file__).resolve().parents[1] / "docs/api-examples.txt"
# The page has every name in the `__all__` of these.
MODULES = (
    "vsa",
    "vsa.estimators",
    "vsa.api.predictions",
    "vsa.concepts.trace",
    "vsa.concepts.description",
    "vsa.plugins",
    "vsa.config",
    "vsa.concepts",
    "vsa.structures",
    "vsa.modeling",
    "vsa.data",
    "vsa.evaluation",
    "vsa.report",
    "vsa.testing",
)
INTRODUCTION = """\
These are the classes and functions that programs and [plugins](plugins.md) use. In shapes, B counts
images, M all their objects, N the object slots of an image, C concepts, R relations, K attributes,
D the dimensions of a subspace and Q questions. The tests run every example, in an empty folder,
with its module's names imported and after these lines:"""


def stored_examples() -> dict[str, str]:
    """By the class's full name. The lines before the first name, under "", come before each."""
    first, *rest = re.split(r"^== (\S+)\n", EXAMPLES.read_text(encoding="utf-8"), flags=re.M)
    return {"": first.strip(), **dict(zip(rest[::2], map(str.strip, rest[1::2]), strict=True))}


def public_names() -> Iterator[tuple[str, str, Any]]:
    """The module, name and value of each class and function."""
    for module in map(import_module, MODULES):
        for name in module.__all__:
            value = getattr(module, name)
            if callable(value) and getattr(value, "__module__", "").startswith("vsa"):
                yield module.__name__, name, value


def own_text(module: str, name: str, value: Any) -> str:
    """The docstring, with the stored example if there is one."""
    text, example = inspect.cleandoc(value.__doc__ or ""), stored_examples().get(f"{module}.{name}")
    if text.startswith(f"{name}("):  # Python's stand-in for a record's docstring
        text = ""
    return f"{text}\n\n{example}".strip() if example else text


def markdown(docstring: str) -> str:
    """Of prose, doctests and numpydoc's sections."""
    parts, section = [], ""
    for block in filter(None, docstring.split("\n\n")):
        if heading := re.match(r"(.+)\n-{3,}\n?", block):
            section, block = heading[1], block[heading.end() :]
            parts += [f"**{section}**"] * (section != "Examples")
        if block.startswith(">>>"):
            parts.append(f"```pycon\n{block}\n```")
        elif section in ("Parameters", "Attributes", "Returns", "Raises"):
            for entry in re.split(r"\n(?=\S)", block):
                head, _, meaning = entry.partition("\n")
                parts.append(f"- `{head}`: {' '.join(meaning.split())}")
        else:
            parts.append(block)
    return "\n\n".join(parts)


def signature(node: ast.FunctionDef, name: str) -> str:
    """From the source, so that it does not change with the versions of the libraries."""
    if any(ast.unparse(d).endswith("property") for d in node.decorator_list):
        return f"{name}: {ast.unparse(node.returns)}" if node.returns else name
    arguments = re.sub(r"^(self|cls)(, |$)", "", ast.unparse(node.args))
    returns = ast.unparse(node.returns) if node.returns else "None"
    return f"{name}({arguments})" + f" -> {returns}" * (returns != "None")


def fields(node: ast.ClassDef, lines: list[str]) -> Iterator[tuple[str, str]]:
    """The class's public variables and their comments, and those that `__init__` comments on."""
    methods = (each for each in node.body if isinstance(each, ast.FunctionDef))
    inits = (method.body for method in methods if method.name == "__init__")
    for statement in [*node.body, *next(inits, ())]:
        if not isinstance(statement, ast.Assign | ast.AnnAssign):
            continue
        comments, above = list[str](), statement.lineno - 2
        while lines[above].strip().startswith("#"):
            comments, above = [lines[above], *comments], above - 1
        comments.append(lines[(statement.end_lineno or 0) - 1])
        meaning = " ".join(line.partition("# ")[2] for line in comments).strip()
        text = ast.unparse(statement)
        if statement not in node.body:
            text = text.partition(" = ")[0].replace("self.", "") * bool(
                meaning and "self." in text[:5]
            )
        if text and not text.startswith("_"):
            yield text, meaning


def entry(module: str, name: str, value: Any) -> str:
    source = textwrap.dedent(inspect.getsource(value))
    [node], prose = ast.parse(source).body, markdown(own_text(module, name, value))
    if isinstance(node, ast.FunctionDef):
        return f"### {name}\n\n`{signature(node, f'{module}.{name}')}`\n\n{prose}".strip()
    assert isinstance(node, ast.ClassDef)
    bases = ", ".join(map(ast.unparse, node.bases))
    items = [*fields(node, source.splitlines())]
    for method in node.body:
        if isinstance(method, ast.FunctionDef) and re.match(r"[a-z]|__(init|call)__", method.name):
            text = ast.get_docstring(method) or ""
            is_abstract = "abstractmethod" in map(ast.unparse, method.decorator_list)
            meaning = " ".join(re.split(r"\n\n.+\n-{3}", text)[0].split())
            shown = name if method.name == "__init__" else method.name
            items.append((signature(method, shown), "**Required.** " * is_abstract + meaning))
    listed = "\n".join(f"- `{text}`: {meaning}".rstrip(": ") for text, meaning in items)
    head = f"`class {module}.{name}{f'({bases})' if bases else ''}`"
    return "\n\n".join(filter(None, [f"### {name}", head, prose, listed]))


def api_sections() -> list[str]:
    parts, last = [INTRODUCTION, markdown(stored_examples()[""])], ""
    for module, name, value in public_names():
        if module != last:
            summary = str(import_module(last := module).__doc__).partition("\n\n")[0]
            parts.append(f"## {module}\n\n{summary}")
        parts.append(entry(module, name, value))
    return parts
