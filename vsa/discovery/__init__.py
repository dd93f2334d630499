"""Finds and names what else, besides the object itself, gives a label away."""

from vsa.discovery.search import Search, check_keys, rows_to_search, search
from vsa.discovery.shortcut import Shortcut
from vsa.discovery.view import View

__all__ = ["Search", "Shortcut", "View", "check_keys", "rows_to_search", "search"]
