"""Scores the reader's networks on generated exercises."""

from typing import Any

import numpy as np

from vsa.evaluation import Evaluator, percent
from vsa_reading.spotting.dataset import ExerciseBatch
from vsa_reading.spotting.spots import Spot
from vsa_reading.symbols import BAR, ROOT, SYMBOLS

WITHIN = 5  # pixels between a symbol's place and where it is found


class SymbolEvaluator(Evaluator):
    """The share of symbols that are found in their place and named rightly."""

    def process(self, batch: ExerciseBatch, outputs: list[Spot]) -> list[dict[str, str]]:
        places = np.reshape([spot.anchor for spot in outputs], (-1, 2))
        records = []
        for index, box in zip(batch.names.tolist(), batch.boxes.cpu().numpy(), strict=True):
            name = SYMBOLS[index]
            place = box[[2, 1]] if name in (BAR, ROOT) else (box[:2] + box[2:]) / 2
            distances = np.linalg.norm(places - place, axis=1)
            is_found = distances.min(initial=np.inf) < WITHIN
            records.append(
                {"written": name, "read": outputs[distances.argmin()].name if is_found else ""}
            )
        return records

    def summarize(self, records: list[dict[str, str]]) -> dict[str, Any]:
        right = [record["read"] == record["written"] for record in records]
        return {"accuracy": percent(right), "symbols": len(records)}
