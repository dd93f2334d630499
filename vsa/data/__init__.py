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
from vsa.data.images import (
    IMAGE_SUFFIXES,
    Photo,
    bits_in_use,
    check_images,
    count_pages,
    is_turned,
    read_image,
    read_pages,
    read_reduced,
)
from vsa.data.label_table import LabelTable, number_distinct, read_labels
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
    "Photo",
    "Question",
    "QuestionDataset",
    "QuestionTable",
    "Ragged",
    "bits_in_use",
    "build_dataset",
    "cache_root",
    "cached_folder",
    "cached_rows",
    "check_images",
    "count_pages",
    "digest",
    "file_stamp",
    "is_turned",
    "number_distinct",
    "read_image",
    "read_labels",
    "read_pages",
    "read_reduced",
]
