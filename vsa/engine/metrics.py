"""Scalars over time, in metrics.json and for TensorBoard."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from vsa.distributed import is_main_process
from vsa.files import atomic_write, writing


class MetricsLog:
    """Lines of JSON, as Detectron2 writes them: `iteration` counts from 0."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "metrics.json"
        self._board: Any = None

    def open(self, steps_done: int) -> None:
        """Drops what a killed run logged after its last checkpoint, which will be logged again."""
        if not is_main_process():
            return
        from torch.utils.tensorboard import SummaryWriter  # slow to import

        lines = self.path.read_bytes().splitlines() if self.path.exists() else []
        with atomic_write(self.path) as stream:
            for line in lines:
                with suppress(ValueError):  # a line that the kill cut short
                    if json.loads(line)["iteration"] < steps_done:
                        stream.write(line + b"\n")
        self._board = SummaryWriter(str(self.path.parent), purge_step=steps_done)

    def write(self, steps_done: int, stage: str, scalars: dict[str, float]) -> None:
        if not is_main_process():
            return
        line = json.dumps({"iteration": steps_done - 1, "stage": stage, **scalars})
        with writing(self.path), self.path.open("a") as stream:
            stream.write(line + "\n")
        for name, value in scalars.items():
            self._board.add_scalar(name, value, steps_done - 1)

    def close(self) -> None:
        if self._board is not None:
            self._board.close()
