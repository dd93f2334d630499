"""A grid of runs, from one file to tables and significance tests."""

from vsa.study.design import read_study
from vsa.study.running import run_study

__all__ = ["read_study", "run_study"]
