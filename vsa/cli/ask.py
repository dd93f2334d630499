"""`vsa ask`."""

from __future__ import annotations

import argparse
import json
import sys
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vsa.lazy import quick_imports

if TYPE_CHECKING:
    from vsa.concepts.trace import Trace


def add_command(commands: Any) -> None:
    parser = commands.add_parser("ask", help="answer a question about an image")
    parser.add_argument("image", metavar="IMAGE", help="an image file, or shipped://example.png")
    parser.add_argument(
        "question", metavar="QUESTION", help="in English, and in quotes; more may follow"
    )
    parser.add_argument(
        "--run", metavar="DIR", help="a trained run, in place of the model that fits the image"
    )
    parser.add_argument(
        "--json", action="store_true", help="print one JSON object for each question"
    )
    parser.add_argument(
        "--trace", type=Path, metavar="OUT.png", help="draw the objects of each step"
    )
    parser.add_argument(
        "overrides", nargs="*", metavar="KEY VALUE", help="changes to the run's config"
    )
    parser.set_defaults(handler=run)


@quick_imports()
def run(arguments: argparse.Namespace) -> None:
    from vsa.api.predictor import Predictor
    from vsa.errors import UserError
    from vsa.features import as_pixels
    from vsa.files import check_trace_file, local_path, write_trace

    picture = arguments.trace and arguments.trace.expanduser()
    questions = [arguments.question, *takewhile(lambda word: " " in word, arguments.overrides)]
    overrides = arguments.overrides[len(questions) - 1 :]
    if overrides and not overrides[0].isupper():
        raise UserError(f'Put the question in quotes: "{" ".join([questions[-1], *overrides])}".')
    if picture and len(questions) > 1:
        raise UserError("--trace draws one question. Ask the others in a command of their own.")
    if picture:
        check_trace_file(picture)
    predictor = Predictor(arguments.run, overrides)
    if picture and picture.resolve() == local_path(arguments.image).resolve():
        raise UserError(f"--trace {picture} would overwrite the image. Choose another name.")
    image = as_pixels(arguments.image, predictor.bits)
    traces = [predictor.ask(image, question) for question in questions]
    if picture:
        write_trace(picture, traces[0].draw(image, arguments.question))
    if arguments.json:
        text = "\n".join(json.dumps(trace.to_dict()) for trace in traces)
    else:
        text = "\n\n".join(map(_as_text, traces))
    sys.stdout.write(f"{text}\n")  # in one piece, so that `| head -1` cannot break the pipe
    if not arguments.run:
        print(f"model: {traces[0].model}", file=sys.stderr)
    for question, trace in zip(questions, traces, strict=True):
        about = f"{question} " * (len(questions) > 1)
        for warning in trace.warnings:
            print(f"warning: {about}{warning}", file=sys.stderr)


def _as_text(trace: Trace) -> str:
    lines = [trace.answer, ""]
    if trace.confidence is not None:
        lines.append(f"confidence  {trace.confidence:.2f}")
    lines.append(f"program     {trace.program}")
    width = max((len(str(step)) for step in trace.steps), default=0)
    for position, step in enumerate(trace.steps):
        objects = f"{{{', '.join(map(str, step.objects))}}}"
        lines.append(f"  #{position:<8} {step!s:<{width}}  {step.value or objects}")
    return "\n".join(lines)
