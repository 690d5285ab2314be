"""The variables, attributes and entries that a function may read. A trace is dropped when one is bound anew."""

from __future__ import annotations

import dis
import functools
import sys
import types
from collections import Counter
from typing import Any

# A cell, list or dict; the key in it; the value; and a name for messages.
Binding = tuple[Any, Any, Any, str]

# Checking a binding costs each call some tens of nanoseconds.
_MOST_ENTRIES, _MOST_BINDINGS = 256, 4096
_PLAIN = (int, float, bool, str, type(None))


@functools.lru_cache(maxsize=1024)
def _names_in(code: types.CodeType) -> Counter[tuple[str, str]]:
    """How often the code and its inner functions do each thing, such as "LOAD_GLOBAL", to each name."""
    counts = Counter(
        (one.opname.replace("METHOD", "ATTR"), one.argval)
        for one in dis.get_instructions(code)
        if one.opname.endswith(("_GLOBAL", "_DEREF", "_ATTR", "_METHOD"))
    )
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            counts.update(_names_in(constant))
    return counts


def _is_library(module_name: str | None) -> bool:
    package = (module_name or "").partition(".")[0]
    return package in ("tandem", "numpy") or package in sys.stdlib_module_names


class Bindings:
    """Those that can be reached from some objects, through the names that the functions among them use."""

    def __init__(self, *roots: Any) -> None:
        self.found: list[Binding] = []
        self._uses: Counter[tuple[str, str]] = Counter()
        self._seen: dict[int, Any] = {}
        # Objects with attributes, and the names that have been looked for in each.
        self._objects: list[tuple[Any, set[str]]] = []
        self._pending = list(roots)
        while self._pending:
            while self._pending and len(self.found) < _MOST_BINDINGS:
                self._visit(self._pending.pop())
            self._pending.clear()
            attributes = {name for action, name in self._uses if action == "LOAD_ATTR"} | {"__call__"}
            for owner, looked_for in self._objects:
                self._visit_attributes(owner, attributes - looked_for)
                looked_for |= attributes

    def _add(self, holder: Any, key: Any, value: Any, name: str) -> None:
        self.found.append((holder, key, value, name))
        self._pending.append(value)

    def _visit(self, value: Any) -> None:
        if type(value) in _PLAIN or id(value) in self._seen:
            return
        self._seen[id(value)] = value
        if type(value) is types.FunctionType:
            self._visit_function(value)
        elif type(value) is types.MethodType:
            self._pending += [value.__func__, value.__self__]
        elif type(value) is functools.partial:
            self._pending += [value.func, value.args, value.keywords]
        elif issubclass(type(value), tuple):
            self._pending += value[:_MOST_ENTRIES]
        elif issubclass(type(value), list | dict) and len(value) <= _MOST_ENTRIES:
            for key, entry in value.items() if isinstance(value, dict) else enumerate(value):
                self._add(value, key, entry, f"the entry {key!r} of a {type(value).__name__}")
        elif not _is_library(_module_of(value)) or type(value) is types.SimpleNamespace:
            self._objects.append((value, set()))
        else:
            self._pending.append(getattr(value, "__dict__", {}).get("__wrapped__"))

    def _visit_function(self, function: types.FunctionType) -> None:
        is_library = _is_library(function.__globals__.get("__name__"))
        uses = Counter() if is_library else _names_in(function.__code__)
        self._uses.update(uses)
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            try:
                value = cell.cell_contents
            except ValueError:
                continue
            self._pending.append(value) if is_library else self._add(cell, "cell_contents", value, name)
        for action, name in uses:
            if action == "LOAD_GLOBAL" and name in function.__globals__:
                self._add(function.__globals__, name, function.__globals__[name], name)

    def _visit_attributes(self, owner: Any, names: set[str]) -> None:
        own = getattr(owner, "__dict__", {})
        slots = {name for kind in type(owner).__mro__ for name in getattr(kind, "__slots__", ())}
        for name in names:
            if name in own:
                self._add(own if type(own) is dict else owner, name, own[name], name)
            elif name in slots and hasattr(owner, name):
                self._add(owner, name, getattr(owner, name), name)
            elif type(inherited := getattr(type(owner), name, None)) in _PLAIN and inherited is not None:
                self._add(owner, name, inherited, name)
            else:
                self._pending.append(inherited.fget if isinstance(inherited, property) else inherited)

    def is_only_updated(self, name: str) -> bool:
        """Whether no function reads the name but to store to it again, as in `calls += 1`."""
        kinds = ("GLOBAL", "DEREF", "ATTR")
        return all(self._uses[f"LOAD_{kind}", name] <= self._uses[f"STORE_{kind}", name] for kind in kinds)


def _module_of(value: Any) -> str | None:
    if isinstance(value, types.ModuleType):
        return value.__name__
    return value.__module__ if isinstance(value, type) else type(value).__module__


def is_as_it_was(binding: Binding) -> bool:
    holder, key, value, _ = binding
    try:
        return (holder[key] if isinstance(holder, list | dict) else getattr(holder, key)) is value
    except (LookupError, AttributeError, ValueError):
        return False
