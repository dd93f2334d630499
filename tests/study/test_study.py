import json
import shutil
from pathlib import Path

import pytest
import yaml

from support import ROOT
from vsa import UserError, engine, get_cfg
from vsa.cli import main
from vsa.config import loading
from vsa.engine.trainer import Trainer
from vsa.study import read_study
from vsa.study.grid import plan

CONFIG = {
    "PLUGINS": [str(Path(__file__).with_name("known_plugin.py"))],
    "MODEL": {"META_ARCHITECTURE": "known", "DEVICE": "cpu"},
    "DATASETS": {"TRAIN": "easy", "TEST": "hard"},
    "SOLVER": {"MAX_ITER": 4, "IMS_PER_BATCH": 2, "CHECKPOINT_PERIOD": 2},
}
STUDY = {"CONFIG": "base.yaml", "OUTPUT_DIR": "out", "VARIANTS": {"low": None}}


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("files").mkdir()
    Path("files/base.yaml").write_text(yaml.safe_dump(CONFIG))


@pytest.fixture
def work(monkeypatch):
    """What the engine was asked to do, as (action, test sets)."""
    calls = []
    for name in ("train", "evaluate"):

        def spy(cfg, *, name=name, original=getattr(engine, name), **options):  # noqa: B008
            calls.append((name, cfg.DATASETS.TEST))
            return original(cfg, **options)

        monkeypatch.setattr(engine, name, spy)
    return calls


def write(**keys):
    Path("files/study.yaml").write_text(yaml.safe_dump(STUDY | keys, sort_keys=False))
    return "files/study.yaml"


def study(*overrides, status=0, **keys):
    assert main(["study", "--config-file", write(**keys), *overrides]) == status
    return json.loads(Path(keys.get("OUTPUT_DIR", "out"), "study.json").read_text())


def values(summary, metric="accuracy"):
    cells = [cell for cell in summary["cells"] if cell["metric"] == metric]
    return {f"{cell['variant']}/{cell['dataset']}": cell["values"] for cell in cells}


def test_a_two_by_two_design_with_its_tests():
    summary = study(
        SEEDS=[0, 1, 2],
        TEST_SETS=["easy", "hard"],
        METRICS=["accuracy", "by_part"],
        VARIANTS={"low": {}, "high": {"KNOWN": {"LEVEL": 2}}},
        TESTS={
            "sets": {"A": "low/easy", "B": "low/hard", "HYPOTHESIS": "equal", "MARGIN": 1},
            "models": {"A": "high/hard", "B": "low/hard", "HYPOTHESIS": "greater"},
        },
    )
    assert values(summary) == {
        "low/easy": [15, 16, 17],
        "low/hard": [10, 11, 12],
        "high/easy": [25, 26, 27],
        "high/hard": [20, 21, 22],
    }
    assert values(summary, "by_part.double")["low/hard"] == [20, 22, 24]
    assert summary["variants"] == {"low": {"KNOWN.LEVEL": 1}, "high": {"KNOWN.LEVEL": 2}}
    assert [(t["method"], t["difference"], t["verdict"]) for t in summary["tests"]] == [
        ("paired", 5, "significant gain"),
        ("welch", 10, "supported"),
    ]
    for name in ("study.md", "report.html"):
        assert "21.00 ± 1.00 (18.52, 23.48)" in Path("out", name).read_text()
    assert not list(Path("out/runs").rglob("report.html"))


def test_equal_configs_train_once_and_at_test_reuses_their_weights(work):
    variants = {
        "low": {},
        "spelled_out": {"KNOWN.LEVEL": "1.0", "DATALOADER.NUM_WORKERS": 0},
        # LEVEL is stored in the weights, so it would show if they were not reused.
        "helped": {"AT_TEST": {"KNOWN.BONUS": 3, "KNOWN.LEVEL": 7}},
    }
    test = {"A": "helped/hard", "B": "low/hard", "HYPOTHESIS": "greater"}
    summary = study(VARIANTS=variants, TESTS={"help": test})
    assert values(summary) == {"low/hard": [10], "spelled_out/hard": [10], "helped/hard": [13]}
    assert [action for action, _ in work] == ["train", "evaluate"]
    assert [(t["method"], t["verdict"]) for t in summary["tests"]] == [("paired", "untested")]


