"""The variables, attributes and entries that a function may read. A trace is dropped when one changes."""

from __future__ import annotations

import dis
import functools
import operator
import sys
import types
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

from ._core import Array
from ._custom_vjp import custom_vjp

# A function that fetches a value, the value that it gave, and a name for messages.
Binding = tuple[Callable[[], Any], Any, str]

# Checking a binding costs each call some tens of nanoseconds.
_MOST_BINDINGS, _MOST_BYTES = 1 << 14, 1 << 16
_PLAIN = (int, float, complex, bool, str, type(None), Array)
_REFLECTION = {"getattr", "hasattr", "vars", "__dict__"}
# The libraries whose objects only hold the user's values, and those whose state moves on unseen.
_HOLDERS = ("argparse", "collections", "types")
_RESTLESS = ("random", "secrets", "time", "numpy.random")
_MISSING = object()


@functools.lru_cache(maxsize=1024)
def _names_in(code: types.CodeType) -> tuple[frozenset[str], frozenset[str]]:
    """The globals, and the attributes, that the code and its inner functions name."""
    steps = list(dis.get_instructions(code))
    inner = [_names_in(constant) for constant in code.co_consts if isinstance(constant, types.CodeType)]
    variables = frozenset(step.argval for step in steps if step.opname.endswith("_GLOBAL"))
    attributes = frozenset(step.argval for step in steps if step.opname.endswith(("_ATTR", "_METHOD")))
    return variables.union(*(names[0] for names in inner)), attributes.union(*(names[1] for names in inner))


def _is_library(module: str) -> bool:
    package = module.partition(".")[0]
    return package in ("tandem", "numpy") or package in sys.stdlib_module_names


def _module_of(value: Any) -> str:
    if isinstance(value, types.ModuleType):
        return value.__name__
    return str(value.__module__ if isinstance(value, type) else type(value).__module__)


def _contents_of(cell: types.CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return _MISSING


class Bindings:
    """Those that can be reached from some objects, through the names that the functions among them use."""

    def __init__(self, *roots: Any) -> None:
        self.found: list[Binding] = []
        # Why they do not cover all that the function may read, if they do not.
        self.gap = ""
        self._attributes = {"__call__"}
        self._seen: dict[int, Any] = {}
        # Objects with attributes, and the names that have been looked for in each.
        self._objects: list[tuple[Any, set[str]]] = []
        self._pending = list(roots)
        while self._pending and not self.gap:
            while self._pending and not self.gap:
                self._visit(self._pending.pop())
            for owner, looked_for in self._objects:
                if names := self._attributes - looked_for:
                    self._visit_attributes(owner, names)
                    looked_for |= names

    def _watch(self, name: str, function: Callable[..., Any], *arguments: Any) -> Any:
        fetch = functools.partial(function, *arguments)
        self.found.append((fetch, value := fetch(), name))
        return value

    def _follow(self, name: str, function: Callable[..., Any], *arguments: Any) -> None:
        self._pending.append(self._watch(name, function, *arguments))

    def _visit(self, value: Any) -> None:
        kind = type(value)
        if kind in _PLAIN or id(value) in self._seen:
            return
        self._seen[id(value)] = value
        if kind is types.FunctionType:
            self._visit_function(value)
        elif kind is functools.partial:
            self._pending += [value.func, value.args, value.keywords]
        elif kind is custom_vjp:
            self._pending.append(vars(value))
        elif kind in (types.MethodType, types.BuiltinMethodType, property, classmethod, staticmethod):
            self._pending += [getattr(value, name, None) for name in ("__func__", "__self__", "fget")]
        elif issubclass(kind, tuple | list | dict | set | deque):
            self._visit_container(value)
        if kind is not types.FunctionType:
            self._visit_object(value)

    def _visit_container(self, value: Any) -> None:
        name = f"a {type(value).__name__}"
        if len(self.found) + len(value) > _MOST_BINDINGS:
            self.gap = f"it can reach more than {_MOST_BINDINGS} variables and entries"
        elif isinstance(value, tuple):
            self._pending += value
        elif isinstance(value, set):
            self._watch(name, operator.eq, value, frozenset(value))
        else:
            self._watch(f"the length of {name}", len, value)
            for key in value if isinstance(value, dict) else range(len(value)):
                # `get` adds no key to a defaultdict.
                fetch = (dict.get, value, key, _MISSING) if isinstance(value, dict) else (operator.getitem, value, key)
                self._follow(f"the entry {key!r} of {name}", *fetch)

    def _visit_object(self, value: Any) -> None:
        module, kind = _module_of(value), type(value)
        is_definition = isinstance(value, type | types.ModuleType)
        if not _is_library(module) or (module in _HOLDERS and not is_definition):
            self._objects.append((value, set()))
            if type(own := getattr(value, "__dict__", None)) is dict:
                self._watch(f"the set of attributes of a {kind.__name__}", len, own)
            # Python calls these without their being named.
            unused = ("__repr__", "__eq__", "__hash__", "" if is_definition else "__init__")
            for base in (value if isinstance(value, type) else kind).__mro__:
                self._pending += [
                    method
                    for name, method in vars(base).items()
                    if name.startswith("__") and name not in unused and type(method) is types.FunctionType
                ]
        elif isinstance(value, Iterator) or ".".join(module.split(".")[:2]) in _RESTLESS:
            self.gap = f"it uses {module if is_definition else 'a ' + kind.__name__}, whose state a trace cannot follow"
        elif module == "numpy" and is_definition:
            self._objects.append((value, set()))
        elif module == "numpy" and kind.__name__ == "ndarray":
            if value.nbytes > _MOST_BYTES:
                self.gap = "it uses a large array of NumPy's: pass that as an argument"
            else:
                self._watch("an array of NumPy's", value.tobytes)
        else:
            self._pending.append(getattr(value, "__dict__", {}).get("__wrapped__"))

    def _visit_function(self, function: types.FunctionType) -> None:
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        if _is_library(function.__globals__.get("__name__") or ""):
            self._pending += [_contents_of(cell) for _, cell in cells]
            return
        for name, cell in cells:
            if _contents_of(cell) is not _MISSING:
                self._follow(name, getattr, cell, "cell_contents")
        variables, attributes = _names_in(function.__code__)
        self._attributes |= attributes | (variables & _REFLECTION)
        self._pending += [function.__defaults__, function.__kwdefaults__]
        for name in variables & function.__globals__.keys():
            self._follow(name, function.__globals__.get, name, _MISSING)

    def _visit_attributes(self, owner: Any, names: set[str]) -> None:
        own = getattr(owner, "__dict__", {})
        if _module_of(owner) == "numpy":
            self._pending.append(own.get("random") if "random" in names else None)
            return
        is_read_whole = _module_of(owner) == "collections" or not names.isdisjoint(_REFLECTION)
        if is_read_whole and type(own) is dict and not isinstance(owner, types.ModuleType):
            self._pending.append(own)
        bases = [vars(base) for base in (owner if isinstance(owner, type) else type(owner)).__mro__]
        for name in names:
            holder = next((holder for holder in (own, *bases) if name in holder), None)
            if holder is not None and type(holder[name]) is types.MemberDescriptorType:
                self._follow(name, getattr, owner, name, _MISSING)
            elif holder is not None:
                self._follow(name, holder.get, name, _MISSING)
