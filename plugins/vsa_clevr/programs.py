"""Official programs, in the release's spelling or the generator's, as the core's `Program`."""

from functools import lru_cache
from typing import Any

from vsa.errors import UserError
from vsa.structures import OPERATIONS, Program, Step


def convert_program(official: list[dict[str, Any]]) -> Program:
    """`filter_color[red]` becomes `filter[red]`, so that a program gives no hierarchy away."""
    try:
        steps = [
            _convert_step(
                step.get("function") or step["type"],
                tuple(step.get("inputs", ())),
                tuple(step.get("value_inputs") or step.get("side_inputs") or ()),
            )
            for step in official
        ]
    except (AttributeError, KeyError, TypeError) as error:
        raise UserError(
            "A program is a list of steps, each with a `function` or `type` and a list of `inputs`."
        ) from error
    # CLEVR compares the results of two queries; the core compares the objects themselves.
    for position, step in enumerate(steps):
        if step.operation == "equal":
            objects = (_queried(steps, position, source) for source in step.inputs)
            steps[position] = step._replace(inputs=tuple(objects))
    return Program(steps)


@lru_cache(maxsize=2**14)  # also makes equal steps share their memory
def _convert_step(function: str, inputs: tuple[int, ...], values: tuple[Any, ...]) -> Step:
    if len(values) > 1:
        raise UserError(f"The step {function} takes a list of at most one value, not {values}.")
    value = str(values[0]).strip().lower() if values else ""
    if function == "equal_integer":
        return Step("equal_count", inputs, value)
    operation, _, attribute = function.partition("_")
    if operation == "filter":
        return Step(operation, inputs, value)
    if operation in ("same", "query", "equal") and function not in OPERATIONS:
        return Step(operation, inputs, attribute.lower())
    return Step(function, inputs, value)


def _queried(steps: list[Step], position: int, source: int) -> int:
    """The step that gives the object of the query which an `equal` step reads at `source`."""
    attribute = steps[position].argument
    if type(source) is int and 0 <= source < position:
        query = steps[source]
        if (query.operation, query.argument, len(query.inputs)) == ("query", attribute, 1):
            return query.inputs[0]
    raise UserError(
        f"Step {position} (equal_{attribute}) reads {source!r}: not an earlier query_{attribute}."
    )
