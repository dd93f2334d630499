import torch
from torch.nn.functional import cosine_similarity

from support import WORDS
from vsa.concepts import ConceptSpace


def test_relation_cosines_match_pytorch_s():
    torch.manual_seed(0)
    space, pairs = ConceptSpace(WORDS, 4, 4, dim=8), torch.randn(2, 3, 3, 8)
    expected = cosine_similarity(pairs[..., None, :], space.relation_vectors, dim=-1)
    torch.testing.assert_close(space.relation_cosines(pairs), expected)


def test_a_zero_vector_has_cosine_zero_and_a_finite_gradient():
    space, pairs = ConceptSpace(WORDS, 4, 4, dim=8), torch.zeros(1, 1, 1, 8, requires_grad=True)
    cosines = space.relation_cosines(pairs)
    cosines.sum().backward()
    assert not cosines.any()
    assert not space.relation_vectors.grad.any()
    assert pairs.grad.isfinite().all()
