"""The encoder `pretrained`: each object's crop through a backbone, standardised."""

from typing import Any, Self

import torch
from torch import Tensor, nn

from vsa.concepts import ConceptSpace, Encoder, Examples
from vsa.config import CfgNode, require
from vsa.features import Backbone, Extractor
from vsa.modeling import pick_device
from vsa.structures import Features, ObjectBatch
from vsa_pretrained.preparers import CachedFeatures, Crops

PAIR_DIM = 32
MEASURED_IMAGES = {False: 2048, True: 256}  # by whether each takes a pass through the backbone


class PretrainedEncoder(Encoder):
    """An object's features say nothing of where its box is, which is so often a shortcut."""

    reads_pixels = False
    defining_keys = ("PRETRAINED.SIZE", "PRETRAINED.DEPTHS", "PRETRAINED.FINE_TUNE")
    pair_dim = PAIR_DIM

    mean: Tensor  # (object_dim,) of the training objects
    scale: Tensor  # (object_dim,) one over their standard deviation; 0 until measured

    def __init__(self, backbone: Backbone, device: torch.device, rate_factor: float | None) -> None:
        """With a `rate_factor`, the backbone is fine-tuned."""
        super().__init__()
        self.depth_dims, self.object_dim = backbone.dims, sum(backbone.dims)
        self.backbone, self.network = backbone, None
        self.pin: dict[str, Any] = {}  # of a checkpoint
        if rate_factor is None:
            self.preparer = CachedFeatures(Extractor(backbone, device))
        else:
            self.preparer, self.network = Crops(backbone.size), backbone.load()
            self.network.rate_factor = rate_factor  # type: ignore[assignment]
        self.offsets = nn.Sequential(nn.Linear(4, PAIR_DIM), nn.Tanh())
        self.register_buffer("mean", torch.zeros(self.object_dim))
        self.register_buffer("scale", torch.zeros(self.object_dim))

    @classmethod
    def check_config(cls, cfg: CfgNode) -> None:
        Backbone.from_config(cfg)
        require(cfg.PRETRAINED.RATE_FACTOR >= 0, "PRETRAINED.RATE_FACTOR", "at least 0")

    @classmethod
    def from_config(cls, cfg: CfgNode) -> Self:
        keys = cfg.PRETRAINED
        rate_factor = keys.RATE_FACTOR if keys.FINE_TUNE else None
        return cls(Backbone.from_config(cfg), pick_device(cfg), rate_factor)

    def get_extra_state(self) -> dict[str, Any]:
        return self.pin or self.backbone.pin()

    def set_extra_state(self, state: dict[str, Any] | list[float]) -> None:
        """A frozen backbone is not in the checkpoint, so the very same is found again."""
        released = {"name": "", "commit": "", "as_released": True, "signature": state}
        self.pin = state if isinstance(state, dict) else released
        if isinstance(self.preparer, CachedFeatures):
            extractor = self.preparer.extractor
            extractor.backbone = self.backbone = self.backbone.pinned(self.pin)
        else:
            self.network.as_released = self.pin["as_released"]  # type: ignore[union-attr]

    @torch.no_grad()
    def prepare(self, examples: Examples, space: ConceptSpace) -> None:
        if not self.scale.any():  # trained weights go with the statistics that they had
            batches = examples.objects(MEASURED_IMAGES[self.network is not None])
            features = torch.cat([*map(self.eval()._features, batches)])
            deviation = features.std(0, correction=0)
            self.mean = features.mean(0)
            self.scale = 1 / (deviation + 1e-3 * deviation.mean() + 1e-12)

    def forward(self, objects: ObjectBatch) -> Features:
        features = (self._features(objects) - self.mean) * self.scale
        boxes = objects.pad(objects.boxes)
        # A relation is a matter of order, not of distance, so the differences saturate early.
        pairs = self.offsets(30 * (boxes[:, None] - boxes[:, :, None]))
        return Features(objects.pad(features), pairs)

    def _features(self, objects: ObjectBatch) -> Tensor:
        """(M, object_dim)."""
        if self.network is None:
            return objects.inputs.float()
        if not len(objects.inputs):
            return self.mean.expand(0, -1)
        return torch.cat(self.network(objects.inputs), dim=1)
