"""`vsa train`, which `tools/train_net.py` also runs."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING, Any

from vsa.errors import UserError

if TYPE_CHECKING:
    from vsa.config import CfgNode


def add_command(commands: Any) -> None:
    parser = commands.add_parser("train", help="train or evaluate a model")
    parser.add_argument(
        "--config-file", required=True, metavar="FILE", help="a file, or a packaged config's name"
    )
    parser.add_argument(
        "--resume", action="store_true", help="continue the run in OUTPUT_DIR, if there is one"
    )
    parser.add_argument(
        "--eval-only",
        action="store_true",
        help="test MODEL.WEIGHTS, or else the finished run in OUTPUT_DIR",
    )
    parser.add_argument(
        "--num-gpus", type=int, default=1, metavar="N", help="processes to start, one for each GPU"
    )
    parser.add_argument("overrides", nargs="*", metavar="KEY VALUE", help="config overrides")
    parser.set_defaults(handler=run)


def run(arguments: argparse.Namespace) -> None:
    cfg = _read_config(arguments)

    from vsa.api.runs import evaluate, train
    from vsa.cli.results import print_results
    from vsa.engine.checks import check_config
    from vsa.engine.processes import join_processes, launch

    if arguments.num_gpus != 1:
        check_config(cfg)  # here, so that a mistake is reported once
        flags = ["--resume"] * arguments.resume + ["--eval-only"] * arguments.eval_only
        command = ["train", "--config-file", arguments.config_file, *flags, *arguments.overrides]
        raise SystemExit(launch(cfg, arguments.num_gpus, command))
    with join_processes(cfg) as is_main:
        results = evaluate(cfg) if arguments.eval_only else train(cfg, resume=arguments.resume)
        if is_main:
            print_results(results, cfg.OUTPUT_DIR)


def _read_config(arguments: argparse.Namespace) -> CfgNode:
    from vsa.config import get_cfg, read_yaml
    from vsa.config.loading import find_config

    path, overrides = find_config(arguments.config_file), arguments.overrides
    if "VARIANTS" in read_yaml(path):
        raise UserError(f"{arguments.config_file} is a study. Run it with `vsa study`.")
    # A run's own config means the folder that it lies in, which may have been moved or copied.
    has_run = any(path.parent.glob("model_*.pth")) or path.with_name("results.json").exists()
    is_a_runs = path.name == "config.yaml" and has_run
    if is_a_runs and (arguments.resume or arguments.eval_only):
        overrides = ["OUTPUT_DIR", str(path.parent), *overrides]
    return get_cfg(path, overrides)
