"""The on-disk cache: folders that appear whole or not at all, and arrays mapped from them."""

from __future__ import annotations

import hashlib
import json
import logging
import os
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from platformdirs import user_cache_path

from vsa.errors import UserError

logger = logging.getLogger(__name__)


def cache_root() -> Path:
    return Path(os.environ.get("VSA_CACHE") or user_cache_path("vsa")).expanduser().resolve()


def digest(key: Any) -> str:
    """A short name for anything that JSON can hold."""
    return hashlib.sha256(json.dumps(key, sort_keys=True, default=str).encode()).hexdigest()[:16]


def file_stamp(path: Path) -> tuple[str, int, int, int]:
    """A part of a cache key that changes when the file does."""
    status = path.stat()
    return str(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns


def cached_folder(name: str, key: Any, build: Callable[[Path], None]) -> Path:
    """The folder for `key`, which `build` fills unless it exists.

    Of several processes, one builds and the others wait. A killed build is never used, and
    a folder with a file that is gone or cut short is built again.
    """
    folder = cache_root() / f"{name}-{digest(key)}"
    if _is_whole(folder):
        return folder
    partial = folder.with_name(f"{folder.name}.partial")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not _is_whole(folder):
                if folder.exists():
                    logger.warning("%s is damaged, so it is built again.", folder)
                    shutil.rmtree(folder)
                shutil.rmtree(partial, ignore_errors=True)
                partial.mkdir()
                try:
                    build(partial)
                    _record_sizes(partial, folder)
                    partial.rename(folder)
                finally:
                    shutil.rmtree(partial, ignore_errors=True)
    except OSError as error:
        raise UserError(f"Cannot build {folder}: {error}. VSA_CACHE moves the cache.") from error
    return folder


def _record_sizes(built: Path, folder: Path) -> None:
    files = (path for path in built.rglob("*") if path.is_file())
    sizes = {path.relative_to(built).as_posix(): path.stat().st_size for path in files}
    Path(f"{folder}.sizes").write_text(json.dumps(sizes))


def _is_whole(folder: Path) -> bool:
    try:
        sizes = json.loads(Path(f"{folder}.sizes").read_text()).items()
        return folder.is_dir() and all((folder / name).stat().st_size == n for name, n in sizes)
    except (OSError, ValueError):
        return False


class Ragged:
    """Arrays that differ in length, mapped from disk so that all processes share them."""

    def __init__(self, stem: Path) -> None:
        self._stem = stem
        layout = json.loads(stem.with_suffix(".json").read_text())
        self.offsets = np.asarray(np.load(stem.with_suffix(".npy"), mmap_mode="r"))  # (items + 1,)
        shape, dtype = (int(self.offsets[-1]), *layout["shape"]), layout["dtype"]
        self.rows = np.empty((0, *shape[1:]), dtype)  # all the items, end to end
        if shape[0]:  # an empty file cannot be mapped
            self.rows = np.asarray(np.memmap(stem.with_suffix(".bin"), dtype, "r", shape=shape))

    @classmethod
    def write(cls, stem: Path, items: Iterable[np.ndarray]) -> Ragged:
        """Streams `items`, which share a dtype and all dimensions but the first, to disk."""
        lengths, last = [], np.empty(0)
        with stem.with_suffix(".bin").open("wb") as stream:
            for last in items:
                stream.write(last.tobytes())
                lengths.append(len(last))
        return cls._finish(stem, lengths, last)

    @classmethod
    def write_joined(cls, stem: Path, rows: np.ndarray, lengths: Iterable[int]) -> Ragged:
        """Writes items that already lie end to end in `rows`."""
        rows.tofile(stem.with_suffix(".bin"))
        return cls._finish(stem, lengths, rows)

    @classmethod
    def _finish(cls, stem: Path, lengths: Iterable[int], like: np.ndarray) -> Ragged:
        np.save(stem.with_suffix(".npy"), np.cumsum([0, *lengths], dtype=np.int64))
        layout = {"dtype": like.dtype.str, "shape": like.shape[1:]}
        stem.with_suffix(".json").write_text(json.dumps(layout))
        return cls(stem)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> np.ndarray:
        return self.rows[self.offsets[index] : self.offsets[index + 1]]

    def take(self, indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The chosen items end to end, and their (len(indices) + 1,) offsets."""
        starts = self.offsets[indices]
        lengths = self.offsets[indices + 1] - starts
        offsets = np.concatenate([[0], lengths.cumsum()])
        return self.rows[np.arange(offsets[-1]) + (starts - offsets[:-1]).repeat(lengths)], offsets

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._stem,)  # a worker maps the files again instead of copying them


def cached_rows(name: str, key: Any, items: Callable[[], Iterable[np.ndarray]]) -> Ragged:
    """The arrays that `items()` yields, computed once for `key`."""

    def build(folder: Path) -> None:
        Ragged.write(folder / "rows", items())

    return Ragged(cached_folder(name, key, build) / "rows")
