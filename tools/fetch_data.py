"""Downloads the public data of the manual's tables, and lays it out as their commands expect.

python tools/fetch_data.py NAME DIR [--mirror URL]
"""

import argparse
import csv
import json
import re
import runpy
import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.request import urlretrieve
from xml.etree import ElementTree

import numpy as np
from PIL import Image, ImageDraw

CLEVR = "https://dl.fbaipublicfiles.com/clevr"
HUMANS = "https://cs.stanford.edu/people/jcjohns/iep/CLEVR-Humans.zip"
CROHME = (
    "https://github.com/vndee/offline-crohme/archive/1f6ee3611a97369372769b601ff6363505f443c1.zip"
)
CARDS = "https://github.com/tomwhite/set-game/archive/HEAD.zip"
CHESS = "https://github.com/abhijeetsourav/yolo_object_detection/archive/eb10e94c80c9f42c07f6dd603d597234f212eccb.zip"
PACS = "https://github.com/MachineLearning2020/Homework3-PACS/archive/33f7def03be34c3fbb1a4d5c97384ab602884833.zip"
SHOP = "https://www.kaggle.com/api/v1/datasets/download/paramaggarwal/fashion-product-images-small"
TEXT_SCENES = 1000
STROKE_HEIGHT, MARGIN, PEN = 50, 12, 3  # pixels of a drawn expression


class Source(NamedTuple):
    archives: tuple[str, ...]
    arrange: Callable[[Path, Path], None]  # from the unpacked archives to a new folder


def only_folder(unpacked: Path, target: Path) -> None:
    [folder] = unpacked.iterdir()
    folder.rename(target)


def clevr_text(unpacked: Path, target: Path) -> None:
    """People's questions, and the first training scenes."""
    target.mkdir()
    shutil.copy(unpacked / "CLEVR-Humans/CLEVR-Humans-train.json", target)
    content = json.loads((unpacked / "CLEVR_v1.0/scenes/CLEVR_train_scenes.json").read_bytes())
    content["scenes"] = [each for each in content["scenes"] if each["image_index"] < TEXT_SCENES]
    (target / "CLEVR_train_scenes.json").write_text(json.dumps(content))


def crohme(unpacked: Path, target: Path, spell: Callable[[str], str | None]) -> None:
    """Draws the expressions that `spell` takes, and lists them in lines.csv."""
    target.mkdir()
    texts = {}
    for path in sorted(unpacked.rglob("*.inkml")):
        try:
            ink = ElementTree.parse(path).getroot()
        except ElementTree.ParseError:  # the collection has a few damaged files
            continue
        truth = ink.findtext("{*}annotation[@type='truth']", "")
        if text := spell(re.sub(r"\\left|\\right|[$\s]", "", truth)):
            _draw([trace.text or "" for trace in ink.findall("{*}trace")]).save(
                target / f"{path.stem}.png"
            )
            texts[f"{path.stem}.png"] = text
    with (target / "lines.csv").open("w", encoding="utf-8", newline="") as table:
        csv.writer(table).writerows([("image", "text"), *sorted(texts.items())])


def as_arithmetic(latex: str) -> str | None:
    text = latex.replace(",", ".").replace(r"\times", "×").replace(r"\div", "÷")
    return text if re.fullmatch(r"[-+×÷/().=\d]{4,}", text) else None


def as_algebra(latex: str) -> str | None:
    """With every argument in braces, if it is school algebra and they can be told."""
    text = re.sub(r"(\^|\\sqrt)(\w)", r"\1{\2}", latex.replace(r"\lt", "<").replace(r"\gt", ">"))
    text = flat = re.sub(r"(\\times|\\div)", r"\1 ", text)
    plain = r"(?:[-+/().=<>\da-z]|\\times |\\div )+"
    nested = rf"(?:\^|\\sqrt|\\frac\{{{plain}\}})\{{{plain}\}}"
    while (flatter := re.sub(nested, "x", flat)) != flat:
        flat = flatter
    return (
        text if re.fullmatch(plain, flat) and len(text) > 3 and re.search("[a-z^]", flat) else None
    )


def _draw(traces: list[str]) -> Image.Image:
    strokes = [np.array([point.split()[:2] for point in t.split(",")], float) for t in traces]
    corner, size = np.vstack(strokes).min(axis=0), np.ptp(np.vstack(strokes), axis=0)
    scale = STROKE_HEIGHT / np.quantile([np.ptp(stroke[:, 1]) for stroke in strokes], 0.8)
    picture = Image.new("L", [round(side * scale) + 2 * MARGIN for side in size], 255)
    pen = ImageDraw.Draw(picture)
    for points in ((stroke - corner) * scale + MARGIN for stroke in strokes):
        pen.line(points.ravel().tolist(), 0, PEN, "curve")
        pen.ellipse([*points[0] - PEN / 2, *points[0] + PEN / 2], 0)  # a point is one dab
    return picture


PHOTOGRAPHS = runpy.run_path(str(Path(__file__).with_name("photograph_sets.py")))
SOURCES = {
    "clevr": Source((f"{CLEVR}/CLEVR_v1.0.zip",), only_folder),
    "cogent": Source((f"{CLEVR}/CLEVR_CoGenT_v1.0.zip",), only_folder),
    "clevr-text": Source((f"{CLEVR}/CLEVR_v1.0_no_images.zip", HUMANS), clevr_text),
    "coco-val": Source(("http://images.cocodataset.org/zips/val2014.zip",), only_folder),
    "crohme-algebra": Source((CROHME,), partial(crohme, spell=as_algebra)),
    "crohme-lines": Source((CROHME,), partial(crohme, spell=as_arithmetic)),
    "set-cards": Source((CARDS,), PHOTOGRAPHS["cards"]),
    "chess": Source((CHESS,), PHOTOGRAPHS["chess"]),
    "shop": Source((SHOP,), PHOTOGRAPHS["shop"]),
    "styles": Source((PACS,), PHOTOGRAPHS["styles"]),
}


def fetch(source: Source, target: Path, mirror: str | None) -> None:
    """`target` appears whole or not at all."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".partial-", dir=target.parent) as scratch:
        for url in source.archives:
            name = url.rpartition("/")[2]
            print(f"Fetching {name}", file=sys.stderr)
            archive, _ = urlretrieve(f"{mirror}/{name}" if mirror else url, Path(scratch, name))
            shutil.unpack_archive(archive, Path(scratch, "unpacked"), "zip")
            Path(archive).unlink()
        source.arrange(Path(scratch, "unpacked"), Path(scratch, "whole"))
        Path(scratch, "whole").rename(target)


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=SOURCES)
    parser.add_argument("folder", type=Path, help="a new folder")
    parser.add_argument("--mirror", metavar="URL", help="a folder that holds the same archives")
    arguments = parser.parse_args(words)
    if arguments.folder.exists():
        parser.error(f"{arguments.folder} exists. Name a new folder.")
    try:
        fetch(SOURCES[arguments.name], arguments.folder, arguments.mirror)
    except OSError as error:
        parser.error(f"Cannot fetch {arguments.name}: {error}. --mirror takes a file:// URL too.")


if __name__ == "__main__":
    main()
