"""Spots that are no symbols: the paper's rules, and parts of other symbols."""

import numpy as np

from vsa_reading.parsing.geometry import around
from vsa_reading.spotting.spots import Spot
from vsa_reading.symbols import BAR, RELATIONS, ROOT, SYMBOLS

RULE_FROM, ALWAYS_RULE, PAGE_FROM = 7, 30, 15  # heights of a digit


def without_strays(spots: list[Spot], height: float) -> list[Spot]:
    relations = [s.anchor for s in spots if s.name in RELATIONS and s.presence > 0.8]

    def is_frame(spot: Spot) -> bool:
        """The corner of a frame looks like a root, but no root holds an equation."""
        left, top, right, bottom = spot.box
        holds = any(left < x < right - height and top < y < bottom for x, y in relations)
        return holds or right - left > ALWAYS_RULE * height

    spots = [spot for spot in spots if spot.name != ROOT or not is_frame(spot)]
    return _without_ghosts(_with_equals(_without_rules(spots, height), height))


def _without_rules(spots: list[Spot], height: float) -> list[Spot]:
    """A long bar is a rule of the paper if it has a twin, or starts at the edge of a page."""
    bars = [s for s in spots if s.name == BAR and s.box[2] - s.box[0] > RULE_FROM * height]

    def is_rule(bar: Spot) -> bool:
        length = bar.box[2] - bar.box[0]
        twins = sum(abs(other.box[::2] - bar.box[::2]).max() < length / 10 for other in bars)
        return length > ALWAYS_RULE * height or twins > (
            1 if length > 2 * RULE_FROM * height else 3
        )

    rules = set(filter(is_rule, bars))
    if max((spot.box[3] for spot in spots), default=0) > PAGE_FROM * height:
        from_edge = (s for s in spots if s.name == BAR and s.box[0] < height / 2)
        rules |= {spot for spot in from_edge if spot.box[2] > RULE_FROM / 2 * height}
    return [spot for spot in spots if spot not in rules]


def _with_equals(spots: list[Spot], height: float) -> list[Spot]:
    """Two short bars, one right over the other, are one sign."""
    bars = [s for s in spots if s.name == BAR and s.box[2] - s.box[0] < 1.5 * height]
    joined: dict[Spot, Spot | None] = {}
    bars.sort(key=lambda bar: bar.anchor[0])
    near = [(a, b) for place, a in enumerate(bars) for b in bars[place + 1 : place + 30]]
    for upper, lower in (sorted(pair, key=lambda bar: bar.anchor[1]) for pair in near):
        gap, aside = lower.anchor[1] - upper.anchor[1], abs(upper.box[::2] - lower.box[::2]).mean()
        is_pair = 0.08 * height < gap < 0.6 * height and aside < 0.6 * (upper.box[2] - upper.box[0])
        if is_pair and min(upper.presence, lower.presence) > 0.4 and not {upper, lower} & {*joined}:
            names = np.eye(len(SYMBOLS))[SYMBOLS.index("=")]
            joined[upper], joined[lower] = (
                Spot(around([upper.box, lower.box]), names, upper.roles),
                None,
            )
    return [kept for spot in spots if (kept := joined.get(spot, spot))]


def _without_ghosts(spots: list[Spot]) -> list[Spot]:
    """Less the doubtful spots that lie on the hook of a root, or on the foot of a 1."""
    roots = [spot for spot in spots if spot.name == ROOT]
    hosts = [spot for spot in spots if spot.presence > 0.5 and spot.name in f"1{ROOT}"]

    def is_ghost(spot: Spot) -> bool:
        twins = roots if spot.name == ROOT else []
        if any(h.presence > spot.presence and np.allclose(h.box, spot.box, atol=4) for h in twins):
            return True
        x, y = (
            np.add(spot.anchor, (-2, 2)) if spot.name == ROOT else (spot.box[:2] + spot.box[2:]) / 2
        )
        return any(
            host.box[0] < x < (host.box[2] if host.path is None else host.path[0, 0] + 1)
            and host.box[1] < y < host.box[3] + (host.box[3] - host.box[1]) / 4
            and (host.name == ROOT or spot.name == BAR)
            and host.presence > spot.presence
            for host in hosts
            if host is not spot
        )

    return [spot for spot in spots if spot.presence > 0.85 or not is_ghost(spot)]
