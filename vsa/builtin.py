"""The core's own components and commands, registered through the hooks that plugins use."""

from collections.abc import Generator
from importlib import import_module
from itertools import product
from typing import Any

from vsa.plugins import Registries, hookimpl

# Modules of vsa.cli, each with an `add_command`.
COMMANDS = (
    "ask",
    "describe",
    "train",
    "study",
    "report",
    "plugins",
    "new_plugin",
    "audit",
    "predict",
    "export",
)
ESTIMATORS = {
    "plain": "Plain",
    "balanced": "Balanced",
    "logit_adjustment": "LogitAdjustment",
    "group_dro": "GroupDRO",
    "jtt": "JTT",
    "dfr": "DFR",
    "crm": "CRM",
    "clusters": "Clusters",
    "xrm": "XRM",
    "robust": "Robust",
}


@hookimpl
def register_components(registries: Registries) -> None:
    registries.models.register("concept_learner", "vsa.concepts:ConceptLearner")
    registries.models.register("classifier", "vsa.classifier:Classifier")
    registries.models.register("labels", "vsa.classifier:model_of_labels")
    registries.models.register("detector", "vsa.modeling:DetectorModel")
    registries.detectors.register("annotated", "vsa.modeling.detection:AnnotatedDetector")
    registries.detectors.register("whole_image", "vsa.modeling.detection:WholeImageDetector")
    registries.parsers.register("annotated", "vsa.modeling.parsing:AnnotatedParser")
    registries.evaluators.register(
        "question_answering", "vsa.concepts.evaluator:QuestionAnsweringEvaluator"
    )
    registries.evaluators.register("detection", "vsa.evaluation.detection:DetectionEvaluator")
    registries.evaluators.register("labelling", "vsa.classifier.evaluator:LabelEvaluator")
    for name, estimator in ESTIMATORS.items():
        registries.estimators.register(name, f"vsa.estimators:{estimator}")
    registries.label_readers.register("files", "vsa.labels.reader:read_label_table")
    for kind, split in product(("labels", "labels_scenes"), ("train", "val", "test")):
        registries.datasets.register(f"{kind}_{split}", "vsa.labels.datasets:load_split")


@hookimpl
def register_commands(commands: Any) -> None:
    for name in COMMANDS:
        import_module(f"vsa.cli.{name}").add_command(commands)


@hookimpl(wrapper=True)
def report_sections(run: Any) -> Generator[None, list[Any], list[Any]]:
    from vsa.concepts.report import with_learner_sections

    offers = yield
    return [with_learner_sections(run, [section for offer in offers for section in offer])]


@hookimpl(specname="report_sections")
def report_leaks(run: Any) -> list[Any]:
    from vsa.audit.run_report import leak_sections

    return leak_sections(run)


@hookimpl(specname="report_sections")
def report_classifier(run: Any) -> list[Any]:
    if "estimator" not in run.results:
        return []
    from vsa.classifier.report import classifier_sections

    return classifier_sections(run)
