"""The glyphs that exercises are written with. Each is a cloud of points, for any pen to trace."""

from __future__ import annotations

import gzip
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
from scipy import ndimage

from vsa import UserError
from vsa.config import CfgNode
from vsa.data import Ragged, build_dataset, cached_folder, file_stamp
from vsa.files import local_path
from vsa.progress import track
from vsa_reading.symbols import DIGITS
from vsa_reading.writing.pen import thin
from vsa_reading.writing.strokes import WAYS, drawn_glyphs, evenly

PRINT_HEIGHT = 48  # points from the top of a printed digit to its foot
_TRACED = DIGITS + string.ascii_letters + "%$?&"
_PRINTED = _TRACED + "+×÷/()[].,:·*=<>≤≥≈≠±!π"
_OWN_FONTS = ("DejaVuSans", "DejaVuSerif", "DejaVuSansMono", "STIXGeneral", "STIXGeneralBol")
_OWN_ITALICS = ("DejaVuSerif-Italic", "STIXGeneralItalic")
_SCAN_NAMES = {"plus": "+", "slash": "/", **{name: name for name in DIGITS + "wxyz"}}
_SCAN_SIDE = 64  # scans and letters are thinned at this size
_MOST_INK = 0.8  # quantile; the loops of the boldest MNIST digits are filled in
_DRAWS = {"train": 150, "val": 10, "test": 10}  # of each way of writing
_VERSION = 2  # raise it when the glyphs change

Glyph = tuple[str, str, np.ndarray]  # the source, the character, and (n, xy) points


class Glyphs:
    """One split's glyphs, by source: drawn, mnist, scans, strokes, traced, or one of `fonts`.

    A digit or a handwritten letter is 1 high and centred on (0, 0). A handwritten sign is 1 long.
    """

    def __init__(self, cfg: CfgNode, split: str) -> None:
        digits: Any = build_dataset(cfg, f"mnist_{split}")
        own = Path(matplotlib.get_data_path(), "fonts/ttf")
        fonts = [own / f"{name}.ttf" for name in (*_OWN_FONTS, *_OWN_ITALICS)]
        fonts += _font_files(cfg, "FONTS")
        hands = _font_files(cfg, "HAND_FONTS") or fonts
        scans, strokes = _file(cfg, "SCANS"), _file(cfg, "STROKES")

        def build(folder: Path) -> None:
            glyphs: list[Glyph] = []
            if split == "train":
                glyphs += [glyph for path in strokes for glyph in _recorded(path)]
                glyphs += [glyph for path in scans for glyph in _scanned(path)]
            glyphs += [*_printed(fonts), *_traced(hands), *_handwritten(digits, split)]
            rows: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
            for row, (source, character, _) in enumerate(glyphs):
                rows[source][character].append(row)
            Ragged.write(folder / "points", (points.astype(np.float32) for *_, points in glyphs))
            (folder / "rows.json").write_text(json.dumps(rows))

        stamps = [[file_stamp(path) for path in paths] for paths in (fonts, hands, scans, strokes)]
        key = [_VERSION, split, len(digits), WAYS.read_bytes(), stamps]
        folder = cached_folder("line-glyphs", key, build)
        self._points = Ragged(folder / "points")
        self._rows = json.loads((folder / "rows.json").read_text())
        self.fonts = [font.name for font in fonts if font.name in self._rows]

    def pick(self, source: str, character: str, chance: float) -> np.ndarray | None:
        """The glyph that `chance`, in [0, 1), chooses, or None if `source` lacks `character`."""
        rows = self._rows.get(source, {}).get(character)
        return self._points[rows[int(chance * len(rows))]] if rows else None


def _file(cfg: CfgNode, key: str) -> list[Path]:
    paths = [local_path(cfg.READING[key])] if cfg.READING[key] else []
    if paths and not paths[0].is_file():
        raise UserError(f"READING.{key} names {paths[0]}, which is not a file.")
    return paths


def _font_files(cfg: CfgNode, key: str) -> list[Path]:
    folder = cfg.READING[key]
    paths = sorted(local_path(folder).rglob("*.[otOT][tT][fF]")) if folder else []
    if folder and not paths:
        raise UserError(f"READING.{key} names {folder}, which holds no .ttf or .otf file.")
    return paths


