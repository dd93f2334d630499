"""Verdicts on what was read, by exact arithmetic and algebra.

The checks work on text in which a fraction is `{1|2}`, a power `^{2}` and a root `√{3|8}`. Only
`grammar` gives that text a meaning, and it is never run as code.
"""

from vsa_reading.checking.verdicts import judge

__all__ = ["judge"]
