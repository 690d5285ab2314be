"""Times Fourier transforms and complex numbers beside SciPy and PyTorch. Run it through `./dev bench signals`."""

import argparse
import functools
import re
import statistics
import timeit
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.fft
import scipy.linalg
import scipy.signal
import torch

import tandem
from sweep import sample

SAMPLE_SECONDS = 0.01
ROUNDS = 9
COMPLEX_TARGET, REAL_TARGET, MOST_SLOWDOWN = 1.5, 1.3, 5
COMPLEX, REAL = ("complex64", "complex128"), ("float32", "float64")
LIBRARIES: dict[str, dict[str, Any]] = {
    "Tandem": {"xp": tandem, "fft": tandem.fft, "array": tandem.array},
    "SciPy": {"xp": np, "fft": scipy.fft, "array": np.array, "scipy": scipy},
    "PyTorch": {"xp": torch, "fft": torch.fft, "array": torch.tensor},
}


@dataclass(frozen=True)
class Row:
    code: str
    shape: tuple[int, ...]
    dtypes: tuple[str, ...]
    target: float = 1
    in_scipy: str | None = ""
    in_torch: str | None = ""
    """A peer's line, where that differs. None if it has none."""


def rows() -> Iterator[Row]:
    for shape in ((512, 400), (256, 1009), (256, 1024), (1 << 20,)):
        yield Row("fft.fft(x)", shape, COMPLEX, COMPLEX_TARGET)
        yield Row("fft.rfft(x)", shape, REAL, REAL_TARGET)
        yield Row(f"fft.irfft(x, {shape[-1]})", (*shape[:-1], shape[-1] // 2 + 1), COMPLEX, REAL_TARGET)
    yield Row("fft.fftn(x)", (1024, 1024), COMPLEX, COMPLEX_TARGET)
    yield Row("fft.rfftn(x)", (1024, 1024), REAL, REAL_TARGET)
    yield Row("fft.irfftn(x)", (1024, 513), COMPLEX, REAL_TARGET)
    for shape in ((64,), (1024,), (16384,)):
        yield Row("fft.fft(x)", shape, COMPLEX[:1])
    for name in ("ifft", "hfft", "ifftn", "fftshift", "ifftshift"):
        yield Row(f"fft.{name}(x)", (256, 513), COMPLEX[:1])
    yield Row("fft.ihfft(x)", (256, 1024), REAL[:1], in_torch="fft.ihfft(x).resolve_conj()")
    for name in ("fftfreq", "rfftfreq"):
        yield Row(f"fft.{name}(4096)", (), REAL[1:])
    for name in ("hann", "hamming", "blackman", "bartlett", "kaiser"):
        yield Row(f"xp.{name}_window(4096)", (), REAL[:1], in_scipy=None)
    yield Row("xp.stft(x, 400, 160, window=xp.hann_window(400), return_complex=True)", (480_000,), REAL[:1], 1, None)
    yield Row("xp.istft(x, 400, hop_length=160, window=xp.hann_window(400))", (201, 3001), COMPLEX[:1], 1, None)
    for name, taps in (("convolve", 8), ("convolve", 64), ("convolve", 256), ("convolve", 4096), ("correlate", 1024)):
        arguments = f"(x, y[:{taps}], 'same')"
        peer = "scipy.signal." + ("oaconvolve" if name == "convolve" and taps > 100 else name) + arguments
        yield Row(f"xp.{name}{arguments}", (1 << 18,), REAL, 1, peer, None)
    for code in ("x + y", "x * y", "x / y", "abs(x)", "x.sum()", "x @ y", "x.real * 2", "x.imag * 2"):
        yield Row(code, (512, 512), COMPLEX)
    for name in ("exp", "log", "sqrt", "tanh", "asin", "angle"):
        yield Row(f"xp.{name}(x)", (512, 512), COMPLEX)
    yield Row("xp.conj(x)", (512, 512), COMPLEX, in_torch="xp.conj_physical(x)")
    yield Row("xp.ops.complex(x, y)", (512, 512), REAL, 1, "x + 1j * y", "xp.complex(x, y)")
    yield Row("xp.linalg.solve(x, y)", (256, 256), COMPLEX)
    yield Row("abs(xp.linalg.eigvals(x)).sum()", (128, 128), REAL[1:])
    yield Row("abs(xp.linalg.eig(x)[1]).sum()", (128, 128), REAL[1:])
    yield Row("xp.linalg.matrix_exp(x)", (256, 256), REAL, 1, "scipy.linalg.expm(x)")


def measure(codes: dict[str, str], shape: tuple[int, ...], dtype: str) -> dict[str, float]:
    """Returns each library's median time. They take turns, and must agree."""
    random = np.random.default_rng(0)
    x, y = random.uniform(-1, 1, (2, *shape, 2)) @ np.array([1, 1j if dtype in COMPLEX else 0])
    timers, results = {}, []
    for name, code in codes.items():
        space = LIBRARIES[name] | {
            key: LIBRARIES[name]["array"](np.array(one, dtype)) for key, one in (("x", x), ("y", y))
        }
        results.append(np.asarray(eval(code, space)))
        if np.linalg.norm(results[-1] - results[0]) > 1e-3 * np.linalg.norm(results[0]):
            raise SystemExit(f"{code}: Tandem disagrees with {name}")
        timer = timeit.Timer(code, globals=space)
        timers[name] = timer, max(2, int(SAMPLE_SECONDS / min(timer.repeat(3, 1))))
    times = [[sample(*timer) for timer in timers.values()] for _ in range(ROUNDS)]
    return dict(zip(timers, map(statistics.median, zip(*times, strict=True)), strict=True))


def slowdown_at(n: int, name: str, dtype: str) -> float:
    """Returns the best time for lines of this length over that for the next power of two, taking turns."""
    power = 1 << (n - 1).bit_length()
    jobs = [
        functools.partial(getattr(tandem.fft, name), tandem.ones((max((1 << 17) // power, 1), one), dtype))
        for one in (n, power)
    ]
    own, even = map(
        min, zip(*([min(timeit.repeat(job, number=1, repeat=3)) for job in jobs] for _ in range(ROUNDS)), strict=True)
    )
    return float(own / even)


def report_lengths() -> None:
    """Times every length up to 300, and beyond that primes and their doubles, just under the powers of two."""
    primes = (509, 1021, 2039, 4093, 8191, 16381, 65521, 262139, 1048573)
    lengths = [*range(2, 301), *primes, *(2 * prime for prime in primes), 61 * 67, 3**10, 5**8, 7**7, 31**4]
    for name, dtype in (("fft", "complex64"), ("fft", "complex128"), ("rfft", "float32")):
        slowdowns = {n: slowdown_at(n, name, dtype) for n in lengths}
        worst = sorted(slowdowns, key=slowdowns.__getitem__)[:-4:-1]
        verdict = "holds" if slowdowns[worst[0]] <= MOST_SLOWDOWN else "MISSED"
        figures = ", ".join(f"{slowdowns[n]:.1f} at {n}" for n in worst)
        print(
            f"`{name}` in {dtype}, over the next power of two: {figures}; limit {MOST_SLOWDOWN}: {verdict}.", flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench signals", description=__doc__)
    parser.add_argument(
        "pattern", nargs="?", default="", help="run only the rows with this regular expression, or 'lengths'"
    )
    pattern = parser.parse_args().pattern
    print("| row | Tandem, in microseconds | best peer | ratio | target | |\n|---|---|---|---|---|---|")
    for row in rows():
        codes = {"Tandem": "", "SciPy": row.in_scipy, "PyTorch": row.in_torch}
        for dtype in row.dtypes:
            if not re.search(pattern, title := f"`{row.code}`, {dtype} {list(row.shape)}"):
                continue
            times = measure(
                {name: code or row.code for name, code in codes.items() if code is not None}, row.shape, dtype
            )
            ours = times.pop("Tandem")
            best = min(times, key=times.__getitem__)
            ratio = times[best] / ours
            verdict = "holds" if ratio >= row.target else "MISSED"
            cells = f"{ours * 1e6:.1f} | {times[best] * 1e6:.1f} {best} | {ratio:.2f} | {row.target:g}"
            print(f"| {title} | {cells} | {verdict} |", flush=True)
    if re.search(pattern, "lengths"):
        report_lengths()


if __name__ == "__main__":
    with scipy.fft.set_workers(tandem.thread_count()):
        main()
