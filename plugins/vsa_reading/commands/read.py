"""`vsa read`."""

from __future__ import annotations

import argparse
import re
from itertools import takewhile
from pathlib import Path
from typing import Any

from vsa import UserError
from vsa.cli import quick_imports

KEYS = ("PLUGINS", "MODEL.DEVICE")


def add_command(commands: Any) -> None:
    parser = commands.add_parser("read", help="read written mathematics and mark it")
    parser.add_argument(
        "image", metavar="IMAGE", help="a line or a page, a PDF or TIFF, or a folder of them"
    )
    parser.add_argument(
        "--run", metavar="DIR", help="a run or checkpoint to use in place of the shipped reader"
    )
    parser.add_argument("--json", action="store_true", help="print each page's reading as JSON")
    parser.add_argument(
        "--trace", type=Path, metavar="OUT.png", help="mark each line; for many images, a folder"
    )
    parser.add_argument(
        "--output",
        type=Path,
        metavar="DIR|OUT.csv",
        help="write marked pages, marks.csv and report.html, or only the table",
    )
    parser.add_argument(
        "--pupils",
        metavar="folder|file|N",
        help="one pupil's work is a folder, a file or N pages; by default, a subfolder or a file",
    )
    parser.add_argument(
        "overrides",
        nargs="*",
        metavar="KEY VALUE",
        help="more images, and then PLUGINS, for your own model, or MODEL.DEVICE",
    )
    parser.set_defaults(handler=run)


def run(arguments: argparse.Namespace) -> None:
    if arguments.pupils and not re.fullmatch(r"folder|file|[1-9]\d{0,3}", arguments.pupils):
        raise UserError(f"--pupils takes folder, file or a number, not {arguments.pupils}.")
    with quick_imports():
        from vsa import get_cfg
        from vsa.files import local_path
        from vsa_reading.loading import load_reader
        from vsa_reading.marking.job import mark_pages

    more = list(takewhile(lambda word: not _is_key(word), arguments.overrides))
    overrides = arguments.overrides[len(more) :]
    if others := set(overrides[::2]) - set(KEYS):
        raise UserError(f"vsa read takes {' and '.join(KEYS)} only, not {min(others)}.")
    cfg = get_cfg(None, overrides)
    mark_pages(
        [local_path(name) for name in (arguments.image, *more)],
        lambda: load_reader(arguments.run, cfg),
        output=arguments.output and arguments.output.expanduser(),
        trace=arguments.trace and arguments.trace.expanduser(),
        pupils=arguments.pupils,
        as_json=arguments.json,
    )


def _is_key(word: str) -> bool:
    from vsa_reading.marking.pictures import SUFFIXES

    is_picture = word.lower().endswith(SUFFIXES)
    return word in KEYS or (word.isupper() and not is_picture and not Path(word).exists())
