"""`vsa audit`."""

from argparse import Namespace
from pathlib import Path
from typing import Any

FUNCTION = "FILE.py:FUNCTION"


def add_command(commands: Any) -> None:
    parser = commands.add_parser("audit", help="find the biases of a dataset, and of any model")
    parser.add_argument(
        "labels",
        metavar="LABELS",
        help="a table of labels, a folder of labelled images, or names of datasets with commas",
    )
    parser.add_argument("--attributes", metavar="A,B", default="", help="by default, all columns")
    models = parser.add_mutually_exclusive_group()
    models.add_argument("--predictions", metavar="CSV", help="a model's predictions")
    models.add_argument("--model", metavar=FUNCTION, help="from an image to {attribute: concept}")
    models.add_argument("--run", metavar="DIR", help="a trained concept learner")
    models.add_argument("--vqa", metavar=FUNCTION, help="from an image and a question to an answer")
    parser.add_argument("--split", metavar="NAME", help="where to test the model; by default, test")
    parser.add_argument(
        "--limit", metavar="N", type=int, help="ask a function about only N objects or questions"
    )
    parser.add_argument(
        "--suspect", metavar="WORDS", default="", help='possible shortcuts, as in "snow, grass"'
    )
    parser.add_argument(
        "--no-leaks",
        action="store_true",
        help="do not search the images for shortcuts, leaks and near-duplicates",
    )
    parser.add_argument(
        "--output", metavar="DIR", required=True, help="the folder for report.html and audit.json"
    )
    parser.add_argument("overrides", metavar="KEY VALUE", nargs="*", help="such as LABELS.PATTERN")
    parser.set_defaults(handler=run)


def run(arguments: Namespace) -> None:
    from vsa.audit.api import audit

    passed = ("predictions", "model", "run", "vqa", "split", "limit", "output", "overrides")
    results = audit(
        arguments.labels,
        arguments.attributes,
        suspect=arguments.suspect,
        leaks=not arguments.no_leaks,
        **{name: getattr(arguments, name) for name in passed},
    )
    for finding in results["findings"]:
        print("!" if finding["needs_attention"] else "-", finding["text"])
    print(f"The report is {Path(arguments.output) / 'report.html'}")
