"""The files that come with the plugin, which `shipped://reading/` names on every machine."""

from pathlib import Path
from typing import Any

from iopath.common.file_io import PathHandler

PREFIX = "shipped://reading/"
ASSETS = Path(__file__).parent / "assets"
SHIPPED = ASSETS / "reader.pth"


class Assets(PathHandler):
    def _get_supported_prefixes(self) -> list[str]:
        return [PREFIX]

    def _get_local_path(self, path: str, force: bool = False, **kwargs: Any) -> str:
        return str(ASSETS / path.removeprefix(PREFIX))
