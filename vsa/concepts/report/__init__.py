"""The concept learner's sections of a run's report."""

from collections.abc import Sequence

from vsa.concepts.learner import ConceptLearner
from vsa.concepts.report import audit, clusters, hierarchy, perturbation, reasoning
from vsa.modeling.model import model_class
from vsa.plugins import registries
from vsa.report import Run, Section
from vsa.report.page import Builders, arrange

BEFORE: Builders = {
    "Hierarchy": hierarchy.hierarchy,
    clusters.TITLE: lambda run: clusters.clusters_section(run).blocks,
    "Bias audit": audit.audit,
}
AFTER: Builders = {"Perturbation": perturbation.scores, "Reasoning": reasoning.traces}


def with_learner_sections(run: Run, offered: Sequence[Section]) -> list[Section]:
    """The sections that plugins offer, between the learner's own if `run` is a learner's."""
    is_loaded = run.cfg.MODEL.META_ARCHITECTURE in registries(run.cfg).models
    if is_loaded and issubclass(model_class(run.cfg), ConceptLearner):
        return arrange(run, BEFORE, offered, AFTER)
    return list(offered)
