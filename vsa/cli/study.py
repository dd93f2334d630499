"""`vsa study`."""

import argparse
from typing import Any


def add_command(commands: Any) -> None:
    parser = commands.add_parser("study", help="run a grid of variants and seeds, and compare them")
    parser.add_argument(
        "--config-file", required=True, metavar="FILE", help="a file, or a packaged study's name"
    )
    parser.add_argument(
        "overrides", nargs="*", metavar="KEY VALUE", help="keys of the study, or of every config"
    )
    parser.set_defaults(handler=run)


def run(arguments: argparse.Namespace) -> int:
    from vsa.report.study import study_markdown
    from vsa.study import read_study, run_study

    study = read_study(arguments.config_file, arguments.overrides)
    summary = run_study(study)
    print(study_markdown(summary))
    print(f"Results are in {study.folder}")
    return int(any(entry["status"] == "failed" for entry in summary["runs"]))
