"""A model's answers, written down one by one so that a stopped audit can go on."""

import json
import logging
import random
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from vsa.audit.results import RESULTS
from vsa.errors import UserError
from vsa.files import writing
from vsa.progress import track

logger = logging.getLogger(__name__)

CHECKED_SHARE, FEWEST_CHECKED, MOST_CHECKED = 0.2, 3, 50  # of the stored answers


class Failure(str):
    """What a call raised, in place of its answer. It is not kept, so it is tried again."""


class Journal:
    """Each line of the file is `[key, answer]`, or an object that says what was audited.

    Nothing shows that a model's weights have changed but its answers. So stored ones count only
    if their audit is unfinished, has the same `settings`, and the model repeats a sample of them.
    With `trust`, they count as they are. Without a `path`, nothing is kept.
    """

    def __init__(self, path: Path | None, settings: Mapping[str, Any], trust: bool = False) -> None:
        self.path, self.settings, self.trust = path, settings, trust
        self.stored: dict[str, Any] = {}
        self._header: dict[str, Any] = {"finished": bool(path and path.with_name(RESULTS).exists())}
        self._is_open = False
        for line in path.read_bytes().splitlines() if path and path.exists() else ():
            with suppress(ValueError, TypeError):  # a kill may have cut a line short
                self.read(json.loads(line))

    def read(self, line: Any) -> None:
        if isinstance(line, dict):
            self._header |= line
        else:
            self.stored.update([line])

    def gist(self, answer: Any) -> Any:
        """The part of an answer that the same model gives again."""
        return answer

    @property
    def changed(self) -> list[str]:
        """The settings under which the stored answers were not given."""
        return [key for key, now in self.settings.items() if self._header.get(key, now) != now]

    def collect(self, keys: Sequence[str], ask: Callable[[int], Any], title: str) -> list[Any]:
        """The answer for each key: the stored one, or else `ask` of its position."""
        with self._lock():
            answers = {} if self._is_open else self._open(keys, ask)
            for position, key in enumerate(track(keys, title)):
                if position not in answers:
                    is_new = key not in self.stored
                    answers[position] = (
                        self._keep(key, ask(position)) if is_new else self.stored[key]
                    )
        return [answers[position] for position in range(len(keys))]

    def finish(self) -> None:
        """Call it once the results are written."""
        self._write({"finished": True})

    def _open(self, keys: Sequence[str], ask: Callable[[int], Any]) -> dict[int, Any]:
        """Forgets the stored answers unless they count. Returns those that were asked again."""
        if not self.trust and (self._header["finished"] or self.changed):
            self.stored = {}
        asked, counts = {}, self.trust
        for position in track([] if self.trust else self._sample(keys), "Checking stored answers"):
            asked[position] = answer = ask(position)
            if isinstance(answer, Failure):  # says nothing of the weights
                continue
            if not (counts := self.gist(answer) == self.gist(self.stored[keys[position]])):
                logger.info("The model no longer gives its stored answers, so it is asked anew.")
                break
        if asked and all(isinstance(answer, Failure) for answer in asked.values()):
            raise UserError(f"The model fails where it answered before, with {answer}")
        if not counts:
            self.stored = {}
        self._is_open = True
        self._write({**self.settings, "finished": False}, "a" if self.stored else "w", "\n")
        return {position: self._keep(keys[position], each) for position, each in asked.items()}

    def _sample(self, keys: Sequence[str]) -> list[int]:
        """Positions of stored answers, with as many different answers as there are."""
        positions = [position for position, key in enumerate(keys) if key in self.stored]
        random.Random(len(positions)).shuffle(positions)
        met, ranks = Counter[str](), {}
        for position in positions:
            gist = repr(self.gist(self.stored[keys[position]]))
            ranks[position] = met[gist] = met[gist] + 1
        count = min(max(round(CHECKED_SHARE * len(positions)), FEWEST_CHECKED), MOST_CHECKED)
        return sorted(positions, key=ranks.__getitem__)[:count]

    def _keep(self, key: str, answer: Any) -> Any:
        if not isinstance(answer, Failure):
            self._write([key, answer])
        return answer

    def _write(self, line: Any, mode: str = "a", start: str = "") -> None:
        if self.path:
            with writing(self.path), self.path.open(mode) as stream:
                stream.write(f"{start}{json.dumps(line)}\n")

    @contextmanager
    def _lock(self) -> Iterator[None]:
        if not self.path:
            yield
            return
        try:
            held = FileLock(self.path.with_name(".lock")).acquire(timeout=0)
        except Timeout as error:
            raise UserError(f"Another audit is writing to {self.path.parent}.") from error
        with held:
            yield
