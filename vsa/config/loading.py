"""Merges config files and overrides into the defaults."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from importlib import resources
from pathlib import Path
from typing import Any

import yaml
from fvcore.common.config import CfgNode as FvcoreCfgNode

from vsa.config.defaults import add_core_keys
from vsa.config.migrations import migrate
from vsa.config.paths import from_here, origin_of
from vsa.config.values import as_pairs, coerce, read_yaml
from vsa.errors import UserError, suggest
from vsa.files import local_path
from vsa.plugins import load_plugins

Setting = tuple[str, Any, str]  # dotted key, value, where it was written


class CfgNode(FvcoreCfgNode):
    """A yacs config whose merges refuse unknown keys and type each value by its default."""

    def merge_from_file(self, cfg_filename: str | Path, allow_unsafe: bool = False) -> None:
        """Merges a file or packaged config, after its `_BASE_` files. Tags are always refused."""
        self._merge(_file_settings(find_config(cfg_filename)))

    def merge_from_list(self, cfg_list: Sequence[Any]) -> None:
        """Merges `[KEY, VALUE, ...]`."""
        self._merge(_list_settings(cfg_list))

    def flat(self) -> dict[str, Any]:
        """Every value by its dotted key, such as `SOLVER.BASE_LR`."""
        return dict(_flatten(self))

    def to_dict(self) -> dict[str, Any]:
        """Plain dicts and lists, as a checkpoint stores them."""
        return json.loads(json.dumps(self, default=str))

    def dump(self, *args: Any, **kwargs: Any) -> str:
        return yaml.safe_dump(self.to_dict(), *args, **{"allow_unicode": True, **kwargs})

    def checked(self) -> CfgNode:
        """A copy whose values, if assigned in Python, have been checked as a file's would be."""
        cfg = get_cfg()
        cfg._merge([(key, value, "the config") for key, value in self.flat().items()])
        return cfg

    def _merge(self, settings: Sequence[Setting], skip_unknown: bool = False) -> None:
        if self.is_frozen():
            raise UserError("This config is frozen. Call its defrost() first.")
        # Plugins come first, since the other settings may use their keys.
        plugins = coerce("PLUGINS", self.PLUGINS, ())
        for key, value, _ in settings:
            if key == "PLUGINS":
                plugins = _locate_plugins(value, Path())
        defaults = _defaults(plugins).flat()
        values = defaults | self.flat()
        for key, value, source in settings:
            if key in values:
                values[key] = coerce(f"{key} in {source}", value, defaults.get(key, values[key]))
            elif not skip_unknown and not (value is None and _is_section(key, values)):
                raise UserError(_describe_unknown(key, source, values, plugins))
        for key, value in (values | {"PLUGINS": plugins}).items():
            *sections, leaf = key.split(".")
            node = self
            for section in sections:
                node = node.setdefault(section, CfgNode())
            node[leaf] = value


def get_cfg(config_file: str | Path | None = None, overrides: Sequence[Any] = ()) -> CfgNode:
    """The defaults of the core and the plugins, then `config_file`, then `[KEY, VALUE, ...]`."""
    cfg = _defaults(())
    from_file = [] if config_file is None else _file_settings(find_config(config_file))
    cfg._merge(from_file + _list_settings(overrides))
    return cfg


def store_cfg(cfg: CfgNode) -> dict[str, Any]:
    """`cfg` as a run keeps it, with the folder from which its relative paths start."""
    return cfg.to_dict() | origin_of(cfg.flat())


def restore_cfg(stored: Mapping[str, Any], plugins: Sequence[str] = ()) -> CfgNode:
    """A config from `store_cfg`, less the keys of plugins that are not loaded.

    `plugins` replaces its own `PLUGINS`: opening a stored file must never run code it names.
    """
    cfg = _defaults(())
    values = from_here(migrate(dict(_flatten(stored)))) | {"PLUGINS": tuple(plugins)}
    cfg._merge([(*item, "the stored config") for item in values.items()], skip_unknown=True)
    return cfg


