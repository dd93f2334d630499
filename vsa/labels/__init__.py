"""The one table of images, labels, splits and sources, and its readers."""

from vsa.data import LabelTable, read_labels
from vsa.labels.box_files import read_box_file
from vsa.labels.coco import CocoFile
from vsa.labels.facts import ImageFacts, inspect_images
from vsa.labels.image_files import ImageFiles
from vsa.labels.images import ImageFolder, files_under, warn_of_skipped
from vsa.labels.records import Record, read_records

__all__ = [
    "CocoFile",
    "ImageFacts",
    "ImageFiles",
    "ImageFolder",
    "LabelTable",
    "Record",
    "files_under",
    "inspect_images",
    "read_box_file",
    "read_labels",
    "read_records",
    "warn_of_skipped",
]
