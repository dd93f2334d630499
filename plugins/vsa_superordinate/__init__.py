"""Visual superordinate abstraction: Eq. 3, and the loss that finds the hierarchy."""

from vsa.plugins import Registries, hookimpl


@hookimpl
def register_components(registries: Registries) -> None:
    registries.scorers.register("superordinate", "vsa_superordinate.scorer:SuperordinateScorer")
    registries.losses.register("hierarchy", "vsa_superordinate.loss:HierarchyLoss")
