"""Does the work that a study still lacks."""

from __future__ import annotations

import logging
import multiprocessing
import traceback
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock

from vsa import engine
from vsa.data.loaders import end_with_parent
from vsa.engine.results import refuse_changed_data
from vsa.engine.run_folder import RunFolder
from vsa.errors import UserError
from vsa.files import atomic_write, write_json, writing
from vsa.progress import console
from vsa.report import write_report
from vsa.study.design import Study
from vsa.study.exports import refuse_users_files, write_exports
from vsa.study.grid import Trial, plan
from vsa.study.sources import record_sources, refuse_changed_sources
from vsa.study.summary import summarize_study

logger = logging.getLogger(__name__)

Failures = dict[tuple[str, int], str]  # (variant, seed) -> what went wrong


def run_study(study: Study) -> dict[str, Any]:
    """Trains and tests whatever is missing, and returns the content of study.json."""
    refuse_users_files(study.folder)
    trials = plan(study)
    for trial in {trial.variant: trial for trial in reversed(trials)}.values():  # each one's first
        names = trial.testing.DATASETS
        refuse_changed_data(trial.training, trial.weights_folder, (*names.TRAIN, *names.TEST))
    jobs: dict[Path, list[Trial]] = {}
    for trial in trials:
        refuse_changed_sources(trial.training)
        refuse_changed_sources(trial.testing)
        if trial.missing():
            jobs.setdefault(trial.weights_folder, []).append(trial)
    distinct = len({trial.weights_folder for trial in trials})
    logger.info("%s: %d of %d runs are already done.", study.title, distinct - len(jobs), distinct)
    failures: Failures = {}

    def save() -> dict[str, Any]:
        summary = summarize_study(study, trials, failures)
        write_json(study.folder / "study.json", summary)
        write_exports(study.folder, summary)
        return summary

    summary = save()
    work = list(jobs.values())
    outcomes = map(_perform, work) if study.processes == 1 else _in_parallel(work, study.processes)
    for done, outcome in enumerate(outcomes, 1):
        failures |= outcome
        for (variant, seed), error in outcome.items():
            logger.warning("%s failed at seed %d: %s", variant, seed, error)
        logger.info("%s: %d of %d runs have ended.", study.title, done, len(work))
        summary = save()
    write_report(study.folder)
    return summary


def _perform(job: Sequence[Trial]) -> Failures:
    """Completes trials that share their weights."""
    failures: Failures = {}
    folder = RunFolder(str(job[0].weights_folder))
    with writing(folder.path):
        folder.path.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.path / ".study.lock"):  # waits for another study that wants this run
        for trial in job:
            logger.info("%s, seed %d, in %s", trial.variant, trial.seed, trial.results_folder)
            try:
                _complete(trial, folder)
            except Exception as error:
                message = _describe(error, folder.path)
                affected = [trial] if folder.final.exists() else job
                failures |= {(each.variant, each.seed): message for each in affected}
                if affected is job:
                    break
    return failures


def _complete(trial: Trial, folder: RunFolder) -> None:
    if not folder.final.exists():
        cfg = trial.training.clone()
        cfg.DATASETS.TEST = trial.missing() if trial.results_folder == folder.path else ()
        engine.train(cfg, resume=True)
        record_sources(trial.training)
    if missing := trial.missing():
        cfg = trial.testing.clone()
        cfg.DATASETS.TEST, cfg.MODEL.WEIGHTS = missing, str(folder.final)
        if trial.results_folder != folder.path:
            # An earlier config names the weights where they were before the project moved.
            (trial.results_folder / "config.yaml").unlink(missing_ok=True)
        engine.evaluate(cfg)
        record_sources(trial.testing)


def _describe(error: Exception, folder: Path) -> str:
    if isinstance(error, UserError):
        return str(error)
    with atomic_write(folder / "traceback.txt") as stream:
        stream.write("".join(traceback.format_exception(error)).encode())
    return f"{type(error).__name__}: {error} (see {folder / 'traceback.txt'})"


def _in_parallel(jobs: Sequence[Sequence[Trial]], processes: int) -> Iterator[Failures]:
    # The server imports PyTorch once. Each job has a pool of its own, since one killed process
    # breaks its whole pool.
    has_server = "forkserver" in multiprocessing.get_all_start_methods()  # Windows has none
    context = multiprocessing.get_context("forkserver" if has_server else "spawn")
    if has_server:
        context.set_forkserver_preload([__name__])

    def perform(job: Sequence[Trial]) -> Failures:
        with ProcessPoolExecutor(1, context, _become_worker) as pool:
            try:
                return pool.submit(_perform, job).result()
            except BrokenProcessPool:
                message = "Its process died, perhaps for lack of memory."
                return {(t.variant, t.seed): message for t in job if t.missing()}

    threads = ThreadPoolExecutor(processes)
    try:
        for future in as_completed([threads.submit(perform, job) for job in jobs]):
            yield future.result()
    finally:
        threads.shutdown(cancel_futures=True)


def _become_worker() -> None:
    end_with_parent()
    torch.set_num_threads(1)
    console.quiet = console.is_terminal  # several bars would draw over each other
