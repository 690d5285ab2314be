"""Times Tandem on a GPU beside PyTorch and the card's copy bandwidth. `./dev gpu-bundle` packs it."""

import argparse
import os
import re
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

import rows
from native import Native
from rows import Job, Row
from torch_peer import torch_job

# Large enough that no array fits in the card's L2 cache.
SIDE = 8192
ROUNDS = 7
CALLS = 10
BANDWIDTH_TARGET = 0.9
COMPUTE_BOUND = ("digamma", "digamma_bp", "lgamma", "logspace")


def sample(job: Job, synchronize: Callable[[], None]) -> float:
    """Seconds for one of several calls that are queued back to back."""
    synchronize()
    start = time.perf_counter()
    for _ in range(CALLS):
        job()
    synchronize()
    return (time.perf_counter() - start) / CALLS


def target_of(row: Row) -> float:
    broadcasts = row.work == "multiply_bp" and row.inputs[0] != row.inputs[1]
    return 1.5 if broadcasts or row.work == "digamma_bp" else 1


def check_agreement(row: Row, ours: list[Any], theirs: list[Any]) -> None:
    """Makes sure that both do the same work. PyTorch's errors near poles and roots leave a few elements out."""
    for got, wanted in zip(ours, theirs, strict=True):
        if torch.isclose(got, wanted.cpu(), rtol=2e-2, atol=1e-3).float().mean() < 0.99:
            raise SystemExit(f"{row.title}: Tandem and PyTorch disagree")


def measure(native: Native, row: Row, dtype: str, side: int, emulated: bool) -> None:
    device = "cpu" if emulated else "cuda"
    inputs = [torch.empty(shape, dtype=getattr(torch, dtype)).uniform_(*row.values) for shape in row.inputs]
    if row.last_input_transposed:
        inputs[-1] = inputs[-1].T
    outputs = [torch.full(shape, torch.nan, dtype=getattr(torch, row.output_dtype or dtype)) for shape in row.outputs]
    given, results = ([tensor.to(device, copy=True) for tensor in tensors] for tensors in (inputs, outputs))
    source = torch.rand(side * side, dtype=getattr(torch, dtype), device=device)
    target = torch.empty_like(source)
    wait = (lambda: None) if emulated else torch.cuda.synchronize
    jobs: list[tuple[Job, Callable[[], None]]] = [
        (native.job("tandem", row.work, inputs + outputs), native.synchronize),
        (torch_job(row, given, results), wait),
        (lambda: target.copy_(source), wait),
    ]
    samples = [[sample(*job) for job in jobs] for _ in range(1 if emulated else ROUNDS)]
    native.fetch_results()
    check_agreement(row, outputs, results)
    if emulated:
        print(f"{row.title}, {dtype}: the emulator agrees with PyTorch", flush=True)
        return

    ours, theirs, copy = (statistics.median(times) for times in zip(*samples, strict=True))
    bandwidth = 2 * source.nbytes / copy
    share = sum(tensor.nbytes for tensor in inputs + outputs) / ours / bandwidth
    holds = theirs / ours >= target_of(row) and (row.work in COMPUTE_BOUND or share >= BANDWIDTH_TARGET)
    cells = [
        row.title,
        dtype,
        f"{ours * 1e6:.0f}",
        f"{theirs * 1e6:.0f}",
        f"{theirs / ours:.2f}",
        f"{target_of(row):g}",
    ]
    print(
        "|",
        " | ".join([*cells, f"{share:.0%} of {bandwidth / 1e9:.0f} GB/s", "holds" if holds else "MISSED"]),
        "|",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "pattern", nargs="?", default="", help="run only the rows whose title has this regular expression"
    )
    parser.add_argument("--emulator", action="store_true", help="check this script on small arrays, and time nothing")
    options = parser.parse_args()
    os.environ["TANDEM_DEVICE"] = "cuda"
    native = Native(Path(__file__).resolve().parent.parent / "lib")
    side = rows.SMALL if options.emulator else SIDE
    if not options.emulator:
        print(
            f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}. {side * side:,} elements, in microseconds:\n"
        )
        print("| work | dtype | Tandem | PyTorch | ratio | target | copy bandwidth reached | |\n" + "|---" * 8 + "|")
    for row in rows.rows(side):
        for dtype in ("float32", "float64"):
            if re.search(options.pattern, row.title):
                measure(native, row, dtype, side, options.emulator)


if __name__ == "__main__":
    main()
