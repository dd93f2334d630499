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
    # The rest are not in the official templates; people write them in CLEVR-Humans.
    "grey": "gray",
    "silver": "gray",
    "gold": "yellow",
    "golden": "yellow",
    "teal": "cyan",
    "aqua": "cyan",
    "turquoise": "cyan",
    "violet": "purple",
    "bronze": "brown",
    "square": "cube",
    "box": "cube",
    "cubic": "cube",
    "circle": "sphere",
    "spherical": "sphere",
    "cylindrical": "cylinder",
    "little": "small",
    "huge": "large",
    "reflective": "metal",
    "dull": "rubber",
}
