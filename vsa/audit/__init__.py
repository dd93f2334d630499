"""How far anyone's data is biased, and any model leans on that.

The package can be called: `vsa.audit(...)` is `vsa.audit.api.audit(...)`.
"""

import sys
from collections.abc import Callable
from types import ModuleType
from typing import TYPE_CHECKING, Any

from vsa.lazy import found_on_use

if TYPE_CHECKING:
    from vsa.audit.journal import Journal
    from vsa.audit.results import audit_results, claim_folder, write_results

__all__ = ["Journal", "audit_results", "claim_folder", "write_results"]

_HOMES = dict.fromkeys(__all__, "vsa.audit.results") | {"Journal": "vsa.audit.journal"}
__getattr__ = found_on_use(__name__, _HOMES)


class _CallablePackage(ModuleType):
    """Importing a package binds its name in `vsa`, which would hide a function of that name."""

    @property
    def __call__(self) -> Callable[..., dict[str, Any]]:
        from vsa.audit.api import audit

        return audit

    __wrapped__ = __call__  # where `inspect.signature` looks


sys.modules[__name__].__class__ = _CallablePackage
