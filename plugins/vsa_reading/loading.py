"""The reader that a command uses: the shipped one, or that of a run."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from vsa import UserError
from vsa.config import CfgNode
from vsa.modeling import load_model
from vsa_reading.lines import Line
from vsa_reading.reader import read_lines
from vsa_reading.spotting.model import SymbolReader
from vsa_reading.spotting.sheet import spot_sheet
from vsa_reading.stored.model import LineReader

SHIPPED = Path(__file__).with_name("assets") / "symbols.pth"

Reader = Callable[[np.ndarray], list[Line]]  # of an (H, W, 3) uint8 picture


def load_reader(run: str | Path | None, host: CfgNode) -> Reader:
    """`host` gives the device, and the plugins that the run's model needs."""
    model = load_model(run or SHIPPED, host)
    if isinstance(model, SymbolReader):
        return partial(read_lines, partial(spot_sheet, model.freeze()))
    # These are slow to import.
    from vsa_reading.stored.cells.reader import read_cells, reads_cells
    from vsa_reading.stored.spotter import spot_rows

    if isinstance(model, LineReader):
        return partial(read_lines, partial(spot_rows, model.network))
    if not reads_cells(model):
        raise UserError(f"{run} was not trained on equations. Leave out --run for our own reader.")
    return partial(read_cells, model, load_reader(None, host))
