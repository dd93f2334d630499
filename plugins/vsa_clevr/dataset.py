"""The datasets: official splits under `CLEVR.ROOT`, and rendered ones in the cache."""

import gc
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from vsa.config import CfgNode
from vsa.data import Labels, QuestionDataset, QuestionTable, cached_folder, read_image
from vsa.errors import UserError
from vsa.files import local_path
from vsa.structures import jitter_boxes
from vsa_clevr.layout import SplitFiles
from vsa_clevr.reader import SplitReader
from vsa_clevr.recipe import Recipe
from vsa_clevr.splits import JITTERED, RENDERED

logger = logging.getLogger(__name__)

JITTER = 0.1  # the most that an edge of a jittered box moves, as a share of the box's side


@contextmanager
def _paused_gc() -> Iterator[None]:
    """A first load makes millions of objects and no cycles; searching them for some is slow."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class ClevrDataset(QuestionDataset):
    """A split in CLEVR's format: the images that have questions, in order of `image_index`."""

    @_paused_gc()
    def __init__(self, files: SplitFiles) -> None:
        reader = SplitReader(files)
        self._folder = files.images.resolve()
        self._names: list[str] = reader.index["names"]
        self._fingerprint = reader.fingerprint
        self._questions = reader.questions()
        self._objects = reader.objects(self._questions.vocabulary.attributes)
        self._facts: dict[str, Any] = {
            "source": "rendered by vsa" if reader.index["is_rendered"] else "files in CLEVR.ROOT",
            "box_source": self._objects.source if self._objects else "none",
        }
        if left_out := reader.index["left_out"]:
            self._facts["questions_without_scene"] = left_out
            logger.warning("Left out %d questions with no scene in %s.", left_out, files.scenes)
        if (objects := self._objects) is None:
            logger.info("There is no %s, so the split has no boxes or labels.", files.scenes)
        elif objects.dropped or not reader.index["is_rendered"]:
            logger.log(
                logging.WARNING if objects.dropped else logging.INFO,
                "%s: boxes are %s; %d were clipped to the image and %d dropped for having no area.",
                *(files.scenes, objects.source, objects.clipped, objects.dropped),
            )

    def __len__(self) -> int:
        return len(self._names)

    @property
    def fingerprint(self) -> str:
        return self._fingerprint

    @property
    def questions(self) -> QuestionTable:
        return self._questions

    def image(self, index: int) -> np.ndarray:
        return read_image(self._folder / self._names[index])

    def image_name(self, index: int) -> str:
        return self._names[index]

    def boxes(self, index: int) -> np.ndarray | None:
        return self._objects.boxes[index].copy() if self._objects else None

    def labels(self) -> Labels | None:
        return self._objects.labels() if self._objects else None

    def describe(self) -> dict[str, Any]:
        return dict(self._facts)


class RenderedDataset(ClevrDataset):
    def image_name(self, index: int) -> str:
        """The files have official names, but generated data is never called CLEVR in a result."""
        return f"{self.name}_{index:06d}"


class JitteredDataset(RenderedDataset):
    """With rough boxes, since the outline of an exact one gives its object's shape away."""

    def boxes(self, index: int) -> np.ndarray | None:
        exact = super().boxes(index)
        assert exact is not None
        shifts = np.random.default_rng(index).uniform(-JITTER, JITTER, exact.shape)
        return jitter_boxes(exact, shifts).astype(np.float32)

    def describe(self) -> dict[str, Any]:
        return super().describe() | {"box_source": f"stored, then jittered by up to {JITTER:.0%}"}


def load_official(cfg: CfgNode, name: str) -> ClevrDataset:
    if not cfg.CLEVR.ROOT:
        raise UserError(f"{name} is read from disk. Set CLEVR.ROOT to the release's folder.")
    return ClevrDataset(SplitFiles.find(local_path(cfg.CLEVR.ROOT), name))


def load_rendered(cfg: CfgNode, name: str) -> ClevrDataset:
    return RenderedDataset(_rendered_files(cfg, name))


def load_jittered(cfg: CfgNode, name: str) -> ClevrDataset:
    return JitteredDataset(_rendered_files(cfg, JITTERED[name]))


def _rendered_files(cfg: CfgNode, name: str) -> SplitFiles:
    recipe, official = Recipe.from_config(cfg, name), RENDERED[name].stands_for

    def generate(folder: Path) -> None:
        from vsa_clevr.generation import write_split  # Numba is slow to import

        write_split(recipe, SplitFiles.official(folder, official))

    return SplitFiles.official(cached_folder(name, asdict(recipe), generate), official)
