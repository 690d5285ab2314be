"""What a compiled function gets for a number while it is traced."""

from __future__ import annotations

import math
import operator
import sys
from collections.abc import Callable
from typing import Any, SupportsIndex

from . import _core
from ._core import Array

# A function, and its operands: a position among the values in a list of one, or else a constant.
Step = tuple[Callable[..., Any], list[Any]]


class NumberLog:
    """Python's arithmetic on the numbers of one trace, which each replay does again on its own."""

    def __init__(self, tracer: _core.Tracer) -> None:
        self.tracer = tracer
        self.count = 0
        # Each step has the outcome that it must have again, or None if it makes the next value.
        self.steps: list[tuple[Step, str | None]] = []
        # The positions of the derived values that ops use.
        self.used: list[int] = []

    def add(self, value: float, operand: Array | None = None) -> Number:
        self.count += 1
        return Number(value, self, self.count - 1, operand)

    def derive(self, arguments: list[float]) -> list[float] | None:
        """The values that ops use, or None if the function would go another way."""
        values = arguments
        for (function, operands), outcome in self.steps:
            try:
                value = function(*[values[one[0]] if type(one) is list else one for one in operands])
            except (ArithmeticError, ValueError, TypeError):
                return None
            if outcome is None and _fits_operand(value):
                values.append(value)
            elif repr(value) != outcome:
                return None
        return [values[position] for position in self.used]


def _fits_operand(value: object) -> bool:
    return type(value) is float or (type(value) is int and -(1 << 63) <= value < 1 << 63)


def _same(value: Any) -> Any:
    return value


def _apply(function: Callable[..., Any], *operands: Any, is_decision: bool = False) -> Any:
    """Calls a function on the operands' values. The result is traced, or else becomes part of the signature."""
    logs = [one.log for one in operands if type(one) is Number and one.tracer.is_open]
    value = function(*[one.value if type(one) is Number else one for one in operands])
    if not logs:
        return value
    log = logs[0]
    step = function, [([x.position] if x.log is log else x.value) if type(x) is Number else x for x in operands]
    is_fixed = is_decision or not _fits_operand(value)
    log.steps.append((step, repr(value) if is_fixed else None))
    return value if is_fixed else log.add(value)


def _binary(function: Callable[[Any, Any], Any], is_reflected: bool = False) -> Callable[[Number, Any], Any]:
    def method(self: Number, other: Any) -> Any:
        if type(other) is Array:
            return NotImplemented
        own = self if type(other) in (Number, int, float, bool) else self.fixed()
        return _apply(function, *((other, own) if is_reflected else (own, other)))

    return method


def _unary(function: Callable[[Any], Any]) -> Callable[[Number], Any]:
    return lambda self: _apply(function, self)


