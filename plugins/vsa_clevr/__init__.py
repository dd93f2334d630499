"""CLEVR: readers for its releases, and a generator of look-alike scenes and questions."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from vsa.plugins import hookimpl
from vsa_clevr import command
from vsa_clevr.splits import JITTERED, OFFICIAL, RENDERED

if TYPE_CHECKING:
    from vsa.config import CfgNode
    from vsa.plugins import Registries


@hookimpl
def register_config(cfg: CfgNode) -> None:
    node = type(cfg)
    cfg.CLEVR = node()
    # The folder of a CLEVR or CoGenT release, or of a copy in NS-CL's layout.
    cfg.CLEVR.ROOT = ""

    cfg.CLEVR.RENDERED = node()
    # Seeds the generated datasets, whatever `SEED` is.
    cfg.CLEVR.RENDERED.SEED = 0
    # The width of an image in pixels. Its height is two thirds of that.
    cfg.CLEVR.RENDERED.IMAGE_WIDTH = 480
    # Scenes in a training split. Half have 3 to 5 objects, and half 6 to 10.
    cfg.CLEVR.RENDERED.TRAIN_SCENES = 2400
    # Questions about each training scene.
    cfg.CLEVR.RENDERED.TRAIN_QUESTIONS = 20
    # Scenes in a `dev` split.
    cfg.CLEVR.RENDERED.DEV_SCENES = 300
    # Scenes in a `val` split, and in `rendered_perturb`.
    cfg.CLEVR.RENDERED.TEST_SCENES = 400
    # Questions about each scene of every split but the training ones.
    cfg.CLEVR.RENDERED.TEST_QUESTIONS = 10


@hookimpl
def register_components(registries: Registries) -> None:
    for name in OFFICIAL:
        registries.datasets.register(name, "vsa_clevr.dataset:load_official")
    for name in RENDERED:
        registries.datasets.register(name, "vsa_clevr.dataset:load_rendered")
    for name in JITTERED:
        registries.datasets.register(name, "vsa_clevr.dataset:load_jittered")


@hookimpl
def register_commands(commands: Any) -> None:
    command.add_parser(commands)
