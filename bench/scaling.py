"""Time and memory at a usual size and at ten times that. Run it through `./dev bench scaling`."""

import multiprocessing
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import tandem as t
from memory import watch_peak

Job = Callable[[], object]


def attention(tokens: int, _folder: Path) -> Job:
    q = t.random.default_rng(0).normal(size=(8, tokens, 64)).astype(t.float32)
    return lambda: t.nn.scaled_dot_product_attention(q, q, q, is_causal=True)


def long_trace(ops: int, _folder: Path) -> Job:
    @t.compile
    def unrolled(x: t.Array, y: t.Array) -> t.Array:
        for _ in range(ops // 3):
            x = t.sin(x) * 0.9 + y
        return x

    # The first call traces, and the second optimises.
    return lambda: [unrolled(t.ones(10), t.ones(10)) for _ in range(2)]


def table(rows: int, folder: Path) -> Job:
    t.io.save_csv(folder / "table.csv", t.random.default_rng(0).normal(size=(rows, 10)).round(6), list("abcdefghij"))
    return lambda: t.io.load_csv(folder / "table.csv")


WORKS = {
    "causal attention of 8 heads, by tokens": (attention, 2048),
    "compiling an unrolled loop, by ops": (long_trace, 9000),
    "loading a CSV file of 10 columns, by rows": (table, 200_000),
}


def measure(title: str, factor: int) -> str:
    """Returns the size, the time and the growth of the peak memory. It needs a process of its own."""
    prepare, size = WORKS[title]
    with tempfile.TemporaryDirectory() as folder:
        job = prepare(size * factor, Path(folder))
        growth, start = watch_peak(), time.perf_counter()
        job()
        return f"{size * factor:,}: {time.perf_counter() - start:.2g} s, {growth():.0f} MiB"


def main() -> None:
    print("| work | a usual size | ten times that |\n|---|---|---|")
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for title in WORKS:
            print("|", " | ".join([title, *(pool.apply(measure, (title, factor)) for factor in (1, 10))]), "|")


if __name__ == "__main__":
    main()
