"""The families of things that should not give a class away: those measured, and those in words."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import NamedTuple

from vsa.config.values import read_yaml
from vsa.discovery.faults import HUES, TINTS
from vsa.errors import UserError
from vsa.files import local_path

OTHER = "other"  # the word of an image to which a family does not apply
BORDER, MARKS, SUSPECTED, UNNAMED = "border", "marks", "suspected", "unnamed"
OF_THE_OBJECT = ("colour", "people")  # families of words that may describe the class itself

# Cohen's h from which a word goes with a class. He calls 0.8 large. A threshold that is chosen to
# fit must give more: for a fault that is there or not, for one that is a matter of degree, and
# most for what classes differ in by nature, such as their brightness.
TIED_FROM, FAULT_TIED_FROM, DEGREE_TIED_FROM, NATURAL_TIED_FROM = 0.8, 1.2, 1.5, 1.7

Vocabulary = dict[str, dict[str, list[str]]]  # family -> word -> captions


class Side(NamedTuple):
    """`word` is for the objects in which `sign` times `measure` is high, and at least `floor`.

    The classes' medians must lie `span` apart, or the difference is too slight to see.
    """

    word: str
    measure: str
    sign: int = 1
    floor: float = -inf
    span: float = 0.0


@dataclass(frozen=True)
class Cue:
    """A measured family.

    Of two families that tell the same, the one with the higher `precedence` is the likelier cause:
    a frame also changes the background, and noise the sharpness.
    """

    meaning: str
    advice: str
    sides: Sequence[Side] = ()
    may_be_the_attribute: bool = False  # as brightness is for black and white
    tied_from: float = NATURAL_TIED_FROM
    precedence: float = 1.1
    is_in_pixels: bool = True  # whether a model that sees resized crops can use it


def _both(measure: str, high: str, low: str, span: float = 0.0) -> list[Side]:
    return [Side(low, measure, -1, span=span), Side(high, measure, span=span)]


def _extents(things: str) -> list[Side]:
    return [
        *_both(f"has wider {things}", f"wide {things}", f"narrow {things}"),
        *_both(f"has taller {things}", f"tall {things}", f"short {things}"),
        *_both(f"has more upright {things}", f"upright {things}", f"flat {things}"),
    ]


CUES: Mapping[str, Cue] = {
    "background": Cue(
        "the colour and texture outside all boxes or, without boxes, of the image's border",
        "photograph each concept on the same range of backgrounds, or crop or replace those",
        [
            *_both("_light", "a bright background", "a dark background", 10),
            *_both("_red", "a redder background", "a greener background", 8),
            *_both("_blue", "a bluer background", "a yellower background", 8),
            *_both("_texture", "a textured background", "a plain background", 5),
        ],
        precedence=0.9,
    ),
    "box position": Cue(
        "where the box lies in the image",
        "vary where objects stand, or flip and shift the images, or show the model only crops",
        [
            *_both("lies further left", "the left", "the right"),
            *_both("lies further up", "the top", "the bottom"),
        ],
        tied_from=FAULT_TIED_FROM,
        is_in_pixels=False,
    ),
    "box shape": Cue(
        "the box's width, height and proportions",
        "test with detected or jittered boxes, since exact ones flatter a model",
        _extents("boxes"),
        may_be_the_attribute=True,
        precedence=0.85,
        is_in_pixels=False,
    ),
    "brightness": Cue(
        "the object's mean brightness",
        "vary the lighting, or jitter brightness in training",
        [
            *_both("is brighter", "bright", "dark", 10),
            Side("dark", "_brightest", -1, -200),
            Side("bright", "_lifted", 1, 20),
            Side("overexposed", "_burnt", 1, 0.03),
        ],
        may_be_the_attribute=True,
        precedence=0.95,
    ),
    "sharpness": Cue(
        "how much fine detail the object has for its contrast",
        "use the same cameras for each concept, or blur at random in training",
        [Side("blurred", "_edges", -1, -0.4), Side("very sharp", "_edges", 1, 0.9)],
        may_be_the_attribute=True,
        precedence=1.0,
    ),
    "image size": Cue(
        "the image's width, height and proportions",
        "take each concept from the same sources, or crop all images to one size",
        _extents("images"),
        tied_from=FAULT_TIED_FROM,
        precedence=1.05,
        is_in_pixels=False,
    ),
    "file type": Cue(
        "the file's format and colour mode",
        "take each concept from the same sources, or save all images alike",
        tied_from=TIED_FROM,
        precedence=0.98,
        is_in_pixels=False,
    ),
    "tint": Cue(
        "a colour that lies over the whole image",
        "use the same cameras and light for each concept, or jitter colours in training",
        [Side(f"a {hue} tint", f"_{hue} {part}", 1, 2) for part in TINTS for hue in HUES],
        may_be_the_attribute=True,
        tied_from=DEGREE_TIED_FROM,
        precedence=1.0,
    ),
    "saturation": Cue(
        "how colourful the image is",
        "convert all images to grey, or none",
        [
            Side("greyscale", "_most", -1, -6),
            Side("pale colours", "_most", -1, span=10),
            Side("vivid colours", "_mean", span=10),
        ],
        may_be_the_attribute=True,
        tied_from=DEGREE_TIED_FROM,
        precedence=0.9,
    ),
    "contrast": Cue(
        "how far the darkest parts are from the brightest",
        "process all images alike, or jitter contrast in training",
        [Side("low contrast", "_range", -1, -0.75)],
        may_be_the_attribute=True,
        precedence=1.0,
    ),
    "spots": Cue(
        "the strongest small patch of each colour",
        "remove the patches, or add them to every concept",
        [Side(f"a {hue} spot", f"_{hue}", 1, 100) for hue in HUES],
        may_be_the_attribute=True,
        precedence=0.8,
    ),
    "noise": Cue(
        "grain and specks",
        "use the same cameras for each concept, or add noise at random in training",
        [Side("noisy", "_grain", 1, 2), Side("noisy", "_specks", 1, 0.15)],
        tied_from=DEGREE_TIED_FROM,
    ),
    "compression": Cue(
        "the blocks that JPEG or enlarging leaves",
        "take each concept from the same sources, or compress all images alike",
        [Side("pixelated", "_pixelation", 1, 1.0), Side("JPEG artefacts", "_grid", 1, 1.2)],
        tied_from=DEGREE_TIED_FROM,
        precedence=1.15,
    ),
    BORDER: Cue(
        "a frame, bars or dark corners",
        "crop the borders off, or add them to every concept",
        [Side("a frame", "_frame", 1, 10), Side("dark corners", "_vignette", 1, 0.25)],
        tied_from=FAULT_TIED_FROM,
        precedence=1.2,
    ),
    MARKS: Cue(
        "edges that recur in one place, as those of a watermark, a logo or a stamp do",
        "crop or cover the marks, or add them to every concept",
        tied_from=FAULT_TIED_FROM,
    ),
}


def read_vocabulary(extension: str = "") -> Vocabulary:
    """words.yaml, with the families and words of the user's file `extension`."""
    vocabulary = _read(Path(__file__).with_name("words.yaml"))
    for family, words in (_read(local_path(extension)) if extension else {}).items():
        if family in (*CUES, SUSPECTED, UNNAMED, "image"):
            raise UserError(f"In {extension}, the name {family} is taken. Rename that family.")
        known = vocabulary.setdefault(family, {OTHER: ["a picture."]})
        for word, captions in words.items():
            known[word] = [*known.get(word, ()), *captions]
    return vocabulary


def _read(path: Path) -> Vocabulary:
    families = (content := read_yaml(path)).values()
    if not all(isinstance(f, dict) and f and all(map(_are_captions, f.values())) for f in families):
        raise UserError(
            f"{path} must give each family's words and each word's list of captions, as in "
            "`place: {cave: [a photo taken in a cave.]}`."
        )
    return content


def _are_captions(entry: object) -> bool:
    return isinstance(entry, list) and bool(entry) and all(isinstance(c, str) and c for c in entry)
