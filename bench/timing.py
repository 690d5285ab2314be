"""Taking turns, the memory floor, and a row's verdict."""

import functools
import statistics
import time
from collections.abc import Sequence

import torch

from arrays import Array, aligned
from native import Native
from rows import LARGE, Job

SAMPLE_SECONDS = 0.01
FLOOR_MARGIN = 1.15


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


def medians(
    jobs: dict[str, Job], peer_names: list[str], rounds: int, pauses: dict[str, float] | None = None
) -> dict[str, float]:
    """Interleaves the jobs, with any longer pauses that some need after them.

    After three rounds, a peer that takes twice as long as the best is not timed again.
    """
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for done in range(rounds):
        for name, job in jobs.items():
            if done < 3 or name not in peer_names or min(times[name]) < 2 * min(min(times[p]) for p in peer_names):
                times[name].append(sample(job))
                time.sleep((pauses or {}).get(name, 0))
    return {name: statistics.median(values) for name, values in times.items()}


@functools.cache
def _probes(dtype: str) -> list[torch.Tensor]:
    return [torch.from_numpy(aligned((LARGE, LARGE), dtype)) for _ in range(2)]


def probe_jobs(native: Native, n: int, dtype: str) -> dict[str, Job]:
    """Plain loops over memory, for the rows that are too large for the cache."""
    return {work: native.job("bandwidth", work, _probes(dtype)) for work in ("read", "write", "copy") if n == LARGE}


def floor_seconds(
    times: dict[str, float], probe_bytes: int, inputs: Sequence[Array], outputs: Sequence[Array]
) -> float:
    """The bytes that the work must move, at the measured rates of copying, and of reading or writing the rest."""
    read, written = (sum(array.nbytes for array in arrays) / probe_bytes for arrays in (inputs, outputs))
    copied = min(read, written)
    return copied * times["copy"] + (read - copied) * times["read"] + (written - copied) * times["write"]


def report(
    title: str, dtype: str, size: int, times: dict[str, float], peers: list[str], floor: float, target: float
) -> bool:
    """Prints a row of the table, and gives whether it holds."""
    ours = times["Tandem"]
    best = min(peers, key=times.__getitem__)
    verdict = "holds" if times[best] / ours >= target else "at the floor" if ours <= FLOOR_MARGIN * floor else "MISSED"
    ns = 1e9 / size
    cells = [title, dtype, f"{ours * ns:.3f}", f"{times[best] * ns:.3f} {best}", f"{floor * ns:.3f}" if floor else ""]
    print("|", " | ".join([*cells, f"{times[best] / ours:.2f}", f"{target:g}", verdict]), "|", flush=True)
    return verdict != "MISSED"
