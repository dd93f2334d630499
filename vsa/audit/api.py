"""`vsa.audit`: reads the data, examines it and the model, and writes the results."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from vsa.audit import questions
from vsa.audit.answers import JOURNAL, Answers, Model
from vsa.audit.duplicates import find_conflicts, find_duplicates
from vsa.audit.groups_file import GROUPS, is_users, refuse_users, write_groups
from vsa.audit.leaks import find_leaks
from vsa.audit.models import Examiner, Training
from vsa.audit.objects import DatasetObjects, Objects, TableObjects
from vsa.audit.page import write_audit_page
from vsa.audit.problems import Problems
from vsa.audit.results import PAGE, audit_results, claim_folder, write_results
from vsa.audit.runs import TrainedRun
from vsa.audit.shortcuts import Inquiry
from vsa.audit.summary import summarize
from vsa.config import CfgNode, get_cfg, require
from vsa.data import QuestionDataset, build_dataset, read_labels
from vsa.discovery import check_keys
from vsa.errors import UserError
from vsa.evaluation import find_ties
from vsa.features import Backbone, TextTower
from vsa.features.hub import ModelUnavailable
from vsa.files import local_path
from vsa.logs import log_to_console
from vsa.plugins import registries
from vsa.sheets import spelling

logger = logging.getLogger(__name__)

PROBED_OBJECTS = 3000


def audit(
    labels: str | Path,
    attributes: str | Sequence[str] = (),
    *,
    predictions: str | Path | None = None,
    model: Model | None = None,
    run: str | Path | None = None,
    vqa: Model | None = None,
    split: str | None = None,
    limit: int | None = None,
    leaks: bool = True,
    suspect: str | Sequence[str] = (),
    output: str | Path | None = None,
    overrides: Sequence[Any] = (),
) -> dict[str, Any]:
    """Audits `labels` and at most one model, and returns the content of audit.json.

    The arguments are those of `vsa audit`, but `model` and `vqa` may be the functions themselves.
    Without `output`, nothing is written.
    """
    if not logging.getLogger().handlers:  # what was read must reach a caller without logging
        log_to_console()
    _check_arguments([predictions, model, run, vqa], split, limit, model or vqa, vqa)
    folder = claim_folder(output, "dependence", JOURNAL) if output else None
    names = attributes.split(",") if isinstance(attributes, str) else attributes
    names = [spelling(name) for name in names if name.strip()]
    answers = Answers(function, folder) if (function := model or vqa) else None
    trained = TrainedRun(run, overrides) if run else None
    # An audit takes the splits as they are, but a run's own table is read as the run read it.
    keys = trained.label_keys(labels, names) if trained else []
    keys = ["LABELS.VAL_SHARE", 0, "LABELS.TEST_SHARE", 0, *keys, "LABELS.FILE", str(labels)]
    keys += ["LABELS.ATTRIBUTES", names] if names else []
    if not (leaks or (trained and "LABELS.VERSION" in keys)):  # a run's splits may rest on them
        keys += ["LABELS.NEAR_DUPLICATES", False]
    suspects = suspect.split(",") if isinstance(suspect, str) else suspect
    keys += ["DISCOVERY.SUSPECTS", [word.strip() for word in suspects if word.strip()]]
    cfg, problems = get_cfg(None, [*keys, *overrides]), Problems()
    check_keys(cfg)
    if datasets := _datasets(cfg, str(labels)):
        objects = _dataset_objects(datasets, names, leaks, optional=vqa is not None)
    elif vqa is None:
        cfg, objects = _table_objects(cfg, trained)
    else:
        objects = None
    if why_no_search := _why_no_search(cfg, objects, leaks):
        require(not cfg.DISCOVERY.SUSPECTS, "--suspect", f"left out here, since {why_no_search}")
    elif folder:
        refuse_users(folder)
    if cfg.DISCOVERY.SUSPECTS:
        with suppress(ModelUnavailable):  # the search will say so
            TextTower(Backbone.from_config(cfg))  # refuses a backbone that cannot try them
    results: dict[str, Any] = _examine(objects) if objects else {"dependence": []}
    conflicts = find_conflicts(objects, problems) if objects else np.zeros(0, bool)
    asked = tested = inquiry = None
    if answers and vqa:
        asked = (
            questions.from_datasets(datasets, limit)
            if datasets
            else questions.from_table(local_path(labels), names, limit, cfg.LABELS)
        )
        results |= questions.audit_vqa(answers, asked, problems)
    elif objects:
        training = _training(objects, results, trained)
        results |= {"training_dependence": training.dependence} if trained else {}
        examiner = Examiner(objects, training, split, conflicts, problems)
        if answers:
            results |= examiner.function(answers, limit, cfg)
        elif predictions:
            results |= examiner.predictions(local_path(predictions))
        elif trained:
            results |= examiner.run(trained, cfg)
        tested = examiner.tested

    results["shortcuts"], view = [], None
    if isinstance(objects, TableObjects) and not why_no_search:
        inquiry = Inquiry(cfg, trained.taught_by(objects) if trained else objects, problems)
        results |= inquiry.results()
        figures = inquiry.test(objects, *tested) if tested else []
        for entry, sides in zip(results["shortcuts"], figures, strict=False):
            entry |= sides
        view = inquiry.found.view if inquiry.objects is objects else None
    groups = inquiry.groups(objects) if inquiry and folder else None  # type: ignore[arg-type]
    searched = objects if leaks else None
    results["leaks"] = find_leaks(searched, PROBED_OBJECTS, problems, view) if searched else []
    results["duplicates"] = find_duplicates(searched) if searched else []
    results["problems"] = problems.by_kind
    findings = summarize(results, _why_no_leaks(objects, leaks))
    results = audit_results(str(labels), results, findings, problems.describe())
    for warning in results["warnings"]:
        logger.warning(warning)
    if folder:
        if groups:
            results["discovery"]["groups_sha256"] = write_groups(folder, groups)
        elif not is_users(folder):  # it would belong to an earlier audit
            (folder / GROUPS).unlink(missing_ok=True)
        write_results(folder, results)
        write_audit_page(
            folder / PAGE, results, objects, asked, inquiry.objects if inquiry else None
        )
    if answers:
        answers.journal.finish()
    return results


def _check_arguments(
    models: Sequence[Any], split: str | None, limit: int | None, function: Any, vqa: Any
) -> None:
    if (given := sum(model is not None for model in models)) > 1:
        raise UserError("Give only one of predictions, model, run and vqa.")
    if split is not None and (not given or vqa):
        raise UserError("--split says where to test --predictions, --model or --run. Give one.")
    if limit is not None and (limit < 1 or not function):
        raise UserError("--limit must be at least 1, and is for --model and --vqa.")


def _datasets(cfg: CfgNode, labels: str) -> list[QuestionDataset]:
    """The registered datasets that `labels` names, unless it is a path."""
    names = list(dict.fromkeys(name.strip() for name in labels.split(",")))
    if local_path(labels).exists():
        return []
    if not any(name in registries(cfg).datasets for name in names):
        raise UserError(f"{labels} is no file or folder, nor a dataset that `vsa plugins` lists.")
    datasets = []
    for name in names:
        if not isinstance(dataset := build_dataset(cfg, name), QuestionDataset):
            raise UserError(f"The dataset {name} has neither labels nor questions to audit.")
        datasets.append(dataset)
    return datasets


def _table_objects(cfg: CfgNode, trained: TrainedRun | None) -> tuple[CfgNode, Objects | None]:
    """With the config that read them. Folders from the field are named as the run's were."""
    others = trained.naming_keys() if trained and not cfg.LABELS.ATTRIBUTES else []
    # A table's columns speak for themselves.
    tries = [*others, []] if local_path(cfg.LABELS.FILE).is_dir() else [[], *others]
    failures = {}
    for keys in tries if not cfg.LABELS.PATTERN else [[]]:
        attempt = cfg.clone()
        attempt.merge_from_list(keys)
        try:
            return attempt, TableObjects(read_labels(attempt))
        except UserError as error:
            failures[bool(keys)] = error
    message = str(failures[False]).replace("LABELS.ATTRIBUTES", "--attributes")
    raise UserError(message.replace("LABELS.FILE: ", "").replace("LABELS.FILE ", "")) from None


