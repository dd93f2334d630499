"""Verdicts on what was read, by exact arithmetic and algebra."""

from vsa_reading.checking.verdicts import judge

__all__ = ["judge"]
