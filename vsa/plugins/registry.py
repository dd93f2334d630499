"""Names for components, so that a config can choose among them."""

from __future__ import annotations

from pkgutil import resolve_name
from typing import Any

from fvcore.common.registry import Registry as FvcoreRegistry

from vsa.errors import UserError, naming_extras, suggest


class Registry(FvcoreRegistry):
    """Components of one kind."""

    def __init__(self, kind: str, registries: Registries) -> None:
        super().__init__(kind)
        self.owners: dict[str, list[str]] = {}
        self._registries = registries

    def register(self, name: str, component: Any) -> None:
        """Registers a component, or a "module:attribute" string that is imported on first use."""
        self.owners.setdefault(name, []).append(self._registries.registering)
        if name not in self:
            self._do_register(name, component)

    def get(self, name: str) -> Any:
        if name not in self:
            hints = [suggest(name, self.owners), *self._registries.problems]
            raise UserError(f"There is no {self._name} named {name!r}. {' '.join(hints)}")
        if len(self.owners[name]) > 1:
            raise UserError(
                f"Plugins {' and '.join(self.owners[name])} both register the {self._name} "
                f"{name!r}. Rename one to use it."
            )
        component = super().get(name)
        try:
            with naming_extras():
                return resolve_name(component) if isinstance(component, str) else component
        except UserError:
            raise
        except Exception as error:
            raise UserError(
                f"The {self._name} {name!r} of plugin {self.owners[name][0]} does not import: "
                f"{type(error).__name__}: {error}."
            ) from error


class Registries:
    """Every registry. The class named beside each one states its contract.

    A component is built by its `from_config`, except that a dataset is any callable
    `(cfg, name) -> Dataset`.
    """

    def __init__(self) -> None:
        self.registering = "vsa"  # the plugin whose hook is running
        self.problems: list[str] = []
        self.estimators = Registry("estimator", self)  # vsa.estimators.Estimator
        self.scorers = Registry("scorer", self)  # vsa.concepts.Scorer
        self.executors = Registry("executor", self)  # vsa.concepts.Executor
        self.detectors = Registry("detector", self)  # vsa.modeling.Detector
        self.datasets = Registry("dataset", self)  # vsa.data.Dataset
        self.losses = Registry("loss", self)  # vsa.concepts.Loss
        self.encoders = Registry("encoder", self)  # vsa.concepts.Encoder
        self.parsers = Registry("parser", self)  # vsa.modeling.Parser
        self.operations = Registry("operation", self)  # vsa.structures.operation
        self.models = Registry("model", self)  # vsa.modeling.Model
        self.evaluators = Registry("evaluator", self)  # vsa.evaluation.Evaluator
        self.samplers = Registry("sampler", self)  # vsa.concepts.Sampler
        self.interventions = Registry("intervention", self)  # vsa.modeling.Intervention
        self.label_readers = Registry("label reader", self)  # (cfg) -> vsa.data.LabelTable

    def by_kind(self) -> dict[str, Registry]:
        return {kind: value for kind, value in vars(self).items() if isinstance(value, Registry)}
