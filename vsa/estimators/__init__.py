"""The remedy and the field's baselines, as scikit-learn classifiers of plain features."""

from vsa.estimators.base import Estimator, Labels
from vsa.estimators.baselines import CRM, DFR, JTT, Balanced, GroupDRO, LogitAdjustment, Plain
from vsa.estimators.guided import Guided
from vsa.estimators.inferred import XRM, Clusters
from vsa.estimators.problem import Problem, Sample
from vsa.estimators.readout import Readout
from vsa.estimators.robust import Robust
from vsa.estimators.words import describe_choices

__all__ = [
    "CRM",
    "DFR",
    "JTT",
    "XRM",
    "Balanced",
    "Clusters",
    "Estimator",
    "GroupDRO",
    "Guided",
    "Labels",
    "LogitAdjustment",
    "Plain",
    "Problem",
    "Readout",
    "Robust",
    "Sample",
    "describe_choices",
]
