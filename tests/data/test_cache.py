import pickle
import threading
import time

import numpy as np
import pytest

from vsa.data import cache_root, cached_folder, cached_rows, digest


def test_a_killed_build_is_never_used():
    left_behind = cache_root() / f"killed-{digest(1)}.partial"
    left_behind.mkdir(parents=True)
    (left_behind / "half").touch()

    def interrupted(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached_folder("killed", 1, interrupted)
    folder = cached_folder("killed", 1, lambda to: (to / "whole").touch())
    assert [path.name for path in folder.iterdir()] == ["whole"]


def test_of_several_builders_one_builds_and_all_see_it_whole():
    builds, seen = [], []

    def build(folder):
        builds.append(folder)
        time.sleep(0.1)
        (folder / "file").write_text("whole")

    def use():
        seen.append((cached_folder("shared", 1, build) / "file").read_text())

    threads = [threading.Thread(target=use) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (len(builds), seen) == (1, ["whole"] * 3)


def test_ragged_rows_are_mapped_again_by_a_worker_and_not_copied():
    items = [np.full((length, 500), length) for length in (2, 0, 3)]
    pickled = pickle.dumps(cached_rows("ragged", 1, lambda: items))
    assert len(pickled) < 1000
    rows, offsets = pickle.loads(pickled).take(np.array([2, 1, 0]))
    assert (rows[:, 0].tolist(), offsets.tolist()) == ([3, 3, 3, 2, 2], [0, 3, 3, 5])


def test_a_folder_without_its_record_of_sizes_is_built_again():
    folder = cached_folder("unrecorded", 1, lambda to: (to / "file").write_text("whole"))
    (folder / "file").write_text("wh")
    folder.with_name(f"{folder.name}.sizes").unlink()
    cached_folder("unrecorded", 1, lambda to: (to / "file").write_text("whole"))
    assert (folder / "file").read_text() == "whole"
