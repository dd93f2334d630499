"""Whose each page is."""

from collections import Counter
from collections.abc import Sequence

from vsa_reading.marking.pictures import Picture


def pupils_of(pictures: Sequence[Picture], rule: str | None) -> list[str]:
    """`rule` is "folder", "file" or a number of pages. Without it, only a subfolder is a pupil."""
    if rule and rule.isdecimal():
        return _in_runs(pictures, int(rule))
    stems = Counter(name.with_suffix("") for name in {picture.name for picture in pictures})

    def pupil(picture: Picture) -> str:
        name, stem = picture.name, picture.name.with_suffix("")
        if rule == "folder" or (picture.in_subfolder and not rule):
            return str(name.parent) if name.parent.name else picture.path.resolve().parent.name
        return str(stem if stems[stem] == 1 else name)

    return [*map(pupil, pictures)]


def _in_runs(pictures: Sequence[Picture], length: int) -> list[str]:
    """Each run is named after its first page. A file of several pages starts a new one."""
    pupils: list[str] = []
    for place, picture in enumerate(pictures):
        starts_anew = not place or picture.page == 1 or (pictures[place - 1].page > picture.page)
        if starts_anew or pupils[-length:] == pupils[-1:] * length:
            pupils.append(str(picture._replace(path=picture.name)))
        else:
            pupils.append(pupils[-1])
    return pupils