class Number:
    """Stands for an int or a float. Arithmetic on it is repeated by each replay, so it can change without a retrace.

    Whatever else takes its value makes that part of the signature. After the trace it is just its value.
    """

    __slots__ = ("_operand", "log", "position", "value")

    def __init__(self, value: float, log: NumberLog, position: int, operand: Array | None) -> None:
        self.value, self.log, self.position, self._operand = value, log, position, operand

    @property
    def tracer(self) -> _core.Tracer:
        return self.log.tracer

    def as_operand(self) -> Array | float:
        if not self.tracer.is_open:
            return self.value
        if self._operand is None:
            self._operand = self.tracer.add_number(self.value)
            self.log.used.append(self.position)
        return self._operand

    def fixed(self) -> Any:
        return _apply(_same, self, is_decision=True)

    # isinstance asks for this.
    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        return _apply(type, self)

    def __getattr__(self, name: str) -> Any:
        # Those who probe for an attribute that numbers lack have decided nothing by the value.
        getattr(self.value, name)
        return getattr(self.fixed(), name)

    def __bool__(self) -> bool:
        return bool(_apply(bool, self))

    def __float__(self) -> float:
        return float(self.fixed())

    def __int__(self) -> int:
        return int(self.fixed())

    def __index__(self) -> int:
        return operator.index(self.fixed())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return sys.modules["numpy"].array(self.fixed(), dtype)

    def __hash__(self) -> int:
        return hash(self.fixed())

    def __repr__(self) -> str:
        return repr(self.fixed())

    def __format__(self, spec: str) -> str:
        return format(self.fixed(), spec)

    def __reduce__(self) -> tuple[Any, ...]:
        return _same, (self.fixed(),)

    def __round__(self, digits: SupportsIndex | None = None) -> Any:
        return _apply(round, self, digits)

    __add__, __radd__ = _binary(operator.add), _binary(operator.add, True)
    __sub__, __rsub__ = _binary(operator.sub), _binary(operator.sub, True)
    __mul__, __rmul__ = _binary(operator.mul), _binary(operator.mul, True)
    __truediv__, __rtruediv__ = _binary(operator.truediv), _binary(operator.truediv, True)
    __floordiv__, __rfloordiv__ = _binary(operator.floordiv), _binary(operator.floordiv, True)
    __mod__, __rmod__ = _binary(operator.mod), _binary(operator.mod, True)
    __divmod__, __rdivmod__ = _binary(divmod), _binary(divmod, True)
    __pow__, __rpow__ = _binary(operator.pow), _binary(operator.pow, True)
    __and__, __rand__ = _binary(operator.and_), _binary(operator.and_, True)
    __or__, __ror__ = _binary(operator.or_), _binary(operator.or_, True)
    __xor__, __rxor__ = _binary(operator.xor), _binary(operator.xor, True)
    __lshift__, __rlshift__ = _binary(operator.lshift), _binary(operator.lshift, True)
    __rshift__, __rrshift__ = _binary(operator.rshift), _binary(operator.rshift, True)
    __lt__, __le__ = _binary(operator.lt), _binary(operator.le)
    __gt__, __ge__ = _binary(operator.gt), _binary(operator.ge)
    __eq__, __ne__ = _binary(operator.eq), _binary(operator.ne)
    __neg__, __pos__, __abs__ = _unary(operator.neg), _unary(operator.pos), _unary(abs)
    __invert__ = _unary(operator.invert)
    __floor__, __ceil__, __trunc__ = _unary(math.floor), _unary(math.ceil), _unary(math.trunc)


_core.set_number_type(Number)


def _is_traced(part: Any) -> bool:
    return type(part) is Number or (type(part) is slice and Number in (type(part.start), type(part.stop)))


def _fixed(part: Any) -> Any:
    if type(part) is slice:
        return slice(_fixed(part.start), _fixed(part.stop), _fixed(part.step))
    return part.fixed() if type(part) is Number else part


def _start_of(part: Any) -> Any:
    return part.start if type(part) is slice else part


def _moving_range(part: Any, extent: int) -> tuple[Any, int] | None:
    """The start and length of an index that stays inside its axis, if the start is a traced int."""
    is_slice, start = type(part) is slice, _start_of(part)
    if type(start) is not Number or not isinstance(start, int) or (is_slice and part.step not in (None, 1)):
        return None
    start = start + extent if start < 0 else start
    stop = start + 1 if not is_slice else extent if part.stop is None else part.stop
    stop = stop + extent if stop < 0 else stop
    return (start, operator.index(stop - start)) if 0 <= start < stop <= extent else None


def moving_view(x: Array, key: Any) -> tuple[Array, Any] | None:
    """A view that moves with the traced numbers in a key, and what is left of the key. None if there are none."""
    parts = list(key) if type(key) is tuple else [key]
    if not any(map(_is_traced, parts)):
        return None
    if not all(one.tracer.is_open for one in map(_start_of, parts) if type(one) is Number):
        return x, tuple(map(_fixed, parts))
    named = [part for part in parts if part is not None and part is not Ellipsis]
    # A mask may name several axes.
    is_plain = all(type(part) in (Number, int, slice) or "int" in str(getattr(part, "dtype", "")) for part in named)
    if not is_plain or len(named) > x.ndim or sum(part is Ellipsis for part in parts) > 1:
        return x, tuple(map(_fixed, parts))
    window, offset, axis = [slice(None)] * x.ndim, 0, 0
    for at, part in enumerate(parts):
        if _is_traced(part) and (moving := _moving_range(part, x.shape[axis])) is not None:
            start, length = moving
            window[axis] = slice(start.value, start.value + length)
            offset += start * (x.strides[axis] // x.dtype.itemsize)
            parts[at] = slice(None) if type(part) is slice else 0
        axis += x.ndim - len(named) if part is Ellipsis else part is not None
    view, moved = x[(*window, ...)], None
    number: Any = offset
    if type(number) is Number and (moved := number.tracer.move_with(x, view, number.as_operand())) is None:
        number.fixed()
    return view if moved is None else moved, tuple(map(_fixed, parts))
