"""Evaluators, and the loop that runs one over a dataset."""

from vsa.evaluation.evaluator import Evaluation, Evaluator, percent

__all__ = ["Evaluation", "Evaluator", "percent"]
