"""Loops, batching and derivatives of functions, with JAX's names and arguments."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from . import _core
from ._core import Array, DType
from ._creation import asarray
from ._manipulation import moveaxis
from ._trees import mapped
from ._types import Axes, as_tuple

Function = Callable[..., Any]


def _leaves(tree: Any) -> list[Any]:
    """None is a tree without leaves."""
    found: list[Any] = []
    mapped(found.append, tree)
    return [leaf for leaf in found if leaf is not None]


def _arrays(tree: Any) -> list[Array]:
    return [asarray(leaf) for leaf in _leaves(tree)]


def _filled(tree: Any, leaves: Iterable[Any]) -> Any:
    remaining = iter(leaves)
    return mapped(lambda leaf: None if leaf is None else next(remaining), tree)


def _form(tree: Any) -> Any:
    return mapped(lambda leaf: None if leaf is None else ..., tree)


def _arranged_like(form: Any, tree: Any, what: str) -> list[Any]:
    """The tree's part for each leaf of the form. A dict's keys may be in any order."""
    if form is ...:
        return [tree]
    if isinstance(form, dict) and isinstance(tree, dict) and form.keys() == tree.keys():
        return [part for key in form for part in _arranged_like(form[key], tree[key], what)]
    if isinstance(form, list | tuple) and isinstance(tree, list | tuple) and len(form) == len(tree):
        return [part for pair in zip(form, tree, strict=True) for part in _arranged_like(*pair, what)]
    if form is None and tree is None:
        return []
    raise TypeError(f"{what} must be nested as {form}, not as {_form(tree)}")


class _OnLists:
    """A function of a tree as one of its leaves. It notes how the result is nested."""

    def __init__(self, function: Callable[[Any], Any], tree: Any) -> None:
        self._function, self._form = function, _form(tree)
        self.result: Any = None

    def __call__(self, arrays: list[Array]) -> list[Array]:
        result = self._function(_filled(self._form, arrays))
        self.result = _form(result)
        return _arrays(result)


def scan(
    f: Callable[[Any, Any], tuple[Any, Any]],
    init: Any,
    xs: Any = None,
    length: int | None = None,
    reverse: bool = False,
) -> tuple[Any, Any]:
    """Runs `carry, y = f(carry, x)` for each slice x along the first axis of xs.

    Returns the last carry, and the ys stacked. Each may be a tree. `f` is traced once, so it cannot read values or
    write captured arrays, and the carry must keep its shapes and dtypes.
    """
    carry_form, x_form, count = _form(init), _form(xs), len(_leaves(init))
    y_form = None

    def body(arrays: list[Array]) -> list[Array]:
        nonlocal y_form
        both = f(_filled(carry_form, arrays[:count]), _filled(x_form, arrays[count:]))
        if not isinstance(both, list | tuple) or len(both) != 2:
            raise TypeError("scan: the body must return a pair: the carry, and what to stack or None")
        y_form = _form(both[1])
        return [*map(asarray, _arranged_like(carry_form, both[0], "scan: the carry")), *_arrays(both[1])]

    if length is not None and length < 0:
        raise ValueError(f"scan: the length cannot be {length}")
    steps = -1 if length is None else operator.index(length)
    results = _core.scan(body, [_core.operand(leaf) for leaf in _leaves(init)], _arrays(xs), steps, bool(reverse))
    return _filled(carry_form, results[:count]), _filled(y_form, results[count:])


def fori_loop(lower: int, upper: int, body_fun: Callable[[Array, Any], Any], init_val: Any) -> Any:
    """What `value = body_fun(i, value)` leaves, for i in range(lower, upper). i is a 0-d array of int64."""

    def step(carry: tuple[Array, Any], _: None) -> tuple[Any, None]:
        # Tracing runs the body, which must not see an i that the loop does not have.
        return (carry[0] + 1, body_fun(*carry)) if length > 0 else carry, None

    length = max(operator.index(upper - lower), 0)
    return scan(step, (asarray(lower, DType.int64), init_val), length=length)[0][1]


def _axis_of_each_leaf(axes: Any, tree: Any, name: str) -> list[int | None]:
    """An int or None stands for all the leaves beneath it."""
    if axes is None or isinstance(axes, int):
        return [axes] * len(_leaves(tree))
    if isinstance(axes, dict) and isinstance(tree, dict) and axes.keys() == tree.keys():
        return [axis for key in tree for axis in _axis_of_each_leaf(axes[key], tree[key], name)]
    if isinstance(axes, list | tuple) and isinstance(tree, list | tuple) and len(axes) == len(tree):
        return [axis for pair in zip(axes, tree, strict=True) for axis in _axis_of_each_leaf(*pair, name)]
    raise ValueError(f"vmap: {name} {axes} does not match {_form(tree)}")


def vmap(fun: Function, in_axes: Any = 0, out_axes: Any = 0) -> Function:
    """A function that applies `fun` to each slice of its arguments along `in_axes`, and stacks along `out_axes`.

    It computes all the slices together. An argument whose axis is None is shared by them. Keyword arguments are mapped
    along their first axis. `fun` is traced once, so it cannot read values, write its arguments or captured arrays, or
    draw from a Generator.
    """

    @functools.wraps(fun)
    def batched(*args: Any, **kwargs: Any) -> Any:
        leaves = _leaves((args, kwargs))
        axes = _axis_of_each_leaf((in_axes, 0), (args, kwargs), "in_axes")
        pairs = list(zip(leaves, axes, strict=True))

        def on_slices(slices: list[Array]) -> Any:
            remaining = iter(slices)
            both = _filled((args, kwargs), [leaf if axis is None else next(remaining) for leaf, axis in pairs])
            return fun(*both[0], **both[1])

        batches = [_moved(asarray(leaf), axis, 0) for leaf, axis in pairs if axis is not None]
        function = _OnLists(on_slices, batches)
        results = _core.vmap(function, batches)
        wanted = _axis_of_each_leaf(out_axes, function.result, "out_axes")
        if None in wanted:
            raise ValueError("vmap: out_axes cannot be None. Compute what is shared outside")
        return _filled(function.result, [_moved(x, 0, axis or 0) for x, axis in zip(results, wanted, strict=True)])

    return batched


def _moved(x: Array, source: int, destination: int) -> Array:
    return x if source == destination else moveaxis(x, source, destination)


def vjp(fun: Function, *primals: Any) -> tuple[Any, Callable[[Any], tuple[Any, ...]]]:
    """`fun(*primals)`, and a function from the gradient of that to a tuple with the gradient of each primal."""
    function, form = _OnLists(lambda args: fun(*args), primals), _form(primals)
    results, pullback = _core.vjp(function, _arrays(primals))

    def pull(cotangent: Any) -> tuple[Any, ...]:
        given = _arranged_like(function.result, cotangent, "vjp: the gradient")
        return tuple(_filled(form, pullback([_core.operand(part) for part in given])))

    return _filled(function.result, results), pull


def jvp(fun: Function, primals: Sequence[Any], tangents: Sequence[Any]) -> tuple[Any, Any]:
    """`fun(*primals)`, and its derivative in the direction of the tangents."""
    if not isinstance(primals, list | tuple):
        raise TypeError("jvp: the primals and the tangents must be tuples or lists, with an entry for each argument")
    function = _OnLists(lambda args: fun(*args), primals)
    directions = [_core.operand(part) for part in _arranged_like(_form(primals), tangents, "jvp: the tangents")]
    results, derivatives = _core.jvp(function, _arrays(primals), directions)
    return _filled(function.result, results), _filled(function.result, derivatives)


def jacobian(fun: Function, argnums: Axes = 0) -> Function:
    """A function that gives the derivative of each of `fun`'s results with respect to the arguments at `argnums`.

    Each has the result's axes and then the argument's. They are nested as the results are, and inside that as the
    arguments are.
    """

    @functools.wraps(fun)
    def derivatives(*args: Any, **kwargs: Any) -> Any:
        places = [range(len(args))[place] for place in as_tuple(argnums)]
        if len(set(places)) < len(places):
            raise ValueError(f"argnums {argnums} names an argument twice")

        def with_varied(varied: tuple[Any, ...]) -> Any:
            replaced = dict(zip(places, varied, strict=True))
            return fun(*(replaced.get(place, argument) for place, argument in enumerate(args)), **kwargs)

        at = tuple(args[place] for place in places)
        function = _OnLists(with_varied, at)
        blocks = iter(_core.jacobian(function, _arrays(at)))
        inner = _form(at[0] if isinstance(argnums, int) else at)
        return mapped(lambda leaf: None if leaf is None else _filled(inner, blocks), function.result)

    return derivatives


def hessian(fun: Function, argnums: Axes = 0) -> Function:
    """The Jacobian of the Jacobian."""
    return jacobian(jacobian(fun, argnums), argnums)
