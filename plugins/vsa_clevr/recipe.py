"""Everything that decides a rendered dataset's contents, and so its key in the cache."""

from __future__ import annotations

from dataclasses import dataclass

from vsa.config import CfgNode, require
from vsa_clevr.splits import RENDERED

GENERATOR_VERSION = 1  # raise it when the scenes, pixels or questions of a seed change


@dataclass(frozen=True)
class Recipe:
    name: str
    scenes: int
    questions_per_scene: int
    image_width: int
    seed: int
    version: int = GENERATOR_VERSION

    @classmethod
    def from_config(cls, cfg: CfgNode, name: str) -> Recipe:
        def setting(key: str, least: int, most: int) -> int:
            value = cfg.CLEVR.RENDERED[key]
            require(least <= value <= most, f"CLEVR.RENDERED.{key}", f"from {least:,} to {most:,}")
            return value

        role = RENDERED[name].role.upper()
        return cls(
            name,
            setting(f"{role}_SCENES", 1, 1_000_000),
            setting("TRAIN_QUESTIONS" if role == "TRAIN" else "TEST_QUESTIONS", 1, 1000),
            setting("IMAGE_WIDTH", 48, 4800),
            setting("SEED", 0, 2**32 - 1),
        )
