"""Encoders, from boxes in an image to object and pair features."""
