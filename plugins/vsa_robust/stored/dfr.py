"""Deep feature reweighting, of the encoder's last depth."""

from dataclasses import replace
from typing import Self

import numpy as np

from vsa.concepts import ConceptSpace, Examples
from vsa.config import CfgNode, require
from vsa.estimators import DFR
from vsa_robust.readout import ReadoutScorer


class DfrScorer(ReadoutScorer):
    def __init__(self, space: ConceptSpace, estimator: DFR) -> None:
        super().__init__(space)
        self.estimator = estimator

    @classmethod
    def check_config(cls, cfg: CfgNode) -> None:
        require(bool(cfg.DATASETS.VAL), "DATASETS.VAL", "set, since DFR trains on it")
        for key in ("DFR_FITS", "DFR_C"):
            require(cfg.BASELINES[key] > 0, f"BASELINES.{key}", "above 0")

    @classmethod
    def from_config(cls, cfg: CfgNode, space: ConceptSpace) -> Self:
        return cls(space, DFR([cfg.BASELINES.DFR_C], cfg.BASELINES.DFR_FITS, cfg.SEED % 2**32))

    def conclude(self, examples: Examples, space: ConceptSpace) -> None:
        validation, last = examples.validation(), examples.depth_dims[-1]
        assert validation is not None
        found = validation.survey(with_features=True)
        fit = self.estimator.fit(found.features[:, -last:].numpy(), found.concepts.numpy())
        weight = np.pad(fit.readout_.weight, ((len(self.weight) - last, 0), (0, 0)))
        self.store(np.concatenate(fit.classes_).tolist(), replace(fit.readout_, weight=weight))
