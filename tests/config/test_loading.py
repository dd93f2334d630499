import random

import pytest

from support import ROOT
from vsa import UserError, get_cfg
from vsa.config import read_yaml
from vsa.config.loading import restore_cfg


@pytest.fixture
def write(tmp_path):
    def write(text, name="config.yaml"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode())
        return path

    return write


@pytest.mark.parametrize(
    ("key", "text", "expected"),
    [
        ("OUTPUT_DIR", "2024", "2024"),
        ("OUTPUT_DIR", "010", "010"),
        ("OUTPUT_DIR", "2024-01-02", "2024-01-02"),
        ("SOLVER.AMP", "off", "off"),
        ("SOLVER.BASE_LR", "1", 1.0),
        ("SOLVER.BASE_LR", "1e-3", 0.001),
        ("SOLVER.MAX_ITER", "1e3", 1000),
        ("SEED", "9007199254740993", 9007199254740993),
        ("SOLVER.KEEP_BEST", "false", False),
        ("SOLVER.KEEP_BEST", "True", True),
        ("DATASETS.TEST", "clevr_val", ("clevr_val",)),
        ("DATASETS.TEST", '("a", "b")', ("a", "b")),
        ("DATASETS.TEST", '("a",)', ("a",)),
        ("DATASETS.TEST", "()", ()),
        ("MODEL.SCORERS", "[nscl]", ("nscl",)),
        ("NSCL.CROP_CNN.WIDTHS", "[8,16]", (8, 16)),
        ("SHORTCUT.PAIRS", "[[a, b], [c, d]]", (("a", "b"), ("c", "d"))),
    ],
)
def test_a_value_takes_the_type_of_its_default(write, key, text, expected):
    for cfg in get_cfg(None, [key, text]), get_cfg(write(f"{key}: {text}")):
        assert repr(cfg.flat()[key]) == repr(expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("SOLVER:\n  BASE_RL: 1", "Unknown key SOLVER.BASE_RL .* Did you mean SOLVER.BASE_LR"),
        ("seed: 1", "Did you mean SEED"),
        ("TEST: {XYZZY_PLUGH: 1}", r"Known: TEST\.\w+(, TEST\.\w+)+\.$"),
        ("XYZZY: 1", r"Known: .* MODEL, .* SOLVER, "),
        ("SOLVER: 3", "is a section"),
        ("SEED: 1.5", "SEED .* takes a whole number"),
        ("SEED: [1]", "SEED .* takes a whole number"),
        ("SOLVER:\n  BASE_LR: nan", "takes a number"),
        ("SOLVER:\n  MAX_ITER: 1\nSEED: 1\nSOLVER:\n  BASE_LR: 1", "line 4: SOLVER appears twice"),
        ("SOLVER.MAX_ITER: 1\nSOLVER: {MAX_ITER: 2}", "SOLVER.MAX_ITER appears twice"),
        ("", "is empty"),
        ("# a comment\n", "is empty"),
        ("SEED: !!python/object/apply:eval ['1 + 1']", "line 1: .*python/object/apply"),
        ("_BASE_: config.yaml", "cycle"),
        ("_BASE_: quickstrat.yaml", "_BASE_ in .* Did you mean quickstart.yaml"),
        ("SEED: [1", "line 1"),
        ("MODEL: &loop\n  CONCEPTS: *loop", "Unknown key"),
    ],
)
def test_a_faulty_config_is_refused_by_name(write, text, message):
    with pytest.raises(UserError, match=message):
        get_cfg(write(text))


def test_an_override_without_a_value_is_refused():
    with pytest.raises(UserError, match="KEY VALUE pairs"):
        get_cfg(None, ["SEED"])


def test_bases_files_and_overrides_apply_in_that_order(write):
    write("_BASE_: quickstart\nSEED: 1\nOUTPUT_DIR: base\nSOLVER:\n  MAX_ITER: 7", "base.yaml")
    child = write("_BASE_: ../base.yaml\nSEED: 2\nOUTPUT_DIR: child", "déjà vu/child.yaml")
    cfg = get_cfg(child, ["SEED", 3])
    assert (cfg.SEED, cfg.OUTPUT_DIR, cfg.SOLVER.MAX_ITER) == (3, "child", 7)
    assert cfg.DATASETS.TRAIN == ("rendered_trainA",)


def test_a_file_saved_on_windows_reads_the_same(write):
    text = "OUTPUT_DIR: é\nSOLVER:\n  MAX_ITER: 7\n"
    assert get_cfg(write("\ufeff" + text.replace("\n", "\r\n"), "a.yaml")) == get_cfg(write(text))


def test_the_merge_methods_are_as_strict(write):
    cfg = get_cfg()
    cfg.merge_from_file(ROOT / "tests/toy.yaml")
    cfg.merge_from_list(["NSCL.CROP_CNN.WIDTHS", "[]", "NSCL.CROP_CNN.WIDTHS", "4"])
    assert cfg.NSCL.CROP_CNN.WIDTHS == (4,)
    assert (str(ROOT / "tests/toy_plugin.py"),) == cfg.PLUGINS
    cfg.DATASETS.TEST = "points"
    assert cfg.checked().DATASETS.TEST == ("points",)
    cfg.SOLVER.MAXITER = 3
    with pytest.raises(UserError, match=r"SOLVER\.MAX_ITER"):
        cfg.checked()


def test_every_shipped_config_reads_back_from_its_dump(write):
    paths = [p for p in (ROOT / "configs").rglob("*.yaml") if "VARIANTS" not in read_yaml(p)]
    assert len(paths) > 5
    for path in paths:
        cfg = get_cfg(path)
        assert get_cfg(write(cfg.dump())) == cfg


def test_a_stored_config_loads_no_plugin_and_outlives_one(tmp_path):
    (tmp_path / "trap.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    cfg = restore_cfg({"PLUGINS": [str(tmp_path / "trap.py")], "GONE": {"KEY": 1}, "SEED": 4})
    assert cfg.SEED == 4
    assert not (tmp_path / "ran").exists()


def test_any_text_gives_a_config_or_a_user_error(write):
    rng, outcomes = random.Random(0), set()
    pieces = [*":[]{},-!&*#'\"\n\t\0%?|", "  ", ": ", "\n  ", "SEED", "SOLVER", "MAX_ITER", "3"]
    pieces += ["DATASETS.TEST", "_BASE_", "<<", "!!set ", "!!binary ", "~", "1e999", "SEED: 1\n"]
    for _ in range(400):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 6)))
        for arguments in (
            [write("SEED: 0\nMODEL.SCORERS: " + text)],
            [write(text)],
            [None, ["PLUGINS", "", "DATASETS.VAL", text]],
        ):
            try:
                outcomes.add(type(get_cfg(*arguments)).__name__)
            except UserError:
                outcomes.add("refused")
    assert outcomes == {"CfgNode", "refused"}
