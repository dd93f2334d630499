"""Datasets, their on-disk cache, and the loaders that batch them."""

from vsa.data.cache import Ragged, cache_root, cached_folder, cached_rows, digest, file_stamp
from vsa.data.datasets import (
    Dataset,
    Feed,
    ImageDataset,
    Labels,
    QuestionDataset,
    build_dataset,
)
from vsa.data.images import IMAGE_SUFFIXES, check_images, is_turned, read_image
from vsa.data.label_table import LabelTable, read_labels
from vsa.data.questions import Question, QuestionTable
from vsa.data.store import ItemCache

__all__ = [
    "IMAGE_SUFFIXES",
    "Dataset",
    "Feed",
    "ImageDataset",
    "ItemCache",
    "LabelTable",
    "Labels",
    "Question",
    "QuestionDataset",
    "QuestionTable",
    "Ragged",
    "build_dataset",
    "cache_root",
    "cached_folder",
    "cached_rows",
    "check_images",
    "digest",
    "file_stamp",
    "is_turned",
    "read_image",
    "read_labels",
]
