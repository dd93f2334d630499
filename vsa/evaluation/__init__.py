"""Evaluators, and the figures of an audit as plain functions of records."""

from vsa.evaluation.dependence import (
    count_pairs,
    find_ties,
    is_connected,
    is_tied,
    measure_dependence,
    source_p_values,
)
from vsa.evaluation.evaluator import Evaluation, Evaluator, percent
from vsa.evaluation.findings import describe_bias, describe_groups, spell_group
from vsa.evaluation.groups import Records, group_figures
from vsa.evaluation.intervals import describe_rate, rate
from vsa.evaluation.mistakes import explain_errors

__all__ = [
    "Evaluation",
    "Evaluator",
    "Records",
    "count_pairs",
    "describe_bias",
    "describe_groups",
    "describe_rate",
    "explain_errors",
    "find_ties",
    "group_figures",
    "is_connected",
    "is_tied",
    "measure_dependence",
    "percent",
    "rate",
    "source_p_values",
    "spell_group",
]
