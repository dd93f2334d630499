"""From the network's frames to symbols, and to how sure it is of them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import ctc_loss
from torch.nn.utils.rnn import pad_sequence

from vsa.limits import check_limit
from vsa_reading.lines import Line, Symbol
from vsa_reading.stored.symbols import BLANK, SYMBOLS, spell

MAX_SYMBOLS = 2000  # in a line
BLANK_FROM = 0.95
MEND_FROM = 0.05  # how likely a well-formed reading must be, beside the likeliest, to replace it
MOST_MENDS = 12


class View(NamedTuple):
    """What the network made of one cut of a line."""

    scores: Tensor  # (frames, classes) log probabilities
    places: np.ndarray  # (frames,) x on the sheet
    boxes: np.ndarray  # (frames, 4) on the sheet


def decode(views: Sequence[View]) -> Line:
    """The likeliest of the views' readings, with probabilities that are averaged over the views.

    A misreading that is sure at one scale is seldom sure at all of them.
    """
    views = [view._replace(scores=_settled(view.scores)) for view in views]
    texts = [_text(view.scores.argmax(1)) for view in views]
    check_limit("A line of the picture", max(map(len, texts)), "symbols", MAX_SYMBOLS)
    scores = [view.scores for view in views]
    chances = {text: _probability(scores, [text] * len(views)) for text in dict.fromkeys(texts)}
    text = max(chances, key=lambda text: chances[text].mean())
    if not text:
        return Line([])
    best = views[texts.index(text)]
    path = best.scores.argmax(1)
    if not _is_well_formed(text):
        path = _mended(path, best.scores, scores)
    text, frames = _text(path), _peaks(best.scores, path)
    places = best.places[frames]
    borders, alone = (places[1:] + places[:-1]) / 2, [(symbol,) for symbol in text]
    confidences = np.mean([_probability(_split(view, borders), alone) for view in views], axis=0)
    found = zip(text, best.boxes[frames], confidences, strict=True)
    return Line([Symbol(SYMBOLS[symbol], box, float(chance)) for symbol, box, chance in found])


def _is_well_formed(text: Sequence[int]) -> bool:
    """Whether brackets pair up and no number has two points. What it comes to plays no part."""
    written = re.sub(r"^\d{1,2}[.)]", "", spell(text))  # an exercise's number
    return written.count("(") == written.count(")") and not re.search(r"\.\d*\.", written)


def _mended(path: Tensor, own_scores: Tensor, scores: Sequence[Tensor]) -> Tensor:
    """`path` with the runner-up at one frame, if that makes it well formed and is likely enough."""
    strengths, names = (part[:, 1] for part in own_scores.topk(2))
    paths = [
        path.where(torch.arange(len(path)) != at, names) for at in strengths.argsort()[-MOST_MENDS:]
    ]
    choices = [
        (path, MEND_FROM),
        *((p, 1) for p in paths if _text(p) and _is_well_formed(_text(p))),
    ]
    chances = [w * _probability(scores, [_text(p)] * len(scores)).mean() for p, w in choices]
    return choices[int(np.argmax(chances))][0]


def _text(path: Tensor) -> tuple[int, ...]:
    """What a (frames,) path spells."""
    merged = path.unique_consecutive()
    return tuple(merged[merged != BLANK].tolist())


def _settled(scores: Tensor) -> Tensor:
    """With clearly blank frames made certain, or their slivers of doubt add up along a margin."""
    blank = torch.where(torch.arange(scores.shape[1]) == BLANK, 0.0, -30.0)
    return torch.where(scores[:, BLANK, None].exp() > BLANK_FROM, blank, scores)


def _peaks(scores: Tensor, path: Tensor) -> list[int]:
    """The strongest frame of each symbol on `path`."""
    strengths, names = scores.gather(1, path[:, None])[:, 0].numpy(), path.numpy()
    runs = np.split(np.arange(len(names)), np.flatnonzero(np.diff(names)) + 1)
    return [int(run[strengths[run].argmax()]) for run in runs if names[run[0]] != BLANK]


def _split(view: View, borders: np.ndarray) -> Sequence[Tensor]:
    return view.scores.tensor_split(view.places.searchsorted(borders).tolist())


def _probability(stretches: Sequence[Tensor], texts: Sequence[tuple[int, ...]]) -> np.ndarray:
    """For each (frames, classes) stretch, the probability of all the paths that spell its text."""
    targets = torch.tensor([symbol for text in texts for symbol in text], dtype=torch.long)
    frames, lengths = tuple(map(len, stretches)), tuple(map(len, texts))
    losses = ctc_loss(pad_sequence(list(stretches)), targets, frames, lengths, BLANK, "none")  # type: ignore[arg-type]
    return (-losses).exp().clamp(max=1).numpy()
