from pathlib import Path

import pytest

import vsa

TINY_MODEL = (
    "MODEL.SMALL_BACKBONE.WIDTHS [8, 16, 16]",
    "MODEL.SMALL_BACKBONE.KERNELS [3, 3, 3]",
    "MODEL.SMALL_BACKBONE.STRIDES [2, 2, 2]",
    "MODEL.SMALL_BACKBONE.DEPTHS [1, 1, 1]",
    "MODEL.SMALL_BACKBONE.OUT_STRIDE 4",
    "MODEL.ANCHOR_GENERATOR.SIZES [[12]]",
)


@pytest.fixture(scope="session")
def blobs_cfg():
    """Makes the config of a tiny detector's run; `options` are Detectron2's."""

    def make(folder, *overrides, options=()):
        settings = {
            "PLUGINS": [str(Path(__file__).with_name("blobs_plugin.py"))],
            "OUTPUT_DIR": folder,
            "MODEL.META_ARCHITECTURE": "detector",
            "MODEL.DETECTOR": "detectron2",
            "MODEL.DEVICE": "cpu",
            "DETECTRON2.OPTIONS": [*TINY_MODEL, *options],
            "DATASETS.TRAIN": "blobs",
            "SOLVER.IMS_PER_BATCH": 4,
            "SOLVER.BASE_LR": 0.02,
        }
        return vsa.get_cfg(
            None, [*(part for pair in settings.items() for part in pair), *overrides]
        )

    return make
