"""Size, position, distance and overlap, read from the boxes. Lengths are in image heights."""

import torch
from torch import Tensor

from vsa.structures import CERTAIN, StepTables, Type, operation
from vsa_language.operations.logic import diagonal, graded, highest, pick, to_all, to_any

SET = Type.SET
SCALES = ("left", "right", "above", "below", "large", "small", "tall", "short")
REGIONS = ("left", "right", "above", "below", "middle")

LARGER = 0.1  # how much longer, as a logarithm, a side must be to count as longer
MIDDLE = 1 / 6  # the middle of the image reaches this share of it to each side of its centre
NEXT_TO = 1.0  # the widest gap between neighbours, in their mean size
TOUCHING = 0.05  # the same, between objects that touch
DETOUR = 0.2  # how much longer than the straight line the way over an object in between may be
HIDDEN = 0.1  # the least share of a box that another must cover
STEEPNESS = 4  # turns a share of a threshold into a margin for `graded`
FAR = 1e3  # farther than any two boxes are
EPSILON = 1e-6


@operation([SET], SET, SCALES)
def extreme(tables: StepTables, objects: Tensor, scale: Tensor) -> Tensor:
    """The member that is furthest along the scale: extreme[large] is the largest."""
    return highest(objects, _measure(tables, scale))


@operation([SET], SET, SCALES)
def beyond_any(tables: StepTables, landmarks: Tensor, scale: Tensor) -> Tensor:
    return to_any(landmarks, _beyond(tables, scale))


@operation([SET], SET, SCALES)
def beyond_all(tables: StepTables, landmarks: Tensor, scale: Tensor) -> Tensor:
    return to_all(landmarks, _beyond(tables, scale))


@operation([], SET, REGIONS)
def region(tables: StepTables, side: Tensor) -> Tensor:
    """The objects whose centre is in that half of the image, or in its middle."""
    x, y = (_centres(tables.boxes) - 0.5).unbind(2)
    central = MIDDLE - torch.maximum(x.abs(), y.abs())
    return graded(pick(torch.stack([-x, x, -y, y, central], 2), side) * STEEPNESS / MIDDLE)


@operation([SET], SET)
def middle(tables: StepTables, objects: Tensor) -> Tensor:
    """The member nearest to the centre of the members, or of all objects if they are few."""
    centres, members = _centres(_boxes(tables)), objects > 0
    crowd = members.where(members.sum(1, keepdim=True) > 2, tables.valid)[..., None]
    centre = (centres * crowd).sum(1, keepdim=True) / crowd.sum(1, keepdim=True).clamp(min=1)
    return highest(objects, -(centres - centre).norm(dim=2))


@operation([SET, SET], SET)
def nearest(tables: StepTables, objects: Tensor, landmarks: Tensor) -> Tensor:
    return highest(_apart(objects, landmarks), -_distance_to(tables, _taken(landmarks)))


@operation([SET, SET], SET)
def farthest(tables: StepTables, objects: Tensor, landmarks: Tensor) -> Tensor:
    return highest(_apart(objects, landmarks), _distance_to(tables, _taken(landmarks)))


@operation([SET], SET)
def isolated(tables: StepTables, objects: Tensor) -> Tensor:
    """The member that is farthest from its nearest neighbour."""
    return highest(objects, _distance_to(tables, tables.valid))


@operation([SET], SET)
def closest_pair(tables: StepTables, objects: Tensor) -> Tensor:
    return highest(objects, -_distance_to(tables, objects > 0))


@operation([SET], SET)
def next_to(tables: StepTables, landmarks: Tensor) -> Tensor:
    """The objects within about their own size of a landmark, and each landmark's nearest."""
    gaps = _gaps(tables)
    others = tables.valid[:, None] & ~diagonal(gaps)
    reach = (gaps.where(others, FAR).amin(2, keepdim=True) + TOUCHING).clamp(min=NEXT_TO)
    return to_any(landmarks, graded(STEEPNESS * (reach - gaps)))


@operation([SET], SET)
def touching(tables: StepTables, landmarks: Tensor) -> Tensor:
    return to_any(landmarks, graded(STEEPNESS * (TOUCHING - _gaps(tables)) / TOUCHING))


