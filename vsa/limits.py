"""The largest inputs that are accepted."""

from vsa.errors import UserError

__all__ = [
    "MAX_IMAGE_PIXELS",
    "MAX_OBJECTS",
    "MAX_PROGRAM_STEPS",
    "MAX_QUESTION_CHARACTERS",
    "check_limit",
]

MAX_OBJECTS = 100
MAX_PROGRAM_STEPS = 100
MAX_QUESTION_CHARACTERS = 1000
MAX_IMAGE_PIXELS = 64_000_000


def check_limit(subject: str, count: int, unit: str, limit: int) -> None:
    """Refuses `subject` if it has more than `limit` of `unit`."""
    if count > limit:
        raise UserError(f"{subject} has {count:,} {unit}; the limit is {limit:,}.")
