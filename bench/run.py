"""Times Tandem beside its peers and prints the ratios as a Markdown table. Run it through `./dev bench`."""

import argparse
import os
import re
import statistics
import time
from importlib.metadata import version
from pathlib import Path

import numpy as np
import torch

import java_calls
import peers
import rows
from arrays import Array, aligned, arrays_of
from native import Native
from rows import Job, Row
from torch_peer import torch_job

SAMPLE_SECONDS = 0.01
FLOOR_MARGIN = 1.15
SMALL_CALL_TARGET = 4


def sample(job: Job) -> float:
    """Seconds for a call. The pause lets others' threads stop spinning, and a first call wakes this job's."""
    time.sleep(0.01)
    start = time.perf_counter()
    job()
    first = time.perf_counter() - start
    if first > 4 * SAMPLE_SECONDS:
        return first
    calls = 0
    start = time.perf_counter()
    while (elapsed := time.perf_counter() - start) < SAMPLE_SECONDS:
        job()
        calls += 1
    return elapsed / calls


def medians(jobs: dict[str, Job], peer_names: list[str], rounds: int) -> dict[str, float]:
    """Interleaves the jobs. After three rounds, a peer that takes twice as long as the best is not timed again."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for done in range(rounds):
        for name, job in jobs.items():
            if done < 3 or name not in peer_names or min(times[name]) < 2 * min(min(times[p]) for p in peer_names):
                times[name].append(sample(job))
    return {name: statistics.median(values) for name, values in times.items()}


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


def floor_seconds(times: dict[str, float], probe_bytes: int, inputs: list[Array], outputs: list[Array]) -> float:
    """The bytes that the work must move, at the measured rates of copying, and of reading or writing the rest."""
    read, written = (sum(array.nbytes for array in arrays) / probe_bytes for arrays in (inputs, outputs))
    copied = min(read, written)
    return copied * times["copy"] + (read - copied) * times["read"] + (written - copied) * times["write"]


def measure(native: Native, row: Row, n: int, dtype: str, rounds: int) -> bool:
    inputs, outputs = arrays_of(row, dtype)
    tensors = [torch.from_numpy(array) for array in inputs + outputs]
    jobs: dict[str, Job] = {
        "Tandem": native.job("tandem", row.work, tensors),
        "NumPy": peers.numpy_job(row, inputs, outputs),
        "PyTorch": torch_job(row, tensors[: len(inputs)], tensors[len(inputs) :]),
        "JAX": peers.JaxJob(row, inputs, outputs),
        "Eigen": native.job("eigen", row.work, tensors),
    }
    check_agreement(row, jobs, outputs)
    peer_names = list(jobs)[1:]
    probes = [torch.from_numpy(aligned((n, n), dtype)) for _ in range(2)]
    if n == rows.LARGE:
        jobs |= {work: native.job("bandwidth", work, probes) for work in ("read", "write", "copy")}
    times = medians(jobs, peer_names, rounds)

    ours = times["Tandem"]
    best = min(peer_names, key=times.__getitem__)
    floor = floor_seconds(times, probes[0].nbytes, inputs, outputs) if n == rows.LARGE else 0
    target = row.targets[dtype == "float64"]
    verdict = "holds" if times[best] / ours >= target else "at the floor" if ours <= FLOOR_MARGIN * floor else "MISSED"
    ns = 1e9 / (n * n)
    cells = [
        row.title,
        dtype,
        f"{ours * ns:.3f}",
        f"{times[best] * ns:.3f} {best}",
        f"{floor * ns:.3f}" if floor else "",
    ]
    print("|", " | ".join([*cells, f"{times[best] / ours:.2f}", f"{target:g}", verdict]), "|", flush=True)
    return verdict != "MISSED"


def measure_small_call(native: Native, rounds: int) -> bool:
    count = 10000
    times = medians(native.small_calls(count), [], rounds)
    ours, theirs = (times[name] * 1e9 / count for name in ("Tandem", "libtorch"))
    holds = theirs / ours >= SMALL_CALL_TARGET
    print(f"\nAdding 8 elements into a given output from C++: Tandem {ours:.0f} ns, libtorch {theirs:.0f} ns.")
    print(f"Ratio {theirs / ours:.2f}, target {SMALL_CALL_TARGET}: {'holds' if holds else 'MISSED'}.")
    return holds


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument(
        "pattern", nargs="?", default="", help="run only the rows whose title has this regular expression"
    )
    parser.add_argument("--size", choices=["large", "small"], help="only 16M elements, or only 65,536")
    parser.add_argument("--dtype", choices=["float32", "float64"])
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--libraries", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()
    native = Native(options.libraries)

    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"{processor[1] if processor else os.uname().machine}, {len(os.sched_getaffinity(0))} threads.", end=" ")
    print(", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "torch", "jax")))
    held = []
    for size, n in (("large", rows.LARGE), ("small", rows.SMALL)):
        chosen = [row for row in rows.rows(n) if re.search(options.pattern, row.title) and options.size in (None, size)]
        if chosen:
            print(f"\n{n * n:,} elements, in ns per element:\n")
            print("| work | dtype | Tandem | best peer | floor | ratio | target | |\n|---|---|---|---|---|---|---|---|")
        for row in chosen:
            for dtype in [options.dtype] if options.dtype else ["float32", "float64"]:
                held.append(measure(native, row, n, dtype, options.rounds))
    if re.search(options.pattern, "small call"):
        held.append(measure_small_call(native, options.rounds))
    if re.search(options.pattern, "calls from Java"):
        held += java_calls.measure(options.libraries.parent, native, options.rounds)
    print(f"\n{sum(held)} of {len(held)} targets hold.")


if __name__ == "__main__":
    main()
