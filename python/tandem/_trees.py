"""Trees: lists, tuples and dicts, nested to any depth. Everything else in them is a leaf."""

from collections.abc import Callable, Iterable
from typing import Any

from ._core import Array


def mapped(function: Callable[[Any], Any], tree: Any) -> Any:
    if isinstance(tree, dict):
        return {key: mapped(function, value) for key, value in tree.items()}
    if isinstance(tree, list | tuple):
        items = [mapped(function, item) for item in tree]
        return getattr(tree, "_make", type(tree))(items)
    return function(tree)


def arrays_in(tree: Any) -> list[Array]:
    leaves: list[Any] = []
    mapped(leaves.append, tree)
    return [leaf for leaf in leaves if isinstance(leaf, Array)]


def with_arrays(tree: Any, arrays: Iterable[Any]) -> Any:
    """The tree with its arrays replaced, in the order of arrays_in."""
    remaining = iter(arrays)
    return mapped(lambda leaf: next(remaining) if isinstance(leaf, Array) else leaf, tree)
