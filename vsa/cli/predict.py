"""`vsa predict`."""

import argparse
import re
from pathlib import Path
from typing import Any

KEY = re.compile(r"[A-Z][A-Z0-9_]*(\.[A-Z][A-Z0-9_]*)*")


def add_command(commands: Any) -> None:
    parser = commands.add_parser("predict", help="label images with a trained run")
    parser.add_argument(
        "images",
        nargs="+",
        metavar="IMAGE_OR_FOLDER",
        help="what to label; KEY VALUE changes to the run's config may follow",
    )
    parser.add_argument("--run", required=True, metavar="DIR", help="a run of labels or questions")
    parser.add_argument(
        "--output", type=Path, default="predictions.csv", metavar="CSV", help="the file to write"
    )
    parser.set_defaults(handler=run, overrides=[])


def run(arguments: argparse.Namespace) -> None:
    from vsa.api.predictions import write_predictions
    from vsa.api.predictor import load_perceiver

    words = [*arguments.images, *arguments.overrides]
    keys = (
        at for at, word in enumerate(words[:-1]) if KEY.fullmatch(word) and not Path(word).exists()
    )
    first_key = next(keys, len(words))
    output = arguments.output.expanduser()
    model = load_perceiver(arguments.run, words[first_key:])
    images = write_predictions(words[:first_key], model, arguments.run, output)
    print(f"Wrote {output}, with {images:,} images.")
