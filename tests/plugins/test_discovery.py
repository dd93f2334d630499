"""Plugins as their users meet them: under the PLUGINS key, installed, and broken."""

import multiprocessing
import shutil

import pytest

import vsa
from manual import reader
from support import ROOT, assert_same_weights, tiny_overrides
from vsa import engine
from vsa.cli import main
from vsa.config.defaults import add_core_keys
from vsa.plugins import load_plugins, registries

HEADER = "from vsa.plugins import hookimpl\n"
WORKING = f"""{HEADER}
@hookimpl
def register_config(cfg):
    cfg.MINE = type(cfg)()
    cfg.MINE.SIZE = 1
"""
REUSES = f"""{HEADER}
@hookimpl
def register_components(registries):
    registries.scorers.register("shortcut", object)
"""
LAZY = REUSES.replace('"shortcut", object', '"mine", "no_such_module:Mine"')
FAULTS = {
    "import": ("import no_such_module", "no_such_module"),
    "syntax": ("def broken(:", "SyntaxError"),
    "hook name": (
        WORKING.replace("register_config", "register_confg"),
        "Did you mean register_config",
    ),
    "hook argument": (WORKING.replace("(cfg):", "(config):"), "config"),
    "hook body": (WORKING + "    1 / 0\n", "ZeroDivisionError: division by zero ({}.py, line 7)"),
    "no decorator": (WORKING.replace("@hookimpl", ""), "register_config needs the decorator"),
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "site").mkdir()
    with reader(tmp_path):
        yield tmp_path


def install(folder, source):
    """What pip would leave of a plugin named `outsider`."""
    (folder / "site/outsider.py").write_text(source)
    (info := folder / "site/outsider-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: outsider\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[vsa]\noutsider = outsider\n")
    load_plugins.cache_clear()


def train(folder, *overrides):
    return main(
        ["train", "--config-file", "quickstart.yaml", *tiny_overrides(folder / "run", *overrides)]
    )


def test_a_file_is_found_beside_its_config_and_its_keys_may_come_first(folder):
    (home := folder / "mön dossier").mkdir()
    (home / "my plugin.py").write_text(WORKING, encoding="utf-8-sig", newline="\r\n")
    (home / "mine.yaml").write_text("MINE: {SIZE: 3}\nPLUGINS: my plugin.py\n")
    assert vsa.get_cfg(home / "mine.yaml").MINE.SIZE == 3
    assert "MINE" not in vsa.get_cfg()


def test_a_module_is_loaded_by_name(folder):
    (folder / "site/my_module.py").write_text(WORKING)
    assert vsa.get_cfg(overrides=["MINE.SIZE", "4", "PLUGINS", "my_module"]).MINE.SIZE == 4


@pytest.mark.parametrize("name", ["absent.py", "absent_module"])
def test_a_missing_plugin_is_an_error(folder, capsys, name):
    assert train(folder, "PLUGINS", name) == 2
    assert name in capsys.readouterr().err


@pytest.mark.parametrize("fault", FAULTS)
def test_a_broken_plugin_that_is_asked_for_is_an_error(folder, capsys, fault):
    source, cause = FAULTS[fault]
    (folder / "mine.py").write_text(source)
    assert train(folder, "PLUGINS", "mine.py") == 2
    message = capsys.readouterr().err
    assert (
        "mine.py failed" in message
        and cause.format("mine") in message
        and "Traceback" not in message
    )
    assert not (folder / "run").exists()


@pytest.mark.parametrize("fault", FAULTS)
def test_a_broken_installed_plugin_is_named_and_the_others_load(folder, caplog, capsys, fault):
    source, cause = FAULTS[fault]
    install(folder, source)
    assert main(["plugins"]) == 0
    assert "superordinate" in capsys.readouterr().out
    (folder / "mine.py").write_text(WORKING)
    vsa.get_cfg(overrides=["PLUGINS", "mine.py"])
    assert caplog.text.count("Plugin outsider failed") == 1
    assert cause.format("outsider") in caplog.text
    with pytest.raises(vsa.UserError, match="Plugin outsider failed"):
        registries(vsa.get_cfg()).scorers.get("mine")


def test_a_reused_name_stops_only_the_work_that_uses_it(folder, caplog, capsys):
    install(folder, REUSES)
    assert train(folder, "MODEL.SCORERS", "nscl,superordinate,shortcut") == 2
    error = capsys.readouterr().err.splitlines()[-1]
    assert "outsider" in error and "vsa_shortcut" in error
    assert "both register the scorer 'shortcut'" in caplog.text
    assert train(folder) == 0


@pytest.mark.parametrize("module", ["no_such_module", "raises"])
def test_a_component_that_does_not_import_names_its_plugin(folder, capsys, module):
    (folder / "site/raises.py").write_text("1 / 0")
    install(folder, LAZY.replace("no_such_module", module))
    assert train(folder, "MODEL.SCORERS", "nscl,mine") == 2
    assert "'mine' of plugin outsider does not import" in capsys.readouterr().err


def test_a_plugin_dataset_reaches_spawned_workers(folder):
    """A detector's feed holds the dataset itself, so the worker must import the plugin's file."""
    shutil.copy(ROOT / "examples/four_components.py", folder / "my.tiles.py")
    settings = [
        *("PLUGINS", "my.tiles.py", "DATASETS.TRAIN", "tiles_train", "SOLVER.MAX_ITER", 2),
        *("MODEL.META_ARCHITECTURE", "detector", "MODEL.DETECTOR", "yolo_v1"),
        *("CORRECTNESS.YOLO.IMAGE_SIZE", "[56,56]", "MODEL.DEVICE", "cpu"),
    ]
    method = multiprocessing.get_start_method()
    multiprocessing.set_start_method("spawn", force=True)
    try:
        for workers in (0, 1):
            own = ["DATALOADER.NUM_WORKERS", workers, "OUTPUT_DIR", f"workers{workers}"]
            engine.train(vsa.get_cfg(overrides=settings + own))
    finally:
        multiprocessing.set_start_method(method, force=True)
    assert_same_weights(folder / "workers0", folder / "workers1")


ORDERED = f"""{HEADER}
@hookimpl(tryfirst=True)
def register_config(cfg):
    cfg.SEEN = type(cfg)({{"FIRST": "NSCL" in cfg}})

@hookimpl(wrapper=True, specname="register_config")
def around(cfg):
    before = "SEEN" in cfg
    results = yield
    cfg.SEEN.AROUND = (before, "NSCL" in cfg)
    return results

@hookimpl(specname="register_config")
def plain(cfg):
    cfg.SEEN.PLAIN = "NSCL" in cfg
"""


def test_hooks_run_in_the_order_that_pluggy_gives_them(folder):
    (folder / "ordered.py").write_text(ORDERED)
    seen = vsa.get_cfg(overrides=["PLUGINS", "ordered.py"]).SEEN
    assert seen == {"FIRST": False, "AROUND": (False, True), "PLAIN": True}


@pytest.mark.parametrize("body", ["1 / 0; yield", "yield; 1 / 0"])
def test_an_installed_wrapper_that_fails_does_not_stop_the_others(folder, caplog, body):
    install(folder, f"{HEADER}@hookimpl(wrapper=True)\ndef register_config(cfg):\n    {body}\n")
    assert "NSCL" in vsa.get_cfg()
    assert "Plugin outsider failed: ZeroDivisionError" in caplog.text


def test_no_built_in_plugin_changes_a_default_of_the_core():
    add_core_keys(core := vsa.config.CfgNode())
    assert core.flat().items() <= vsa.get_cfg().flat().items()
