"""The scheme `shipped://`, which names a packaged file the same way on every machine."""

from pathlib import Path
from typing import Any

from iopath.common.file_io import PathHandler

from vsa.files import path_manager

SCHEME = "shipped://"
DETECTOR = f"{SCHEME}detector.pth"


class _Assets(PathHandler):
    def _get_supported_prefixes(self) -> list[str]:
        return [SCHEME]

    def _get_local_path(self, path: str, force: bool = False, **kwargs: Any) -> str:
        return str(Path(__file__).parent / "assets" / path.removeprefix(SCHEME))


def register_scheme() -> None:
    path_manager().register_handler(_Assets(), allow_override=True)
