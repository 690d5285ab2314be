"""Files. A source is a path, a file object or the file's bytes, and a save to None gives the bytes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from . import _core
from ._core import (
    Archive,
    Array,
    DType,
    load_nd4j,
    load_npy,
    open_nd4j,
    open_npz,
    open_safetensors,
    save_csv,
    save_nd4j,
    save_npy,
    save_npz,
    save_safetensors,
)
from ._dtypes import as_dtype
from ._types import DTypeLike

if TYPE_CHECKING:
    from ._core import _Source


class Table(NamedTuple):
    """A matrix, and the names of its columns if the file has a header."""

    values: Array
    names: list[str]

    def column(self, name: str) -> Array:
        """A view of the one column with this name."""
        if (count := self.names.count(name)) != 1:
            raise KeyError(f"the table has {count} columns named {name!r}")
        return self.values[:, self.names.index(name)]


def load_csv(
    source: _Source,
    columns: Sequence[str] | None = None,
    *,
    dtype: DTypeLike = DType.float64,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    skip_lines: int = 0,
) -> Table:
    """Reads a table of numbers, or only these columns of it. What is None is taken from the file."""
    for mark in (separator, decimal):
        if mark is not None and (len(mark) != 1 or not mark.isascii()):
            raise ValueError(f"load_csv: a separator or a decimal mark is one ASCII character, not {mark!r}")
    names = [] if columns is None else [columns] if isinstance(columns, str) else list(columns)
    return Table(
        *_core.load_csv(source, names, as_dtype(dtype), separator or "\0", decimal or "\0", header, skip_lines)
    )


__all__ = [
    "Archive",
    "Table",
    "load_csv",
    "load_nd4j",
    "load_npy",
    "open_nd4j",
    "open_npz",
    "open_safetensors",
    "save_csv",
    "save_nd4j",
    "save_npy",
    "save_npz",
    "save_safetensors",
]
