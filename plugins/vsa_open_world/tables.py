"""Picks the objects that a program needs, and fills the executor's tables for them."""

from __future__ import annotations

from itertools import product

import numpy as np
import torch

from vsa.concepts import View
from vsa.structures import CERTAIN, IMPOSSIBLE, ScoreTables, Vocabulary
from vsa_open_world import geometry
from vsa_open_world.instances import find_instances
from vsa_open_world.judge import Judge
from vsa_open_world.lexicon import THING
from vsa_open_world.needs import Needs

ABSENT = -3.0  # nothing is true of a presumed thing that scores less
BENEFIT_OF_DOUBT = 8.0  # logits, for unlisted words that only describe what is meant
SHORT_CLAUSE = 2  # words
MOST_PAIRED = 3  # boxes of each noun between which the text tower judges a relation
RELATION_MARGIN = 1.0  # logits: boxes often overlap or line up by chance
EPSILON = 1e-6


def build_view(judge: Judge, needs: Needs, share_of_best: float, training: bool) -> View:
    found = {
        noun: find_instances(judge, noun, needs, share_of_best, training) for noun in needs.nouns
    }
    rows = _in_order(judge, {row for logits in found.values() for row in logits})
    boxes, (width, height) = judge.boxes(rows), judge.image.box[2:]
    # Each box that is judged costs a crop, and "the dog" means only the best.
    judged_rows = {
        noun: [*logits][: None if training or noun in (*needs.sifted, THING) else 1]
        for noun, logits in found.items()
    }
    slots = {noun: [*map(rows.index, chosen)] for noun, chosen in judged_rows.items()}
    hierarchy = {family: list(judge.lexicon.families[family]) for _, family in needs.families}
    said = [*found, *(word for _, word in needs.properties), *needs.options]
    concepts = tuple(dict.fromkeys([*said, *(w for words in hierarchy.values() for w in words)]))
    words = Vocabulary(tuple(hierarchy), concepts, tuple(dict.fromkeys(needs.relations)))

    size, column = max(len(rows), 1), concepts.index  # there is always one slot
    full = judge.noun_offsets.weight.new_full
    table = full((size, len(concepts)), -CERTAIN)
    for noun, logits in found.items():
        for row, logit in logits.items():
            table[rows.index(row), column(noun)] = logit
    ceilings = table.amax(1) - ABSENT
    table = table.clone()  # the gradient of the ceilings needs the table as it was
    warnings = []
    for (noun, word), is_asked in needs.properties.items():
        if slots[noun]:
            is_vague = not is_asked and not judge.lexicon.family_of(word)
            # A long clause mostly tells of the scene, of which one object's crop shows too little.
            is_of_scene = is_vague and not needs.nouns[noun] and len(word.split()) > SHORT_CLAUSE
            if is_of_scene and len(slots[noun]) > 1:
                warnings.append(f'"{word}" was judged on the whole image, not on each {noun}.')
            judged = judge.said_of(noun, [-1] if is_of_scene else judged_rows[noun], word)
            judged = judged + BENEFIT_OF_DOUBT * is_vague
            table[slots[noun], column(word)] = judged.minimum(ceilings[slots[noun]])
    query = full((size, len(hierarchy), len(concepts)), IMPOSSIBLE)
    for place, options in enumerate(hierarchy.values()):
        query[:, place, [*map(column, options)]] = -CERTAIN
    for noun, family in dict.fromkeys(needs.families):
        if slots[noun]:
            cells = torch.tensor(slots[noun])[:, None], words.attributes.index(family)
            logits_of_words = judge.family(noun, judged_rows[noun], family)
            query[(*cells, [*map(column, hierarchy[family])])] = logits_of_words
    chances = query.softmax(2)
    same = torch.logit(torch.einsum("ikc,jkc->ijk", chances, chances), EPSILON)

    shares = np.pad(boxes / ([width, height] * 2), ((0, size - len(rows)), (0, 0)))
    relations = full((size, size, len(words.relations)), -CERTAIN)
    decided = geometry.relations(shares)
    for place, name in enumerate(words.relations):
        if name in decided:
            relations[..., place] = table.new_tensor(decided[name].clip(-CERTAIN, CERTAIN))
    for noun, name, landmark in needs.pairs:
        pairs = [*product(slots[landmark][:MOST_PAIRED], slots[noun][:MOST_PAIRED])]
        if pairs and name in words.relations and name not in geometry.EXACT:
            both = boxes[np.array(pairs)]  # (pairs, 2, 4)
            around = np.hstack([both[..., :2].min(1), both[..., 2:].max(1)])
            cells_of_pairs = (*torch.tensor(pairs).T, words.relations.index(name))
            read = judge.relation((noun, name, landmark), around)
            if name in decided:  # boxes know neither depth nor contact, so the crop has a say
                read = relations[cells_of_pairs] + read - RELATION_MARGIN
            relations[cells_of_pairs] = read
    relations = relations.minimum(torch.minimum(ceilings[:, None], ceilings)[..., None])

    valid = torch.arange(size, device=table.device) < len(rows)
    parts = valid, table, relations, same, query, table.new_tensor(shares)
    tables = ScoreTables(*(part[None] for part in (*parts, table.new_tensor(width / height))))
    return View(boxes, tables, words, hierarchy, tuple(warnings))


def _in_order(judge: Judge, rows: set[int]) -> list[int]:
    """From left to right, or as they were given. The whole image comes last."""
    whole = [-1] * (-1 in rows)
    if judge.given is not None:
        return [*range(len(judge.given)), *whole]
    return sorted(rows - {-1}, key=lambda row: (judge.boxes([row])[0, ::2].sum(), row)) + whole
