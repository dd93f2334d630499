"""Questions about everyday photographs, in which any word is a concept from the start."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from vsa.plugins import Registries, hookimpl

if TYPE_CHECKING:
    from vsa.config import CfgNode


@hookimpl
def register_config(cfg: CfgNode) -> None:
    from vsa.files import ship  # iopath would slow down `vsa --help`

    ship(Path(__file__).with_name("assets"), "everyday/")

    cfg.OPEN_WORLD = type(cfg)()
    # The model of the detector `owlvit`: a name on the Hugging Face hub, or a folder.
    cfg.OPEN_WORLD.DETECTOR_WEIGHTS = "google/owlvit-base-patch32"
    # Its commit, tag or branch on the hub. Empty: the newest, whose commit the run then keeps.
    cfg.OPEN_WORLD.DETECTOR_REVISION = ""
    # The detector's score at which a box is as likely to hold a noun as to hold nothing.
    cfg.OPEN_WORLD.MIN_SCORE = 0.05
    # A further box of a noun is as likely as not where its odds are this share of the best box's.
    cfg.OPEN_WORLD.SHARE_OF_BEST = 0.3
    # A word holds if its odds against its n rivals together are above n to the power of minus this.
    cfg.OPEN_WORLD.LEEWAY = 0.4
    # How much of what the context alone suggests is subtracted by the scorer `context_shortcut`.
    cfg.OPEN_WORLD.SHORTCUT_STRENGTH = 0.25
    # In training, the weight of the offsets' mean squared length, in logits, in the loss.
    cfg.OPEN_WORLD.OFFSET_PENALTY = 0.003


@hookimpl
def register_components(registries: Registries) -> None:
    registries.models.register("open_world", "vsa_open_world.model:OpenWorld")
    registries.detectors.register("owlvit", "vsa_open_world.detectors:OwlVit")
    registries.encoders.register("siglip", "vsa_open_world.encoder:Siglip")
    registries.scorers.register("similarity", "vsa_open_world.scorers:Similarity")
    registries.scorers.register("context_shortcut", "vsa_open_world.scorers:ContextShortcut")
    registries.scorers.register("family", "vsa_open_world.scorers:Family")
    registries.parsers.register("open_grammar", "vsa_open_world.english.questions:OpenGrammar")
    registries.operations.register("member", "vsa_open_world.geometry:member")
    registries.evaluators.register("open_questions", "vsa_open_world.questions:OpenEvaluator")
