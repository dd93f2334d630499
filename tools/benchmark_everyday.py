"""Measures the model for everyday photographs, beside SmolVLM and a guess that sees no image.

python tools/benchmark_everyday.py {accuracy,speed,prior} DATA [--split val] [KEY VALUE ...]

DATA holds questions.csv, with the columns image, question, answer, kind and split.
"""

import argparse
import csv
import os
import re
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import torch
from PIL import Image

import vsa
from vsa.data import ItemCache, digest
from vsa.features import as_pixels, find_model, loading, whole_images
from vsa.modeling import has_bf16
from vsa.progress import track
from vsa_open_world.captions import of_noun
from vsa_open_world.encoder import Siglip
from vsa_open_world.english.words import NUMBERS
from vsa_open_world.lexicon import Lexicon

PEER = "HuggingFaceTB/SmolVLM-256M-Instruct"
INSTRUCTION, NEW_TOKENS = "Give a very brief answer.", 4
TEN_QUESTIONS = (
    "Is there a person?",
    "Is there a dog?",
    "Are there any bottles?",
    "How many people are there?",
    "How many chairs are there?",
    "What color is the shirt?",
    "What color is the table?",
    "Is the person left of the table?",
    "Is the cup on the table?",
    "Is this a restaurant?",
)
TIMED_IMAGES = 3
CHAINS = (
    "similarity",
    "similarity,family",
    "similarity,context_shortcut",
    "similarity,context_shortcut,family",
)
# Things that mostly have one colour, which a turn of the hue can take from them.
USUAL_COLORS = {
    "banana": "yellow", "broccoli": "green", "carrot": "orange", "stop sign": "red",
    "grass": "green", "pizza": "orange", "horse": "brown", "teddy bear": "brown",
    "giraffe": "brown", "hot dog": "brown", "sandwich": "brown", "donut": "brown",
}  # fmt: skip
NEW_HUES = {"blue": 220, "purple": 280, "green": 120}  # degrees
LEAST_SIDE, LEAST_CONFIDENCE, MOST_RECOLORED = 32, 0.6, 40


class Row(NamedTuple):
    image: Any  # a path, or pixels
    question: str
    answer: str
    kind: str


class Peer:
    """SmolVLM without image splitting, in bf16 where the CPU has it."""

    def __init__(self) -> None:
        with loading(PEER, "PEER"):
            self.source = find_model(PEER)

    @cached_property
    def parts(self) -> tuple[Any, Any]:
        from transformers import AutoModelForImageTextToText, AutoProcessor

        precision = torch.bfloat16 if has_bf16(torch.device("cpu")) else torch.float32
        self.source.download()
        # Its own resizing goes by way of 2048 pixels, which would only cost it time.
        options = {"do_image_splitting": False, "size": {"longest_edge": 512}}
        processor = self.source.pretrained(AutoProcessor, **options)
        return processor, self.source.pretrained(AutoModelForImageTextToText, dtype=precision)

    @torch.no_grad()
    def replies(self, pixels: np.ndarray, questions: Iterable[str]) -> Iterator[str]:
        """The image is encoded once for all the questions."""
        (processor, model), states = self.parts, None
        for question in questions:
            content = [{"type": "image"}, {"type": "text", "text": f"{question}\n{INSTRUCTION}"}]
            prompt = processor.apply_chat_template(
                [{"role": "user", "content": content}], add_generation_prompt=True
            )
            inputs = processor(text=prompt, images=[Image.fromarray(pixels)], return_tensors="pt")
            image = inputs.pop("pixel_values"), inputs.pop("pixel_attention_mask")
            if states is None:
                states = torch.cat([*model.get_image_features(*image).pooler_output])
            ids = inputs.pop("input_ids")
            embeddings = model.get_input_embeddings()(ids)
            embeddings[ids == model.config.image_token_id] = states.flatten(0, -2)
            tokens = model.generate(
                **inputs, inputs_embeds=embeddings, max_new_tokens=NEW_TOKENS, do_sample=False
            )
            yield processor.decode(tokens[0], skip_special_tokens=True)

    def answers(self, rows: Sequence[Row]) -> list[str]:
        """The first word of each reply. Replies are cached, since they take seconds each."""
        cache = ItemCache("peer", [self.source.cache_key, INSTRUCTION, NEW_TOKENS])
        images = whole_images(row.image for row in rows)
        names = [f"{image.image_key} {r.question}" for image, r in zip(images, rows, strict=True)]
        new: dict[Any, dict[str, str]] = {}
        for row, name, is_held in zip(rows, names, cache.holds(names), strict=True):
            if not is_held:
                new.setdefault(row.image, {})[name] = row.question
        for image, asked in track(new.items(), "Asking SmolVLM"):
            replies = map(str.encode, self.replies(as_pixels(image), asked.values()))
            cache.put(dict(zip(asked, replies, strict=True)))
        return [first_word(bytes(reply or b"").decode()) for reply in cache.get(names)]


