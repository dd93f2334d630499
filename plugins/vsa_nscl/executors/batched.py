"""The fast executor: all the questions of a batch together, one tensor step for each group."""

import torch
from torch import Tensor
from torch.nn.functional import pad

from vsa.structures import (
    CERTAIN,
    IMPOSSIBLE,
    OPERATIONS,
    Answers,
    ProgramBatch,
    ScoreTables,
    StepTables,
    Type,
    step_confidence,
)
from vsa_nscl.executors import semantics
from vsa_nscl.executors.reference import ReferenceExecutor
from vsa_nscl.executors.schedule import POOL_OF, SETS, VALUES, WORDS, Group, schedule, table_size


class BatchedExecutor(ReferenceExecutor):
    """Equal to `reference` in value and gradient, and traces a single question as it does."""

    def forward(self, programs: ProgramBatch, tables: ScoreTables) -> Answers:
        return GroupOperations(programs, tables, soft=self.training).answers()

    def confidence(self, programs: ProgramBatch, tables: ScoreTables) -> Tensor:
        return GroupOperations(programs, tables, soft=self.training).confidence()


class GroupOperations:
    """One method for each basic kind of `Group`. Tables are flattened, so a gather is one index."""

    def __init__(self, programs: ProgramBatch, tables: ScoreTables, soft: bool) -> None:
        self.programs, self.tables, self.soft = programs, tables, soft
        self.plan = plan = schedule(programs, tables.concepts.device)
        concepts = pad(tables.concepts.transpose(1, 2), (0, 0, 0, 1), value=-IMPOSSIBLE)
        self.concepts = concepts.where(tables.valid[:, None], IMPOSSIBLE).flatten(0, 1)  # (·, N)
        pairs = [table.permute(0, 3, 1, 2) for table in (tables.relations, tables.same)]
        self.pairs = semantics.exclude_self(torch.cat(pairs, 1).flatten(0, 1))  # (·, N, N)
        self.groups = [group for _, groups in plan.rounds for group in groups]
        hop_sizes = [group.size for group in self.groups if group.operation.name == "relate"]
        self._hops = iter(self.pairs.index_select(0, plan.hop_rows).split_with_sizes(hop_sizes))
        # The results so far: sets (·, N), values (·,) and words (·, C).
        shapes = tables.concepts.shape[1:2], (), tables.concepts.shape[2:]
        self.pools = [self.concepts.new_empty(0, *shape) for shape in shapes]
        self._run_rounds()

    def answers(self) -> Answers:
        values, words = pad(self.pools[VALUES], (0, 1)), pad(self.pools[WORDS], (0, 0, 0, 1))
        return Answers(
            values.index_select(0, self.plan.value_positions),
            words.index_select(0, self.plan.word_positions),
        )

    def confidence(self) -> Tensor:
        """(Q,) the product of `step_confidence` over each program, `unique` included."""
        factors, taken = [], [0] * len(self.pools)
        for group in self.groups:
            operation, pool = group.operation, POOL_OF[group.operation.output]
            result = self.pools[pool][taken[pool] : taken[pool] + group.size]
            taken[pool] += group.size
            factor = step_confidence(operation, self._inputs(group), result)
            for kind, sources in zip(operation.inputs, (group.first, group.second), strict=False):
                if kind is Type.OBJECT:
                    chosen = [self._sets(sources)], self._objects(sources)
                    factor = factor * step_confidence(OPERATIONS["unique"], *chosen)
            factors.append(factor)
        questions = torch.from_numpy(self.plan.questions).to(self.concepts.device)
        certain = self.concepts.new_ones(len(self.programs))
        return certain.scatter_reduce(0, questions, torch.cat(factors), "prod")

    def _run_rounds(self) -> None:
        plan = self.plan
        # Every node's filters at once. They also keep padding out of every set.
        filters = self.concepts.index_select(0, plan.filters.flatten())
        sizes = [sum(g.size for g in groups) for pool, groups in plan.rounds if pool == SETS]
        ceilings = iter(filters.unflatten(0, plan.filters.shape).amin(1).split_with_sizes(sizes))
        for pool, groups in plan.rounds:
            results = [self._run(group) for group in groups]
            if pool == SETS:
                unfiltered = results[0] if len(results) == 1 else torch.cat(results)
                results = [torch.minimum(unfiltered, next(ceilings))]
            self.pools[pool] = torch.cat([self.pools[pool], *results])

    def _run(self, group: Group) -> Tensor:
        if group.operation.function is None:
            return getattr(self, group.operation.name)(group)
        size = table_size(group.operation, self.programs.vocabulary)
        steps = StepTables(self.tables, group.rows // size, self.soft)
        return steps.run(group.operation, self._inputs(group), group.rows % size)

    def _inputs(self, group: Group) -> list[Tensor]:
        return [
            self._objects(sources)
            if kind is Type.OBJECT
            else self.pools[POOL_OF[kind]].index_select(0, sources)
            for kind, sources in zip(
                group.operation.inputs, (group.first, group.second), strict=False
            )
        ]

    def _sets(self, positions: Tensor) -> Tensor:
        return self.pools[SETS].index_select(0, positions)

    def _objects(self, positions: Tensor) -> Tensor:
        return semantics.choose(self._sets(positions), self.soft)

    def _weigh(self, positions: Tensor, rows: Tensor) -> Tensor:
        """(size, N, X) -> (size, X): the row of "the" object."""
        return (self._objects(positions).unsqueeze(2) * rows).sum(1)

    def _count_gap(self, group: Group) -> Tensor:
        values = self.pools[VALUES]
        return values.index_select(0, group.first) - values.index_select(0, group.second)

    def scene(self, group: Group) -> Tensor:
        return self.concepts.new_full((group.size, self.concepts.shape[1]), CERTAIN)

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
