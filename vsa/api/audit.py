"""`vsa.audit`, which the plugin vsa_audit supplies."""

from collections.abc import Callable
from typing import Any

from vsa.plugins import load_plugins

audit: Callable[..., dict[str, Any]] = load_plugins(()).registries.functions.get("audit")
