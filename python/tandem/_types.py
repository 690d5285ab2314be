"""What the signatures are written with."""

import operator
from collections.abc import Sequence
from typing import Any, Protocol, TypeAlias

from ._core import Array, DType


class SupportsDLPack(Protocol):
    def __dlpack__(self) -> object: ...


class HasName(Protocol):
    @property
    def name(self) -> str: ...


ArrayLike: TypeAlias = Array | bool | int | float | complex | Sequence[Any] | SupportsDLPack
# A DType, `float`, `int` or `bool`, a name such as "float32", or NumPy's dtype or scalar type.
DTypeLike: TypeAlias = DType | type | str | HasName
Axes: TypeAlias = int | Sequence[int]


def as_tuple(axes: Axes) -> tuple[int, ...]:
    if type(axes) is tuple:
        return axes
    if isinstance(axes, int):
        return (axes,)
    many: Any = axes
    return (
        tuple(map(operator.index, many))
        if isinstance(axes, Sequence) or getattr(axes, "ndim", 0)
        else (operator.index(axes),)
    )


def normal_axes(axes: Axes | None, rank: int) -> tuple[int, ...]:
    """The axes counted from the start, or with None all of them."""
    given = tuple(range(rank)) if axes is None else as_tuple(axes)
    if any(not -rank <= axis < rank for axis in given) or len({axis % rank for axis in given}) < len(given):
        raise ValueError(f"axes {given} are repeated, or out of range for rank {rank}")
    return tuple(axis % rank for axis in given)
