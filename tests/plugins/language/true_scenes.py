"""What a learner that is never wrong would hand an executor."""

import torch

from vsa.structures import CERTAIN, ProgramBatch, ScoreTables


def true_tables(scene, vocabulary, boxes, size):
    """For a scene in CLEVR's format, with `boxes` in the pixels of an image of `size`."""
    objects, indices = scene["objects"], range(len(scene["objects"]))
    query = torch.tensor(
        [[[o[a] == c for c in vocabulary.concepts] for a in vocabulary.attributes] for o in objects]
    )
    related = [scene["relationships"][relation] for relation in vocabulary.relations]
    relations = [[[j in r[i] for r in related] for j in indices] for i in indices]
    truths = (query.any(1), torch.tensor(relations).bool(), (query[:, None] & query).any(-1), query)
    logits = (torch.where(truth, CERTAIN, -CERTAIN)[None] for truth in truths)
    shares = (torch.tensor(boxes).float() / torch.tensor(size).repeat(2)).clamp(0, 1)
    valid, aspect = torch.ones(1, len(objects), dtype=torch.bool), size[0] / size[1]
    return ScoreTables(valid, *logits, shares[None], torch.tensor([aspect]))


def answer(executor, program, tables, vocabulary):
    batch = ProgramBatch.compile([program], [0], vocabulary)
    return executor.eval()(batch, tables).spell(batch.answer_types, vocabulary)[0]
