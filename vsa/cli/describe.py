"""`vsa describe`."""

from __future__ import annotations

import argparse
import json
import sys
from typing import Any


def add_command(commands: Any) -> None:
    parser = commands.add_parser("describe", help="list an image's objects and their relations")
    parser.add_argument("image", metavar="IMAGE", help="an image file, or shipped://example.png")
    parser.add_argument(
        "--run", metavar="DIR", help="a trained run, in place of the model that fits the image"
    )
    parser.add_argument("--json", action="store_true", help="print the result as one JSON object")
    parser.add_argument(
        "overrides", nargs="*", metavar="KEY VALUE", help="changes to the run's config"
    )
    parser.set_defaults(handler=run)


def run(arguments: argparse.Namespace) -> None:
    from vsa.api.predictor import Predictor

    description = Predictor(arguments.run, arguments.overrides).describe(arguments.image)
    if arguments.json:
        print(json.dumps(description.to_dict()))
    elif tables := description.tables():
        sys.stdout.write("\n".join(map(_aligned, tables)))
    if not arguments.run:
        print(f"model: {description.model}", file=sys.stderr)
    for warning in description.warnings:
        print(f"warning: {warning}", file=sys.stderr)


def _aligned(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "".join("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in rows)
