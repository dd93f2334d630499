"""Spots that are no symbols: the paper's rules, and parts of other symbols."""

import numpy as np

from vsa_reading.spotting.spots import Spot
from vsa_reading.symbols import BAR, RELATIONS, ROOT

RULE_FROM, ALWAYS_RULE = 7, 30  # heights of a digit


def without_strays(spots: list[Spot], height: float) -> list[Spot]:
    relations = [s.anchor for s in spots if s.name in RELATIONS and s.presence > 0.8]

    def is_frame(spot: Spot) -> bool:
        """The corner of a frame looks like a root, but no root holds an equation."""
        left, top, right, bottom = spot.box
        return any(left < x < right - height and top < y < bottom for x, y in relations)

    spots = [spot for spot in spots if spot.name != ROOT or not is_frame(spot)]
    return _without_ghosts(_without_rules(spots, height))


def _without_rules(spots: list[Spot], height: float) -> list[Spot]:
    """A long bar is a rule of the paper if another runs beside it from end to end."""
    bars = [s for s in spots if s.name == BAR and s.box[2] - s.box[0] > RULE_FROM * height]

    def is_rule(bar: Spot) -> bool:
        length = bar.box[2] - bar.box[0]
        twins = sum(abs(other.box[::2] - bar.box[::2]).max() < length / 10 for other in bars)
        return length > ALWAYS_RULE * height or twins > (
            1 if length > 2 * RULE_FROM * height else 3
        )

    rules = set(filter(is_rule, bars))
    return [spot for spot in spots if spot not in rules]


def _without_ghosts(spots: list[Spot]) -> list[Spot]:
    """Less the doubtful spots that lie on the hook of a root, or on the foot of a 1."""
    hosts = [spot for spot in spots if spot.presence > 0.5 and spot.name in f"1{ROOT}"]

    def is_ghost(spot: Spot) -> bool:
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
