"""The one table of images, labels, splits and sources, and its readers."""

from vsa.data import LabelTable, read_labels
from vsa.labels.facts import ImageFacts, inspect_images
from vsa.labels.images import files_under, warn_of_skipped

__all__ = [
    "ImageFacts",
    "LabelTable",
    "files_under",
    "inspect_images",
    "read_labels",
    "warn_of_skipped",
]
