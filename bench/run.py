"""Times Tandem beside its peers and prints the ratios as a Markdown table. Run it through `./dev bench`."""

import argparse
import os
import re
import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np
import torch

import catalogue
import gradients
import java_calls
import matrices
import networks
import peers
import python_calls
import rows
import runtime
import user_ops
from arrays import Array, arrays_of
from native import Native
from rows import Job, Row
from timing import floor_seconds, medians, probe_jobs, report
from torch_peer import torch_job

SMALL_CALL_TARGET = 5
BROADCAST_CALL_TARGET = 3
HEADER = "| work | dtype | Tandem | best peer | floor | ratio | target | |\n|---|---|---|---|---|---|---|---|"


def check_agreement(row: Row, jobs: dict[str, Job], outputs: list[Array]) -> None:
    """Makes sure that everyone does the same work. The peers' errors near poles and roots leave a few elements out."""
    expected: list[Array] = []
    for name, job in jobs.items():
        for out in outputs:
            out[...] = np.nan
        job()
        results = [
            np.asarray(r).ravel()[::7].copy() for r in (job.results if isinstance(job, peers.JaxJob) else outputs)
        ]
        expected = expected or results
        for got, wanted in zip(results, expected, strict=True):
            if np.isclose(got, wanted, rtol=2e-2, atol=1e-3).mean() < 0.99:
                raise SystemExit(f"{row.title}: {name} disagrees with Tandem")


def contestants(native: Native, row: Row, dtype: str) -> tuple[dict[str, Job], list[Array], list[Array]]:
    """Everyone's job, with Tandem's first, and the inputs and outputs, which must outlive the jobs."""
    inputs, outputs = arrays_of(row, dtype)
    tensors = [torch.from_numpy(array) for array in inputs + outputs]
    jobs: dict[str, Job] = {
        "Tandem": native.job("tandem", row.work, tensors),
        "NumPy": peers.numpy_job(row, inputs, outputs),
        "PyTorch": torch_job(row, tensors[: len(inputs)], tensors[len(inputs) :]),
        "JAX": peers.JaxJob(row, inputs, outputs),
        "Eigen": native.job("eigen", row.work, tensors),
    }
    return jobs, inputs, outputs


def measure(native: Native, row: Row, n: int, dtype: str, rounds: int) -> bool:
    jobs, inputs, outputs = contestants(native, row, dtype)
    check_agreement(row, jobs, outputs)
    peer_names = list(jobs)[1:]
    probes = probe_jobs(native, n, dtype)
    times = medians(jobs | probes, peer_names, rounds)
    floor = floor_seconds(times, n * n * np.dtype(dtype).itemsize, inputs, outputs) if probes else 0
    return report(row.title, dtype, n * n, times, peer_names, floor, row.targets[dtype == "float64"])


def measure_small_call(native: Native, broadcasts: bool, rounds: int) -> bool:
    count = 10000
    times = medians(native.small_calls(count, broadcasts), [], rounds)
    ours, theirs = (times[name] * 1e9 / count for name in ("Tandem", "libtorch"))
    target = BROADCAST_CALL_TARGET if broadcasts else SMALL_CALL_TARGET
    holds = theirs / ours >= target
    what = "a row to 8 elements" if broadcasts else "8 elements"
    print(f"\nAdding {what} into a given output from C++: Tandem {ours:.0f} ns, libtorch {theirs:.0f} ns.")
    print(f"Ratio {theirs / ours:.2f}, target {target}: {'holds' if holds else 'MISSED'}.")
    return holds


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument(
        "pattern", nargs="?", default="", help="run only the rows whose title has this regular expression"
    )
    parser.add_argument(
        "--size",
        choices=["large", "medium", "small", "matrices", "networks"],
        help="only the rows of 16M, 4M or 65,536 elements, or those of matrices or of networks",
    )
    parser.add_argument("--dtype", choices=["float32", "float64"])
    parser.add_argument("--one-thread", action="store_true", help="give everyone one processor, and not two")
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--libraries", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.one_thread and len(processors := os.sched_getaffinity(0)) > 1:
        # The peers count the processors as they load.
        os.sched_setaffinity(0, [min(processors)])
        os.execv(sys.executable, sys.orig_argv)
    native = Native(options.libraries)

    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"{processor[1] if processor else os.uname().machine}, {len(os.sched_getaffinity(0))} threads.", end=" ")
    print(", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "torch", "jax")))
    held = []
    dtypes = [options.dtype] if options.dtype else ["float32", "float64"]
    for size, n in (("large", rows.LARGE), ("medium", catalogue.MEDIUM), ("small", rows.SMALL)):
        if options.size not in (None, size):
            continue
        print(f"\n{n * n:,} elements, in ns per element:\n")
        print(HEADER)
        chosen = [row for row in rows.rows(n) if re.search(options.pattern, row.title) and size != "medium"]
        held += [measure(native, row, n, dtype, options.rounds) for row in chosen for dtype in dtypes]
        held += catalogue.measure(options.libraries, n, options.pattern, dtypes, options.rounds)
        if size == "large":
            held += gradients.measure(options.libraries, options.pattern, dtypes, options.rounds)
    if options.size in (None, "matrices"):
        print(f"\nMatrices, in microseconds:\n\n{HEADER}")
        held += matrices.measure(options.pattern, options.dtype, options.rounds)
    if options.size in (None, "networks"):
        print(f"\nNetworks, in microseconds:\n\n{HEADER}")
        held += networks.measure(options.pattern, options.rounds)
    if re.search(options.pattern, "user ops") and options.size is None:
        print(f"\nA user's own ops, in ns per element:\n\n{HEADER}")
        held += user_ops.measure(options.libraries, dtypes, options.rounds)
    if re.search(options.pattern, "allocating calls") and options.size is None:
        held += runtime.measure_allocating(native, options.rounds)
    if re.search(options.pattern, "two processes") and options.size is None and not options.one_thread:
        held.append(runtime.measure_sharing(options.rounds))
    if re.search(options.pattern, "small call") and options.size in (None, "small"):
        held += [measure_small_call(native, broadcasts, options.rounds) for broadcasts in (False, True)]
    if re.search(options.pattern, "calls from Python") and options.size in (None, "small"):
        held.append(python_calls.measure(options.rounds))
    if re.search(options.pattern, "calls from Java") and options.size in (None, "small"):
        held += java_calls.measure(options.libraries.parent, native, options.rounds)
    print(f"\n{sum(held)} of {len(held)} targets hold.")


if __name__ == "__main__":
    main()