def first_word(reply: str) -> str:
    word = [*re.findall(r"\w+", reply.lower()), ""][0]
    return str(NUMBERS.get(word, {"grey": "gray"}.get(word, word)))


def read_rows(folder: Path, split: str) -> list[Row]:
    with (folder / "questions.csv").open(encoding="utf-8", newline="") as stream:
        lines = [line for line in csv.DictReader(stream) if line["split"] == split]
    return [Row(folder / x["image"], x["question"], x["answer"], x["kind"]) for x in lines]


def answers_of(predictor: vsa.Predictor, rows: Sequence[Row]) -> list[str | None]:
    """None for a question that is refused."""

    def ask(row: Row) -> str | None:
        pixels = as_pixels(row.image)
        try:
            return predictor.ask(pixels, row.question).answer
        except vsa.UserError:
            return None

    return [*map(ask, track(rows, "Asking"))]


def blind_guess(row: Row, known: Sequence[Row]) -> str:
    """The commonest answer to the same question on other images, or else to its kind."""
    of_kind = [other for other in known if other.kind == row.kind and other.image != row.image]
    same = [other for other in of_kind if other.question == row.question]
    return Counter(other.answer for other in same or of_kind).most_common(1)[0][0]


def right(answers: Iterable[str | None], rows: Sequence[Row]) -> str:
    return f"{100 * np.mean([a == row.answer for a, row in zip(answers, rows, strict=True)]):.1f}"


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def draw(rows: Sequence[Row], size: int) -> list[Row]:
    """A sample that depends only on the rows themselves."""
    return sorted(rows, key=lambda row: digest([row.image.name, row.question]))[:size]


def accuracy(arguments: argparse.Namespace) -> None:
    rows, known = read_rows(arguments.data, arguments.split), read_rows(arguments.data, "val")
    predictor, peer = vsa.Predictor(arguments.run, arguments.overrides), Peer()
    print_row("Kind", "Questions", "Answered", "Right", "Blind guess", "Sample", "Ours", "SmolVLM")
    for kind in dict.fromkeys(row.kind for row in rows):
        asked = [row for row in rows if row.kind == kind]
        ours = dict(zip(asked, answers_of(predictor, asked), strict=True))
        answered = f"{100 * np.mean([ours[row] is not None for row in asked]):.1f}"
        guesses = [blind_guess(row, known) for row in asked]
        cells = [kind, len(asked), answered, right(map(ours.get, asked), asked)]
        if sample := draw(asked, arguments.sample):
            beside = [right(map(ours.get, sample), sample), right(peer.answers(sample), sample)]
        print_row(*cells, right(guesses, asked), *([len(sample), *beside] if sample else []))


def speed(arguments: argparse.Namespace) -> None:
    """With the models loaded and an empty cache. Each image is new, and at first the words are."""
    rows = read_rows(arguments.data, arguments.split)
    first, *images = map(as_pixels, sorted({row.image for row in rows})[: TIMED_IMAGES + 1])
    predictor, peer = vsa.Predictor(arguments.run, arguments.overrides), Peer()

    def clock(name: str, work: Callable[[np.ndarray], Any], some: Sequence[np.ndarray]) -> None:
        started = np.array([time.process_time(), time.perf_counter()])
        for pixels in some:
            work(pixels)
        spent = np.array([time.process_time(), time.perf_counter()]) - started
        print_row(name, *(f"{seconds / len(some):.2f}" for seconds in spent))

    def ask_ten(pixels: np.ndarray) -> None:
        for question in TEN_QUESTIONS:
            predictor.ask(pixels, question)

    with TemporaryDirectory() as cache:
        os.environ["VSA_CACHE"] = cache
        predictor.ask(first, "What color is the wall?")  # loads every network
        # A cache takes the captions of the listed things once, whatever is asked.
        encoder = Siglip.from_config(vsa.get_cfg(None, arguments.overrides))
        encoder.embed([*map(of_noun, Lexicon().things)])
        next(peer.replies(first, TEN_QUESTIONS))
        print_row(f"Ten questions, {torch.get_num_threads()} threads", "CPU-seconds", "Seconds")
        clock("Ours, new words", ask_ten, images[:1])
        clock("Ours, known words", ask_ten, images[1:])
    clock("SmolVLM", lambda x: [[*peer.replies(x, [q])] for q in TEN_QUESTIONS], images[:1])
    clock("SmolVLM, image encoded once", lambda x: [*peer.replies(x, TEN_QUESTIONS)], images[:1])


