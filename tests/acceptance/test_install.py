"""The installed package works outside the checkout, from a wheel and from a git URL."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv

import pytest
from PIL import Image

from manual import OFFLINE
from support import ROOT, tiny_cfg, tiny_overrides
from vsa.data import build_dataset

pytestmark = pytest.mark.acceptance

PACKAGES = {
    "vsa",
    "vsa_configs",
    *(path.parent.name for path in ROOT.glob("plugins/*/__init__.py")),
}


def run(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(
        [*map(str, command)], cwd=cwd, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def copy_checkout(target):
    """What git would keep of the working tree. Building here leaves nothing in the checkout."""
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, target / name)


def as_wheel(source):
    run(sys.executable, "-m", "pip", "wheel", *OFFLINE, "--wheel-dir", "../wheels", ".", cwd=source)
    [wheel] = source.parent.glob("wheels/vsa-*.whl")
    return wheel


def as_git_url(source):
    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message", "Copy"]):
        run("git", *identity, *command, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.fixture(scope="module", params=[as_wheel, as_git_url])
def installed(request, tmp_path_factory):
    """A folder whose env/ has vsa installed. The source is gone."""
    folder = tmp_path_factory.mktemp("installed")
    copy_checkout(folder / "source")
    venv.create(folder / "env", symlinks=True)
    # Lends this environment's libraries. A folder added in this way does not have its own .pth
    # files read, so the editable install of the checkout stays out of reach.
    [site] = folder.glob("env/lib/*/site-packages")
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    requirement = request.param(folder / "source")
    install = ["-m", "pip", "install", "--ignore-installed", *OFFLINE, requirement]
    run(folder / "env/bin/python", *install, cwd=folder)
    shutil.rmtree(folder / "source")
    return folder


def vsa(folder, *arguments):
    return run(folder / "env/bin/vsa", *arguments, cwd=folder)


def test_only_our_packages_are_installed_and_with_all_their_files(installed):
    [site] = installed.glob("env/lib/*/site-packages")
    assert {path.name for path in site.iterdir() if not path.suffix} == PACKAGES
    homes = {"vsa": "vsa", "vsa_configs": "configs"}
    for package in PACKAGES:
        home = ROOT / homes.get(package, f"plugins/{package}")
        for name in run("git", "ls-files", "-z", cwd=home).split("\0"):
            assert (site / package / name).exists(), f"setup.py does not ship {home / name}"
    origin = run(
        installed / "env/bin/python", "-c", "import vsa; print(vsa.__file__)", cwd=installed
    )
    assert origin.startswith(str(site))


def test_the_quickstart_finds_its_config_grammar_and_templates(installed):
    overrides = tiny_overrides("run", "MODEL.PARSER", "grammar")
    vsa(installed, "train", "--config-file", "quickstart.yaml", *overrides)
    results = json.loads((installed / "run/results.json").read_text())["datasets"]["rendered_valA"]
    assert (results["parser"], results["refused"]) == ("grammar", 0)
    assert "rendered_valA" in (installed / "run/report.html").read_text(encoding="utf-8")
    vsa(installed, "new-plugin", "idea")
    assert (installed / "idea/src/vsa_idea/scorer.py").is_file()


def test_the_shipped_weights_answer_a_question(installed):
    scenes = build_dataset(tiny_cfg("unused", "CLEVR.RENDERED.IMAGE_WIDTH", 480), "rendered_dev")
    Image.fromarray(scenes.image(0)).save(installed / "scene.png")
    printed = vsa(installed, "ask", "scene.png", "How many things are there?", "--json")
    assert json.loads(printed)["answer"] == str(len(scenes.boxes(0)))
