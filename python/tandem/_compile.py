"""Compiled functions."""

from __future__ import annotations

import enum
import functools
import operator
import sys
import types
from collections.abc import Callable, Iterator
from typing import Any, Generic, ParamSpec, TypeVar

from . import _core
from ._bindings import Binding, Bindings
from ._core import Array, DType
from ._numbers import Number, NumberLog

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")
Arguments = tuple[tuple[Any, ...], dict[str, Any]]

# A replay returns the very objects that the trace did.
_IMMUTABLE = (int, float, complex, str, bytes, type(None), type, enum.Enum, DType)


class _Tracing:
    """One traced call. The native half gives it the numbers, has it run the function, and keeps its record."""

    def __init__(self, function: Callable[..., Any], tracer: _core.Tracer) -> None:
        self._function, self._log = function, NumberLog(tracer)
        self._bindings: list[Binding] = []

    def argument(self, value: float, operand: Array) -> Number:
        return self._log.add(value, operand)

    def run(self, arguments: Arguments) -> Any:
        before = Bindings(self._function, *_other_objects_in(arguments))
        result = _call(self._function, arguments)
        changed = [f"it changes {one[2]}" for one in before.found if not _core.is_as_it_was(one)]
        kept = [
            f"it returns a {type(one).__name__}" for one in _other_objects_in(result) if not isinstance(one, _IMMUTABLE)
        ]
        if reason := next(iter(changed + kept), before.gap):
            _core.forbid_replay(reason)
        else:
            self._bindings = before.found
        return result

    def record(self, form_of_results: tuple[Any, ...]) -> tuple[Any, ...]:
        return form_of_results, self._bindings, self._log.derive if self._log.steps else None


def fingerprint(value: Any, within: tuple[int, ...] = ()) -> Any:
    """What tells equal arguments apart, such as two dataclasses that hold 1 and 1.0, or 0.0 and -0.0."""
    kind: Any = type(value)
    if isinstance(value, int | float | complex | str | bytes | range):
        return kind, repr(value)
    if id(value) in within or kind.__eq__ is object.__eq__ or isinstance(value, Array):
        return id(value)
    if isinstance(value, types.MethodType | types.BuiltinMethodType):
        return id(value.__self__)
    if isinstance(value, tuple | list | frozenset | set | dict):
        parts = [*value, *value.values()] if isinstance(value, dict) else list(value)
    elif (state := object.__getstate__(value)) is not None:
        parts = [state]
    else:
        return id(value) if kind.__hash__ is None else (kind, repr(value))
    return kind, *(fingerprint(part, (*within, id(value))) for part in parts)


def _nodes_of(tree: Any) -> Iterator[Any]:
    yield tree
    if issubclass(type(tree), list | tuple | dict):
        for part in (*tree, *tree.values()) if isinstance(tree, dict) else tree:
            yield from _nodes_of(part)


def _other_objects_in(tree: Any) -> list[Any]:
    return [node for node in _nodes_of(tree) if not issubclass(type(node), Array | Number | list | tuple | dict)]


def _call(function: Callable[..., Any], arguments: Arguments) -> Any:
    """The arguments' lists and dicts are copies, so the caller would never see a change to one."""
    before = list(_nodes_of(arguments))
    result = function(*arguments[0], **arguments[1])
    after = list(_nodes_of(arguments))
    if len(before) != len(after) or not all(map(operator.is_, before, after)):
        raise ValueError(
            "compile: the function changes a list or dict that is an argument. "
            "Change its arrays in place, as in `weights[name] -= step`, or return a new one"
        )
    return result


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

    def _run(self, arguments: Arguments) -> Any:
        return _call(self.__wrapped__, arguments)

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
