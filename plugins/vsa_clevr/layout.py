"""Where a split's files lie, in the official layout and in NS-CL's."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

from vsa.errors import UserError
from vsa_clevr.splits import HUMANS_PREFIX


@dataclass(frozen=True)
class SplitFiles:
    split: str
    images: Path  # a folder
    scenes: Path  # need not exist: test splits have none
    questions: Path

    @classmethod
    def official(cls, root: Path, dataset: str) -> SplitFiles:
        split = dataset.rpartition("_")[2]
        return cls(
            split,
            root / "images" / split,
            root / "scenes" / f"CLEVR_{split}_scenes.json",
            root / "questions" / f"CLEVR_{split}_questions.json",
        )

    @classmethod
    def find(cls, root: Path, dataset: str) -> SplitFiles:
        """The files of `dataset` under `root`, in whichever layout it has."""
        official = cls.official(root, dataset)
        split, folder = official.split, root / official.split
        nscl = cls(split, folder / "images", folder / "scenes.json", folder / "questions.json")
        candidates = [official, nscl]
        if dataset.startswith(HUMANS_PREFIX):
            base = nscl if nscl.images.is_dir() else official
            candidates = [
                replace(base, questions=root / place / f"CLEVR-Humans-{split}.json")
                for place in ("questions", "CLEVR-Humans", ".")
            ]
        for files in candidates:
            if files.questions.is_file():
                return files
        places = " or ".join(str(files.questions) for files in candidates)
        raise UserError(f"{dataset} needs {places}. Set CLEVR.ROOT to the release's folder.")

    @property
    def paths(self) -> tuple[Path, Path, Path]:
        """The questions come last, since they are what makes a split readable."""
        return self.images, self.scenes, self.questions

    def image_name(self, image_index: int) -> str:
        return f"CLEVR_{self.split}_{image_index:06d}.png"
