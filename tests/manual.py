"""Follows a page of the manual as a reader would, at reduced size."""

import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from support import ROOT, TINY
from vsa.cli import main
from vsa.plugins import load_plugins

SHELLS = ("bash", "sh", "shell", "console", "")
OFFLINE = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"]
HAS_DETECTRON2 = find_spec("detectron2") is not None
NEEDS_DETECTRON2 = {"files/detector.yaml", "MODEL.DETECTOR_WEIGHTS"}
REDUCED = {key: value for key, value in TINY.items() if key != "DATASETS.TEST"}


def code_blocks(page):
    """Each fenced block's language and text."""
    tokens = MarkdownIt().parse(Path(ROOT, page).read_text(encoding="utf-8"))
    return [(token.info.strip(), token.content) for token in tokens if token.type == "fence"]


def commands(text):
    lines = text.replace("\\\n", " ").replace(" && ", "\n").splitlines()
    if text.startswith("$ "):  # a transcript, whose other lines are output
        lines = [line for line in lines if line.startswith("$ ")]
    return [words for line in lines if (words := shlex.split(line.removeprefix("$ "), True))]


def named_files(page):
    """The blocks whose first line is a comment that names a file, by that name."""
    named = ((re.match(r"# (\S+\.\w+)\n", text), text) for _, text in code_blocks(page))
    return {match[1]: text for match, text in named if match}


def pip_install(source, target):
    """Installs `source` alone into the folder `target`, and never into the environment."""
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *OFFLINE, "--target", target, source], check=True
    )


@contextmanager
def reader(folder, reports=False):
    """A `Reader` in `folder`. What it installs and imports is forgotten afterwards."""
    with pytest.MonkeyPatch.context() as patch:
        if not reports:  # a report takes longer than a reduced run
            patch.setattr("vsa.api.runs.write_report", lambda *arguments: "no report")
        patch.chdir(folder)
        patch.syspath_prepend(folder / "site")
        shutil.copytree(ROOT / "examples", folder / "examples")
        try:
            yield Reader(folder / "site", patch)
        finally:
            load_plugins.cache_clear()
            for name, module in list(sys.modules.items()):
                if str(vars(module).get("__file__") if module else "").startswith(str(folder)):
                    del sys.modules[name]


class Reader:
    def __init__(self, site, patch):
        self.site, self.patch = site, patch

    def follow(self, page):
        for name, text in named_files(page).items():
            Path(name).write_text(text, encoding="utf-8")
        for language, text in code_blocks(page):
            if language == "bash":
                for command in commands(text):
                    self.run(command)

    def run(self, command):
        match [command[0].removeprefix(".venv/bin/"), *command[1:]]:
            case ["make", "test"]:
                running = ".venv/bin/python -m pytest --numprocesses 2 --dist loadfile"
                assert recipe("test") == [running.split()]
            case ["make", target]:
                for line in recipe(target):
                    self.run(line)
            case ["python", "tools/train_net.py", *arguments]:
                with pytest.raises(SystemExit, match=r"^0$"):
                    run_script("tools/train_net.py", *reduced(arguments))
            case ["vsa", *arguments] if NEEDS_DETECTRON2 & {*arguments} and not HAS_DETECTRON2:
                pass
            case ["vsa", "train", *arguments]:
                assert main(["train", *reduced(arguments)]) == 0, command
            case ["vsa", *arguments]:
                assert main(arguments) == 0, command
            case ["pip", "install", source]:
                pip_install(source, self.site)
                self.patch.syspath_prepend(self.site)  # also drops the import caches
                load_plugins.cache_clear()
            case ["python", "-m", "pytest", *arguments]:
                environment = os.environ | {"PYTHONPATH": str(self.site)}
                subprocess.run(
                    [sys.executable, "-m", "pytest", *arguments], env=environment, check=True
                )
            case ["python", "examples/flat_shapes.py", *arguments]:
                run_script("examples/flat_shapes.py", *arguments, "--scenes", 60)
            case _:
                pytest.fail(f"No test can run `{shlex.join(command)}`. Teach tests/manual.py.")


def reduced(arguments):
    """`arguments`, and the sizes that they do not set themselves."""
    sizes = [pair for pair in REDUCED.items() if pair[0] not in arguments]
    return [*arguments, *(str(part) for pair in sizes for part in pair)]


def recipe(target):
    """The commands that `make` would run, once the environment is set up."""
    ask = ["make", "--dry-run", "--no-print-directory", "--old-file=.venv/.ready", target]
    return commands(subprocess.check_output(ask, cwd=ROOT, text=True))


def run_script(script, *arguments):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "argv", [script, *map(str, arguments)])
        runpy.run_path(str(ROOT / script), run_name="__main__")
