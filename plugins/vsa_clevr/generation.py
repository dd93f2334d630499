"""Writes a rendered split: images, scenes and questions in the official format."""

import json
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import numba
import numpy as np
from PIL import Image

from vsa.progress import track
from vsa_clevr.layout import SplitFiles
from vsa_clevr.questions import generate_questions
from vsa_clevr.recipe import Recipe
from vsa_clevr.rendering import sample_lamps, shifted_palette
from vsa_clevr.sampling import CONDITIONS, sample_scene
from vsa_clevr.splits import RENDERED, Rendered

Record = dict[str, Any]

# Run-length coding is as quick as zlib's first level on these images, and smaller.
PNG_OPTIONS: dict[str, Any] = {"compress_level": 1, "compress_type": zlib.Z_RLE}


def write_split(recipe: Recipe, files: SplitFiles, workers: int | None = None) -> None:
    """Writes the same bytes for any number of `workers` (by default, Numba's thread count)."""
    info = {"split": files.split, "rendered_by_vsa": asdict(recipe)}
    files.images.mkdir(parents=True)
    question_indices = count()
    pool = ThreadPoolExecutor(workers or numba.config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]
    try:
        with (
            _json_list(files.scenes, "scenes", info) as add_scene,
            _json_list(files.questions, "questions", info) as add_question,
        ):
            made = pool.map(partial(_make_scene, recipe, files), range(recipe.scenes))
            for scene, questions in track(made, f"Rendering {recipe.name}", recipe.scenes):
                add_scene(scene)
                for question in questions:
                    add_question({"question_index": next(question_indices), **question})
    finally:
        pool.shutdown(cancel_futures=True)


def _make_scene(recipe: Recipe, files: SplitFiles, index: int) -> tuple[Record, list[Record]]:
    """Saves one image, and returns its scene and questions."""
    split = RENDERED[recipe.name]
    stream = zlib.crc32((split.scenes_of or recipe.name).encode())
    rng = np.random.default_rng([recipe.seed, stream, index])
    fewest, most = _object_counts(split, index)
    scene, stage = sample_scene(
        rng,
        int(rng.integers(fewest, most + 1)),
        CONDITIONS[split.condition],
        (recipe.image_width, recipe.image_width * 2 // 3),
        shifted_palette(split.color_shift),
    )
    name = files.image_name(index)
    Image.fromarray(stage.render(sample_lamps(rng))).save(files.images / name, **PNG_OPTIONS)
    without = ("color",) if split.color_shift else ()
    questions = generate_questions(scene, recipe.questions_per_scene, rng, without=without)
    shared = {"split": files.split, "image_index": index, "image_filename": name}
    return shared | scene, [shared | question for question in questions]


def _object_counts(split: Rendered, index: int) -> tuple[int, int]:
    if split.crowded:
        return 9, 10
    # Lesson 1 needs small scenes, so a training split has more of them than CLEVR does.
    return ((3, 5), (6, 10))[index % 2] if split.role == "train" else (3, 10)


@contextmanager
def _json_list(path: Path, key: str, info: Record) -> Iterator[Callable[[Record], None]]:
    """Streams `{"info": info, key: [...]}` to a file, one record a line."""
    path.parent.mkdir(exist_ok=True)
    with path.open("w", encoding="utf-8") as stream:
        stream.write(f'{{"info":{json.dumps(info)},"{key}":[')
        separator = "\n"

        def add(record: Record) -> None:
            nonlocal separator
            stream.write(separator + json.dumps(record, separators=(",", ":")))
            separator = ",\n"

        yield add
        stream.write("\n]}\n")
