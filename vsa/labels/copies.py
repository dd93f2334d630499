"""Finds images that are near-duplicates: copies, resized or mirrored ones, and frames of a film."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image

from vsa.data import ItemCache, read_reduced
from vsa.errors import UserError
from vsa.labels.facts import stamp
from vsa.progress import track

SIDE = 16  # of the thumbnails that are compared
# A distance is the root mean square difference of two thumbnails, in grey levels. Images are alike
# below a share of their contrast, and of their distance from the set's backdrop, if it has one.
OF_CONTRAST, OF_NOVELTY = 0.12, 0.4
# Compression alone can move a faint image further, but changes no one place by much.
COMPRESSION, COMPRESSION_PEAK = 2.0, 8.0
CHAINED_BELOW = 0.5  # of the distance that is alike; such links are followed from frame to frame
LONGEST_CHAIN = 0.1  # of all images
BLANK_BELOW = 0.5  # contrast; such an image shows nothing that could have been copied
OPPONENTS = np.array([[0.299, 0.25, -0.125], [0.587, -0.25, -0.125], [0.114, 0, 0.25]], np.float32)
NEIGHBOURS, SEARCHED_AXES, AT_ONCE = 8, 12, 2000


def thumbnail(pixels: np.ndarray) -> np.ndarray:
    """(SIDE, SIDE, 3) uint8."""
    return np.asarray(Image.fromarray(pixels).resize((SIDE, SIDE), Image.Resampling.BILINEAR))


def read_thumbnails(paths: Sequence[Path], bits: int) -> np.ndarray:
    """(len(paths), SIDE, SIDE, 3), blank for a file that cannot be read. Each is read once."""
    cache, stamps = ItemCache("thumbnails", [SIDE, bits]), [*map(stamp, paths)]
    found = cache.get(stamps)
    new = [position for position, each in enumerate(found) if each is None]
    for position in track(new, "Looking for near-duplicates"):
        with suppress(UserError):  # whoever needs the image says what is wrong with it
            pixels = read_reduced(paths[position], 8 * SIDE, bits).pixels
            found[position] = thumbnail(pixels).tobytes()
    cache.put({stamps[position]: each for position in new if (each := found[position])})
    joined = b"".join(each or bytes(SIDE * SIDE * 3) for each in found)
    return np.frombuffer(joined, np.uint8).reshape(-1, SIDE, SIDE, 3)


def group_copies(thumbnails: np.ndarray) -> np.ndarray:
    """(n,) a code that near-duplicates share, whatever the order of `thumbnails`.

    Following every link would make one group of a set of similar pictures. So an image always
    joins its nearest match, but two groups join only if their first images are alike too, or by a
    very short link while they are small.
    """
    rows = np.ascontiguousarray(thumbnails).reshape(len(thumbnails), -1)
    _, firsts, which = np.unique(rows.view(f"V{rows.shape[1]}")[:, 0], True, True)
    distinct = thumbnails[firsts]
    contrast = np.concatenate([_features(part)[..., 0].std((1, 2)) for part in _parts(distinct)])
    shown = np.flatnonzero(contrast >= BLANK_BELOW)
    codes = np.full(len(distinct), -1)
    if len(shown):
        codes[shown] = _join(distinct[shown], contrast[shown])
    return np.where(codes[which] >= 0, codes[which], len(distinct) + np.arange(len(which)))


def _join(thumbnails: np.ndarray, contrast: np.ndarray) -> list[int]:
    from scipy.cluster.hierarchy import DisjointSet

    backdrop = np.median(_spread(thumbnails), 0, keepdims=True)
    novelty = np.concatenate([_compare(part, backdrop)[0] for part in _parts(thumbnails)])
    reach = np.minimum(OF_CONTRAST * contrast, OF_NOVELTY * novelty)
    groups, matched = DisjointSet(range(len(thumbnails))), set[int]()

    def may_join(distance: float, a: int, b: int) -> bool:
        if not (a in matched and b in matched):
            return True
        is_small = groups.subset_size(a) + groups.subset_size(b) <= LONGEST_CHAIN * len(thumbnails)
        if is_small and distance < CHAINED_BELOW * min(reach[a], reach[b]):
            return True
        first, second = thumbnails[[[groups[a]], [groups[b]]]]
        return bool(_compare(first, second)[0][0] < min(reach[a], reach[b]))

    for distance, a, b in sorted(_links(thumbnails, reach)):
        if not groups.connected(a, b) and may_join(distance, a, b):
            groups.merge(a, b)
        matched |= {a, b}
    return [groups[image] for image in range(len(thumbnails))]


def _links(thumbnails: np.ndarray, reach: np.ndarray) -> Iterator[tuple[float, int, int]]:
    """The distance and the two positions of each image and its few nearest that are like it."""
    from scipy.spatial import KDTree

    # A projection never lengthens a distance, so the main axes rule out no match.
    sample = _vectors(_spread(thumbnails))
    sample -= sample.mean(0)
    axes = np.linalg.eigh(sample.T @ sample)[1][:, -SEARCHED_AXES:]
    tree = KDTree(np.concatenate([_vectors(part) @ axes for part in _parts(thumbnails)]))
    for positions in _parts(np.argsort(reach)):
        furthest = reach[positions, None].clip(COMPRESSION)
        for seen in (thumbnails[positions], thumbnails[positions, :, ::-1]):
            bounds, near = tree.query(
                _vectors(seen) @ axes, NEIGHBOURS + 1, distance_upper_bound=furthest.max()
            )
            rows, ranks = np.nonzero((bounds < furthest) & (near != positions[:, None]))
            a, b = positions[rows], near[rows, ranks]
            distances, peaks = _compare(thumbnails[a], thumbnails[b])
            alike = distances < np.minimum(reach[a], reach[b])
            alike |= (distances < COMPRESSION) & (peaks < COMPRESSION_PEAK)
            yield from zip(*(each[alike].tolist() for each in (distances, a, b)), strict=True)


def _compare(these: np.ndarray, those: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(n,) each: the distance and the largest difference of pairs, mirrored if that is nearer."""
    ours, theirs = _features(these), _features(those)
    squares = np.stack([(ours - each) ** 2 for each in (theirs, theirs[:, :, ::-1])])
    return np.sqrt(squares.sum((2, 3, 4)).min(0)) / SIDE, np.sqrt(squares.max((2, 3, 4)).min(0))


def _features(thumbnails: np.ndarray) -> np.ndarray:
    """Brightness and two colour differences. Exposure and colour, which drift, count less."""
    features = thumbnails.astype(np.float32) @ OPPONENTS
    features[..., 0] -= 0.8 * features[..., 0].mean((1, 2), keepdims=True)
    return features


def _vectors(thumbnails: np.ndarray) -> np.ndarray:
    return _features(thumbnails).reshape(len(thumbnails), -1) / SIDE


def _parts(array: np.ndarray) -> Iterator[np.ndarray]:
    return (array[start : start + AT_ONCE] for start in range(0, len(array), AT_ONCE))


def _spread(array: np.ndarray) -> np.ndarray:
    return array[:: len(array) // AT_ONCE + 1]