def test_only_what_is_missing_is_done(work):
    study()
    study()
    assert work == [("train", ("hard",))]
    summary = study("SEEDS", "0,1", "TEST_SETS", "easy,hard", OUTPUT_DIR="b", RUNS_DIR="out/runs")
    assert work[1:] == [("evaluate", ("easy",)), ("train", ("easy", "hard"))]
    assert values(summary) == {"low/easy": [15, 16], "low/hard": [10, 11]}
    assert all(Path("b", run["folder"], "results.json").exists() for run in summary["runs"])


def test_an_interrupted_run_resumes(monkeypatch):
    steps, run_step = [], Trainer.run_step

    def interrupt_once(trainer, batch):
        steps.append(trainer.step)
        if steps == [0, 1, 2, 3]:
            raise KeyboardInterrupt
        run_step(trainer, batch)

    monkeypatch.setattr(Trainer, "run_step", interrupt_once)
    assert study(status=130)["runs"][0]["status"] == "pending"
    assert values(study()) == {"low/hard": [10]}
    assert steps == [0, 1, 2, 3, 2, 3]


def test_a_failed_run_is_reported_as_text_and_the_others_go_on():
    summary = study(VARIANTS={"bad": {"KNOWN.FAULT": "raise"}, "low": {}}, status=1)
    assert [run["status"] for run in summary["runs"]] == ["failed", "finished"]
    assert "in forward" in Path("out", summary["runs"][0]["folder"], "traceback.txt").read_text()
    assert values(summary) == {"low/hard": [10]}
    assert r"RuntimeError: \<b>broken\</b> \| on" in Path("out/study.md").read_text()
    assert "&lt;b&gt;broken" in Path("out/report.html").read_text()


@pytest.mark.acceptance
def test_parallel_workers_outlive_one_that_dies():
    variants = {"bad": {"KNOWN.FAULT": "die"}, "low": {}, "high": {"KNOWN.LEVEL": 2}}
    summary = study(VARIANTS=variants, PROCESSES=2, status=1)
    assert "process died" in summary["runs"][0]["error"]
    assert values(summary) == {"low/hard": [10], "high/hard": [20]}


def test_the_command_line_beats_the_variant_which_beats_the_shared_overrides():
    Path("files/other.yaml").write_text("_BASE_: base.yaml\nSOLVER: {BASE_LR: 0.5}")
    shared = {"KNOWN.LEVEL": 2, "KNOWN.BONUS": 2, "SOLVER.MAX_ITER": 2}
    variant = {"CONFIG": "other.yaml", "KNOWN.LEVEL": 3, "KNOWN.BONUS": 3}
    file = write(OVERRIDES=shared, VARIANTS={"v": variant})
    cfg = read_study(file, ["KNOWN.BONUS", 4]).variants["v"].training
    assert (cfg.SOLVER.BASE_LR, cfg.SOLVER.MAX_ITER) == (0.5, 2)
    assert (cfg.KNOWN.LEVEL, cfg.KNOWN.BONUS) == (3, 4)


def test_new_keys_keep_a_run_and_a_changed_default_is_pointed_out(monkeypatch, work):
    before, add_core_keys = study(), loading.add_core_keys

    def next_version(cfg):
        add_core_keys(cfg)
        cfg.SOLVER.NEW_KEY, cfg.SOLVER.MOMENTUM = 1, 0.5

    monkeypatch.setattr(loading, "add_core_keys", next_version)
    after = study()
    assert (len(work), after["cells"], before["warnings"]) == (1, before["cells"], [])
    assert "defaults: SOLVER.MOMENTUM 0.9 (now 0.5). " in after["warnings"][0]


