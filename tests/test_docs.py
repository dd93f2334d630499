"""The manual agrees with the code. The tutorials are followed in tests/plugins/."""

import json
import re
import runpy
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

import vsa
from manual import SHELLS, code_blocks, commands, named_files, reader
from support import ROOT
from vsa.cli import build_parser
from vsa.config.loading import find_config

PAGES = sorted(
    p.relative_to(ROOT).as_posix() for p in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
)
# Their commands need files and plugins that earlier commands make.
FOLLOWED_ELSEWHERE = {"docs/plugins.md", "docs/own-data.md"}
REFERENCE = runpy.run_path(str(ROOT / "tools/write_reference.py"))


def inline_tokens(page):
    tokens = MarkdownIt().enable("table").parse(Path(ROOT, page).read_text(encoding="utf-8"))
    return [child for token in tokens for child in token.children or ()]


def anchors(path):
    """As GitHub derives them from headings."""
    headings = re.findall(r"^#+ (.+)$", path.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", REFERENCE["PAGES"])
def test_a_reference_is_current(page):
    stored = (ROOT / page).read_text(encoding="utf-8")
    assert stored == REFERENCE["PAGES"][page](), f"{page} is stale. Run `make docs`."


def test_the_command_reference_ignores_the_terminals_width(monkeypatch):
    wide = REFERENCE["cli_reference"]()
    monkeypatch.setenv("COLUMNS", "30")
    assert REFERENCE["cli_reference"]() == wide


def test_the_config_reference_has_every_key_and_a_default_that_reads_back():
    rows = re.findall(r"^\| `(\S+)` \| `(.*?)` \|", REFERENCE["config_reference"](), re.MULTILINE)
    assert sorted(key for key, _ in rows) == sorted(vsa.get_cfg().flat())
    overrides = [part for key, text in rows for part in (key, "" if text == '""' else text)]
    assert vsa.get_cfg(None, overrides) == vsa.get_cfg()


@pytest.mark.parametrize("page", PAGES)
def test_relative_links_lead_somewhere(page):
    targets = (token.attrs.get("href") or token.attrs.get("src") for token in inline_tokens(page))
    for link in map(urlsplit, filter(None, targets)):
        if not link.scheme:
            path = (ROOT / page).parent / unquote(link.path) if link.path else ROOT / page
            assert path.exists(), link.geturl()
            if link.fragment and path.suffix == ".md":
                assert unquote(link.fragment) in anchors(path), link.geturl()


@pytest.mark.parametrize("page", PAGES)
def test_named_configs_exist(page):
    text = (ROOT / page).read_text(encoding="utf-8")
    folders = "|".join(path.name for path in (ROOT / "configs").iterdir() if path.is_dir())
    for name in re.findall(rf"(?<![\w/])(?:configs|{folders})/[\w/-]+\.yaml", text):
        find_config(name)


@pytest.mark.parametrize("page", sorted(set(PAGES) - FOLLOWED_ELSEWHERE))
def test_commands_parse_with_their_configs_and_keys(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in named_files(page).items():
        Path(name).write_text(text, encoding="utf-8")
    parser = build_parser()
    for language, text in code_blocks(page):
        for command, *words in commands(text) if language in SHELLS else ():
            if words[:1] == ["tools/train_net.py"]:
                command, words[0] = "vsa", "train"
            if Path(command).name == "vsa":
                arguments, rest = parser.parse_known_args(words)
                config = getattr(arguments, "config_file", None)
                if any(w.startswith("my_") for w in words) or str(config).startswith("output/"):
                    continue  # it needs a file of the reader's own
                if words[0] == "study":  # its file and keys are a study's, not a config's
                    find_config(config)
                else:
                    vsa.get_cfg(config, [*getattr(arguments, "overrides", ()), *rest])


def test_the_commands_of_the_readme_run(tmp_path):
    with reader(tmp_path, reports=True) as user:
        user.follow("README.md")
    runs = list(tmp_path.glob("output/*"))
    assert tmp_path / "output/quickstart" in runs
    for run in runs:
        assert json.loads((run / "results.json").read_text())["datasets"]
        assert (run / "report.html").is_file()
