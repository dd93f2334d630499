"""Skipping rows changes no value and no gradient."""

import pytest
import torch
from torch.nn.functional import normalize

from vsa.concepts import rows
from vsa.concepts.vectors import cosines, unit


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("share_used", [0, 0.3, 1])
def test_skipping_equals_plain_pytorch(seed, share_used, monkeypatch):
    monkeypatch.setattr(rows, "SKIP_FROM", 1)
    monkeypatch.setattr(rows, "CHUNK", 7)
    torch.manual_seed(seed)
    mapping, wanted = torch.nn.Linear(6, 4), torch.rand(5, 9) < 0.7
    table, directions = (torch.randn(*shape, requires_grad=True) for shape in [(5, 9, 6), (3, 4)])
    weights = torch.randn(5, 9, 7) * (wanted & (torch.rand(5, 9) < share_used))[..., None]

    def outcome(*parts):
        values = torch.cat(parts, dim=-1)
        inputs = table, directions, *mapping.parameters()
        return values[wanted], *torch.autograd.grad((values * weights).sum(), inputs)

    mapped, plain = rows.map_rows(mapping, table, wanted), normalize(mapping(table), dim=-1)
    assert not mapped[~wanted].any()
    torch.testing.assert_close(
        outcome(unit(mapped), cosines(mapped, directions)),
        outcome(plain, plain @ normalize(directions).T),
    )
