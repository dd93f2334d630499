"""From the network's frames to symbols, and to how sure it is of them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import ctc_loss
from torch.nn.utils.rnn import pad_sequence

from vsa.limits import check_limit
from vsa_reading.symbols import BLANK, SYMBOLS
from vsa_reading.verdicts import Line, Symbol

MAX_SYMBOLS = 2000  # in a line
BLANK_FROM = 0.95
SURE_FROM = 0.65  # the least probability of a symbol, in a line that gets a verdict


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
    peaks = [_peaks(view.scores) for view in views]
    check_limit("A line of the picture", max(map(len, peaks)), "symbols", MAX_SYMBOLS)
    texts = [tuple(v.scores[p].argmax(1).tolist()) for v, p in zip(views, peaks, strict=True)]
    scores = [view.scores for view in views]
    chances = {text: _probability(scores, [text] * len(views)) for text in dict.fromkeys(texts)}
    text = max(chances, key=lambda text: chances[text].mean())
    if not text:
        return Line([], None)
    best = texts.index(text)
    places = views[best].places[peaks[best]]
    borders, alone = (places[1:] + places[:-1]) / 2, [(symbol,) for symbol in text]
    confidences = np.mean([_probability(_split(view, borders), alone) for view in views], axis=0)
    symbols = [
        Symbol(SYMBOLS[symbol], box, float(confidence))
        for symbol, box, confidence in zip(
            text, views[best].boxes[peaks[best]], confidences, strict=True
        )
    ]
    return Line(symbols, None if confidences.min() >= SURE_FROM else int(confidences.argmin()))


def _settled(scores: Tensor) -> Tensor:
    """With clearly blank frames made certain, or their slivers of doubt add up along a margin."""
    blank = torch.where(torch.arange(scores.shape[1]) == BLANK, 0.0, -30.0)
    return torch.where(scores[:, BLANK, None].exp() > BLANK_FROM, blank, scores)


def _peaks(scores: Tensor) -> list[int]:
    """The strongest frame of each symbol on the likeliest path."""
    strengths, path = (part.numpy() for part in scores.max(1))
    runs = np.split(np.arange(len(path)), np.flatnonzero(np.diff(path)) + 1)
    return [int(run[strengths[run].argmax()]) for run in runs if path[run[0]] != BLANK]


def _split(view: View, borders: np.ndarray) -> Sequence[Tensor]:
    return view.scores.tensor_split(view.places.searchsorted(borders).tolist())


def _probability(stretches: Sequence[Tensor], texts: Sequence[tuple[int, ...]]) -> np.ndarray:
    """For each (frames, classes) stretch, the probability of all the paths that spell its text."""
    targets = torch.tensor([symbol for text in texts for symbol in text], dtype=torch.long)
    frames, lengths = tuple(map(len, stretches)), tuple(map(len, texts))
    losses = ctc_loss(pad_sequence(list(stretches)), targets, frames, lengths, BLANK, "none")  # type: ignore[arg-type]
    return (-losses).exp().clamp(max=1).numpy()
