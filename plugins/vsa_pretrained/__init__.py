"""The concept learner's encoder on a pretrained backbone, which `PRETRAINED` names."""

from vsa.plugins import Registries, hookimpl


@hookimpl
def register_components(registries: Registries) -> None:
    registries.encoders.register("pretrained", "vsa_pretrained.encoder:PretrainedEncoder")
