"""A user's function, with its answers kept so that a slow model can be stopped and continued."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from vsa.audit.journal import Failure, Journal
from vsa.data import digest
from vsa.errors import UserError
from vsa.files import local_path, read_text
from vsa.plugins import import_function

JOURNAL = "audit-answers.jsonl"

Model = str | Callable[..., Any]


class Answers:
    """`model` is a function or "FILE.py:FUNCTION"."""

    def __init__(self, model: Model, folder: Path | None) -> None:
        self._model = model
        if isinstance(model, str):
            file, _, self._attribute = model.rpartition(":")
            if not (file.endswith(".py") and self._attribute.isidentifier()):
                raise UserError(f"Name the model as FILE.py:FUNCTION, not as {model}.")
            self._file, self.name = local_path(file), model
            self._identity = digest([read_text(self._file), self._attribute])
        else:
            self._identity = self.name = getattr(model, "__qualname__", type(model).__name__)
        self.journal = Journal(folder / JOURNAL if folder else None, {"model": self._identity})

    @cached_property
    def _function(self) -> Callable[..., Any]:
        model = self._model
        return model if callable(model) else import_function(self._file, self._attribute)

    def collect(
        self,
        stamps: Sequence[Any],
        arguments: Callable[[int], tuple[Any, ...]],
        read: Callable[[Any], Any],
        title: str,
    ) -> list[Any]:
        """`read` of what the function returns for the `arguments` of each position in `stamps`."""

        def ask(position: int) -> Any:
            function, given = self._function, arguments(position)
            try:
                return read(function(*given))
            except Exception as error:
                return Failure(f"{type(error).__name__}: {error}")

        return self.journal.collect([digest([self._identity, s]) for s in stamps], ask, title)
