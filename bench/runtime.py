"""The rows for what surrounds the kernels: allocating calls from C++, and processes that share the machine."""

import statistics
import subprocess
import sys
import textwrap
from typing import IO, cast

from native import Native
from timing import medians

KILOBYTES = (4, 16, 64, 128, 256, 512, 1000, 1500, 2000, 2048, 4096, 16384, 65536)
REFERENCE = 2048
# Below this the cost of a call shows, and above the reference the arrays leave the cache.
SMALLEST_TARGETED = 64
SHARING_TARGET = 3

# For each line that it reads, it prints the mean time of an op over half a second, on that many threads.
WORKER = """
    import sys, time, tandem
    x = tandem.linspace(1, 100, 1 << 18, dtype=tandem.float32)
    out = tandem.ops.digamma(x)
    for line in sys.stdin:
        tandem.set_thread_count(int(line))
        start, calls = time.perf_counter(), 0
        while (elapsed := time.perf_counter() - start) < 0.5:
            tandem.ops.digamma(x, out=out)
            calls += 1
        print(elapsed / calls, flush=True)
"""


def measure_allocating(native: Native, rounds: int) -> list[bool]:
    jobs = {str(size): native.allocating_calls(size << 8, max(REFERENCE // size, 1)) for size in KILOBYTES}
    times = medians(jobs, [], rounds)
    costs = {size: times[str(size)] / max(REFERENCE // size, 1) / (size << 8) for size in KILOBYTES}
    print("\n`(x*y + x) * (x - y) + y` in float32 from C++:\n")
    print(f"| KiB | ns per element | speed against {REFERENCE} KiB | |\n|---|---|---|---|")
    held = {size: costs[size] <= costs[REFERENCE] for size in KILOBYTES if SMALLEST_TARGETED <= size < REFERENCE}
    for size, cost in costs.items():
        verdict = "" if size not in held else "holds" if held[size] else "MISSED"
        print(f"| {size} | {cost * 1e9:.3f} | {costs[REFERENCE] / cost:.2f} | {verdict} |")
    return list(held.values())


def measure_sharing(rounds: int) -> bool:
    command = [sys.executable, "-c", textwrap.dedent(WORKER)]
    workers = [subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) for _ in range(2)]

    def slowest(threads: int) -> float:
        for worker in workers:
            print(threads, file=worker.stdin, flush=True)
        return max(float(cast(IO[str], worker.stdout).readline()) for worker in workers)

    samples = [(slowest(1), slowest(2)) for _ in range(rounds)]
    for worker in workers:
        worker.communicate()
    alone, shared = (statistics.median(times) * 1e6 for times in zip(*samples, strict=True))
    holds = bool(shared <= SHARING_TARGET * alone)
    print(f"\nAn op in two processes: {alone:.0f} us with one thread each, and {shared:.0f} us with two.")
    print(f"Ratio {shared / alone:.2f}, at most {SHARING_TARGET}: {'holds' if holds else 'MISSED'}.")
    return holds
