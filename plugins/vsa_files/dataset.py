"""The datasets `files_*`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from vsa.config import CfgNode, require
from vsa.data import ImageDataset, Labels, QuestionDataset, QuestionTable, file_stamp, read_image
from vsa.errors import UserError
from vsa.files import local_path
from vsa_files import SPLITS
from vsa_files.coco import CocoFile
from vsa_files.images import survey_images
from vsa_files.questions import QuestionFile, read_answer
from vsa_files.vocabulary import read_vocabulary, spelling


class ImageFiles(ImageDataset):
    """The images `names` in `folder`, with the boxes that `coco` gives them."""

    def __init__(self, folder: Path, names: Sequence[str], coco: CocoFile | None) -> None:
        self._folder, self._names = folder, names
        images, sizes = survey_images([folder / name for name in names])
        self._fingerprint = ["files", images, coco and file_stamp(coco.path)]
        self._boxes, self._attributes = coco.objects(names, sizes) if coco else ([], [])

    def __len__(self) -> int:
        return len(self._names)

    @property
    def fingerprint(self) -> Any:
        return self._fingerprint

    def image(self, index: int) -> np.ndarray:
        return read_image(self._folder / self._names[index])

    def image_name(self, index: int) -> str:
        return self._names[index]

    def boxes(self, index: int) -> np.ndarray | None:
        return self._boxes[index].copy() if self._boxes else None

    def describe(self) -> dict[str, Any]:
        return {"source": "files under FILES.ROOT"}


class QuestionFiles(ImageFiles, QuestionDataset):
    """The images that questions name, so that splits can share one folder and one COCO file."""

    def __init__(
        self, cfg: CfgNode, folder: Path, asked: QuestionFile, coco: CocoFile | None
    ) -> None:
        names = sorted(set(asked.images))
        if coco:
            coco.require_images(names)
        super().__init__(folder, names, coco)
        self._questions = asked.table(cfg, {name: index for index, name in enumerate(names)})

    @property
    def questions(self) -> QuestionTable:
        return self._questions

    def labels(self) -> Labels | None:
        objects = [[*map(self._label, image)] for image in self._attributes]
        pairs = sorted({pair for image in objects for label in image for pair in label.items()})
        hierarchy: dict[str, list[str]] = {}
        for attribute, concept in pairs:
            hierarchy.setdefault(attribute, []).append(concept)
        return Labels(hierarchy, objects) if pairs else None

    def _label(self, attributes: dict[str, Any]) -> dict[str, str]:
        """Leaves out what labelling tools add, such as `occluded`."""
        words, label = self.vocabulary, {}
        for name, value in attributes.items():
            attribute = words.synonyms.get(spelling(name), spelling(name))
            if attribute in words.attributes and (concept := read_answer(value, words)):
                label[attribute] = concept
        return label


def load_split(cfg: CfgNode, name: str) -> ImageFiles:
    node = f"FILES.{SPLITS[name]}"
    folder, boxes, questions = (
        _locate(cfg, f"{node}.{key}") for key in ("IMAGES", "BOXES", "QUESTIONS")
    )
    if folder is None or not folder.is_dir():
        raise UserError(f"{node}.IMAGES must be the folder of the images of {name}.")
    coco = CocoFile(boxes) if boxes else None
    if questions is None:
        require(coco is not None, f"{node}.QUESTIONS or {node}.BOXES", f"set for {name}")
        return ImageFiles(folder, sorted(coco.entries if coco else ()), coco)
    if (vocabulary := _locate(cfg, "FILES.VOCABULARY")) is None:
        raise UserError("FILES.VOCABULARY must be the file that lists the questions' words.")
    return QuestionFiles(cfg, folder, QuestionFile(questions, read_vocabulary(vocabulary)), coco)


def _locate(cfg: CfgNode, key: str) -> Path | None:
    if not (value := cfg.flat()[key]):
        return None
    path = (local_path(cfg.FILES.ROOT) / local_path(value)).absolute()
    if not path.exists():
        raise UserError(f"{key}: {path} does not exist. Relative paths start at FILES.ROOT.")
    return path
