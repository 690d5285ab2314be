"""Times Tandem on a GPU beside PyTorch and the card's copy bandwidth. `./dev gpu-bundle` packs it."""

import argparse
import functools
import math
import re
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import torch

import gpu_rows
import tandem as t
from gpu_rows import Row

# Large enough that no array fits in the card's L2 cache.
SIDE = 8192
EMULATED_SIDE = 128
ROUNDS = 5
SAMPLE_SECONDS = 0.008

Job = Callable[[], object]


class Inputs:
    """One library's inputs, each made when a row first names it. It notes the bytes of those that a row reads."""

    def __init__(self, side: int, dtype: Any, device: str, make: Callable[[str], Any]) -> None:
        self.side, self.dtype, self.device = side, dtype, device
        self.named: set[str] = set()
        self._make = functools.cache(make)

    def __getattr__(self, name: str) -> Any:
        self.named.add(name)
        return self._make(name)


def inputs_of(dtype: str, emulated: bool) -> tuple[Inputs, Inputs]:
    """The same values for Tandem and for PyTorch, which is on the CPU when Tandem is on the emulator."""
    side, device = (EMULATED_SIDE, "cpu") if emulated else (SIDE, "cuda")
    kind = getattr(torch, dtype)
    theirs = Inputs(side, kind, device, lambda name: gpu_rows.make_input(name, side, kind, device))

    def ours(name: str) -> t.Array:
        shared = t.from_dlpack(getattr(theirs, name))
        return shared if name == "on_host" else t.asarray(shared, device="cuda", copy=True)

    return Inputs(side, getattr(t, dtype), "cuda", ours), theirs


def tensors_of(result: Any, device: str) -> list[Any]:
    def tensor(x: Any) -> Any:
        return torch.from_dlpack(x.to_device(device)) if isinstance(x, t.Array) else torch.as_tensor(x, device=device)

    return [tensor(x) for x in (result if isinstance(result, tuple) else (result,))]


def agree(row: Row, ours: list[Any], theirs: list[Any], dtype: str) -> bool:
    """Whether both do the same work. PyTorch's errors near poles and roots leave a few elements out."""
    tolerance = 0.06 if dtype == "bfloat16" else 0.02
    for got, wanted in zip(row.compare(ours), row.compare(theirs), strict=True):
        if got.shape != wanted.shape:
            return False
        wanted = wanted.float()
        usual = wanted.flatten()[:100_000].abs().nanmedian().item()
        close = torch.isclose(got.float(), wanted, rtol=tolerance, atol=tolerance * usual, equal_nan=True)
        if close.float().mean() < 0.97:
            return False
    return True


def sample(job: Job, calls: int) -> float:
    """Seconds for one of several calls that are queued back to back. The wait covers Tandem's stream too."""
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(calls):
        job()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / calls


def medians(*jobs: Job) -> list[float]:
    counts = [math.ceil(SAMPLE_SECONDS / min(sample(job, 1) for _ in range(2))) for job in jobs]
    rounds = [[sample(job, calls) for job, calls in zip(jobs, counts, strict=True)] for _ in range(ROUNDS)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


@functools.cache
def bandwidth(path: str) -> float:
    """The bytes read and written in a second by a copy: within the card, or to or from pinned memory."""
    on_card, other = (torch.rand(4 * SIDE * SIDE, device="cuda") for _ in range(2))
    if path != "card":
        on_card, other = on_card[: SIDE * SIDE], other[: SIDE * SIDE].cpu().pin_memory()
    source, target = (other, on_card) if path == "upload" else (on_card, other)
    return float(2 * source.nbytes / medians(lambda: target.copy_(source, non_blocking=True))[0])


def print_kernels(job: Job) -> None:
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        sample(job, 4)
    for kernel in sorted(profile.key_averages(), key=lambda event: -event.device_time_total):
        if kernel.device_time_total > 0:
            name = re.sub(r"void |\w+::|\(anonymous namespace\)::", "", kernel.key)[:110]
            print(f"    {kernel.device_time_total / 4:9.1f} us in {kernel.count / 4:g} of {name}")


def measure(row: Row, dtype: str, ours: Inputs, theirs: Inputs, options: argparse.Namespace) -> str:
    """Prints a row of the table, and gives its verdict."""
    ours.named.clear()
    results = tensors_of(row.ours(ours), theirs.device)
    if not agree(row, results, tensors_of(row.theirs(theirs), theirs.device), dtype):
        raise ValueError("Tandem and PyTorch disagree")
    if options.emulator:
        print(f"{row.title}, {dtype}: the emulator agrees with PyTorch")
        return "agrees"
    moved = sum(x.nbytes for x in (*results, *(getattr(theirs, name) for name in ours.named)))
    del results
    own, peer = medians(lambda: row.ours(ours), lambda: row.theirs(theirs))
    share = moved / own / bandwidth(row.title if row.share == gpu_rows.TRANSFER else "card")
    verdict = "holds" if peer / own >= row.ratio and share >= (row.share or 0) else "MISSED"
    reached = f"{share:.0%} / {row.share:.0%}" if row.share else ""
    cells = [row.title, dtype, f"{own * 1e6:.1f}", f"{peer * 1e6:.1f}", f"{peer / own:.2f} / {row.ratio:g}", reached]
    print("|", " | ".join([*cells, verdict]), "|")
    if options.kernels:
        print_kernels(lambda: row.ours(ours))
    return verdict


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="only the rows whose 'title, dtype' matches this")
    parser.add_argument("--kernels", action="store_true", help="list the kernels of each of Tandem's calls")
    parser.add_argument("--emulator", action="store_true", help="check the rows on small arrays, and time nothing")
    options = parser.parse_args()
    torch.manual_seed(1)
    if not options.emulator:
        speeds = ", ".join(f"{bandwidth(path) / 2e9:.0f} GB/s ({path})" for path in ("card", "upload", "download"))
        print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}. A copy moves {speeds}.\n")
        print("| work | dtype | Tandem, µs | PyTorch, µs | ratio / target | of a copy's bandwidth / target | |")
        print("|---" * 7 + "|")
    verdicts = []
    for dtype in gpu_rows.EVERY:
        ours, theirs = inputs_of(dtype, options.emulator)
        for row in gpu_rows.rows():
            if dtype not in row.dtypes or not re.search(options.pattern, f"{row.title}, {dtype}"):
                continue
            try:
                verdicts.append(measure(row, dtype, ours, theirs, options))
            except Exception as error:  # One row's failure must not cost the others their turn on the card.
                print(f"{row.title}, {dtype}: FAILED: {error!r}")
                verdicts.append("FAILED")
    print("\n" + ", ".join(f"{verdicts.count(verdict)} {verdict}" for verdict in sorted(set(verdicts))))
    sys.exit("FAILED" in verdicts or not verdicts)


if __name__ == "__main__":
    main()
