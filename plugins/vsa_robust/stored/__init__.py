"""Baselines inside the concept learner, by which the label runs of release 0.2 open and resume.

New runs use `vsa.estimators`.
"""
