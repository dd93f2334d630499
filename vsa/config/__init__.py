"""Configs: defaults, and loading that is strict about keys and lenient about spelling."""

from vsa.config.loading import CfgNode, find_config, get_cfg, restore_cfg
from vsa.config.values import read_yaml, require

__all__ = ["CfgNode", "find_config", "get_cfg", "read_yaml", "require", "restore_cfg"]
