"""NumPy's print options."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from . import _core

_NAMES = ("precision", "threshold", "edgeitems", "linewidth", "suppress")


def get_printoptions() -> dict[str, Any]:
    return dict(zip(_NAMES, _core.print_options(), strict=True))


def set_printoptions(
    precision: int | None = None,
    threshold: float | None = None,
    edgeitems: int | None = None,
    linewidth: float | None = None,
    suppress: bool | None = None,
) -> None:
    """Sets how arrays are printed, for the whole process. What is left out stays as it is."""
    given = (precision, threshold, edgeitems, linewidth, suppress)
    numbers = (old if new is None else new for old, new in zip(_core.print_options(), given, strict=True))
    digits, most, edge, width, is_plain = (int(min(number, 1 << 62)) for number in numbers)
    _core.set_print_options(digits, most, edge, width, bool(is_plain))


@contextlib.contextmanager
def printoptions(*args: Any, **kwargs: Any) -> Iterator[dict[str, Any]]:
    """Sets the options inside a with block."""
    before = get_printoptions()
    set_printoptions(*args, **kwargs)
    try:
        yield get_printoptions()
    finally:
        set_printoptions(**before)
