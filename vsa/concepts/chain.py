"""Refuses a scoring chain that makes no sense."""

from collections.abc import Sequence

from vsa.concepts.components import Scorer
from vsa.errors import UserError
from vsa.plugins import Registry


def check_chain(key: str, names: Sequence[str], scorers: Registry, has_hierarchy: bool) -> None:
    if not names:
        raise UserError(f"{key} is empty. Name at least one scorer.")
    exclusive = False
    for position, name in enumerate(names):
        scorer: type[Scorer] = scorers.get(name)
        if name in names[:position]:
            problem = "appears twice"
        elif position == 0 and not scorer.starts_chain:
            problem = "refines scores, so it cannot come first"
        elif position > 0 and scorer.starts_chain:
            problem = "would discard the scores before it, so it must come first"
        elif scorer.needs_exclusive and not exclusive:
            problem = "needs a scorer before it that makes each superordinate's concepts exclusive"
        elif scorer.makes_exclusive and exclusive:
            problem = "would discard the exclusive scores before it"
        elif scorer.makes_exclusive and not has_hierarchy:
            problem = "needs the hierarchy, which lesson 1 has yet to find"
        else:
            exclusive |= scorer.makes_exclusive
            continue
        raise UserError(f"{key} [{', '.join(names)}]: {name} {problem}.")
