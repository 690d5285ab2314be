"""Gradients of functions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ._core import Array, Tape
from ._creation import asarray
from ._trees import mapped
from ._types import Axes, as_tuple


def value_and_grad(function: Callable[..., Array], argnums: Axes = 0) -> Callable[..., tuple[Array, Any]]:
    """Makes a function that gives the value, which has one element, and its gradient for the arguments at `argnums`.

    Each of those is an array, or lists, tuples and dicts of arrays, and its gradient has the same form.
    """

    def both(*args: Any, **kwargs: Any) -> tuple[Array, Any]:
        arguments = list(args)
        sources: list[Array] = []
        with Tape() as tape:

            def watched(leaf: Any) -> Array:
                sources.append(asarray(leaf, copy=True))
                tape.watch(sources[-1])
                return sources[-1]

            places = as_tuple(argnums)
            if len({range(len(args))[place] for place in places}) < len(places):
                raise ValueError(f"argnums {argnums} names an argument twice")
            trees = [mapped(watched, args[place]) for place in places]
            for place, tree in zip(places, trees, strict=True):
                arguments[place] = mapped(lambda leaf: leaf, tree)
            value = function(*arguments, **kwargs)
            gradients = iter(tape.gradient(asarray(value), sources))
        results = mapped(lambda _: next(gradients), trees)
        return value, results[0] if isinstance(argnums, int) else tuple(results)

    return both


def grad(function: Callable[..., Array], argnums: Axes = 0) -> Callable[..., Any]:
    """The same as value_and_grad, without the value."""
    both = value_and_grad(function, argnums)
    return lambda *args, **kwargs: both(*args, **kwargs)[1]
