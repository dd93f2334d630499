"""Compares the heads of `frozen_roi` where the choice cannot favour condition B.

python tools/choose_frozen_head.py OUTPUT [KEY VALUE ...]

Each head trains on condition C. The figure is the share of objects whose colour and shape are both
right, over those unseen combinations of condition D that B does not have.
"""

import sys
from pathlib import Path
from statistics import mean
from typing import Any

from torch import nn

import vsa
from vsa import engine
from vsa.plugins import Registries, hookimpl
from vsa_nscl.encoders.frozen_roi import GRID, REDUCED_CHANNELS, FrozenRoi

NOT_IN_B = ("brown cube", "yellow cube", "red cylinder", "green cylinder")
HEADS = {
    "rectified": ["MODEL.ENCODER", "rectified"],
    "linear": [],
    "centered": ["NSCL.FROZEN_ROI.CENTERED", "true"],
}


class Rectified(FrozenRoi):
    """With batch normalisation and a ReLU after the 1x1 convolution."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        normalize = (
            nn.Flatten(0, 1),
            nn.BatchNorm1d(REDUCED_CHANNELS),
            nn.Unflatten(0, (-1, GRID**2)),
        )
        self.reduce: Any = nn.Sequential(self.reduce, *normalize, nn.ReLU())


@hookimpl
def register_components(registries: Registries) -> None:
    registries.encoders.register("rectified", Rectified)


def main(output: str, *overrides: str) -> None:
    for head, keys in HEADS.items():
        settings = {
            "PLUGINS": str(Path(__file__).resolve()),
            "OUTPUT_DIR": f"{output}/{head}",
            "MODEL.SCORERS": "nscl",
            "DATASETS.TRAIN": "rendered_trainC",
            "DATASETS.VAL": "[]",
            "DATASETS.TEST": "rendered_valD",
            "TEST.EVAL_PERIOD": "0",
        }
        words = [*keys, *(word for pair in settings.items() for word in pair)]
        results = engine.train(vsa.get_cfg("cogent/frozen.yaml", [*words, *overrides]), resume=True)
        found = results["datasets"]["rendered_valD"]["audit"]["by_combination"]["color/shape"]
        print(f"{head}: {mean(found[name] for name in NOT_IN_B):.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
