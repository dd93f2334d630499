"""The datasets `files_*`."""

from functools import cached_property
from pathlib import Path

from vsa.config import CfgNode
from vsa.data import Labels, QuestionDataset, QuestionTable, digest
from vsa.errors import UserError
from vsa.files import local_path
from vsa.labels import CocoFile, ImageFiles, ImageFolder, read_box_file
from vsa.plugins import registries
from vsa.structures import Vocabulary
from vsa_files import SPLITS
from vsa_files.labels import read_labels
from vsa_files.questions import QuestionFile
from vsa_files.vocabulary import read_vocabulary


class QuestionFiles(ImageFiles, QuestionDataset):
    """The images that questions name, so that splits can share one folder and one COCO file."""

    def __init__(
        self, cfg: CfgNode, folder: ImageFolder, asked: QuestionFile, coco: CocoFile | None
    ) -> None:
        super().__init__(folder, asked.image_names, coco)
        self._questions = asked.table(cfg)

    @property
    def questions(self) -> QuestionTable:
        return self._questions

    @property
    def content_key(self) -> str:
        return digest([self._fingerprint, self._questions.content_key])

    def labels(self) -> Labels | None:
        return self._labels

    @cached_property
    def _labels(self) -> Labels | None:
        return read_labels(self._attributes, self.vocabulary)


def load_split(cfg: CfgNode, name: str) -> ImageFiles:
    node = f"FILES.{SPLITS[name]}"
    images, boxes, questions = (
        _locate(cfg, f"{node}.{key}") for key in ("IMAGES", "BOXES", "QUESTIONS")
    )
    if images is None or not images.is_dir():
        raise UserError(f"{node}.IMAGES must be the folder of the images of {name}.")
    folder = ImageFolder(images)
    coco = read_box_file(boxes, folder, cfg.LABELS) if boxes else None
    if questions is None:
        if coco is None:
            raise UserError(f"{node}.QUESTIONS or {node}.BOXES must be set for {name}.")
        return ImageFiles(folder, coco.image_names, coco)
    return QuestionFiles(cfg, folder, QuestionFile(questions, folder, _vocabulary(cfg)), coco)


def _vocabulary(cfg: CfgNode) -> Vocabulary:
    if path := _locate(cfg, "FILES.VOCABULARY"):
        return read_vocabulary(path, cfg.LABELS.VERSION > 1)
    if registries(cfg).parsers.get(cfg.MODEL.PARSER).takes_any_word:
        return Vocabulary((), ())
    raise UserError("FILES.VOCABULARY must be the file that lists the questions' words.")


def _locate(cfg: CfgNode, key: str) -> Path | None:
    if not (value := cfg.flat()[key]):
        return None
    path = (local_path(cfg.FILES.ROOT) / local_path(value)).absolute()
    if not path.exists():
        raise UserError(f"{key}: {path} does not exist. Relative paths start at FILES.ROOT.")
    return path