def recolor(pixels: np.ndarray, box: np.ndarray, hue: int) -> np.ndarray:
    """Gives one hue to the pixels of the box that are near its main hue, and keeps their light."""
    x0, y0, x1, y1 = box.round().astype(int)
    hsv = np.array(Image.fromarray(pixels[y0:y1, x0:x1]).convert("HSV"))
    turns = np.exp(2j * np.pi * hsv[..., 0] / 256)
    main = (turns * hsv[..., 1]).sum()
    chosen = abs(np.angle(turns * main.conjugate())) < np.pi / 3
    hsv[..., 0][chosen] = hue * 256 // 360
    changed = pixels.copy()
    changed[y0:y1, x0:x1] = Image.fromarray(hsv, "HSV").convert("RGB")
    return changed


def unusual_colors(predictor: vsa.Predictor, rows: Sequence[Row]) -> Iterator[Row]:
    """Three questions on each thing that a question names and the model finds, once recoloured."""
    named = {
        (row.image, noun): None
        for row in draw(rows, len(rows))
        for noun in USUAL_COLORS
        if noun in row.question and (row.kind, row.answer) != ("exists", "no")
    }
    made = 0
    for image, noun in track(named, "Recolouring"):
        trace = predictor.ask(pixels := as_pixels(image), f"Is there a {noun}?")
        if trace.answer == "no" or (trace.confidence or 0) < LEAST_CONFIDENCE:
            continue
        boxes, usual, changed = trace.boxes, USUAL_COLORS[noun], pixels
        side = (boxes[:, 2:] - boxes[:, :2]).min(1).max()
        if side >= LEAST_SIDE and (made := made + 1) <= MOST_RECOLORED:
            others = [color for color in NEW_HUES if color != usual]
            new = others[made % len(others)]
            for box in boxes:
                changed = recolor(changed, box, NEW_HUES[new])
            yield Row(changed, f"What color is the {noun}?", new, "Names the new colour")
            yield Row(changed, f"Is the {noun} {new}?", "yes", "Affirms the new colour")
            yield Row(changed, f"Is the {noun} {usual}?", "no", "Denies the usual colour")


def prior(arguments: argparse.Namespace) -> None:
    """Whether answers follow the pixels or what is usual, for each chain of scorers."""
    rows = read_rows(arguments.data, arguments.split)
    kinds = {"no": "Absent things", "yes": "Present things"}
    asked = [
        *unusual_colors(vsa.Predictor(arguments.run, arguments.overrides), rows),
        *(row._replace(kind="Unchanged colours") for row in rows if row.kind == "color"),
        *(row._replace(kind=kinds[row.answer]) for row in rows if row.kind == "exists"),
    ]
    groups = {row.kind: [other for other in asked if other.kind == row.kind] for row in asked}
    print_row("Scorers", *(f"{kind} ({len(group)})" for kind, group in groups.items()))
    for chain in CHAINS:
        predictor = vsa.Predictor(arguments.run, [*arguments.overrides, "MODEL.SCORERS", chain])
        print_row(chain, *(right(answers_of(predictor, group), group) for group in groups.values()))


def main() -> None:
    measures = {measure.__name__: measure for measure in (accuracy, speed, prior)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="test")
    parser.add_argument("--sample", type=int, default=40, help="questions of a kind for SmolVLM")
    parser.add_argument("--run", help="a tuned run, in place of the model that needs no training")
    parser.add_argument("overrides", nargs="*", metavar="KEY VALUE")
    arguments = parser.parse_intermixed_args()
    measures[arguments.measure](arguments)


if __name__ == "__main__":
    main()