def _handwritten(digits: Any, split: str) -> Iterator[Glyph]:
    rng = np.random.default_rng(list(_DRAWS).index(split))
    for character, points in drawn_glyphs(_DRAWS[split], rng):
        yield "drawn", character, _centred(points, character)
    ink = digits.images.mean(axis=(1, 2))
    for row in track(np.flatnonzero(ink < np.quantile(ink, _MOST_INK)), "Tracing digits"):
        digit = DIGITS[digits.labels[row]]
        yield "mnist", digit, _centred(_upright(_trace(Image.fromarray(digits.images[row]))), digit)


def _scanned(path: Path) -> Iterator[Glyph]:
    try:
        with tarfile.open(path) as archive:
            for member in track(archive, "Tracing scans"):
                character = _SCAN_NAMES.get(Path(member.name).name.partition("-")[0])
                if character and (stream := archive.extractfile(member)):
                    points = _trace(ImageOps.invert(Image.open(stream).convert("L")))
                    if len(points) > _SCAN_SIDE / 4:
                        yield "scans", character, _centred(points, character)
    except (OSError, EOFError, tarfile.TarError) as error:
        raise UserError(f"READING.SCANS: {path} is not a whole tar archive of images.") from error


def _recorded(path: Path) -> Iterator[Glyph]:
    try:
        for character, drawings in json.loads(gzip.decompress(path.read_bytes())).items():
            for drawing in drawings:
                strokes = [np.array(stroke, float) @ (1, 1j) for stroke in drawing]
                step = np.ptp(np.concatenate(strokes).imag) / _SCAN_SIDE
                even = (evenly(stroke, step) for stroke in strokes)
                smooth = [ndimage.gaussian_filter1d(s, 2, axis=0, mode="nearest") for s in even]
                yield "strokes", character, _centred(np.vstack(smooth), character)
    except (OSError, EOFError, ValueError, TypeError, AttributeError) as error:
        raise UserError(f"READING.STROKES: {path} is not gzipped JSON of strokes.") from error


def _printed(fonts: list[Path]) -> Iterator[Glyph]:
    for path in track(fonts, "Reading fonts"):
        font, known = _open_font(path)
        if known.issuperset(DIGITS):
            font = font.font_variant(size=font.size * PRINT_HEIGHT / font.getmask("8").size[1])
            middle = np.mean(font.getbbox("8")[1::2])
            for character in (c for c in _PRINTED if c in known):
                inked, top = _inked(font, character)
                if inked.any():
                    points = np.argwhere(inked)[:, ::-1] + (-inked.shape[1] / 2, top - middle)
                    yield path.name, character, points / PRINT_HEIGHT


def _traced(fonts: list[Path]) -> Iterator[Glyph]:
    for path in track(fonts, "Tracing fonts"):
        font, known = _open_font(path)
        for character in (c for c in _TRACED if c in known):
            size = font.size * _SCAN_SIDE / max(font.getmask(character).size[1], 10)
            inked, _ = _inked(font.font_variant(size=size), character)
            if len(middles := thin(np.pad(inked, 1))) > _SCAN_SIDE / 2:
                yield "traced", character, _centred(_upright(middles, 0.4), character)


def _open_font(path: Path) -> tuple[ImageFont.FreeTypeFont, set[str]]:
    try:
        return ImageFont.truetype(str(path), 100), set(map(chr, FT2Font(str(path)).get_charmap()))
    except (OSError, RuntimeError) as error:
        raise UserError(f"READING.FONTS or READING.HAND_FONTS: {path} is not a font.") from error


def _inked(font: ImageFont.FreeTypeFont, character: str) -> tuple[np.ndarray, int]:
    """The (H, W) bool picture of a character, and the y of its top."""
    mask, (_, top) = font.getmask2(character, "L")
    return np.array(mask).reshape(mask.size[::-1]) > 127, top


def _trace(scan: Image.Image) -> np.ndarray:
    """(n, xy) along the middle of light strokes on a dark ground."""
    large = np.asarray(scan.resize((_SCAN_SIDE, _SCAN_SIDE), Image.Resampling.BICUBIC))
    return thin(np.pad(large > 0.45 * large.max(), 1))


def _upright(points: np.ndarray, share: float = 0.75) -> np.ndarray:
    """Without `share` of its slant, which a line's writer supplies. A 1 would pass for a slash."""
    x, y = (points - points.mean(axis=0)).T
    return np.c_[x - share * y * (x @ y) / (y @ y), y]


def _centred(points: np.ndarray, character: str) -> np.ndarray:
    low, high = points.min(axis=0), points.max(axis=0)
    width, height = high - low
    widest = 1.3 if character in DIGITS else 2.2 if character.isalpha() else 1
    return (points - (low + high) / 2) / max(height, width / widest)