def test_at_test_takes_what_only_testing_allows_and_no_other_architecture():
    def variant(at_test):
        file = write(CONFIG="quickstart.yaml", VARIANTS={"a": {}, "b": {"AT_TEST": at_test}})
        return plan(read_study(file))

    plain, hard = variant({"MODEL.EXECUTOR": "symbolic", "TEST.BOX_JITTER": 0.1})
    assert plain.weights_folder == hard.weights_folder
    assert plain.results_folder != hard.results_folder
    with pytest.raises(UserError, match=r"MODEL\.SCORERS cannot change after training"):
        variant({"MODEL": {"SCORERS": "nscl"}})


def test_a_project_that_moves_keeps_its_runs(tmp_path, monkeypatch, work):
    shutil.copy(CONFIG["PLUGINS"][0], "files/beside.py")
    keys = {
        "OVERRIDES": {"PLUGINS": "beside.py"},
        "VARIANTS": {"low": {}, "helped": {"AT_TEST": {"KNOWN.BONUS": 3}}},
    }
    study(**keys)
    (elsewhere := tmp_path / "far/away").mkdir(parents=True)
    for name in ("files", "out"):
        shutil.move(name, elsewhere)
    monkeypatch.chdir(elsewhere)
    assert values(study(TEST_SETS=["easy", "hard"], **keys))["helped/easy"] == [18]
    assert work[2:] == [("evaluate", ("easy",))] * 2


def test_an_edited_plugin_file_is_not_served_the_old_results(work):
    plugin = Path(shutil.copy(CONFIG["PLUGINS"][0], "files/edited.py"))
    for addition in ("", "", "\nEDITED = True\n"):
        plugin.write_text(plugin.read_text() + addition)
        study(OVERRIDES={"PLUGINS": "edited.py"})
    assert [action for action, _ in work] == ["train", "train"]


def test_a_key_that_only_the_first_variant_has_is_listed():
    other = {"CONFIG": str(ROOT / "tests/toy.yaml"), "SOLVER.MAX_ITER": 2}
    variants = study(VARIANTS={"low": {"KNOWN.LEVEL": 2}, "toy": other})["variants"]
    assert (variants["low"]["KNOWN.LEVEL"], variants["toy"]["KNOWN.LEVEL"]) == (2, None)


def test_a_test_that_cannot_mean_what_it_seems_to_is_pointed_out():
    constant = {"A": "low/easy", "B": "low/hard", "HYPOTHESIS": "greater"}
    tests = {"constant": constant, "group": constant | {"METRIC": "by_part"}}
    first, second = study(SEEDS=[0, 1], TEST_SETS=["easy", "hard"], TESTS=tests)["warnings"]
    assert "constant the seeds do not vary" in first
    assert "group needs one number as its METRIC, such as by_part.half" in second


def test_a_result_that_is_no_number_is_left_out():
    (run, _) = study(SEEDS=[0, 1])["runs"]
    path = Path("out", run["folder"], "results.json")
    path.write_text(path.read_text().replace('"accuracy": 10.0', '"accuracy": NaN'))
    assert values(study(SEEDS=[0, 1])) == {"low/hard": [11]}


def test_training_on_a_study_file_names_the_right_command(capsys):
    assert main(["train", "--config-file", write()]) == 2
    assert "Run it with `vsa study`" in capsys.readouterr().err


def test_a_misspelt_metric_is_pointed_out():
    assert "Did you mean accuracy?" in study(METRICS=["acuracy"])["warnings"][0]


