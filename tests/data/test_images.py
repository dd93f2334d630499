"""Images as people save them."""

import numpy as np
import pytest
from PIL import ExifTags, Image, PngImagePlugin

from vsa import UserError
from vsa.data import check_images, read_image

# Four flat blocks, which JPEG keeps well, in a picture that differs from each of its turns.
BLOCKS = np.uint8([[[200, 30, 30], [30, 160, 30]], [[30, 30, 200], [240, 240, 240]]])
PIXELS = BLOCKS.repeat(16, axis=0).repeat(32, axis=1)
GREY = PIXELS[..., 0]


def assert_reads_as(path, expected):
    assert check_images([path]) == [expected.shape[1::-1]]
    with Image.open(path) as opened:
        for pixels in (read_image(path), read_image(opened)):
            np.testing.assert_allclose(pixels, expected.astype(int), atol=3)


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif", "a.webp"])
def test_a_turned_image_is_read_upright(tmp_path, name):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    lossless = {"subsampling": 0, "quality": 100} if name == "a.jpg" else {"lossless": True}
    Image.fromarray(np.rot90(PIXELS)).save(tmp_path / name, exif=exif, **lossless)
    assert_reads_as(tmp_path / name, PIXELS)


def test_a_png_that_has_its_orientation_in_xmp(tmp_path):
    text = PngImagePlugin.PngInfo()
    text.add_itxt("XML:com.adobe.xmp", "<tiff:Orientation>6</tiff:Orientation>")
    Image.fromarray(np.rot90(PIXELS)).save(tmp_path / "a.png", pnginfo=text)
    assert_reads_as(tmp_path / "a.png", PIXELS)


@pytest.mark.parametrize("name", ["a.jpg", "a.tif"])
def test_cmyk(tmp_path, name):
    quality = {"quality": 100} if name == "a.jpg" else {}
    Image.fromarray(PIXELS).convert("CMYK").save(tmp_path / name, **quality)
    assert_reads_as(tmp_path / name, PIXELS)


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.pgm"])
def test_16_bit_grey_keeps_its_tones(tmp_path, name):
    kind = np.int32 if name == "a.pgm" else np.uint16  # the one that every Pillow writes in 16 bits
    Image.fromarray(GREY.astype(kind) * 257).save(tmp_path / name)
    assert_reads_as(tmp_path / name, np.dstack([GREY] * 3))


def test_transparent_parts_are_white(tmp_path):
    opaque = GREY > 100
    Image.fromarray(np.dstack([PIXELS, np.uint8(255) * opaque])).save(tmp_path / "a.png")
    assert_reads_as(tmp_path / "a.png", np.where(opaque[..., None], PIXELS, 255))


@pytest.mark.parametrize("pixels", [GREY.astype(np.int32), GREY / np.float32(255)])
def test_32_bit_pixels_are_refused_and_not_read_as_black(tmp_path, pixels):
    Image.fromarray(pixels).save(path := tmp_path / "a.tif")
    for read in (read_image, lambda path: check_images([path])):
        with pytest.raises(UserError, match=r"a\.tif.*32-bit"):
            read(path)


def test_an_opened_image_is_refused_as_a_file_is(tmp_path):
    Image.fromarray(PIXELS).save(path := tmp_path / "a.png")
    path.write_bytes(path.read_bytes()[:60])
    with Image.open(path) as cut, pytest.raises(UserError, match="truncated"):
        read_image(cut)
    with pytest.raises(UserError, match="pixels; the limit"):
        read_image(Image.new("1", (9000, 9000)))
