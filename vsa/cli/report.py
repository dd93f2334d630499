"""`vsa report`."""

from __future__ import annotations

import argparse
import logging
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vsa.errors import UserError

if TYPE_CHECKING:
    from vsa.config import CfgNode

logger = logging.getLogger(__name__)


def add_command(commands: Any) -> None:
    parser = commands.add_parser("report", help="write the HTML report of a run or a study")
    parser.add_argument("folder", metavar="DIR", help="the folder of a run or a study")
    parser.add_argument(
        "overrides",
        nargs="*",
        metavar="KEY VALUE",
        help="for a run: its PLUGINS, or where its data now is",
    )
    parser.set_defaults(handler=run)


def run(arguments: argparse.Namespace) -> None:
    folder, cfg = Path(arguments.folder).expanduser(), None
    if (folder / "results.json").is_file():
        cfg = _config_of(folder, arguments.overrides)
    elif not (folder / "study.json").is_file():
        raise UserError(
            f"{folder} has neither results.json nor study.json. Give the OUTPUT_DIR of a finished "
            "run or of a study."
        )
    elif arguments.overrides:
        raise UserError(f"{folder} is a study, whose report takes no KEY VALUE.")

    from vsa.report import write_report

    print(write_report(folder, cfg))


def _config_of(folder: Path, overrides: list[str]) -> CfgNode:
    from vsa.config import read_yaml
    from vsa.config.loading import restore_cfg
    from vsa.config.values import as_pairs, coerce

    stored, given = read_yaml(folder / "config.yaml"), dict(as_pairs(overrides))
    if "PLUGINS" not in given and (used := coerce("PLUGINS", stored.get("PLUGINS"), ())):
        logger.warning(
            "The run's plugins are not loaded, so sections may be missing. If you trust them, "
            "add: PLUGINS %s",
            shlex.quote(",".join(used)),
        )
    cfg = restore_cfg(stored, coerce("PLUGINS", given.get("PLUGINS"), ()))
    cfg.merge_from_list(["MODEL.DEVICE", "auto", *overrides])
    return cfg
