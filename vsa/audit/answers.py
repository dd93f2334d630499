"""A user's function, with its answers kept so that a slow model can be stopped and continued."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from vsa.data import digest
from vsa.errors import UserError
from vsa.files import local_path, read_text
from vsa.plugins import import_function

FILE_NAME = "audit-answers.jsonl"
# A function in memory has no file that shows a change, so only its stopped audit continues.
UNFINISHED_NAME = "audit-unfinished.jsonl"

Model = str | Callable[..., Any]


class Failure(str):
    """What a call raised, in place of its answer. It is not kept, so it is tried again."""


class Answers:
    """`model` is a function or "FILE.py:FUNCTION". The file runs only if an answer is not kept."""

    def __init__(self, model: Model, folder: Path | None) -> None:
        self._name = FILE_NAME if isinstance(model, str) else UNFINISHED_NAME
        self.reused, self._path = 0, folder / self._name if folder else None
        self._function = model if callable(model) else None
        if isinstance(model, str):
            file, _, self._attribute = model.rpartition(":")
            if not (file.endswith(".py") and self._attribute.isidentifier()):
                raise UserError(f"Name the model as FILE.py:FUNCTION, not as {model}.")
            self._file, self.name = local_path(file), model
            self._identity = digest([read_text(self._file), self._attribute])
        else:
            self._identity = self.name = getattr(model, "__qualname__", type(model).__name__)
        self._earlier: dict[str, Any] = {}
        if self._path and self._path.exists():
            for line in self._path.read_bytes().splitlines():
                with suppress(ValueError, TypeError):  # a kill may have cut a line short
                    self._earlier.update([json.loads(line)])

    def get(
        self, key: Any, arguments: Callable[[], tuple[Any, ...]], read: Callable[[Any], Any]
    ) -> Any:
        """`read` of what the function returns for `arguments()`, which `key` stands for."""
        if (name := digest([self._identity, key])) in self._earlier:
            self.reused += 1
            return self._earlier[name]
        self._function = self._function or import_function(self._file, self._attribute)
        given = arguments()
        try:
            answer = read(self._function(*given))
        except Exception as error:
            return Failure(f"{type(error).__name__}: {error}")
        if self._path:
            try:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                with self._path.open("a") as stream:
                    stream.write("\n" + json.dumps([name, answer]))
            except OSError as error:
                raise UserError(f"Cannot write {self._path}: {error.strerror}.") from error
        return answer

    def finish(self) -> list[str]:
        """Warnings for the report. Call it once all answers are in."""
        if self._path and self._name == UNFINISHED_NAME:
            self._path.unlink(missing_ok=True)
        if not self.reused:
            return []
        return [
            f"{self.reused:,} answers are those of an earlier audit into the same folder. If the "
            f"model's weights have changed since, delete {self._name} there and audit again."
        ]
