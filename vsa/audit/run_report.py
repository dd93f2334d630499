"""The section "Leaks" of a concept learner's report."""

import logging
from pathlib import Path
from typing import Any

from vsa.audit.leaks import find_leaks
from vsa.audit.objects import DatasetObjects
from vsa.audit.page import leak_blocks
from vsa.audit.problems import Problems
from vsa.audit.runs import judged_labels
from vsa.audit.summary import describe_leaks
from vsa.data import QuestionDataset, cached_folder
from vsa.errors import UserError
from vsa.evaluation import count_pairs, describe_bias, measure_dependence, source_p_values
from vsa.files import read_json, write_json
from vsa.report import Note, Run, Section
from vsa.report.page import UNDRAWN

logger = logging.getLogger(__name__)

TITLE = "Leaks"
VERSION = 3  # part of the cache key; raise it when cues or probes change
# Every run pays for this section, so it reads less than `vsa audit` does.
MAX_OBJECTS = 600
MAX_PIXELS = 150_000_000
MIN_IMAGES = 30


def leak_sections(run: Run) -> list[Section]:
    is_learners = any("audit" in entry for entry in run.results["datasets"].values())
    if not (is_learners and run.cfg.DATASETS.TRAIN):
        return []
    try:
        run.dataset(run.cfg.DATASETS.TRAIN[0])
    except UserError as error:  # the data is gone, so this page must not replace a fuller one
        return [Section(TITLE, [Note(f"{UNDRAWN} {error}")])]
    try:
        return [Section(TITLE, _blocks(run))]
    except UserError as error:
        return [Section(TITLE, [f"The training data was not searched for leaks. {error}"])]


def _blocks(run: Run) -> list[Any]:
    dataset: QuestionDataset = run.dataset(run.cfg.DATASETS.TRAIN[0])
    if len(dataset) < MIN_IMAGES:
        raise UserError(f"It has under {MIN_IMAGES} images, which is too few to tell.")
    width, height = dataset.image_size(0)
    if (affordable := MAX_PIXELS // (width * height)) < MIN_IMAGES:
        raise UserError("Its images are large, so that is left to `vsa audit`.")
    blocks: list[Any] = []
    if not (labels := dataset.labels()) or not any(map(any, labels.objects)):
        labels = judged_labels(run, dataset, min(affordable, MAX_OBJECTS))
        blocks.append("The training objects have no labels, so the model's judgements stand in.")
    objects = DatasetObjects([(dataset, labels)])
    limit = min(MAX_OBJECTS, affordable * len(objects.codes) // len(set(objects.images)))

    def search(folder: Path) -> None:
        write_json(folder / "leaks.json", find_leaks(objects, limit, Problems()))

    key = [VERSION, dataset.fingerprint, objects.concepts, objects.codes.tolist(), limit]
    key.append(objects.sources.tolist())
    leaks = read_json(cached_folder("leaks", key, search) / "leaks.json")
    # The bias audit knows only the attributes that the model learns.
    tables = count_pairs(objects.concepts, objects.codes)
    others = {p: t for p, t in tables.items() if not set(p) <= set(dataset.vocabulary.attributes)}
    by_source = source_p_values(objects.concepts, objects.codes, objects.sources) if others else {}
    ties = [
        (True, describe_bias(p))
        for p in measure_dependence(objects.concepts, others, by_source=by_source)
        if p["biased"]
    ]
    for needs_attention, text in [*ties, *describe_leaks(leaks)]:
        blocks.append(Note(text) if needs_attention else text)
        if needs_attention:
            logger.warning("%s: %s", dataset.name, text)
    return blocks + leak_blocks(leaks, objects)
