"""Images as people save them."""

import struct

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms, PngImagePlugin, TiffImagePlugin

from vsa import UserError
from vsa.data import check_images, read_image, read_pages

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


@pytest.mark.parametrize("name", ["a.tif", "a.gif", "a.png", "a.webp"])
def test_several_pages_are_all_read_or_else_refused(tmp_path, name):
    first, *others = (Image.new("L", (8, 6), shade) for shade in (0, 100, 200))
    first.save(path := tmp_path / name, save_all=True, append_images=others, lossless=True)
    assert [page[0, 0, 0] for page in read_pages(path)] == [0, 100, 200]
    assert check_images([path], pages=True) == [(8, 6)]
    for read in (read_image, lambda path: check_images([path])):
        with pytest.raises(UserError, match="has 3 pages"):
            read(path)


def test_a_photograph_s_preview_is_no_page(tmp_path):
    image, preview = Image.new("RGB", (16, 8), "white"), Image.new("RGB", (4, 2))
    image.save(tmp_path / "a.jpg", "MPO", save_all=True, append_images=[preview])
    with TiffImagePlugin.AppendingTiffWriter(str(tmp_path / "a.tif"), True) as stream:
        for kind, frame in enumerate([image, preview]):
            frame.save(stream, "TIFF", tiffinfo={ExifTags.Base.NewSubfileType: kind})
            stream.newFrame()
    for name in ("a.jpg", "a.tif"):
        assert_reads_as(tmp_path / name, np.asarray(image))
        assert len([*read_pages(tmp_path / name)]) == 1


def display_p3():
    """sRGB's profile with the primaries of Display P3, which has the same curve."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    primaries = {
        b"rXYZ": (0.51512, 0.24120, -0.00105),
        b"gXYZ": (0.29198, 0.69225, 0.04189),
        b"bXYZ": (0.15710, 0.06657, 0.78407),
    }
    for tag, xyz in primaries.items():
        (start,) = struct.unpack_from(">I", profile, profile.index(tag) + 4)
        struct.pack_into(">3i", profile, start + 8, *(round(65536 * value) for value in xyz))
    return bytes(profile).replace("sRGB".encode("utf-16-be"), "P3  ".encode("utf-16-be"))


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P"])
def test_a_phone_s_colours_are_read_as_srgb(tmp_path, mode):
    red_in_p3 = Image.new("RGB", (4, 4), (234, 51, 35)).quantize().convert(mode)
    red_in_p3.save(tmp_path / "a.png", icc_profile=display_p3())
    red_in_p3.save(tmp_path / "b.png", icc_profile=b"damaged")
    assert_reads_as(tmp_path / "a.png", np.full((4, 4, 3), [255, 0, 0]))
    assert_reads_as(tmp_path / "b.png", np.full((4, 4, 3), [234, 51, 35]))


def test_a_heic_file_is_known_by_its_content(tmp_path):
    import pillow_heif

    pillow_heif.from_pillow(Image.new("RGB", (64, 32), "red")).save(tmp_path / "a.jpg")
    assert read_image(tmp_path / "a.jpg").mean((0, 1)) == pytest.approx([255, 0, 0], abs=6)
