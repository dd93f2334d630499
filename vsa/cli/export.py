"""`vsa export`."""

import argparse
from pathlib import Path
from typing import Any

from vsa.errors import UserError


def add_command(commands: Any) -> None:
    parser = commands.add_parser("export", help="write a label run as one ONNX file")
    parser.add_argument("--run", required=True, metavar="DIR", help="a run of a label table")
    parser.add_argument(
        "--output", type=Path, default="model.onnx", metavar="FILE.onnx", help="the file to write"
    )
    parser.add_argument(
        "overrides", nargs="*", metavar="KEY VALUE", help="changes to the run's config"
    )
    parser.set_defaults(handler=run)


def run(arguments: argparse.Namespace) -> None:
    from vsa.classifier import Classifier
    from vsa.classifier.export import export
    from vsa.config import get_cfg
    from vsa.modeling import load_model

    overrides, output = ["MODEL.DEVICE", "cpu", *arguments.overrides], arguments.output.expanduser()
    model = load_model(arguments.run, get_cfg(None, overrides), overrides)
    if not isinstance(model, Classifier):
        raise UserError(
            f"{arguments.run} holds no classifier. Train one with labels/robust.yaml, and without "
            "MODEL.SCORERS."
        )
    export(model, output)
    print(f"Wrote {output} ({output.stat().st_size / 1e6:,.0f} MB).")
