"""The list of calls that test_nd4j.py makes, which the other nd4j_*_cases.py files fill."""

from dataclasses import dataclass

import numpy as np

CASES = []
_random = np.random.default_rng(4)


@dataclass
class Case:
    name: str
    inputs: list
    wanted: tuple
    arguments: dict
    static: list  # The inputs whose values the op reads, as it does axes. True if its shapes depend on the data.
    d_out_at: int | None  # Where its gradient op takes dOut: -1 is last, and None leaves that op untried.
    gradient_i: list | None  # That op's iArgs, if they differ.


def case(name, inputs, wanted, static=(), d_out_at=-1, gradient_i=None, **arguments):
    wanted = wanted if isinstance(wanted, tuple) else (wanted,)
    CASES.append(Case(name, [np.asarray(x) for x in inputs], wanted, arguments, static, d_out_at, gradient_i))


def noise(*shape):
    return _random.normal(0, 1.5, shape)


def positive(*shape):
    return _random.uniform(0.5, 3, shape)
