"""Derives an executor's tables after the whole chain, so that every refinement reaches them."""

from dataclasses import replace

import torch
from torch import Tensor

from vsa.concepts.space import ConceptSpace
from vsa.structures import ObjectBatch, Scores, ScoreTables

SAME_MARGIN = 0.5  # the cosine above which two objects share an attribute, as in NS-CL
EPSILON = 1e-6  # keeps the log-odds of a probability finite


def derive_tables(scores: Scores, space: ConceptSpace) -> ScoreTables:
    if scores.exclusive:
        query = space.log_distributions(scores.concepts)  # (B, N, K, C)
        log_p = space.own_subspace(query)
        concepts = log_p - torch.log(EPSILON - torch.expm1(log_p))
        by_attribute = log_p.exp().unsqueeze(-2) * space.membership
        same = torch.logit(_pairwise_products(by_attribute), EPSILON)  # Σ_c p_i(c) p_j(c)
    else:
        concepts = scores.concepts
        query = concepts.unsqueeze(-2) + scores.log_shares
        same = (_pairwise_products(scores.embeddings) - SAME_MARGIN) / (SAME_MARGIN * space.tau)
    return ScoreTables(scores.valid, concepts, scores.relations, same, query)


def add_boxes(tables: ScoreTables, objects: ObjectBatch) -> ScoreTables:
    return replace(tables, boxes=objects.pad(objects.boxes), aspects=objects.aspects)


def _pairwise_products(vectors: Tensor) -> Tensor:
    """(B, N, K, X) -> (B, N, N, K) dot products between objects."""
    by_attribute = vectors.transpose(1, 2).contiguous()
    return (by_attribute @ by_attribute.transpose(2, 3)).permute(0, 2, 3, 1)
