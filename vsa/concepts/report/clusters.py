"""Objects and words in each superordinate's subspace."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from torch import Tensor

from vsa.concepts.report.hierarchy import learner
from vsa.report.blocks import Picture, Section
from vsa.report.figures import new_figure
from vsa.report.run import Run

__all__ = ["clusters_section"]

TITLE = "Clusters"
IMAGES = 48  # in all, shared among the test sets
LABEL: dict[str, Any] = {
    "xytext": (0, 9),
    "textcoords": "offset points",
    "ha": "center",
    "bbox": {"facecolor": "#fffc", "linewidth": 0, "pad": 0.5},
    "zorder": 4,
}


def clusters_section(run: Run, centers: Tensor | None = None) -> Section:
    """`centers` (C, D) marks one more point for each concept, in its own subspace; NaN for none."""
    from matplotlib.colors import is_color_like

    space = learner(run).space
    embeddings, judged = _sample_objects(run)
    if not len(embeddings):
        return Section(TITLE, [])
    words, names = space.concept_embeddings().cpu().numpy(), space.vocabulary.concepts
    figure, panels = new_figure(len(words), width=2.7, height=2.8)
    for k, (attribute, members) in enumerate(space.hierarchy().items()):
        axes, concepts = panels[k], [names.index(word) for word in members]
        view = plane(embeddings[:, k], words[k, concepts])
        # Words that happen to name colours are drawn in them, since any other would mislead.
        literal = all(word.isalpha() and len(word) > 1 and is_color_like(word) for word in members)
        for position, (c, word) in enumerate(zip(concepts, members, strict=True)):
            color, place = word if literal else f"C{position}", words[k, c] @ view
            points = embeddings[judged[:, k] == c, k] @ view
            axes.plot(*points.T, "o", color=color, ms=4, alpha=0.45, mec="#0003", mew=0.4)
            _mark(axes, place, "X", color)
            axes.annotate(word, place, **LABEL)
            if centers is not None:
                _mark(axes, centers[c].cpu().numpy() @ view, "P", color)
        axes.set(title=attribute, xticks=[], yticks=[])
        axes.margins(0.18)
        axes.spines[:].set_visible(True)
    text = (
        f"{len(embeddings)} objects of {', '.join(run.test_sets)} in each subspace, tinted by the "
        "concept that the model gives them. "
        f"✕ marks a word{'' if centers is None else ', and + the centre of its objects'}. Up to "
        "three words are seen along the objects' principal components; more than three, in the "
        "linear view that puts the words on a ring."
    )
    return Section(TITLE, [text, Picture(figure)])


def _sample_objects(run: Run) -> tuple[np.ndarray, np.ndarray]:
    """(M, K, D) embeddings, and (M, K) the concept judged for each superordinate."""
    embeddings, judged = [], []
    for name in run.test_sets:
        size, wanted = len(run.feed(name)), max(IMAGES // len(run.test_sets), 1)
        # Spread over the set, since a table is often sorted by its labels.
        if samples := range(0, size, max(size // wanted, 1))[:wanted]:
            batch, step = run.predict(name, samples)
            embeddings.append(batch.objects.unpad(step.scores.embeddings))
            judged.append(batch.objects.unpad(step.tables.query.argmax(-1)))
    if not embeddings:
        return np.empty(0), np.empty(0)
    return torch.cat(embeddings).cpu().numpy(), torch.cat(judged).cpu().numpy()


def plane(points: np.ndarray, words: np.ndarray) -> np.ndarray:
    """(D, 2) a linear view of a subspace that has `points` (M, D) and `words` (W, D).

    Principal components can keep three clusters apart, but pile further ones on each other.
    """
    if len(words) <= 3:
        return np.linalg.svd(points - points.mean(0))[2][:2].T
    angles = 2 * np.pi * np.arange(len(words)) / len(words)
    ring = np.stack([np.sin(angles), np.cos(angles)], axis=1)
    return np.linalg.lstsq(words - words.mean(0), ring, rcond=1e-4)[0]


def _mark(axes: Any, point: np.ndarray, marker: str, color: str) -> None:
    axes.plot(*point, marker, color=color, ms=8, mec="black", mew=0.8, zorder=3)
