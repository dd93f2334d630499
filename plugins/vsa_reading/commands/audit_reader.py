"""`vsa audit-reader`."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

from vsa import UserError

KEYS = ("PLUGINS", "MODEL.DEVICE", "MNIST.ROOT", "MNIST.DOWNLOAD", "SEED")
PROMPT = "Transcribe the equation in this image exactly as it is written."


def add_command(commands: Any) -> None:
    parser = commands.add_parser("audit-reader", help="test if a reader corrects wrong answers")
    reader = parser.add_mutually_exclusive_group()
    reader.add_argument(
        "--model",
        metavar="FILE.py:FUNCTION|hf://NAME",
        help="a function from a PIL image to text, or a Hugging Face model; by default, our reader",
    )
    reader.add_argument("--run", metavar="DIR", help="a run or checkpoint that `vsa read` takes")
    parser.add_argument(
        "--pairs", type=int, default=200, metavar="N", help="answers, each shown three times"
    )
    parser.add_argument(
        "--kinds",
        metavar="sums,fractions,algebra",
        help="the exercises that share the pairs; by default all, or those of a stored audit",
    )
    parser.add_argument(
        "--prompt", default=PROMPT, metavar="TEXT", help="what a Hugging Face chat model is asked"
    )
    parser.add_argument(
        "--output",
        type=Path,
        required=True,
        metavar="DIR",
        help="for report.html and audit.json; the same command continues a stopped audit",
    )
    parser.add_argument(
        "--keep-replies",
        action="store_true",
        help="reuse stored replies unchecked, even after an edit or a finished audit",
    )
    parser.add_argument("overrides", nargs="*", metavar="KEY VALUE", help=", ".join(KEYS))
    parser.set_defaults(handler=run)


def run(arguments: argparse.Namespace) -> None:
    if others := set(arguments.overrides[::2]) - set(KEYS):
        raise UserError(f"vsa audit-reader takes {', '.join(KEYS)} only, not {min(others)}.")
    if arguments.pairs < 1:
        raise UserError(f"--pairs must be at least 1, not {arguments.pairs}.")

    from vsa import get_cfg
    from vsa.audit import audit_results, claim_folder, write_results
    from vsa_reading.audit.pairs import Pairs
    from vsa_reading.audit.questions import KINDS
    from vsa_reading.audit.replies import JOURNAL, Replies, stored_kinds, used_embedded_digits
    from vsa_reading.audit.report import conclusion, write_report
    from vsa_reading.audit.statistics import summarize, trials
    from vsa_reading.audit.subjects import find_subject

    kinds = [kind.strip() for kind in arguments.kinds.split(",")] if arguments.kinds else []
    if unknown := set(kinds) - set(KINDS):
        raise UserError(f"--kinds takes {', '.join(KINDS)}, not {min(unknown)!r}.")
    cfg = get_cfg(None, arguments.overrides)
    subject = find_subject(arguments.model, arguments.run, arguments.prompt, cfg)
    folder = arguments.output.expanduser()
    goes_on = arguments.keep_replies or not (folder / "audit.json").exists()
    kinds = kinds or stored_kinds(folder) or list(KINDS)
    pairs = Pairs(cfg, kinds, embedded=goes_on and used_embedded_digits(folder))
    claim_folder(folder, "false_correction_rate", JOURNAL)
    replies = Replies(subject, pairs, folder, arguments.keep_replies)
    shown = trials(pairs, replies.to_pairs(arguments.pairs))
    figures = {"model": {"name": subject.name}, **summarize(shown)}
    finding = figures["biased"] is not False, conclusion(figures)
    source = f"{', '.join(pairs.kinds)} answered with {pairs.source}"
    results = audit_results(source, figures, [finding], [])
    write_results(folder, results)
    replies.finish()
    print(conclusion(results))
    print(f"Report: {write_report(folder / 'report.html', results, shown, pairs)}")
