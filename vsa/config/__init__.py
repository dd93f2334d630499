"""Configs: defaults, and loading that is strict about keys and lenient about spelling."""

from vsa.config.loading import CfgNode, get_cfg
from vsa.config.values import read_yaml, require

__all__ = ["CfgNode", "get_cfg", "read_yaml", "require"]
