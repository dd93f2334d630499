"""The fast executor: all the questions of a batch together, one tensor step for each group."""

import torch
from torch import Tensor
from torch.nn.functional import pad

from vsa.structures import CERTAIN, IMPOSSIBLE, Answers, ProgramBatch, ScoreTables
from vsa_nscl.executors import semantics
from vsa_nscl.executors.reference import ReferenceExecutor
from vsa_nscl.executors.schedule import Group, Schedule, schedule


class BatchedExecutor(ReferenceExecutor):
    """Equal to `reference` in value and gradient, and traces a single question as it does."""

    def forward(self, programs: ProgramBatch, tables: ScoreTables) -> Answers:
        plan = schedule(programs, tables.concepts.device)
        return GroupOperations(plan, tables, soft=self.training).run()


class GroupOperations:
    """One method for each kind of `Group`. Tables are flattened, so a gather is one index."""

    def __init__(self, plan: Schedule, tables: ScoreTables, soft: bool) -> None:
        self.plan, self.tables, self.soft = plan, tables, soft
        concepts = pad(tables.concepts.transpose(1, 2), (0, 0, 0, 1), value=-IMPOSSIBLE)
        self.concepts = concepts.where(tables.valid[:, None], IMPOSSIBLE).flatten(0, 1)  # (·, N)
        pairs = [table.permute(0, 3, 1, 2) for table in (tables.relations, tables.same)]
        self.pairs = semantics.exclude_self(torch.cat(pairs, 1).flatten(0, 1))  # (·, N, N)
        hop_sizes = [g.size for level in plan.set_levels for g in level if g.operation == "relate"]
        self._hops = iter(self.pairs.index_select(0, plan.hop_rows).split_with_sizes(hop_sizes))
        self.sets = self.concepts.new_empty(0, self.concepts.shape[1])  # (sets so far, N)
        self.values = self.concepts.new_empty(0)

    def run(self) -> Answers:
        plan = self.plan
        # Every node's filters at once. They also keep padding out of every set.
        filters = self.concepts.index_select(0, plan.filters.flatten())
        ceilings = filters.unflatten(0, plan.filters.shape).amin(1)
        sizes = [sum(group.size for group in level) for level in plan.set_levels]
        for level, ceiling in zip(plan.set_levels, ceilings.split_with_sizes(sizes), strict=True):
            results = self._run(level)
            unfiltered = results[0] if len(results) == 1 else torch.cat(results)
            self.sets = torch.cat([self.sets, torch.minimum(unfiltered, ceiling)])
        self.values = torch.cat([self.values, *self._run(plan.readouts)])
        values = torch.cat([self.values, *self._run(plan.comparisons), self.values.new_zeros(1)])
        no_word = values.new_zeros(1, self.tables.concepts.shape[-1])
        words = torch.cat([*self._run(plan.queries), no_word])
        return Answers(
            values.index_select(0, plan.value_positions), words.index_select(0, plan.word_positions)
        )

    def _run(self, groups: list[Group]) -> list[Tensor]:
        return [getattr(self, group.operation)(group) for group in groups]

    def _sets(self, positions: Tensor) -> Tensor:
        return self.sets.index_select(0, positions)

    def _objects(self, positions: Tensor) -> Tensor:
        return semantics.choose(self._sets(positions), self.soft)

    def _weigh(self, positions: Tensor, rows: Tensor) -> Tensor:
        """(size, N, X) -> (size, X): the row of "the" object."""
        return (self._objects(positions).unsqueeze(2) * rows).sum(1)

    def _count_gap(self, group: Group) -> Tensor:
        return self.values.index_select(0, group.first) - self.values.index_select(0, group.second)

    def scene(self, group: Group) -> Tensor:
        return self.sets.new_full((group.size, self.sets.shape[1]), CERTAIN)

    def filter(self, group: Group) -> Tensor:
        return self._sets(group.first)

    def relate(self, group: Group) -> Tensor:
        return self._weigh(group.first, next(self._hops))

    def intersect(self, group: Group) -> Tensor:
        return torch.minimum(self._sets(group.first), self._sets(group.second))

    def union(self, group: Group) -> Tensor:
        return torch.maximum(self._sets(group.first), self._sets(group.second))

    def difference(self, group: Group) -> Tensor:
        return torch.minimum(self._sets(group.first), -self._sets(group.second))

    def most(self, group: Group) -> Tensor:
        return semantics.most(self._sets(group.first), self.pairs.index_select(0, group.rows))

    def count(self, group: Group) -> Tensor:
        return semantics.count(self._sets(group.first), self.soft)

    def exist(self, group: Group) -> Tensor:
        return self._sets(group.first).amax(1)

    def has(self, group: Group) -> Tensor:
        return (self._objects(group.first) * self.concepts.index_select(0, group.rows)).sum(1)

    def query(self, group: Group) -> Tensor:
        queries = self.tables.query.transpose(1, 2).flatten(0, 1)  # (B * K, N, C)
        return self._weigh(group.first, queries.index_select(0, group.rows))

    def equal(self, group: Group) -> Tensor:
        same = self.tables.same.permute(0, 3, 1, 2).flatten(0, 1)  # (B * K, N, N)
        rows = self._weigh(group.first, same.index_select(0, group.rows))
        return (rows * self._objects(group.second)).sum(1)

    def equal_count(self, group: Group) -> Tensor:
        return semantics.equal(self._count_gap(group))

    def greater_than(self, group: Group) -> Tensor:
        return semantics.greater(self._count_gap(group))

    def less_than(self, group: Group) -> Tensor:
        return semantics.greater(-self._count_gap(group))
