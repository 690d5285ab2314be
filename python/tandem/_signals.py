"""PyTorch's stft with all its arguments, and NumPy's windows, which are symmetric and in float64."""

from . import ops
from ._core import Array, DType
from ._types import ArrayLike


def stft(
    x: ArrayLike,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: ArrayLike | None = None,
    center: bool = True,
    pad_mode: str = "reflect",
    normalized: bool = False,
    onesided: bool | None = None,
    return_complex: bool = True,
) -> Array:
    """The spectra of frames of n_fft samples, with a row for each frequency and a column for each frame."""
    if not return_complex:
        raise ValueError("stft: the result is always complex: take its real and imag")
    return ops.stft(x, n_fft, hop_length, win_length, window, center, pad_mode, normalized, onesided)


def bartlett(M: int) -> Array:
    return ops.bartlett_window(max(M, 0), False, DType.float64)


def blackman(M: int) -> Array:
    return ops.blackman_window(max(M, 0), False, DType.float64)


def hamming(M: int) -> Array:
    return ops.hamming_window(max(M, 0), False, DType.float64)


def hanning(M: int) -> Array:
    return ops.hann_window(max(M, 0), False, DType.float64)


def kaiser(M: int, beta: float) -> Array:
    return ops.kaiser_window(max(M, 0), False, abs(beta), DType.float64)