def comparing(**keys):
    return {"TESTS": {"t": {"A": "low/hard", "B": "low/hard", "HYPOTHESIS": "greater", **keys}}}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"SEDS": [1]}, "Unknown key SEDS. Did you mean SEEDS?"),
        ({"SEEDS": [1, 1]}, "SEEDS must be distinct"),
        ({"PROCESSES": "many"}, "PROCESSES takes a whole number"),
        ({"VARIANTS": ["a"]}, "VARIANTS must be lines of"),
        ({"CONFIG": "absent.yaml"}, "variant low: There is no config file absent.yaml"),
        ({"TEST_SETS": ["eesy"]}, "Did you mean easy?"),
        ({"VARIANTS": {"a": {}, "z": {"KNOWN.LEVL": 2}}}, "variant z: Unknown key KNOWN.LEVL"),
        ({"VARIANTS": {"a": {}, "z": {"SOLVER.MAX_ITER": -1}}}, "variant z: SOLVER.MAX_ITER"),
        ({"VARIANTS": {"a": {"AT_TEST": {"NO": 1}}}}, "variant a: Unknown key NO"),
        ({"VARIANTS": {"a": {"AT_TEST": {"SOLVER.MAX_ITER": 1}}}}, "Move it out of AT_TEST"),
        ({"VARIANTS": {"a": {"KNOWN.LEVEL": 1, "KNOWN": {"LEVEL": 2}}}}, "LEVEL appears twice"),
        ({"SEEDS": "0-4"}, "SEEDS takes a list such as [a, b], each a whole number"),
        ({"OVERRIDES": {"SEED": 3}}, "Use SEEDS"),
        (comparing(A="low/easy"), "test t: A must be VARIANT/TEST_SET"),
        (comparing(HYPOTHESIS="less"), "HYPOTHESIS must be one of"),
        (comparing(HYPOTHESIS="equal"), "MARGIN must be above 0"),
    ],
)
def test_a_mistake_is_named_before_any_work(keys, message, capsys):
    assert main(["study", "--config-file", write(**keys)]) == 2
    error = capsys.readouterr().err
    assert message in error and "study.yaml" in error
    assert not Path("out").exists()


def test_a_significant_loss_is_called_a_loss_everywhere():
    claims = {
        "better": {"A": "low/hard", "B": "high/hard", "HYPOTHESIS": "greater"},
        "no worse": {"A": "low/hard", "B": "high/hard", "HYPOTHESIS": "greater", "MARGIN": 1},
        "the same": {"A": "low/hard", "B": "high/hard", "HYPOTHESIS": "equal", "MARGIN": 1},
    }
    variants = {"low": {}, "high": {"KNOWN.LEVEL": 2}}
    summary = study(SEEDS=[0, 1, 2], VARIANTS=variants, TESTS=claims)
    assert [test["verdict"] for test in summary["tests"]] == ["significant loss"] * 3
    stored = Path("out/study.json")  # as release 0.2 wrote it
    stored.write_text(stored.read_text().replace("significant loss", "not supported"))
    assert main(["report", "out"]) == 0
    for name in ("study.md", "study.tex", "report.html"):
        text = Path("out", name).read_text(encoding="utf-8")
        assert text.count("significant loss") >= 3 and "not supported" not in text


def test_runs_never_stand_for_weights_that_have_changed(capsys):
    def start_from(level):
        shutil.rmtree("start", ignore_errors=True)
        engine.train(get_cfg("files/base.yaml", ["OUTPUT_DIR", "start", "KNOWN.LEVEL", level]))

    start_from(3)
    assert values(study("MODEL.WEIGHTS", "start")) == {"low/hard": [30]}
    study("MODEL.WEIGHTS", "start")
    start_from(4)
    study("MODEL.WEIGHTS", "start", status=2)
    assert "MODEL.WEIGHTS has changed" in capsys.readouterr().err


def test_runs_never_stand_for_a_package_that_has_changed(capsys, monkeypatch):
    monkeypatch.syspath_prepend(".")
    module = Path(shutil.copy(CONFIG["PLUGINS"][0], "my_known_package.py"))
    study("PLUGINS", module.stem)
    module.write_text(f"{module.read_text()}# edited")
    study("PLUGINS", module.stem, status=2)
    assert "of my_known_package, has changed" in capsys.readouterr().err
