"""A ray caster for scenes of spheres, cubes and cylinders, lit as CLEVR's are."""

from vsa_clevr.rendering.stage import (
    COLORS,
    SHIFTED_COLORS,
    Palette,
    Stage,
    sample_lamps,
    shifted_palette,
)

__all__ = ["COLORS", "SHIFTED_COLORS", "Palette", "Stage", "sample_lamps", "shifted_palette"]