def find_config(name: str | Path) -> Path:
    """The file `name`, or else the packaged config of that name."""
    packaged = Path(str(resources.files("vsa_configs")))
    inside = Path(name).as_posix().removeprefix("configs/")
    for path in (local_path(name), packaged / inside, packaged / f"{inside}.yaml"):
        if path.is_file():
            return path.resolve()
    known = (path.relative_to(packaged).as_posix() for path in packaged.rglob("*.yaml"))
    raise UserError(f"There is no config file {name}. {suggest(inside, known)}")


def _defaults(plugins: tuple[str, ...]) -> CfgNode:
    cfg = CfgNode()
    add_core_keys(cfg)
    load_plugins(plugins).call("register_config", cfg=cfg)
    return cfg


def _file_settings(path: Path, children: tuple[Path, ...] = ()) -> list[Setting]:
    if path in children:
        raise UserError(f"_BASE_ forms a cycle: {' -> '.join(map(str, (*children, path)))}.")
    content = read_yaml(path)
    bases = content.pop("_BASE_", [])
    settings = []
    for base in bases if isinstance(bases, list) else [bases]:
        beside = path.parent / str(base)
        try:
            base_path = find_config(beside if beside.is_file() else str(base))
        except UserError as error:
            raise UserError(f"_BASE_ in {path}: {error}") from error
        settings += _file_settings(base_path, (*children, path))
    try:
        own = from_here(migrate(dotted(content, path.parent)))
        return settings + [(*item, str(path)) for item in own.items()]
    except UserError as error:
        raise UserError(f"{path}: {error}") from error


def dotted(content: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """Settings that a file in `folder` has written dotted or nested, by their dotted keys."""
    settings: dict[str, Any] = {}
    for key, value in _flatten(content):
        if key in settings:
            raise UserError(f"{key} appears twice, dotted and nested.")
        settings[key] = _locate_plugins(value, folder) if key == "PLUGINS" else value
    return settings


def _list_settings(overrides: Sequence[Any]) -> list[Setting]:
    return [(*pair, "the overrides") for pair in as_pairs(overrides)]


def _locate_plugins(value: Any, folder: Path) -> tuple[str, ...]:
    """Makes plugin files absolute, looking in `folder` and then in the working directory."""

    def locate(name: str) -> str:
        beside = folder / name
        return str((beside if beside.is_file() else local_path(name)).resolve())

    names = coerce("PLUGINS", value, ("plugin.py",))
    return tuple(locate(name) if name.endswith(".py") else name for name in names)


def _flatten(node: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in node.items():
        # The depth bound ends a YAML anchor that contains itself.
        if isinstance(value, Mapping) and prefix.count(".") < 8:
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _is_section(key: str, known: Mapping[str, Any]) -> bool:
    return any(name.startswith(f"{key}.") for name in known)


def _describe_unknown(
    key: str, source: str, known: Mapping[str, Any], plugins: tuple[str, ...]
) -> str:
    if _is_section(key, known):
        inside = ", ".join(name for name in known if name.startswith(f"{key}."))
        return f"{key} in {source} is a section. Set one of its keys: {inside}."
    candidates = known if get_close_matches(key.upper(), known) else _siblings(key, known)
    hints = [suggest(key, candidates), *load_plugins(plugins).problems]
    return f"Unknown key {key} in {source}. {' '.join(hints)}"


def _siblings(key: str, known: Mapping[str, Any]) -> set[str]:
    """The keys and sections in the innermost section of `key` that exists."""
    section = key.rpartition(".")[0]
    if section and not _is_section(section, known):
        return _siblings(section, known)
    prefix = f"{section}." if section else ""
    inside = (name.removeprefix(prefix) for name in known if name.startswith(prefix))
    return {prefix + name.partition(".")[0] for name in inside}
