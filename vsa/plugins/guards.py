"""Stands between pluggy and a plugin, so that one that fails does not stop the others."""

import inspect
from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager
from functools import wraps
from typing import Any

# Entered around each stretch of the plugin's code. It records an exception and swallows it.
Guard = Callable[[], AbstractContextManager[None]]


def guard_function(function: Callable[..., Any], guard: Guard) -> Callable[..., Any]:
    """`function`, with its hook options and arguments. If it fails it gives no result."""

    @wraps(function)
    def guarded(*arguments: Any) -> Any:
        with guard():
            result = function(*arguments)
            return list(result) if isinstance(result, Iterator) else result

    return guarded


def guard_wrapper(wrapper: Callable[..., Any], guard: Guard) -> Callable[..., Any]:
    """The same for a hook wrapper. If it fails, the others' results pass unchanged."""
    if not inspect.isgeneratorfunction(wrapper):
        return wrapper  # pluggy refuses it, and says why

    @wraps(wrapper)
    def guarded(*arguments: Any) -> Generator[None, Any, Any]:
        running, is_waiting = wrapper(*arguments), False
        with guard():
            next(running)
            is_waiting = True
        results = yield
        if is_waiting:
            with guard():
                try:
                    running.send(results)
                except StopIteration as end:
                    return end.value
                raise RuntimeError("a hook wrapper must yield only once")
        return results

    return guarded
