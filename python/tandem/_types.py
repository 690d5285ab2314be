"""What the signatures are written with."""

import operator
from collections.abc import Sequence
from typing import Any, Protocol, TypeAlias

from ._core import Array


class SupportsDLPack(Protocol):
    def __dlpack__(self) -> object: ...


ArrayLike: TypeAlias = Array | bool | int | float | Sequence[Any] | SupportsDLPack
Axes: TypeAlias = int | Sequence[int]


def as_tuple(axes: Axes) -> tuple[int, ...]:
    return tuple(axes) if isinstance(axes, Sequence) else (operator.index(axes),)


def normal_axes(axes: Axes | None, rank: int) -> tuple[int, ...]:
    """The axes counted from the start, or with None all of them."""
    given = tuple(range(rank)) if axes is None else as_tuple(axes)
    if any(not -rank <= axis < rank for axis in given) or len({axis % rank for axis in given}) < len(given):
        raise ValueError(f"axes {given} are repeated, or out of range for rank {rank}")
    return tuple(axis % rank for axis in given)