@operation([SET, SET], SET)
def between(tables: StepTables, first: Tensor, second: Tensor) -> Tensor:
    """The objects near the line from one of the first to one of the second."""
    distances = _distances(tables)
    # (G, start, end, object). The way over an object in between is hardly longer than the line.
    detours = (distances[:, :, None] + distances[:, None]) / (distances[..., None] + EPSILON) - 1
    itself = diagonal(distances)
    ends = torch.minimum(first[:, :, None], second[:, None]).masked_fill(itself, -CERTAIN)
    near = graded(STEEPNESS * (1 - detours / DETOUR))
    near = near.masked_fill(itself[:, None] | itself[None], -CERTAIN)
    return torch.minimum(near, ends[..., None]).amax((1, 2))


@operation([SET], SET)
def hidden_by(tables: StepTables, covers: Tensor) -> Tensor:
    return to_any(covers, _covered(tables))


@operation([SET], SET)
def hiding(tables: StepTables, hidden: Tensor) -> Tensor:
    return to_any(hidden, _covered(tables).mT)


def _boxes(tables: StepTables) -> Tensor:
    """(G, N, 4) with the same unit across and down."""
    aspects = tables.aspects
    return tables.boxes * torch.stack([aspects, torch.ones_like(aspects)], 1).repeat(1, 2)[:, None]


def _centres(boxes: Tensor) -> Tensor:
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def _sides(boxes: Tensor) -> Tensor:
    return (boxes[..., 2:] - boxes[..., :2]).clamp(min=EPSILON)


def _measure(tables: StepTables, scale: Tensor) -> Tensor:
    """(G, N) each object's place on one of `SCALES`. Sizes are logarithms."""
    boxes = _boxes(tables)
    (x, y), sides = _centres(boxes).unbind(2), _sides(boxes).log()
    size, height = sides.mean(2), sides[..., 1]
    return pick(torch.stack([-x, x, -y, y, size, -size, height, -height], 2), scale)


def _beyond(tables: StepTables, scale: Tensor) -> Tensor:
    places = _measure(tables, scale)
    least = LARGER * (scale >= SCALES.index("large"))[:, None, None]
    return torch.where(places[:, None] - places[:, :, None] > least, CERTAIN, -CERTAIN)


def _distances(tables: StepTables) -> Tensor:
    """(G, N, N) between centres."""
    centres = _centres(_boxes(tables))
    return (centres[:, None] - centres[:, :, None]).norm(dim=3)


def _distance_to(tables: StepTables, landmarks: Tensor) -> Tensor:
    """(G, N) from each object to the nearest other one of `landmarks`, a (G, N) mask."""
    distances = _distances(tables)
    return distances.where(landmarks[..., None] & ~diagonal(distances), FAR).amin(1)


def _taken(landmarks: Tensor) -> Tensor:
    """(G, N) the members, or else the likeliest object."""
    return (landmarks > 0) | (landmarks == landmarks.amax(1, keepdim=True))


def _apart(objects: Tensor, landmarks: Tensor) -> Tensor:
    return torch.minimum(objects, -landmarks)


def _gaps(tables: StepTables) -> Tensor:
    """(G, N, N) the space between two objects, taken as discs, in their mean size."""
    sizes = _sides(_boxes(tables)).mean(2)
    return _distances(tables) / ((sizes[:, None] + sizes[:, :, None]) / 2) - 1


def _covered(tables: StepTables) -> Tensor:
    """A pair table: j is partly behind i. The box that reaches lower is taken to be in front."""
    boxes = tables.boxes
    front, back = boxes[:, :, None], boxes[:, None]
    near, far = front[..., :2].maximum(back[..., :2]), front[..., 2:].minimum(back[..., 2:])
    shares = (far - near).clamp(min=0).prod(3) / _sides(back).prod(3)
    # Of objects that are not covered, the nearer is the likelier to be meant.
    margins = STEEPNESS * (shares / HIDDEN - 1) - _gaps(tables).clamp(min=0) * (shares == 0)
    return graded(margins).where(front[..., 3] > back[..., 3], -CERTAIN)
