"""Compiled functions."""

from __future__ import annotations

import functools
import sys
import types
from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar

from . import _core
from ._bindings import Binding, Bindings, is_as_it_was
from ._core import Array
from ._numbers import Number, NumberLog

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


class _Tracing:
    """One traced call. The native half gives it the numbers, has it run the function, and keeps its record."""

    def __init__(self, function: Callable[..., Any], tracer: _core.Tracer) -> None:
        self._function, self._log = function, NumberLog(tracer)
        self._bindings: list[Binding] = []

    def argument(self, value: float, operand: Array) -> Number:
        return self._log.add(value, operand)

    def run(self, arguments: tuple[tuple[Any, ...], dict[str, Any]]) -> Any:
        before = Bindings(self._function, *_other_objects_in(arguments))
        result = self._function(*arguments[0], **arguments[1])
        for binding in before.found:
            if is_as_it_was(binding):
                self._bindings.append(binding)
            elif not before.is_only_updated(name := binding[3]):
                _core.forbid_replay(f"it changes {name}, and also reads it")
        return result

    def record(self, form_of_results: tuple[Any, ...]) -> tuple[Any, ...]:
        return form_of_results, self._bindings, self._log.derive if self._log.steps else None


def _other_objects_in(tree: Any) -> list[Any]:
    if type(tree) in (Array, Number):
        return []
    if isinstance(tree, list | tuple | dict):
        return [
            other for part in (tree.values() if isinstance(tree, dict) else tree) for other in _other_objects_in(part)
        ]
    return [tree]


class Compiled(Generic[Parameters, Result]):
    """What `compile` returns. Any number of threads may call it at once."""

    def __init__(self, function: Callable[Parameters, Result]) -> None:
        if not callable(function):
            raise TypeError(f"compile takes a function, not a {type(function).__name__}")
        functools.update_wrapper(self, function, updated=())
        self.__wrapped__ = function
        self._cache = _core.TraceCache()
        self._forms: dict[tuple[Any, ...], int] = {}
        self._records: dict[int, tuple[Any, ...]] = {}

    def __call__(self, *args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        result: Result = self._cache.call(self, self._forms, self._records, (args, kwargs))
        return result

    def __get__(self, owner: object, kind: type | None = None) -> Any:
        return self if owner is None else types.MethodType(self, owner)

    def __reduce__(self) -> str | tuple[Any, ...]:
        """Traces are not pickled. A decorated function has lost its name to this, so this goes by that name."""
        name = getattr(self, "__qualname__", "")
        found: Any = sys.modules.get(self.__module__)
        for part in name.split("."):
            found = getattr(found, part, None)
        return name if found is self else (Compiled, (self.__wrapped__,))

    def _begin_trace(self, tracer: _core.Tracer) -> _Tracing:
        return _Tracing(self.__wrapped__, tracer)

    def explain(self) -> str:
        """Each trace's signature, fused groups and memory plan, and the reason for each retrace."""
        return self._cache.explain()


def compile(function: Callable[Parameters, Result]) -> Compiled[Parameters, Result]:
    """A function that gives the same bits, and has the same effects on arrays, generators and optimisers.

    The first call with each signature of shapes, dtypes, layouts and devices runs the function and records it. Later
    calls replay the record, fused and without Python. Arguments and results are arrays, numbers, and lists, tuples and
    dicts of them. Any other argument must be hashable, and is part of the signature.
    """
    return Compiled(function)
