"""The clusters with their quasi-centres, as in Figures 3 and 8 of the paper."""

import torch

from vsa.concepts import ConceptLearner
from vsa.concepts.report.clusters import clusters_section
from vsa.report import Run, Section
from vsa_quasi_center.scorer import QuasiCenterScorer


def centers_section(run: Run) -> Section:
    """Takes the place of the core's section, which has no centres."""
    assert isinstance(run.model, ConceptLearner)
    scorer = run.model.scorers["quasi_center"]
    assert isinstance(scorer, QuasiCenterScorer)
    return clusters_section(run, scorer.centers.where(scorer.counts[:, None] > 0, torch.nan))
