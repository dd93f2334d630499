import gzip
import io
import struct
from itertools import combinations
from urllib.error import HTTPError

import numpy as np
import pytest

from vsa import UserError
from vsa_correctness.data.catalog import SPLITS
from vsa_correctness.data.mnist import digit_source

IMAGES = np.random.default_rng(0).integers(256, size=(120, 28, 28), dtype=np.uint8)
LABELS = np.arange(120, dtype=np.uint8) % 10


def idx(array):
    return struct.pack(f">{1 + array.ndim}I", 0x800 + array.ndim, *array.shape) + array.tobytes()


def write_mnist(folder, layout, pack=bytes):
    for part in ("train", "t10k"):
        for kind, array in (("images", IMAGES), ("labels", LABELS)):
            path = folder / layout.format(f"{part}-{kind}", f"idx{array.ndim}-ubyte")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(pack(idx(array)))


@pytest.fixture
def source(configure):
    return lambda root: digit_source(configure("recognition", "MNIST.ROOT", str(root)))


LAYOUTS = {
    "as published": ("{0}-{1}.gz", gzip.compress),
    "unpacked": ("{0}-{1}", bytes),
    "unpacked to the stored name": ("{0}.{1}", bytes),
    "unpacked by a browser": ("{0}-{1}.gz", bytes),
    "a folder each": ("{0}-{1}/{0}-{1}", bytes),
    "a folder each, stored name": ("{0}-{1}/{0}.{1}", bytes),
    "torchvision's root": ("MNIST/raw/{0}-{1}", bytes),
    "torchvision's MNIST": ("raw/{0}-{1}", bytes),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_idx_layouts_give_the_same_digits(tmp_path, source, layout):
    write_mnist(tmp_path / "my é digits", *LAYOUTS[layout])
    digits = source(tmp_path / "my é digits")
    for split, rows in [("train", slice(110)), ("val", slice(110, 120)), ("test", slice(120))]:
        images, labels = digits.load(split)
        np.testing.assert_array_equal(images, IMAGES[rows])
        np.testing.assert_array_equal(labels, LABELS[rows])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t10k-images-idx3-ubyte.gz", gzip.compress(idx(IMAGES), mtime=0)[:-99], "damaged"),
        ("t10k-images-idx3-ubyte.gz", b"<html>Forbidden</html>", "damaged"),
        ("t10k-images-idx3-ubyte", idx(IMAGES)[:-1], "94,079 bytes of data, not 94,080"),
        ("t10k-images-idx3-ubyte", b"", "damaged"),
        ("t10k-images-idx3-ubyte", idx(LABELS), "header"),
        ("t10k-labels-idx1-ubyte", idx(LABELS[:100]), "120 images but"),
        ("t10k-labels-idx1-ubyte", idx(LABELS + 1), "digits 0 to 9"),
    ],
    ids=["cut gzip", "html", "cut", "empty", "swapped", "too few labels", "other labels"],
)
def test_a_damaged_file_is_named(tmp_path, source, name, content, message):
    write_mnist(tmp_path, *LAYOUTS["as published"])
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=message) as error:
        source(tmp_path).load("test")
    assert name in str(error.value)


def test_a_folder_without_mnist_names_the_key(tmp_path, source):
    write_mnist(tmp_path, "FashionMNIST/raw/{0}-{1}")
    with pytest.raises(UserError, match=r"train-images-idx3-ubyte.*MNIST\.ROOT"):
        source(tmp_path)


def test_no_embedded_digit_is_in_two_splits(source):
    splits = [{image.tobytes() for image in source("").load(split)[0]} for split in SPLITS]
    assert [len(split) for split in splits] == [3500, 500, 1000]
    assert all(first.isdisjoint(second) for first, second in combinations(splits, 2))


def test_official_mnist(test_data, source):
    digits = source(test_data / "mnist")
    assert len(digits.load("train")[1]) == 55_000
    assert digits.load("test")[1][:5].tolist() == [7, 2, 1, 0, 4]


@pytest.fixture
def download(configure, monkeypatch, tmp_path):
    monkeypatch.setenv("VSA_CACHE", str(tmp_path))
    return lambda: digit_source(configure("recognition", "MNIST.DOWNLOAD", True))


@pytest.mark.parametrize(
    "body", [None, b"<html>Log in</html>", gzip.compress(idx(IMAGES), mtime=0)[:99]]
)
def test_a_failed_download_names_the_local_key_and_caches_nothing(
    download, monkeypatch, tmp_path, body
):
    def answer(request, *_, **__):
        if body is None:
            raise HTTPError(request.full_url, 403, "Forbidden", {}, None)
        response = io.BytesIO(body)
        response.url, response.length = request.full_url, len(body)
        return response

    monkeypatch.setattr("urllib.request.urlopen", answer)
    with pytest.raises(UserError, match=r"Cannot download MNIST.*MNIST\.ROOT"):
        download()
    assert not [path for path in tmp_path.iterdir() if path.is_dir()]


def test_a_download_happens_once(download, monkeypatch):
    folders = []

    def fetch(folder, download):
        folders.append(folder)
        write_mnist(folder, *LAYOUTS["torchvision's root"])

    monkeypatch.setattr("torchvision.datasets.MNIST", fetch)
    assert download() == download()
    assert len(folders) == 1
    np.testing.assert_array_equal(download().load("test")[0], IMAGES)
