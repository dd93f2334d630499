"""Quasi-symbolic execution: a set of objects is one logit for each."""
