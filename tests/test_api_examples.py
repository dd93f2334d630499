"""Every public class has an example in the API reference, and every example runs."""

import doctest
import inspect
import runpy
from importlib import import_module

import pytest

from support import ROOT

API = runpy.run_path(str(ROOT / "tools/api_reference.py"))
TEXTS = {
    f"{module}.{name}": API["own_text"](module, name, value)
    for module, name, value in API["public_names"]()
}


def run(name, text, names):
    example = doctest.DocTestParser().get_doctest(text, names, name, None, None)
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.NORMALIZE_WHITESPACE)
    assert not runner.run(example, clear_globs=False).failed
    return example.globs


@pytest.fixture(scope="module")
def prepared():
    return run("the first lines", API["stored_examples"]()[""], {})


def test_every_class_has_an_example_and_every_stored_example_a_class():
    classes = [f"{m}.{name}" for m, name, value in API["public_names"]() if inspect.isclass(value)]
    assert [name for name in classes if ">>>" not in TEXTS[name]] == []
    assert set(API["stored_examples"]()) - set(classes) == {""}


@pytest.mark.parametrize("name", [name for name, text in TEXTS.items() if ">>>" in text])
def test_an_example_gives_what_it_shows(name, prepared, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    module = import_module(name.rpartition(".")[0])
    run(name, TEXTS[name], {each: getattr(module, each) for each in module.__all__} | prepared)
