"""Where a pretrained model's files are: in a folder, or at one commit of the model hub."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import Any

from rich.filesize import decimal

from vsa import progress
from vsa.data import file_stamp
from vsa.errors import UserError, naming_extras
from vsa.files import local_path, read_json


class ModelUnavailable(UserError):
    """A model cannot be fetched or loaded. Work that can do without it catches this."""


@dataclass(frozen=True)
class Source:
    """A model that cannot change any more, or whose change `cache_key` shows."""

    location: str  # a folder, or a repository of the hub
    commit: str  # empty for a folder
    folder: Path  # which holds config.json

    @property
    def cache_key(self) -> Any:
        files = () if self.commit else sorted(self.folder.iterdir())
        return self.commit or [file_stamp(path) for path in files if path.is_file()]

    @property
    def config(self) -> dict[str, Any]:
        return read_json(self.folder / "config.json")

    @property
    def is_timms(self) -> bool:
        return "architecture" in self.config  # transformers says "architectures"

    @property
    def timm_name(self) -> str:
        at = f"@{self.commit}" if self.commit else ""
        return f"{'hf-hub' if self.commit else 'local-dir'}:{self.location}{at}"

    def pretrained(self, kind: Any, **options: Any) -> Any:
        """A model, tokenizer or processor of transformers. No code of the model's own runs."""
        from transformers.utils import logging as their_log

        their_log.set_verbosity_error()  # it would list each weight of a tower that is left out
        their_log.disable_progress_bar()
        revision = self.commit or None
        return kind.from_pretrained(
            self.location, revision=revision, trust_remote_code=False, **options
        )

    def download(self) -> None:
        """Fetches the weights, and states their size and the progress."""
        from huggingface_hub import hf_hub_download
        from huggingface_hub.errors import RemoteEntryNotFoundError
        from huggingface_hub.utils import enable_progress_bars

        if self.commit and not any(self.folder.glob("*model*.*")):
            enable_progress_bars()
            lines = None if progress.console.is_terminal else _progress_in_lines(self.location)
            try:
                hf_hub_download(
                    self.location, "model.safetensors", revision=self.commit, tqdm_class=lines
                )
            except RemoteEntryNotFoundError:
                return  # in shards or an older format, which its library fetches


def _progress_in_lines(name: str) -> Any:
    """A class to take the place of the hub's bar, which is silent in a log or a pipe."""
    from huggingface_hub.utils import tqdm

    class Lines(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"disable": True})
            self.show()

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            if self.n == self.total or monotonic() - self.shown >= progress.SECONDS_BETWEEN_LINES:
                self.show()

        def show(self) -> None:
            self.shown = monotonic()
            size = f" of {decimal(self.total)}" if self.total else ""
            progress.console.print(f"Downloading {name}: {decimal(self.n)}{size}", soft_wrap=True)

        def update_transfer(self, *_: Any, **__: Any) -> None:
            """Without these two methods, the hub's Xet client would open a second bar."""

        set_transfer_postfix_str = update_transfer

    return Lines


def find_model(name: str, revision: str = "") -> Source:
    """The folder `name`, or the hub's model at `revision`, which by default is its newest."""
    from huggingface_hub import hf_hub_download

    if (folder := local_path(name.removeprefix("local-dir:"))).is_dir():
        return Source(str(folder), "", folder)
    repository, _, at = name.removeprefix("hf-hub:").removeprefix("hf_hub:").partition("@")
    if "/" not in repository.removeprefix("timm/") and "." not in repository:
        from timm.models import get_pretrained_cfg  # it knows an architecture's default weights

        known = get_pretrained_cfg(repository.removeprefix("timm/"))
        repository = known.hf_hub_id if known and known.hf_hub_id else repository
    elif "/" not in repository:
        repository = f"timm/{repository}"
    config = Path(hf_hub_download(repository, "config.json", revision=revision or at or None))
    return Source(repository, config.parent.name, config.parent)


@contextmanager
def loading(name: str, key: str) -> Iterator[None]:
    """Gives any failure to fetch or load the model `name`, set by `key`, one clear message."""
    # The hub would log two lines for each of its retries, ahead of that message.
    retries = [logging.getLogger(f"huggingface_hub.{x}") for x in ("file_download", "utils._http")]
    for log in retries:
        log.addFilter(_is_error)
    try:
        with naming_extras():
            yield
    except UserError:
        raise
    except Exception as error:  # the hub and both libraries each have their own kinds
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        raise ModelUnavailable(
            f"Cannot load the model {name}: {reason}. Check the name. Without a network, download "
            f"it elsewhere (hf download NAME --local-dir FOLDER), copy it here, and set "
            f"{key} to it."
        ) from error
    finally:
        for log in retries:
            log.removeFilter(_is_error)


def _is_error(record: logging.LogRecord) -> bool:
    return record.levelno >= logging.ERROR


@naming_extras()
def create_timm(name: str, **options: Any) -> Any:
    """`timm.create_model`, which takes seconds to import."""
    import timm

    return timm.create_model(name, **options)
