"""The main job needs no extra, and all else says which one it needs."""

import json
import re
import subprocess
import sys
from importlib import metadata

import pytest

from support import tiny_overrides
from vsa.errors import EXTRAS

SCRIPT = """
import contextlib, io, json, sys
from vsa.errors import EXTRAS
sys.modules |= dict.fromkeys(EXTRAS)
from vsa.cli import main

outcomes = {}
for name, command in json.loads(sys.argv[1]).items():
    with contextlib.redirect_stderr(io.StringIO()) as error:
        outcomes[name] = main(command), error.getvalue()
print(json.dumps(outcomes))
"""


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    """Each command's exit status and errors, in a process that can import no extra."""
    folder = tmp_path_factory.mktemp("bare")
    train = ["train", "--config-file"]
    commands = {
        "quickstart": [*train, "quickstart.yaml", *map(str, tiny_overrides("run"))],
        "parsing": ["ask", "shipped://example.png", "How many cubes?"],
        "parsing, to read": ["read", "shipped://reading/worksheet.png"],
        "digits": [*train, "correctness/recognition.yaml"],
        "timm": [*train, "cogent/frozen.yaml"],
        "detection": [*train, "correctness/particles_yolo.yaml", "SOLVER.MAX_ITER", "1"],
    }
    script = [sys.executable, "-c", SCRIPT, json.dumps(commands)]
    return json.loads(subprocess.check_output(script, cwd=folder, text=True).splitlines()[-1])


def test_the_quickstart_needs_no_extra(outcomes):
    status, errors = outcomes["quickstart"]
    assert status == 0 and "not installed" not in errors


@pytest.mark.parametrize("case", ["parsing", "parsing, to read", "digits", "timm", "detection"])
def test_a_missing_extra_is_named_with_its_command(outcomes, case):
    status, errors = outcomes[case]
    assert status == 2 and f'pip install ".[{case.partition(",")[0]}]"' in errors


def test_each_named_extra_installs_its_module_and_dev_installs_all():
    listed = (re.match(r'([\w-]+).*extra == "(\w+)"', line) for line in metadata.requires("vsa"))
    offered = {(found[1].replace("-", "_"), found[2]) for found in listed if found}
    assert {*EXTRAS.items(), *((module, "dev") for module in EXTRAS)} <= offered
