"""Functions with gradient rules of their own, as in JAX."""

from __future__ import annotations

import functools
import inspect
import re
from collections.abc import Callable, Sequence
from typing import Any

from ._core import Array, is_followed, records_ops, with_rule
from ._creation import asarray
from ._trees import arrays_in, mapped, with_arrays
from .ops import broadcast_to, stop_gradient


def _gradients_of(argument: Any, given: Any) -> list[Array | None]:
    """The gradient of each array in an argument, from a tree of the same form in which None stands for zeros."""
    if given is None:
        return [None] * len(arrays_in(argument))
    if isinstance(argument, dict):
        if not isinstance(given, dict) or given.keys() != argument.keys():
            raise TypeError(f"the backward function must return a dict with the keys {list(argument)}")
        return [gradient for key in argument for gradient in _gradients_of(argument[key], given[key])]
    if isinstance(argument, list | tuple):
        if not isinstance(given, list | tuple) or len(given) != len(argument):
            raise TypeError(
                f"the backward function must return a tuple of {len(argument)} gradients, one for each argument"
            )
        return [gradient for pair in zip(argument, given, strict=True) for gradient in _gradients_of(*pair)]
    if not isinstance(argument, Array):
        return []
    gradient = asarray(given)
    if gradient.shape != argument.shape:
        raise ValueError(
            f"the backward function returned shape {gradient.shape} for an argument of shape {argument.shape}"
        )
    return [gradient]


def _hollow(array: Array) -> Array:
    """An array of the same shape that takes no memory."""
    return broadcast_to(asarray(False), array.shape)


class custom_vjp:
    """Decorates a function whose gradient `defvjp` then defines.

    Its arguments and results are arrays, or lists, tuples and dicts of them. The arguments at `nondiff_argnums` may be
    anything, and are passed to the backward function too.
    """

    def __init__(self, fun: Callable[..., Any], nondiff_argnums: Sequence[int] = ()) -> None:
        functools.update_wrapper(self, fun)
        self._function = fun
        self._nondiff = sorted(nondiff_argnums)
        if any(place < 0 for place in self._nondiff):
            raise ValueError(f"nondiff_argnums count from 0, so they cannot be {tuple(nondiff_argnums)}")
        self._rules: tuple[Callable[..., Any], Callable[..., Any]] | None = None
        name = getattr(fun, "__name__", "")
        self._op_name = name if re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) else "custom_vjp"

    def defvjp(self, fwd: Callable[..., Any], bwd: Callable[..., Any]) -> None:
        """`fwd` takes the function's arguments, and returns its result and any residuals.

        `bwd` takes the arguments at `nondiff_argnums`, the residuals and the result's gradient. It returns a tuple with
        the gradient of each other argument, or None for zeros.
        """
        self._rules = fwd, bwd

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if self._rules is None:
            raise AttributeError(f"{self._op_name} has no gradient yet: call its defvjp")
        forward, backward = self._rules
        args = self._positional(args, kwargs)
        fixed = [args[place] for place in self._nondiff]
        varied = tuple(argument for place, argument in enumerate(args) if place not in self._nondiff)
        mapped(self._check_leaf, varied)
        arrays = arrays_in(varied)
        if not any(map(is_followed, arrays)) and not records_ops():
            return self._function(*args)

        others = [argument if place in self._nondiff else None for place, argument in enumerate(args)]

        def run_forward(values: Sequence[Array]) -> tuple[Any, Any]:
            rest = iter(with_arrays(varied, values))
            both = forward(
                *(argument if place in self._nondiff else next(rest) for place, argument in enumerate(others))
            )
            if not isinstance(both, list | tuple) or len(both) != 2:
                raise TypeError("the forward function must return a pair: the result and the residuals")
            return both[0], both[1]

        result, residuals = run_forward([stop_gradient(x) if is_followed(x) else x for x in arrays])
        result = mapped(lambda leaf: leaf if leaf is None else asarray(leaf), result)
        outputs, saved = arrays_in(result), arrays_in(residuals)
        # An output is followed only if it comes of a watched array that is no argument. That gets its usual gradient.
        passed = [place for place, output in enumerate(outputs) if is_followed(output)]
        # The rule keeps only the forms of these, and not their memory.
        form, form_of_residuals, varied = (
            with_arrays(tree, map(_hollow, arrays_in(tree))) for tree in (result, residuals, varied)
        )
        count, saved_count = len(arrays), len(saved)

        def rule(inputs: list[Array], output_gradients: list[Array]) -> list[Array | None]:
            given = inputs[:count]
            if passed and any(map(is_followed, given)):
                raise TypeError(
                    f"{self._op_name} uses a watched array that is not among its differentiated arguments, "
                    "so it has no second derivative: pass that array as an argument"
                )
            # For a second derivative, an outer tape must see how the residuals come of the arguments.
            is_again = any(map(is_followed, given)) or records_ops()
            kept = run_forward(given)[1] if is_again else with_arrays(form_of_residuals, inputs[count:])
            gradients = backward(*fixed, kept, with_arrays(form, output_gradients))
            if gradients is None:
                raise TypeError("the backward function must return a tuple of gradients, not None")
            return [*_gradients_of(varied, gradients), *[None] * saved_count, *(output_gradients[at] for at in passed)]

        inputs = [*arrays, *saved, *(outputs[place] for place in passed)]
        return with_arrays(result, with_rule(self._op_name, inputs, outputs, rule))

    def _check_leaf(self, leaf: Any) -> None:
        """Any other object might hold arrays, whose gradients would then bypass the rule."""
        if not (leaf is None or isinstance(leaf, Array | int | float | complex) or hasattr(leaf, "__array__")):
            raise TypeError(
                f"{self._op_name} takes arrays and numbers in lists, tuples and dicts, not a {type(leaf).__name__}: "
                "unpack it, or name its position in nondiff_argnums"
            )

    def _positional(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, ...]:
        try:
            signature = inspect.signature(self._function)
        except ValueError:
            signature = inspect.signature(lambda *args: None)
        bound = signature.bind(*args, **kwargs)
        bound.apply_defaults()
        if not bound.kwargs.keys().isdisjoint(kwargs):
            raise TypeError(f"{self._op_name} has a gradient of its own, so it cannot take keyword-only arguments")
        return bound.args
