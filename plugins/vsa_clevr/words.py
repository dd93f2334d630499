"""CLEVR's attribute words, relations and synonyms."""

ATTRIBUTES: dict[str, tuple[str, ...]] = {
    "size": ("small", "large"),
    "color": ("gray", "red", "blue", "green", "brown", "purple", "cyan", "yellow"),
    "material": ("rubber", "metal"),
    "shape": ("cube", "sphere", "cylinder"),
}

RELATIONS: tuple[str, ...] = ("left", "right", "front", "behind")

# Alias -> the word that programs and answers use.
SYNONYMS: dict[str, str] = {
    "tiny": "small",
    "big": "large",
    "matte": "rubber",
    "metallic": "metal",
    "shiny": "metal",
    "block": "cube",
    "ball": "sphere",
}
