"""The rows for calls from Java, whose other half is JavaCalls.java."""

import statistics
import subprocess
import time
from pathlib import Path

from native import Native

SMALL_CALL_LIMIT = 3
# 64 threads must keep this much of the throughput of two, which have a processor each.
CROWDED_TARGET = 0.85


class Jvm:
    def __init__(self, build: Path) -> None:
        command = ["java", "-cp", f"{build}/tandem.jar:{build}/bench/classes", "JavaCalls"]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def ask(self, *words: object) -> list[float]:
        assert self._process.stdin and self._process.stdout
        print(*words, file=self._process.stdin, flush=True)
        return [float(word) for word in self._process.stdout.readline().split()]

    def close(self) -> None:
        self._process.communicate()


def _verdict(figures: str, holds: bool) -> bool:
    print(f"{figures}: {'holds' if holds else 'MISSED'}.")
    return holds


def _small_call(jvm: Jvm, native: Native, rounds: int) -> bool:
    count = 300000
    in_cpp = native.small_calls(count, False)["Tandem"]
    for _ in range(10):
        jvm.ask("small", count)
    java, cpp = [], []
    for _ in range(rounds):
        java.append(jvm.ask("small", count)[0])
        start = time.perf_counter()
        in_cpp()
        cpp.append((time.perf_counter() - start) * 1e9 / count)
    ours, theirs = statistics.median(java), statistics.median(cpp)
    print(f"\nAdding 8 elements into a given output: Java {ours:.0f} ns, C++ {theirs:.0f} ns.")
    return _verdict(f"Ratio {ours / theirs:.2f}, at most {SMALL_CALL_LIMIT}", ours / theirs <= SMALL_CALL_LIMIT)


def _allocating_calls(jvm: Jvm, rounds: int) -> bool:
    samples: dict[int, list[list[float]]] = {threads: [] for threads in (1, 2, 64)}
    for _ in range(rounds + 1):
        for threads, figures in samples.items():
            figures.append(jvm.ask("threads", threads, 1 << 21))
    print("\nAdding 8 elements into a new array and closing it, from Java:\n")
    print(
        "| threads | million calls a second | median ns | p99 ns | sleeps in a million calls |\n|---|---|---|---|---|"
    )
    rates = {}
    for threads, figures in samples.items():
        rates[threads], median, p99, sleeps = (statistics.median(column) for column in zip(*figures[1:], strict=True))
        print(f"| {threads} | {rates[threads] / 1e6:.2f} | {median:.0f} | {p99:.0f} | {sleeps:.0f} |")
    ratio = rates[64] / rates[2]
    return _verdict(f"\n64 threads over 2: {ratio:.2f}, target {CROWDED_TARGET}", ratio >= CROWDED_TARGET)


def measure(build: Path, native: Native, rounds: int) -> list[bool]:
    """Prints the rows, and gives whether each holds."""
    jvm = Jvm(build)
    held = [_small_call(jvm, native, rounds), _allocating_calls(jvm, rounds)]
    jvm.close()
    return held
