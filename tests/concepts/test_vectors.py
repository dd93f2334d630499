import torch
from torch.nn.functional import cosine_similarity

from vsa.concepts.vectors import cosines


def test_cosines_match_pytorch_s_in_value_and_gradient():
    generator = torch.Generator().manual_seed(0)
    vectors, directions, weights = (
        torch.randn(shape, generator=generator, dtype=torch.double, requires_grad=True)
        for shape in [(2, 3, 3, 8), (4, 8), (2, 3, 3, 4)]
    )
    ours = cosines(vectors, directions)
    theirs = cosine_similarity(vectors[..., None, :], directions, dim=-1)
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(
        *(torch.autograd.grad(result, (vectors, directions), weights) for result in (ours, theirs))
    )


def test_a_zero_vector_has_cosine_zero_and_a_finite_gradient():
    vectors, directions = (
        torch.zeros(1, 8, requires_grad=True),
        torch.ones(4, 8, requires_grad=True),
    )
    result = cosines(vectors, directions)
    result.sum().backward()
    assert not result.any()
    assert not directions.grad.any()
    assert vectors.grad.isfinite().all()
