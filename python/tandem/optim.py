"""Optimisers with the rules, arguments and defaults of `torch.optim`. They update named arrays in place."""

from __future__ import annotations

import os
import weakref
from collections.abc import Callable, Mapping
from typing import Any

from . import _core, io, ops
from ._core import Array, DType, zeros
from ._creation import asarray

_STEPS = "optimizer.steps"


class Optimizer:
    """What the methods share. `lr` may be changed between steps."""

    def __init__(
        self, params: Mapping[str, Array], lr: float, op: Callable[..., Any], states: list[str], **settings: Any
    ) -> None:
        self.params, self._lr, self._steps = dict(params), lr, 0
        self._op, self._settings = op, settings
        _core.forbid_replay("it makes an optimiser")
        # A step on no elements checks the settings.
        self._update([zeros(0)] * (2 + len(states)), None)
        seen: set[int] = set()
        for name, param in self.params.items():
            if not isinstance(param, Array) or "float" not in str(param.dtype):
                raise TypeError(f"parameter {name!r} must be a Tandem array of floats, to be updated in place")
            if name.startswith("optimizer.") or id(param) in seen:
                raise ValueError(f"parameter {name!r} is there twice, or its name starts with 'optimizer.'")
            seen.add(id(param))
        self._states = {name: {state: _zeros_for(param) for state in states} for name, param in self.params.items()}

    @property
    def lr(self) -> float:
        _core.forbid_replay("it reads an optimiser's lr")
        return self._lr

    @lr.setter
    def lr(self, value: float) -> None:
        _core.forbid_replay("it changes an optimiser's lr")
        self._lr = value

    @property
    def steps(self) -> int:
        _core.forbid_replay("it reads an optimiser's count of steps")
        return self._steps

    def _update(self, inputs: list[Array], out: list[Array] | None) -> None:
        step = {"step": self._steps + 1} if "beta1" in self._settings else {}
        self._op(*inputs, learning_rate=self._lr, **step, **self._settings, out=out)

    def step(self, grads: Mapping[str, Array]) -> None:
        """Takes a step from a gradient for each parameter, as `tandem.grad` gives them."""
        for name, param in self.params.items():
            if name not in grads or grads[name].shape != param.shape or "float" not in str(grads[name].dtype):
                raise ValueError(f"parameter {name!r} needs a gradient of floats with shape {param.shape}")
        if extra := grads.keys() - self.params.keys():
            raise ValueError(f"there is a gradient for {min(extra)!r}, which is not a parameter")
        own = [array for name, param in self.params.items() for array in (param, *self._states[name].values())]
        arrays = [grads[name] for name in self.params] + own
        if _core.is_tracing():
            # The collector cannot see what a trace holds, and an optimiser may hold its compiled method.
            proxy = weakref.proxy(self)
            _core.at_each_call(lambda given: proxy._step(given), arrays, len(self.params))
        else:
            self._step(arrays)

    def _step(self, arrays: list[Array]) -> None:
        """Takes the gradients, and then each parameter with its states."""
        count = len(self.params)
        each = len(arrays) // max(count, 1) - 1
        for at, grad in enumerate(arrays[:count]):
            own = arrays[count + at * each : count + (at + 1) * each]
            self._update([own[0], grad, *own[1:]], own)
        self._steps += 1

    def state(self) -> dict[str, Array]:
        """A checkpoint of the parameters, the states and the count of steps. C++ and Java use the same names."""
        _core.forbid_replay("it reads an optimiser's state")
        arrays = {}
        for name, param in self.params.items():
            arrays[name] = param
            arrays.update({f"optimizer.{name}.{kind}": state for kind, state in self._states[name].items()})
        return {**arrays, _STEPS: asarray(self.steps, dtype=DType.int64, device="cpu")}

    def restore(self, checkpoint: Mapping[str, Array]) -> None:
        """Copies such a checkpoint into the parameters and the states. It may hold other arrays too."""
        own = self.state()
        saved = {name: checkpoint[name] for name in own if name in checkpoint}
        for name, array in own.items():
            if name not in saved or (saved[name].shape, saved[name].dtype) != (array.shape, array.dtype):
                raise ValueError(f"the checkpoint has no array {name!r} of {array.dtype} with shape {array.shape}")
        if (steps := int(saved[_STEPS])) < 0:
            raise ValueError(f"the checkpoint's count of steps is {steps}")
        for name, array in own.items():
            array[...] = saved[name]
        self._steps = steps

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes state() as a safetensors file."""
        io.save_safetensors(path, self.state())

    def load(self, path: str | os.PathLike[str]) -> None:
        """Restores the checkpoint in such a file."""
        self.restore(io.open_safetensors(path).load_all())


def _zeros_for(param: Array) -> Array:
    return zeros(param.shape, DType.float64 if param.dtype == DType.float64 else DType.float32, device=param.device)


class SGD(Optimizer):
    """Gradient descent with momentum."""

    def __init__(
        self,
        params: Mapping[str, Array],
        lr: float = 1e-3,
        momentum: float = 0,
        *,
        weight_decay: float = 0,
        nesterov: bool = False,
    ) -> None:
        super().__init__(
            params, lr, ops.sgd_update, ["velocity"], momentum=momentum, weight_decay=weight_decay, nesterov=nesterov
        )


class Adam(Optimizer):
    """Adam, whose weight decay is part of the gradient."""

    def __init__(
        self,
        params: Mapping[str, Array],
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
    ) -> None:
        settings = {"beta1": betas[0], "beta2": betas[1], "epsilon": eps, "weight_decay": weight_decay}
        super().__init__(params, lr, ops.adam_update, ["mean", "meanSquare"], **settings)


class AdamW(Optimizer):
    """Adam, with a weight decay that shrinks the parameters."""

    def __init__(
        self,
        params: Mapping[str, Array],
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 1e-2,
    ) -> None:
        settings = {"beta1": betas[0], "beta2": betas[1], "epsilon": eps, "weight_decay": weight_decay}
        super().__init__(params, lr, ops.adamw_update, ["mean", "meanSquare"], **settings)


class RMSprop(Optimizer):
    """RMSProp, without momentum or centring."""

    def __init__(
        self,
        params: Mapping[str, Array],
        lr: float = 1e-2,
        alpha: float = 0.99,
        eps: float = 1e-8,
        weight_decay: float = 0,
    ) -> None:
        super().__init__(
            params, lr, ops.rmsprop_update, ["meanSquare"], alpha=alpha, epsilon=eps, weight_decay=weight_decay
        )


class Adagrad(Optimizer):
    """AdaGrad."""

    def __init__(
        self, params: Mapping[str, Array], lr: float = 1e-2, *, weight_decay: float = 0, eps: float = 1e-10
    ) -> None:
        super().__init__(params, lr, ops.adagrad_update, ["sumOfSquares"], epsilon=eps, weight_decay=weight_decay)


def clip_by_global_norm(grads: Mapping[str, Array], max_norm: float) -> tuple[dict[str, Array], Array]:
    """The gradients, scaled together so that their norm is at most max_norm, and that norm as it was."""
    *clipped, norm = ops.clip_by_global_norm(list(grads.values()), max_norm)
    return dict(zip(grads, clipped, strict=True)), norm


__all__ = ["SGD", "Adagrad", "Adam", "AdamW", "Optimizer", "RMSprop", "clip_by_global_norm"]
