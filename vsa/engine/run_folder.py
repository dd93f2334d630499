"""A run's folder: who may write it, and which checkpoint a resumed run continues from."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import yaml
from filelock import FileLock, Timeout

from vsa.config import CfgNode, read_yaml
from vsa.config.loading import store_cfg
from vsa.distributed import is_main_process
from vsa.engine.processes import on_main
from vsa.errors import UserError
from vsa.files import atomic_write, is_users_own, read_text, writing
from vsa.logs import log_to_file
from vsa.modeling import Model
from vsa.modeling.weights import FINAL_NAME, checkpoint_path, read_checkpoint, write_checkpoint

logger = logging.getLogger(__name__)

CHECKPOINTS_KEPT = 3
# What a run would replace. It only appends to log.txt.
WRITTEN = ("config.yaml", "metrics.json", "results.json", "report.html", "predictions")


class RunFolder:
    def __init__(self, path: str) -> None:
        self.path = Path(path).expanduser()
        with writing(self.path):
            self.path.exists()  # raises if the name is too long, or a parent may not be read
        self.final = self.path / FINAL_NAME
        self.data_keys: dict[str, str] = {}  # `content_key` of the datasets that training reads

    def checkpoints(self) -> list[Path]:
        """Newest first."""
        return [*self.path.glob(FINAL_NAME), *self._periodic()]

    def _periodic(self) -> list[Path]:
        return sorted(self.path.glob(f"model_{'[0-9]' * 7}.pth"), reverse=True)

    def refuse_users_files(self) -> None:
        """In a folder that holds no run, a file with one of our names is the user's own."""
        results = self.path / "results.json"
        has_results = results.exists() and not is_users_own(results, '"format_version"')
        if not (self.checkpoints() or has_results or self._config_is_ours()):
            for name in (name for name in WRITTEN if (self.path / name).exists()):
                raise UserError(
                    f"{self.path / name} was not written by a run, and a run would replace it. "
                    "Rename it, or choose another OUTPUT_DIR."
                )

    def _config_is_ours(self) -> bool:
        """Whether config.yaml is exactly as a run writes one, so that nothing is lost with it."""
        try:
            text = read_text(self.path / "config.yaml")
            content = yaml.safe_load(text)
        except (UserError, yaml.YAMLError):
            return False
        is_whole = isinstance(content, dict) and {"PLUGINS", "SEED", "SOLVER"} <= content.keys()
        return is_whole and text == yaml.safe_dump(content, allow_unicode=True)

    def refuse_if_used(self, resume: bool) -> None:
        self.refuse_users_files()
        if not self.checkpoints() and (self.path / "results.json").exists():
            raise UserError(
                f"{self.path} holds results of other weights. Choose another OUTPUT_DIR."
            )
        if not resume and (self.checkpoints() or (self.path / "config.yaml").exists()):
            raise UserError(
                f"{self.path} already holds a run. Continue it with --resume, or choose another "
                "OUTPUT_DIR."
            )

    def recorded_config(self) -> dict[str, Any] | None:
        """The content of the folder's config.yaml, if it has that file."""
        path = self.path / "config.yaml"
        return read_yaml(path) if path.exists() else None

    def recorded_weights(self) -> str | None:
        """`MODEL.WEIGHTS` in the folder's config.yaml, if it has that file."""
        config = self.recorded_config()
        return None if config is None else config.get("MODEL", {}).get("WEIGHTS", "")

    def refuse_other_weights(self, weights: str) -> None:
        """Keeps one model's test results from replacing, or mixing with, another's."""
        self.refuse_users_files()
        own = str(self.final) if self.checkpoints() else self.recorded_weights()
        if own is not None and checkpoint_path(own).resolve() != checkpoint_path(weights).resolve():
            raise UserError(
                f"{self.path} is for the results of other weights. Choose another OUTPUT_DIR."
            )

    @contextmanager
    def claim(self) -> Iterator[None]:
        """Keeps other runs out of the folder, and logs into it."""

        def lock() -> None:
            with writing(self.path):
                self.path.mkdir(parents=True, exist_ok=True)
                try:
                    stack.enter_context(FileLock(self.path / ".lock", timeout=0))
                except Timeout:
                    raise UserError(f"Another run is using {self.path}.") from None
                stack.enter_context(log_to_file(self.path / "log.txt"))

        with ExitStack() as stack:
            on_main(lock)
            yield

    def write_config(self, cfg: CfgNode) -> None:
        """A config that the user has edited since stays; the checkpoints hold every setting."""
        path = self.path / "config.yaml"
        if is_main_process() and (not path.exists() or self._config_is_ours()):
            with atomic_write(path) as stream:
                stream.write(yaml.safe_dump(store_cfg(cfg), allow_unicode=True).encode())

    def save_step(self, model: Model, step: int, trainer_state: dict[str, Any]) -> None:
        def save() -> None:
            path = self.path / f"model_{step - 1:07d}.pth"
            write_checkpoint(path, model, trainer=trainer_state, data=self.data_keys)
            # Later names are damaged files that a resumed run fell back from; they do not count.
            for stale in [p for p in self._periodic() if p <= path][CHECKPOINTS_KEPT:]:
                stale.unlink()

        on_main(save)

    def save_final(self, model: Model) -> None:
        on_main(lambda: write_checkpoint(self.final, model))

    def newest_checkpoint(self) -> dict[str, Any] | None:
        """The newest checkpoint that opens."""
        paths = self.checkpoints()
        for path in paths:
            try:
                checkpoint = read_checkpoint(path)
            except UserError as error:
                logger.warning("%s Falling back to the checkpoint before it.", error)
                continue
            logger.info("Resuming from %s.", path)
            return checkpoint
        if paths:
            raise UserError(f"No checkpoint in {self.path} opens. Choose another OUTPUT_DIR.")
        return None
