"""`vsa read`."""

from __future__ import annotations

import argparse
import json
import sys
from itertools import chain, takewhile
from pathlib import Path
from typing import Any

from vsa import UserError
from vsa.cli import quick_imports

KEYS = ("PLUGINS", "MODEL.DEVICE")
VERDICTS = {True: "right", False: "wrong", None: "unsure"}
COLUMNS = ("image", "line", "equation", "verdict", "reason", "x0", "y0", "x1", "y1")
NO_WRITING = "shows no writing"


def add_command(commands: Any) -> None:
    parser = commands.add_parser("read", help="read written arithmetic and say if it is true")
    parser.add_argument(
        "image", metavar="IMAGE", help="a line or a page, a TIFF of pages, or a folder of them"
    )
    parser.add_argument(
        "--run", metavar="DIR", help="a run or checkpoint to use in place of the shipped reader"
    )
    parser.add_argument(
        "--json", action="store_true", help="print {symbols, equation, true, lines} for each image"
    )
    parser.add_argument(
        "--trace", type=Path, metavar="OUT.png", help="mark each line; for many images, a folder"
    )
    parser.add_argument("--output", type=Path, metavar="OUT.csv", help="write a row for each line")
    parser.add_argument(
        "overrides",
        nargs="*",
        metavar="KEY VALUE",
        help="more images, and then PLUGINS, for your own model, or MODEL.DEVICE",
    )
    parser.set_defaults(handler=run)


def run(arguments: argparse.Namespace) -> None:
    with quick_imports():
        from vsa import get_cfg
        from vsa.data import read_pages
        from vsa.files import local_path, write_trace
        from vsa.progress import track
        from vsa.sheets import write_csv
        from vsa_reading.checking import judge
        from vsa_reading.commands.pictures import find_pictures, plan_traces
        from vsa_reading.loading import load_reader

    more = list(takewhile(lambda word: not _is_key(word), arguments.overrides))
    overrides = arguments.overrides[len(more) :]
    if others := set(overrides[::2]) - set(KEYS):
        raise UserError(f"vsa read takes {' and '.join(KEYS)} only, not {min(others)}.")
    cfg = get_cfg(None, overrides)
    given = [local_path(name) for name in (arguments.image, *more)]
    if arguments.output:
        _check_table(arguments.output.expanduser())
    pictures = find_pictures(given)
    many = len(pictures) > 1 or len(given) > 1 or given[0].is_dir()
    if arguments.trace:
        from vsa_reading.marking.trace import draw_trace

        traces = plan_traces(arguments.trace.expanduser(), pictures, many)

    read, rows, texts = load_reader(arguments.run, cfg), [], []
    images = chain.from_iterable(map(read_pages, dict.fromkeys(each.path for each in pictures)))
    for picture, image in zip(
        track(pictures, "Reading") if many else pictures, images, strict=True
    ):
        failure = f"it {NO_WRITING}"
        try:
            reading = judge(read(image))
        except UserError as error:  # a picture over a limit must not cost the others' marks
            if not many:
                raise
            reading, failure = judge([]), str(error)
        if not reading["lines"] and not many:
            raise UserError(f"{picture} {NO_WRITING}.")
        if arguments.trace:
            write_trace(traces[picture], draw_trace(image, reading["lines"]))
        rows += _rows(str(picture), reading) or [
            [str(picture), "", "", VERDICTS[None], failure, "", "", "", ""]
        ]
        if arguments.json:
            place = {"image": str(picture.path), "page": picture.page or 1} if many else {}
            texts.append(json.dumps(place | reading))
        elif not arguments.output:
            texts += _as_text(reading, f"{picture}: " if many else "") or [f"{picture}: {failure}"]
    if arguments.output:
        # Without the byte-order mark, Excel garbles × and ÷.
        write_csv(arguments.output.expanduser(), COLUMNS, rows, "utf-8-sig")
        counts = (f"{sum(row[3] == word for row in rows)} {word}" for word in VERDICTS.values())
        texts += [] if arguments.json else [f"{', '.join(counts)}: {arguments.output}"]
    sys.stdout.write("".join(f"{text}\n" for text in texts))


def _is_key(word: str) -> bool:
    from vsa.data import IMAGE_SUFFIXES

    is_picture = word.lower().endswith(IMAGE_SUFFIXES)
    return word in KEYS or (word.isupper() and not is_picture and not Path(word).exists())


def _check_table(path: Path) -> None:
    from vsa.sheets import read_table

    if path.suffix.lower() != ".csv":
        raise UserError(f"--output writes a table, so {path} must end in .csv.")
    try:
        is_ours = not path.exists() or tuple(read_table(path, COLUMNS).columns) == COLUMNS
    except UserError:
        is_ours = not path.stat().st_size
    if not is_ours:
        raise UserError(f"{path} holds another table. Choose a new --output.")


def _rows(name: str, reading: dict[str, Any]) -> list[list[Any]]:
    return [
        [name, number, line["equation"], VERDICTS[line["true"]], line["reason"], *line["box"]]
        for number, line in enumerate(reading["lines"], 1)
    ]


def _as_text(reading: dict[str, Any], prefix: str) -> list[str]:
    texts = []
    if len(reading["lines"]) == 1 and not prefix:
        texts.append("symbol  confidence  box")
        for found in reading["symbols"]:
            texts.append(f"{found['symbol']:<6}  {found['confidence']:>10.3f}  {found['box']}")
    for line in reading["lines"]:
        verdict = {True: "is true", False: "is false", None: "gets no verdict"}[line["true"]]
        reason = line["reason"] and f": {line['reason']}"
        texts.append(f"{prefix}{line['equation']} {verdict}{reason}")
    return texts
