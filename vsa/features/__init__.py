"""Pretrained backbones and their cached features. Nothing else loads a pretrained model."""

from vsa.features.backbone import Backbone
from vsa.features.crops import Changes, Crop, Extractor, crops_of, cut
from vsa.features.hub import Source, create_timm, find_model, loading
from vsa.features.pictures import AnyImage, as_pixels, whole_images

__all__ = [
    "AnyImage",
    "Backbone",
    "Changes",
    "Crop",
    "Extractor",
    "Source",
    "as_pixels",
    "create_timm",
    "crops_of",
    "cut",
    "find_model",
    "loading",
    "whole_images",
]
