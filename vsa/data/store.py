"""The part of the cache that keeps one value for each item, so that datasets can share items."""

import logging
import sqlite3
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from typing import Any

from vsa.data.cache import cache_root, digest
from vsa.errors import UserError

logger = logging.getLogger(__name__)

DAMAGED = ("SQLITE_CORRUPT", "SQLITE_NOTADB")
PATIENCE = 600  # seconds to wait for another process's write


class ItemCache:
    """Bytes by item, under `key`, which names all else that they depend on.

    Several processes may use it at once, and a killed one loses only its last `put`.
    """

    def __init__(self, name: str, key: Any) -> None:
        self.path = cache_root() / f"{name}-{digest(key)}.sqlite"

    def get(self, items: Iterable[str]) -> list[bytes | None]:
        return self._select("value", list(items))

    def holds(self, items: Iterable[str]) -> list[bool]:
        return [found is not None for found in self._select("1", list(items))]

    def put(self, values: Mapping[str, bytes]) -> None:
        self._run(lambda db: db.executemany("REPLACE INTO cache VALUES (?, ?)", values.items()))

    def _select(self, column: str, items: list[str]) -> list[Any]:
        query = f"SELECT (SELECT {column} FROM cache WHERE item = ?)"
        return self._run(lambda db: [db.execute(query, [item]).fetchone()[0] for item in items])

    def _run(self, action: Callable[[sqlite3.Connection], Any], may_rebuild: bool = True) -> Any:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, PATIENCE)) as database, database:
                database.execute("CREATE TABLE IF NOT EXISTS cache (item TEXT PRIMARY KEY, value)")
                return action(database)
        except (OSError, sqlite3.Error) as error:
            if may_rebuild and getattr(error, "sqlite_errorname", "") in DAMAGED:
                logger.warning("%s is damaged, so it is built again.", self.path)
                self.path.unlink(missing_ok=True)
                return self._run(action, may_rebuild=False)
            raise UserError(f"Cannot use {self.path}: {error}. VSA_CACHE moves it.") from error
