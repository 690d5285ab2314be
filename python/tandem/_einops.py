"""Lets einops take Tandem's arrays, if it is installed. It finds its back ends among this base's subclasses."""

from __future__ import annotations

import importlib
import importlib.util
from typing import Any

from . import ops
from ._core import Array
from ._creation import arange

if importlib.util.find_spec("einops") is not None:
    _Base: Any = importlib.import_module("einops._backends").AbstractBackend

    class Backend(_Base):  # type: ignore[misc]
        framework_name = "tandem"

        def is_appropriate_type(self, tensor: object) -> bool:
            return isinstance(tensor, Array)

        def is_float_type(self, x: Array) -> bool:
            return x.dtype.kind == "f"

        def einsum(self, pattern: str, *operands: Array) -> Array:
            return ops.einsum(pattern, operands)

        arange = staticmethod(arange)
        add_axis = staticmethod(ops.expand_dims)
        concat = staticmethod(ops.concat)
        stack_on_zeroth_dimension = staticmethod(ops.stack)
        tile = staticmethod(ops.tile)
