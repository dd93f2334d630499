"""The command line of `vsa read`."""

import argparse
import json
from typing import Any

VERDICTS = {True: "true", False: "false", None: "not an equation that can be checked"}


def add_command(commands: Any) -> None:
    parser = commands.add_parser("read", help="read a handwritten equation and say if it is true")
    parser.add_argument("image", metavar="IMAGE", help="one equation, dark on light or the reverse")
    parser.add_argument(
        "--run", required=True, metavar="DIR", help="a run trained on equations, or its checkpoint"
    )
    parser.add_argument("--json", action="store_true", help="print {symbols, equation, true}")
    parser.add_argument(
        "overrides",
        nargs="*",
        metavar="KEY VALUE",
        help="PLUGINS, for your own model, or MODEL.DEVICE",
    )
    parser.set_defaults(handler=run)


def run(arguments: argparse.Namespace) -> None:
    from vsa import UserError, get_cfg
    from vsa_correctness.reading.reader import read_equation

    if others := set(arguments.overrides[::2]) - {"PLUGINS", "MODEL.DEVICE"}:
        raise UserError(f"vsa read takes PLUGINS and MODEL.DEVICE only, not {min(others)}.")
    reading = read_equation(arguments.image, arguments.run, get_cfg(None, arguments.overrides))
    if arguments.json:
        print(json.dumps(reading))
        return
    print("symbol  confidence  box")
    for found in reading["symbols"]:
        print(f"{found['symbol']:<6}  {found['confidence']:>10.3f}  {found['box']}")
    print(f"{reading['equation']} is {VERDICTS[reading['true']]}")