def _dataset_objects(
    datasets: Sequence[QuestionDataset], attributes: Sequence[str], leaks: bool, optional: bool
) -> Objects | None:
    labelled = []
    for dataset in datasets:
        if (labels := dataset.labels()) and any(map(any, labels.objects)):
            labelled.append((dataset, labels))
        elif optional:
            return None
        else:
            raise UserError(f"The objects of {dataset.name} have no labels to audit.")
    objects = DatasetObjects(labelled, attributes)
    if leaks:
        objects.join_copies()
    return objects


def _examine(objects: Objects) -> dict[str, Any]:
    rows = objects.rows(objects.training)
    return {
        "splits": {split: objects.describe(split) for split in objects.split_names},
        "dependence": find_ties(objects.concepts, objects.codes[rows], objects.sources[rows]),
    }


def _training(objects: Objects, results: dict[str, Any], trained: TrainedRun | None) -> Training:
    if trained:  # a run knows what it has seen, whatever it is now tested on
        known = trained.adopt(objects)
        return Training(trained.learner.training_dependence(objects.concepts), known)
    if objects.training in ("val", "test"):  # nothing says what the model has seen
        return Training([], {})
    counts = results["splits"][objects.training]["concepts"]
    seen = {name: {word for word, count in each.items() if count} for name, each in counts.items()}
    return Training(results["dependence"], seen)


def _why_no_search(cfg: CfgNode, objects: Objects | None, leaks: bool) -> str:
    if not (leaks and cfg.DISCOVERY.ENABLED):
        return "the search for shortcuts is switched off"
    if not (isinstance(objects, TableObjects) and objects.has_images):
        return "the search for shortcuts needs a table or folder of labels, and its images"
    if len(objects.concepts) > 1:
        return "the search for shortcuts takes one attribute at a time; name it with --attributes"
    return ""


def _why_no_leaks(objects: Objects | None, wanted: bool) -> str:
    if objects is None:
        return ""
    if not wanted:
        return "Leaks and near-duplicates were not searched for."
    if not objects.has_images:
        return (
            f"The images were not found, so they were not searched for leaks. One should be "
            f"{objects.path(0)}; LABELS.IMAGE_ROOT names another folder."
        )
    return ""
