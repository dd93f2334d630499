"""The part of the cache that keeps one value for each item, so that datasets can share items."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any

from vsa.data.cache import cache_root, digest
from vsa.errors import UserError

PATIENCE = 600  # seconds to wait for another process's write


class ItemCache:
    """Bytes by item, under `key`, which names all else that they depend on.

    Several processes may use it at once, and a killed one loses only its last `put`.
    """

    def __init__(self, name: str, key: Any) -> None:
        self.path = cache_root() / f"{name}-{digest(key)}.sqlite"

    def get(self, items: Iterable[str]) -> list[bytes | None]:
        with self._open() as database:
            query = "SELECT value FROM cache WHERE item = ?"
            return [(database.execute(query, [item]).fetchone() or [None])[0] for item in items]

    def holds(self, items: Iterable[str]) -> list[bool]:
        with self._open() as database:
            query = "SELECT 1 FROM cache WHERE item = ?"
            return [bool(database.execute(query, [item]).fetchone()) for item in items]

    def put(self, values: Mapping[str, bytes]) -> None:
        with self._open() as database, database:
            database.executemany("REPLACE INTO cache VALUES (?, ?)", values.items())

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, PATIENCE)) as database:
                database.execute("CREATE TABLE IF NOT EXISTS cache (item TEXT PRIMARY KEY, value)")
                yield database
        except (OSError, sqlite3.Error) as error:
            raise UserError(
                f"Cannot use {self.path}: {error}. Delete it if it is damaged, or move the cache "
                "with VSA_CACHE."
            ) from error
