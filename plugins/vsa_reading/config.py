"""The plugin's keys. The comment above each one is its entry in the config reference."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from vsa.config import CfgNode


def add_keys(cfg: CfgNode) -> None:
    cfg.READING = type(cfg)()
    # A folder of .ttf and .otf fonts that generated lines use beside matplotlib's.
    cfg.READING.FONTS = ""
    # A tar archive of scanned symbols, dark on light, with names such as `7-001.png`.
    cfg.READING.SCANS = ""
    # The dilation of each convolution along the line, which sets how far `line_reader` sees.
    cfg.READING.DILATIONS = (1, 2, 1)
