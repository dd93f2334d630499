"""The question families: each draws one question of its program shape, or raises NoQuestion.

Answers are balanced by construction. A family first lists the candidates that differ only in
their last phrase, then picks an answer among those they reach, then a candidate with it. A yes/no
question is asked only where both answers are within reach, so its form says nothing of its answer.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from vsa_clevr.questions.groups import Clause, Group, NoQuestion, SceneSets
from vsa_clevr.words import ATTRIBUTES

COMPARISONS = {"equal_integer": operator.eq, "less_than": operator.lt, "greater_than": operator.gt}
# The chance of keeping a question whose answer is 0, or 1: nearly every draw can reach those.
_KEEP_BY_COUNT = (0.35, 0.65)


class Question(NamedTuple):
    kind: str  # "query", "count", "exist", "equal", or a key of COMPARISONS
    attribute: str  # what "query" and "equal" ask about
    groups: tuple[Group, ...]
    answer: str


class Family(NamedTuple):
    type: str
    share: float  # per cent of all questions
    draw: Callable[[SceneSets], Question]


def _by_size(sets: SceneSets, groups: Iterable[Group]) -> Group:
    """A group whose size is uniform over the sizes on offer."""
    by_size: dict[int, list[Group]] = {}
    for group in groups:
        by_size.setdefault(group.members.bit_count(), []).append(group)
    return sets.pick(sets.pick(list(by_size.values())))


def _by_coin(
    sets: SceneSets, groups: Iterable[Group], holds: Callable[[Group], object]
) -> tuple[Group, str]:
    """A group and its answer, "yes" or "no" by a fair coin."""
    by_answer: dict[str, list[Group]] = {"yes": [], "no": []}
    for group in groups:
        by_answer["yes" if holds(group) else "no"].append(group)
    if not all(by_answer.values()):
        raise NoQuestion
    answer = sets.pick(("yes", "no"))
    return sets.pick(by_answer[answer]), answer


def _hop_groups(sets: SceneSets, hops: int) -> list[Group]:
    return sets.groups(sets.hops(hops), sets.aspect(at_least=0 if hops else 1))


def _same_groups(sets: SceneSets) -> list[Group]:
    attribute = sets.pick(sets.attributes)
    aspect = sets.aspect(avoid=(attribute,)) if sets.random.random() < 0.7 else ()
    return sets.groups([sets.same(attribute) for _ in range(4)], aspect)


def _nested(first: Group, second: Group) -> bool:
    """Whether the wording alone shows that one group holds the other."""
    return any(
        set(wide.words) <= set(narrow.words)
        and (wide.clause is None or _condition(wide) == _condition(narrow))
        for wide, narrow in ((first, second), (second, first))
    )


def _condition(group: Group) -> tuple[str, int] | None:
    return (group.clause.value, group.landmarks) if group.clause else None


def _query(sets: SceneSets, attribute: str, target: Group) -> Question:
    return Question("query", attribute, (target,), sets.objects[target.position][attribute])


def query_hops(sets: SceneSets, hops: int) -> Question:
    attribute = sets.pick(sets.attributes)
    return _query(sets, attribute, sets.single(sets.hops(hops), avoid=(attribute,)))


def query_both(sets: SceneSets) -> Question:
    attribute = sets.pick(sets.attributes)
    return _query(sets, attribute, sets.single(sets.both(), avoid=(attribute,)))


def query_same(sets: SceneSets) -> Question:
    attribute = sets.pick(sets.attributes)
    shared = sets.pick([name for name in sets.attributes if name != attribute])
    clauses = [sets.same(shared) for _ in range(2)]
    return _query(sets, attribute, sets.single(clauses, avoid=(attribute, shared)))


def _count(sets: SceneSets, groups: Iterable[Group]) -> Question:
    group = _by_size(sets, groups)
    size = group.members.bit_count()
    if size < len(_KEEP_BY_COUNT) and sets.random.random() > _KEEP_BY_COUNT[size]:
        raise NoQuestion
    return Question("count", "", (group,), str(size))


def count_hops(sets: SceneSets, hops: int) -> Question:
    return _count(sets, _hop_groups(sets, hops))


def count_both(sets: SceneSets) -> Question:
    return _count(sets, sets.groups(sets.both(), sets.aspect()))


def count_same(sets: SceneSets) -> Question:
    return _count(sets, _same_groups(sets))


def count_either(sets: SceneSets, hops: tuple[int, int]) -> Question:
    first, second = (_by_size(sets, _hop_groups(sets, count)) for count in hops)
    members = first.members | second.members
    swallowed = first.members and second.members and members in (first.members, second.members)
    if swallowed or _nested(first, second):
        raise NoQuestion
    clause = Clause("union", "", (first, second), members, (sets.everything,), 0)
    mentioned = {attribute for attribute, _ in first.words + second.words}
    aspects = [(name,) for name in sets.attributes if name not in mentioned]
    return _count(sets, sets.groups([clause], sets.pick([(), *aspects])))


def _exist(sets: SceneSets, groups: Iterable[Group]) -> Question:
    # "Is there a cube left of the ball that is right of the cube?" answers itself.
    fresh = (group for group in groups if not group.members & group.landmarks)
    group, answer = _by_coin(sets, fresh, lambda group: group.members)
    return Question("exist", "", (group,), answer)


def exist_hops(sets: SceneSets, hops: int) -> Question:
    return _exist(sets, _hop_groups(sets, hops))


def exist_same(sets: SceneSets) -> Question:
    return _exist(sets, _same_groups(sets))


def compare_attribute(sets: SceneSets, hops: tuple[int, int]) -> Question:
    # Both answers are seldom within reach for an attribute of many words, so draw it more often.
    attribute = sets.pick([a for a in sets.attributes for _ in range(1 + len(ATTRIBUTES[a]) // 6)])
    first = sets.single(sets.hops(hops[0]), avoid=(attribute,))
    named, alike = first.members | first.landmarks, sets.sharing(attribute, first)
    seconds = (
        group
        for group in sets.singles(sets.hops(hops[1]), avoid=(attribute,))
        if not group.members & named and not group.landmarks & first.members
    )
    second, answer = _by_coin(sets, seconds, lambda group: group.members & alike)
    return Question("equal", attribute, (first, second), answer)


def compare_counts(sets: SceneSets, hops: tuple[int, int]) -> Question:
    first = _by_size(sets, _hop_groups(sets, hops[0]))
    # An empty first group makes "more" fail often, so it is drawn more often.
    kind = sets.pick([*COMPARISONS, "greater_than"])
    seconds = (group for group in _hop_groups(sets, hops[1]) if not _nested(first, group))
    compare = partial(COMPARISONS[kind], first.members.bit_count())
    second, answer = _by_coin(sets, seconds, lambda group: compare(group.members.bit_count()))
    return Question(kind, "", (first, second), answer)


_PAIRS = ((0, 0), (0, 1), (1, 0), (1, 1))

# The shares follow the official release. A family's position is its `question_family_index`.
FAMILIES = (
    *(Family("query", 4.7, partial(query_hops, hops=hops)) for hops in range(4)),
    Family("query", 4.5, query_both),
    Family("query", 12.5, query_same),
    *(Family("count", 1.4, partial(count_hops, hops=hops)) for hops in range(4)),
    Family("count", 1.2, count_both),
    Family("count", 9.0, count_same),
    Family("count", 4.3, partial(count_either, hops=(0, 0))),
    *(Family("count", 1.2, partial(count_either, hops=hops)) for hops in _PAIRS[1:]),
    *(Family("exist", 1.4, partial(exist_hops, hops=hops)) for hops in range(4)),
    Family("exist", 8.1, exist_same),
    *(Family("equal", 4.45, partial(compare_attribute, hops=hops)) for hops in _PAIRS),
    *(Family("compare", 3.0, partial(compare_counts, hops=h)) for h in ((0, 0), (1, 0), (1, 1))),
)
