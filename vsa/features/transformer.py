"""`vsa.ImageFeatures`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from vsa.config import get_cfg
from vsa.config.defaults import BACKBONE, DEPTHS, SIZE
from vsa.features.backbone import Backbone
from vsa.features.crops import Changes, Crop, Extractor
from vsa.features.pictures import AnyImage, as_batch, whole_images
from vsa.files import local_path
from vsa.labels.facts import bits_of_set
from vsa.modeling import build_interventions, pick_device


class ImageFeatures(TransformerMixin, BaseEstimator):
    """A scikit-learn transformer from images to the features of a pretrained backbone.

    An image is a path, a PIL image, an (H, W, 3) uint8 RGB array or the bytes of a file. Features
    are cached by the image's content, in the cache that training uses.

    Parameters
    ----------
    backbone : str or path
        A name on the Hugging Face hub, a timm name, or a folder.
    size : int
        Each image is stretched to a square with this side, in pixels.
    depths : sequence of float
        Where features are taken, as shares of the backbone's layers.
    revision : str
        A commit, tag or branch on the hub. By default, `fit` pins the newest commit.
    device : str
        `auto`, or a PyTorch device.

    Attributes
    ----------
    pin_ : dict
        The backbone's `commit`, and a `signature` by which other weights are refused.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.pipeline import make_pipeline
    >>> from vsa.estimators import Robust
    >>> dark, pale = np.zeros((2, 32, 32, 3), np.uint8) + np.uint8([20, 230]).reshape(2, 1, 1, 1)
    >>> model = make_pipeline(ImageFeatures("timm/resnet18.a1_in1k", size=32), Robust())
    >>> model.fit([dark, pale], ["dark", "pale"]).predict([pale - 10]).tolist()
    ['pale']
    """

    def __init__(
        self,
        backbone: Any = BACKBONE,
        size: int = SIZE,
        depths: Sequence[float] = DEPTHS,
        revision: str = "",
        device: str = "auto",
    ) -> None:
        self.backbone, self.size, self.depths = backbone, size, depths
        self.revision, self.device = revision, device

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Pins the backbone. Of the images, it learns only the scale of 16-bit files."""
        self.pin_, self.bits_ = self._backbone().pin(), _bits(() if X is None else X)
        return self

    def fit_transform(self, X: Iterable[AnyImage], y: Any = None) -> np.ndarray:
        batch = as_batch(X)  # which may be a generator, such as `Path.glob` gives
        return self.fit(batch).transform(batch)

    def transform(self, X: Iterable[AnyImage]) -> np.ndarray:
        """(images, features) float32."""
        return self._extractor().extract(self._crops(X)).astype(np.float32)

    def changes(
        self, X: Iterable[AnyImage], interventions: Sequence[str] | None = None
    ) -> Mapping[str, np.ndarray]:
        """How interventions move the features of some of the images, for an estimator's `fit`.

        By default they are those of `ROBUST.INTERVENTIONS`.
        """
        cfg = get_cfg()
        chosen = cfg.ROBUST.INTERVENTIONS if interventions is None else interventions
        built, objects = build_interventions(cfg, chosen), cfg.ROBUST.INTERVENED_OBJECTS
        return dict(Changes(self._extractor(), self._crops(X), built, objects))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        dims = self._extractor().backbone.dims
        return np.array([f"depth{d}_{i}" for d, n in enumerate(dims) for i in range(n)], object)

    def _crops(self, X: Iterable[AnyImage]) -> list[Crop]:
        batch = as_batch(X)
        return whole_images(batch, self.bits_ if hasattr(self, "bits_") else _bits(batch))

    def _backbone(self) -> Backbone:
        return Backbone(str(self.backbone), self.size, tuple(self.depths), self.revision)

    def _extractor(self) -> Extractor:
        backbone = self._backbone().pinned(self.pin_) if hasattr(self, "pin_") else self._backbone()
        return Extractor(backbone, pick_device(get_cfg(None, ["MODEL.DEVICE", self.device])))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        inputs = replace(tags.input_tags, two_d_array=False, one_d_array=True, string=True)
        return replace(tags, input_tags=inputs, requires_fit=False)


def _bits(images: Iterable[AnyImage]) -> int:
    return bits_of_set([local_path(x) for x in as_batch(images) if isinstance(x, str | PathLike)])
