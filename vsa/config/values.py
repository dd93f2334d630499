"""Reads YAML as text, then gives each value the type of its key's default."""

import math
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any

import yaml

from vsa.errors import UserError
from vsa.files import read_text

BOOLEANS = {
    **dict.fromkeys(["true", "yes", "on", "1"], True),
    **dict.fromkeys(["false", "no", "off", "0"], False),
}
TYPE_NAMES = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "one piece of text",
}


class _TextLoader(yaml.SafeLoader):
    """Leaves scalars as text, since YAML would read the folder `010` as 8 and `no` as False."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value if isinstance(node, yaml.MappingNode) else ():
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(None, None, f"{key.value} appears twice", key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


for _tag in ("bool", "int", "float", "timestamp"):
    _TextLoader.add_constructor(f"tag:yaml.org,2002:{_tag}", yaml.SafeLoader.construct_yaml_str)  # type: ignore[type-var]


def read_yaml(path: str | Path) -> dict[str, Any]:
    """The mapping in a YAML file, with scalars left as text. Refuses tags and duplicate keys."""
    try:
        content = yaml.load(read_text(path), _TextLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise UserError(f"{path}{line}: {error.problem}.") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise UserError(f"{path} is not valid YAML: {error}") from error
    if not content or not isinstance(content, dict):
        raise UserError(f"{path} is empty or has no keys. It needs lines such as `KEY: value`.")
    return content


def as_pairs(overrides: Sequence[Any]) -> list[tuple[str, Any]]:
    """`[KEY, VALUE, ...]`, as on a command line."""
    if len(overrides) % 2:
        raise UserError(f"Overrides come as KEY VALUE pairs; got {' '.join(map(str, overrides))}.")
    return list(zip(map(str, overrides[::2]), overrides[1::2], strict=True))


def coerce(key: str, value: Any, default: Any) -> Any:
    """`value` in the type of `default`."""
    try:
        return _convert(value, default)
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError, yaml.YAMLError):
        raise UserError(f"{key} takes {_describe_type(default)}, not {value!r}.") from None


def _describe_type(default: Any) -> str:
    if not isinstance(default, tuple | list):
        return TYPE_NAMES.get(type(default), type(default).__name__)
    return "a list such as [a, b]" + (f", each {_describe_type(default[0])}" if default else "")


def _convert(value: Any, default: Any) -> Any:
    if isinstance(default, tuple | list):
        items = _as_list(value)
        return tuple(_convert(item, default[0] if default else _blank(item)) for item in items)
    if default is None:
        return value
    if isinstance(value, dict | list | tuple | set | bytes):
        raise TypeError
    if isinstance(default, str):
        return "" if value is None else str(value)
    if isinstance(default, bool):
        return BOOLEANS[str(value).strip().lower()]
    if isinstance(default, int) and str(value).isdecimal():
        return int(value)  # exactly, however large
    number = float(value)
    if not math.isfinite(number) or (isinstance(default, int) and not number.is_integer()):
        raise ValueError
    return type(default)(number)


def _blank(item: Any) -> Any:
    return () if isinstance(item, list | tuple) else ""


def _as_list(value: Any) -> list[Any]:
    """Accepts `[a, b]`, Detectron2's `("a", "b")`, `a,b` and a bare `a`."""
    if isinstance(value, dict):
        raise TypeError
    if isinstance(value, list | tuple):
        return list(value)
    text = "" if value is None else str(value).strip()
    if text.startswith("("):
        text = text.replace("(", "[").replace(")", "]")
    items = yaml.load(text if text.startswith("[") else f"[{text}]", _TextLoader)
    if not isinstance(items, list):
        raise TypeError
    return items


def require(condition: bool, key: str, expectation: str) -> None:
    """Refuses a config unless `condition` holds: "`key` must be `expectation`"."""
    if not condition:
        raise UserError(f"{key} must be {expectation}.")
