"""The names of the datasets, and what each rendered one holds."""

from typing import NamedTuple

HUMANS_PREFIX = "clevr_humans_"

# A name ends in its split, as the files spell it.
OFFICIAL = (
    *(f"clevr_{split}" for split in ("train", "val", "test")),
    *(f"{HUMANS_PREFIX}{split}" for split in ("train", "val", "test")),
    *(f"cogent_{split}" for split in ("trainA", "valA", "valB", "testA", "testB")),
)

# Rendered test sets whose boxes are jittered, each with the dataset that it is otherwise.
JITTERED = {"rendered_valB_jittered": "rendered_valB"}


class Rendered(NamedTuple):
    role: str  # "train", "dev" or "test": which config keys give its size
    condition: str  # a key of `sampling.CONDITIONS`
    stands_for: str  # the official dataset whose files it is written as
    color_shift: int = 0  # times the shift of `SHIFTED_COLORS`; no question then uses colour
    scenes_of: str = ""  # the split whose scenes and questions it repeats
    crowded: bool = False  # only full scenes, in which many objects are partly hidden


RENDERED = {
    "rendered_train": Rendered("train", "uniform", "clevr_train"),
    "rendered_crowded": Rendered("train", "uniform", "clevr_train", crowded=True),
    "rendered_dev": Rendered("dev", "uniform", "clevr_val"),
    "rendered_val": Rendered("test", "uniform", "clevr_val"),
    "rendered_perturb": Rendered("test", "uniform", "clevr_val", color_shift=1),
    **{
        f"rendered_perturb_x{shift}": Rendered(
            "test", "uniform", "clevr_val", color_shift=shift, scenes_of="rendered_perturb"
        )
        for shift in (2, 4, 8, 16)
    },
    "rendered_trainA": Rendered("train", "A", "cogent_trainA"),
    "rendered_devA": Rendered("dev", "A", "cogent_valA"),
    "rendered_valA": Rendered("test", "A", "cogent_valA"),
    "rendered_valB": Rendered("test", "B", "cogent_valB"),
    "rendered_trainC": Rendered("train", "C", "cogent_trainA"),
    "rendered_devC": Rendered("dev", "C", "cogent_valA"),
    "rendered_valD": Rendered("test", "D", "cogent_valB"),
}
