"""The groups of the training data: the combinations of concepts that its answers state."""

import numpy as np
import torch
from torch import Tensor

from vsa.concepts import Examples
from vsa.errors import UserError
from vsa.limits import check_limit

MAX_GROUPS = 4096  # a checkpoint keeps this many numbers for groups, whatever the data


class Groups:
    """Rows that lack a label form groups of their own, in which that concept is -1."""

    def __init__(self, examples: Examples, method: str) -> None:
        if not examples.are_stated:
            raise UserError(
                f"{method} needs each object's labels, as a label table gives them. For questions "
                "about scenes, use the scorer additive, as labels/robust.yaml does."
            )
        stated = examples.stated[examples.images]
        concepts, members, counts = np.unique(
            stated, axis=0, return_inverse=True, return_counts=True
        )
        check_limit(f"For {method}, the data", len(counts), "groups", MAX_GROUPS)
        device = examples.learner.device
        self.concepts = torch.from_numpy(concepts).to(device)  # (G, K)
        self.counts = torch.from_numpy(counts).to(device)  # (G,)
        self.of_samples = members.ravel()  # (samples,)
        self._of_images = np.zeros(len(examples.stated), np.int64)
        self._of_images[examples.images] = self.of_samples

    def __len__(self) -> int:
        return len(self.counts)

    def of(self, images: np.ndarray) -> Tensor:
        """(B,) the group of each of `QuestionBatch.images`."""
        return torch.from_numpy(self._of_images[images]).to(self.counts.device, non_blocking=True)
