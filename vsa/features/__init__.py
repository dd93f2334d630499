"""Pretrained backbones and their cached features. Nothing else loads a pretrained model."""

from vsa.features.backbone import Backbone
from vsa.features.crops import Changes, Crop, Extractor, crops_of, cut, intervene
from vsa.features.hub import Source, create_timm, find_model, loading
from vsa.features.pictures import AnyImage, as_pixels, whole_images
from vsa.features.proposals import ProposalNetwork, Proposals
from vsa.features.text import TextTower, has_text_tower

__all__ = [
    "AnyImage",
    "Backbone",
    "Changes",
    "Crop",
    "Extractor",
    "ProposalNetwork",
    "Proposals",
    "Source",
    "TextTower",
    "as_pixels",
    "create_timm",
    "crops_of",
    "cut",
    "find_model",
    "has_text_tower",
    "intervene",
    "loading",
    "whole_images",
]
