"""Derives an executor's tables after the whole chain, so that every refinement reaches them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from vsa.concepts.space import ConceptSpace
from vsa.structures import IMPOSSIBLE, ObjectBatch, Scores, ScoreTables

SAME_MARGIN = 0.5  # the cosine above which two objects share an attribute, as in NS-CL
EPSILON = 1e-6  # keeps the log-odds of a probability finite


def derive_tables(scores: Scores, space: ConceptSpace) -> ScoreTables:
    if scores.exclusive:
        query = space.log_distributions(scores.concepts)  # (B, N, K, C)
        log_p = space.own_subspace(query)
        concepts, same = _exclusive_logits(log_p, space.membership)
    else:
        concepts = scores.concepts
        query = concepts.unsqueeze(-2) + scores.log_shares
        same = (_pairwise_products(scores.embeddings) - SAME_MARGIN) / (SAME_MARGIN * space.tau)
    return ScoreTables(scores.valid, concepts, scores.relations, same, query)


def tables_of_labels(
    log_probabilities: Sequence[np.ndarray], boxes: np.ndarray, size: Sequence[int]
) -> ScoreTables:
    """Of one image of that width and height, from each attribute's (n, its concepts)."""
    count, padding = len(boxes), ((0, int(not len(boxes))), (0, 0))  # there is always one slot
    log_p = torch.tensor(np.pad(np.hstack(log_probabilities), padding), dtype=torch.float32)[None]
    membership = torch.block_diag(*(torch.ones(p.shape[1]) for p in log_probabilities)).bool()
    concepts, same = _exclusive_logits(log_p, membership)
    query, valid = (
        log_p[:, :, None].where(membership, IMPOSSIBLE),
        torch.arange(len(log_p[0])) < count,
    )
    shares = log_p.new_tensor(np.pad(boxes / [*size, *size], padding))[None]
    aspects = log_p.new_tensor([size[0] / size[1]])
    return ScoreTables(valid[None], concepts, same[..., :0], same, query, shares, aspects)


def _exclusive_logits(log_p: Tensor, membership: Tensor) -> tuple[Tensor, Tensor]:
    """`ScoreTables.concepts` and `.same`, from (B, N, C) log-probabilities and (K, C)."""
    shared = _pairwise_products(log_p.exp().unsqueeze(-2) * membership)  # Σ_c p_i(c) p_j(c)
    return log_p - torch.log(EPSILON - torch.expm1(log_p)), torch.logit(shared, EPSILON)


def add_boxes(tables: ScoreTables, objects: ObjectBatch) -> ScoreTables:
    return replace(tables, boxes=objects.pad(objects.boxes), aspects=objects.aspects)


def _pairwise_products(vectors: Tensor) -> Tensor:
    """(B, N, K, X) -> (B, N, N, K) dot products between objects."""
    by_attribute = vectors.transpose(1, 2).contiguous()
    return (by_attribute @ by_attribute.transpose(2, 3)).permute(0, 2, 3, 1)
