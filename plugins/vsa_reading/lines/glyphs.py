"""The glyphs that lines are written with. Each is a cloud of points, so any pen can trace it."""

from __future__ import annotations

import json
import string
import tarfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.ft2font import FT2Font
from PIL import Image, ImageFont, ImageOps

from vsa import UserError
from vsa.config import CfgNode
from vsa.data import Ragged, build_dataset, cached_folder, file_stamp
from vsa.files import local_path
from vsa.progress import track
from vsa_reading.lines.pen import thin
from vsa_reading.lines.strokes import WAYS, drawn_glyphs
from vsa_reading.symbols import DIGITS

# Those that no hand or font makes like a digit or a sign.
LETTERS = "".join(sorted(set(string.ascii_letters) - set("oOlIxXsSzZgqbBtijJDGTCcQy"))) + "%$?"
PRINT_HEIGHT = 48  # points from the top of a printed digit to its foot
_PRINTED = DIGITS + "+-−×÷/()[].,:*=<>≈≠√" + LETTERS
_OWN_FONTS = ("DejaVuSans", "DejaVuSerif", "DejaVuSansMono", "STIXGeneral", "STIXGeneralBol")
_SCAN_NAMES = {"plus": "+", "minus": "-", "slash": "/", "x": "×", **{d: d for d in DIGITS}}
_SCAN_SIDE = 64  # scans are thinned at this size
_MOST_INK = 0.8  # quantile; the loops of the boldest MNIST digits are filled in
_DRAWS = {"train": 150, "val": 10, "test": 10}  # of each way of writing
_VERSION = 1  # raise it when the glyphs change

Glyph = tuple[str, str, np.ndarray]  # the source, the character, and (n, xy) points


class Glyphs:
    """One split's glyphs, by source: "drawn", "mnist", "scans", "traced" or one of `fonts`.

    A digit is 1 high and centred on (0, 0). A handwritten sign is 1 long, and centred too.
    """

    def __init__(self, cfg: CfgNode, split: str) -> None:
        digits: Any = build_dataset(cfg, f"mnist_{split}")
        fonts = _font_files(cfg.READING.FONTS)
        scans = [local_path(cfg.READING.SCANS)] if cfg.READING.SCANS else []
        if scans and not scans[0].is_file():
            raise UserError(f"READING.SCANS names {scans[0]}, which is not a file.")

        def build(folder: Path) -> None:
            glyphs = [*_handwritten(digits, scans, split), *_printed(fonts)]
            rows: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
            for row, (source, character, _) in enumerate(glyphs):
                rows[source][character].append(row)
            Ragged.write(folder / "points", (points.astype(np.float32) for *_, points in glyphs))
            (folder / "rows.json").write_text(json.dumps(rows))

        stamps = [file_stamp(path) for path in (*fonts, *scans)]
        key = [_VERSION, split, len(digits), WAYS.read_bytes(), stamps]
        folder = cached_folder("line-glyphs", key, build)
        self._points = Ragged(folder / "points")
        self._rows = json.loads((folder / "rows.json").read_text())
        self.fonts = [font.name for font in fonts if font.name in self._rows]

    def pick(self, source: str, character: str, chance: float) -> np.ndarray | None:
        """The glyph that `chance`, in [0, 1), chooses, or None if `source` lacks `character`."""
        rows = self._rows.get(source, {}).get(character)
        return self._points[rows[int(chance * len(rows))]] if rows else None


def _font_files(folder: str) -> list[Path]:
    own = [Path(matplotlib.get_data_path(), "fonts/ttf", f"{name}.ttf") for name in _OWN_FONTS]
    more = sorted(local_path(folder).rglob("*.[otOT][tT][fF]")) if folder else []
    if folder and not more:
        raise UserError(f"READING.FONTS names {folder}, which holds no .ttf or .otf file.")
    return own + more


def _handwritten(digits: Any, scans: list[Path], split: str) -> Iterator[Glyph]:
    rng = np.random.default_rng(list(_DRAWS).index(split))
    for character, points in drawn_glyphs(_DRAWS[split], rng):
        yield "drawn", character, _centred(points, character)
    ink = digits.images.mean(axis=(1, 2))
    for row in track(np.flatnonzero(ink < np.quantile(ink, _MOST_INK)), "Tracing digits"):
        digit = DIGITS[digits.labels[row]]
        yield "mnist", digit, _centred(_upright(_trace(Image.fromarray(digits.images[row]))), digit)
    for archive in scans if split == "train" else ():
        for character, scan in track(_read_scans(archive), "Tracing scans"):
            if len(points := _trace(scan)) > _SCAN_SIDE / 4:
                yield "scans", character, _centred(points, character)


def _read_scans(path: Path) -> Iterator[tuple[str, Image.Image]]:
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                character = _SCAN_NAMES.get(Path(member.name).name.partition("-")[0])
                if character and (stream := archive.extractfile(member)):
                    yield character, ImageOps.invert(Image.open(stream).convert("L"))
    except (OSError, EOFError, tarfile.TarError) as error:
        raise UserError(f"READING.SCANS: {path} is not a whole tar archive of images.") from error


def _printed(fonts: list[Path]) -> Iterator[Glyph]:
    for path in track(fonts, "Tracing fonts"):
        try:
            known, font = FT2Font(str(path)).get_charmap(), ImageFont.truetype(str(path), 100)
        except (OSError, RuntimeError) as error:
            raise UserError(f"READING.FONTS: {path} is not a font.") from error
        if not all(ord(digit) in known for digit in DIGITS):
            continue
        font = font.font_variant(size=100 * PRINT_HEIGHT / font.getmask("8").size[1])
        middle = np.mean(font.getbbox("8")[1::2])
        for character in (c for c in _PRINTED if ord(c) in known):
            mask, (_, top) = font.getmask2(character, "L")
            inked = np.array(mask).reshape(mask.size[::-1]) > 127
            if inked.any():
                points = np.argwhere(inked)[:, ::-1] + (-inked.shape[1] / 2, top - middle)
                yield path.name, character, points / PRINT_HEIGHT
                if character in DIGITS + LETTERS and len(middles := thin(np.pad(inked, 1))) > 9:
                    yield "traced", character, _centred(middles, character)


def _trace(scan: Image.Image) -> np.ndarray:
    """(n, xy) along the middle of light strokes on a dark ground."""
    large = np.asarray(scan.resize((_SCAN_SIDE, _SCAN_SIDE), Image.Resampling.BICUBIC))
    return thin(np.pad(large > 0.45 * large.max(), 1))


def _upright(points: np.ndarray) -> np.ndarray:
    """Without most of its slant, which a line's writer supplies. A 1 would pass for a slash."""
    x, y = (points - points.mean(axis=0)).T
    return np.c_[x - 0.75 * y * (x @ y) / (y @ y), y]


def _centred(points: np.ndarray, character: str) -> np.ndarray:
    low, high = points.min(axis=0), points.max(axis=0)
    width, height = high - low
    size = max(height, width / 1.3) if character in DIGITS else max(height, width)
    return (points - (low + high) / 2) / size
