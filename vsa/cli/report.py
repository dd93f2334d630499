"""`vsa report`."""

import argparse
from pathlib import Path
from typing import Any

from vsa.errors import UserError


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
    from vsa.config import read_yaml, restore_cfg
    from vsa.config.values import coerce

    folder, cfg = Path(arguments.folder).expanduser(), None
    if (folder / "results.json").is_file():
        stored = read_yaml(folder / "config.yaml")
        given = dict(zip(arguments.overrides[::2], arguments.overrides[1::2], strict=False))
        cfg = restore_cfg(stored, coerce("PLUGINS", given.get("PLUGINS"), ()))
        cfg.merge_from_list(["MODEL.DEVICE", "auto", *arguments.overrides])
    elif not (folder / "study.json").is_file():
        raise UserError(
            f"{folder} has neither results.json nor study.json. Give the OUTPUT_DIR of a finished "
            "run or of a study."
        )
    elif arguments.overrides:
        raise UserError(f"{folder} is a study, whose report takes no KEY VALUE.")

    from vsa.report import write_report

    print(write_report(folder, cfg))
