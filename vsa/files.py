"""Reading users' files with clear errors, and writing ours whole or not at all."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from iopath.common.file_io import PathHandler, PathManager

from vsa.errors import UserError

if TYPE_CHECKING:
    from PIL import Image

__all__ = [
    "atomic_write",
    "check_trace_file",
    "is_trace",
    "is_users_own",
    "local_path",
    "path_manager",
    "read_json",
    "read_text",
    "ship",
    "write_json",
    "write_trace",
]

TRACE_MARK = "A trace by vsa"
MARK_WITHIN = 2048  # bytes


@cache
def path_manager() -> PathManager:
    """Resolves every path in a config. A plugin may register handlers for its own schemes."""
    manager = PathManager()
    manager.set_logging(False)
    return manager


class _Shipped(PathHandler):
    def __init__(self, prefix: str, folder: Path) -> None:
        super().__init__()
        self.prefix, self.folder = prefix, folder

    def _get_supported_prefixes(self) -> list[str]:
        return [self.prefix]

    def _get_local_path(self, path: str, force: bool = False, **kwargs: Any) -> str:
        return str(self.folder / path.removeprefix(self.prefix))


def ship(folder: Path, under: str = "") -> None:
    """Names a plugin's packaged files `shipped://<under><file>`, the same on every machine."""
    path_manager().register_handler(_Shipped(f"shipped://{under}", folder), allow_override=True)


def local_path(path: str | os.PathLike[str]) -> Path:
    """Where `path`, which may have a plugin's scheme or start with `~`, is on this machine."""
    try:
        return Path(path_manager().get_local_path(str(path))).expanduser()
    except (OSError, RuntimeError) as error:
        raise UserError(f"Cannot fetch {path}: {error}. Give a local path instead.") from error


def read_text(path: str | Path) -> str:
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise UserError(
            f'{path} is not UTF-8 text. Save it as UTF-8; a spreadsheet calls that "CSV UTF-8".'
        ) from error


def read_json(path: str | Path, object_hook: Callable[[dict[str, Any]], Any] | None = None) -> Any:
    try:
        return json.loads(read_text(path), object_hook=object_hook)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is not valid JSON: {error}.") from error


def read_versioned(path: Path, version: int) -> dict[str, Any]:
    content = read_json(path)
    if not isinstance(content, dict) or "format_version" not in content:
        raise UserError(f"{path} was not written by vsa.")
    if content["format_version"] != version:
        raise UserError(f"{path} has format {content['format_version']}. Upgrade vsa to open it.")
    return content


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns a full disk or a missing permission into an error that names `path`."""
    try:
        yield
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}.") from error


def is_users_own(path: Path, mark: str) -> bool:
    """Whether a file is there that lacks `mark`, which ours of that name have near their start."""
    if not path.is_file():
        return path.exists()
    with path.open("rb") as stream:
        start = stream.read(MARK_WITHIN)
    return bool(start) and mark.encode() not in start


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """A stream whose bytes replace `path` only once all of them are on disk."""
    partial = path.with_name(f".{path.name}.partial")
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def write_json(path: Path, content: Any) -> None:
    with atomic_write(path) as stream:
        stream.write(json.dumps(content, indent=2, ensure_ascii=False).encode() + b"\n")


def is_trace(path: Path) -> bool:
    """Whether `write_trace` wrote the file."""
    return path.is_file() and path.stat().st_size > 0 and not is_users_own(path, TRACE_MARK)


def check_trace_file(path: Path) -> None:
    """Refuses a `--trace` that is no PNG, or that would replace anything but an earlier trace."""
    if path.suffix.lower() != ".png":
        raise UserError(f"--trace writes a PNG, so {path} must end in .png.")
    if is_users_own(path, TRACE_MARK):
        raise UserError(f"--trace would overwrite {path}, which is no trace. Choose another name.")


def write_trace(path: Path, picture: "Image.Image") -> None:
    """Writes a PNG, or a JPEG if `path` ends in .jpg, marked as one that we may replace."""
    from PIL.PngImagePlugin import PngInfo

    (mark := PngInfo()).add_text("Comment", TRACE_MARK)
    with atomic_write(path) as stream:
        if path.suffix == ".jpg":
            picture.save(stream, "JPEG", quality=85, comment=TRACE_MARK)
        else:
            picture.save(stream, "PNG", pnginfo=mark)
