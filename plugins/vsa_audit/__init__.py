"""`vsa audit` and `vsa.audit`: how far anyone's data is biased, and any model leans on that."""

from typing import Any

from vsa.plugins import Registries, hookimpl
from vsa_audit import command


@hookimpl
def register_components(registries: Registries) -> None:
    registries.functions.register("audit", "vsa_audit.api:audit")


@hookimpl
def register_commands(commands: Any) -> None:
    command.add_parser(commands)


@hookimpl
def report_sections(run: Any) -> Any:
    from vsa_audit.run_report import leak_sections

    return leak_sections(run)
