"""Builds the Detectron2 config that the `DETECTRON2` keys describe."""

import logging
from pathlib import Path
from typing import Any

import detectron2
from detectron2.config import CfgNode as Detectron2Config
from detectron2.config import get_cfg
from detectron2.utils.file_io import PathManager
from yaml.constructor import ConstructorError

from vsa import UserError
from vsa.config import CfgNode
from vsa.errors import suggest
from vsa.files import local_path
from vsa_detectron2.backbone import add_backbone_keys
from vsa_detectron2.portable import SMALL_MODEL

logger = logging.getLogger(__name__)

UNUSED = ("SOLVER", "DATASETS", "DATALOADER")  # vsa has its own
MODEL_ZOO = Path(detectron2.__file__).parent / "model_zoo" / "configs"

PathManager.set_logging(False)  # iopath 0.1.9 would print a traceback


def read_settings(keys: CfgNode) -> Detectron2Config:
    """Detectron2's defaults, then `CONFIG_FILE`, `OPTIONS` and `WEIGHTS`."""
    settings = get_cfg()
    add_backbone_keys(settings)
    _merge_file(settings, _find(keys.CONFIG_FILE) if keys.CONFIG_FILE else SMALL_MODEL)
    for option in keys.OPTIONS:
        try:
            settings.merge_from_list(option.split(maxsplit=1))
        except (AssertionError, AttributeError, KeyError, ValueError) as error:
            raise UserError(
                f"DETECTRON2.OPTIONS has {option!r}, which is not a Detectron2 key followed by a "
                f"value of its type: {error}"
            ) from error
    settings.MODEL.WEIGHTS = keys.WEIGHTS or settings.MODEL.WEIGHTS
    settings.MODEL.DEVICE = "cpu"  # the caller moves it
    _check_finds_boxes(settings.MODEL)
    settings.MODEL.MASK_ON = settings.MODEL.KEYPOINT_ON = False  # only boxes are used
    return settings


def _check_finds_boxes(model: Detectron2Config) -> None:
    if model.META_ARCHITECTURE == "PanopticFPN":  # Mask R-CNN, with one more head that we drop
        model.META_ARCHITECTURE = "GeneralizedRCNN"
    if model.META_ARCHITECTURE in ("ProposalNetwork", "SemanticSegmentor") or model.LOAD_PROPOSALS:
        kind = (
            "Fast R-CNN needs proposals from files"
            if model.LOAD_PROPOSALS
            else f"a {model.META_ARCHITECTURE} gives no detections"
        )
        raise UserError(
            f"DETECTRON2.CONFIG_FILE cannot be used: {kind}. Use Faster R-CNN or RetinaNet."
        )


def _find(name: str) -> Path:
    for path in (local_path(name), MODEL_ZOO / name):
        if path.is_file():
            return path
    zoo = (path.relative_to(MODEL_ZOO).as_posix() for path in MODEL_ZOO.glob("COCO-Det*/*.yaml"))
    raise UserError(f"DETECTRON2.CONFIG_FILE {name} does not exist. {suggest(name, zoo)}")


def _merge_file(settings: Detectron2Config, path: Path) -> None:
    try:
        # By default it runs eval tags.
        content = Detectron2Config.load_yaml_with_base(str(path), allow_unsafe=False)
        lenient = content.keys() if _is_dump(content, settings) else content.keys() & set(UNUSED)
        _add_newer_keys({key: content[key] for key in lenient}, settings)
        settings.merge_from_file(str(path), allow_unsafe=False)
    except ConstructorError as error:
        raise UserError(
            "DETECTRON2.CONFIG_FILE has a YAML tag, which could run code. Write out its value"
            f"{error.problem_mark}."
        ) from error
    except Exception as error:  # yacs raises a different type for each kind of mistake
        raise UserError(f"DETECTRON2.CONFIG_FILE {path} is not a valid config: {error}") from error


def _is_dump(content: dict[str, Any], settings: Detectron2Config) -> bool:
    """Detectron2 wrote it, and not a person, so an unknown key is a newer one and no slip."""
    return content.keys() >= settings.keys()


def _add_newer_keys(content: dict[str, Any], node: Detectron2Config, prefix: str = "") -> None:
    for key, value in content.items():
        if key not in node:
            node[key] = Detectron2Config(value) if isinstance(value, dict) else value
            if prefix.startswith(("MODEL.", "INPUT.")):
                logger.info("This Detectron2 ignores %s%s of DETECTRON2.CONFIG_FILE.", prefix, key)
        elif isinstance(value, dict) and isinstance(node[key], dict):
            _add_newer_keys(value, node[key], f"{prefix}{key}.")
