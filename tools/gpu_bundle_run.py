#!/usr/bin/env python3
"""Proves Tandem's CUDA back end on this host. It is `run` in the archive that `./dev gpu-bundle` makes.

Each part has a time limit and writes PART.txt into the folder of reports. One that fails does not stop the others.
"""

import argparse
import glob
import importlib.util
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
PART_SECONDS, QUICK_SECONDS = 470, 170
PROCESSORS = len(os.sched_getaffinity(0))
# Processes take turns on the card, so more of them gain little.
WORKERS = min(PROCESSORS, 8)

# Tests of the CUDA suite that between them launch every kind of kernel, and those that also meet every formula.
KERNEL_TESTS = ":".join(
    [
        "OnDevice.Random*:Cases/*:Protocol.*:Graphs.*:Hardware.Nans*:Hardware.Sorts*:Kernels.*",
        *(f"*BlocksStride*/{op}" for op in ("add", "logspace", "multiply_bp", "argmax", "cumsum", "softmax")),
        "Networks/*:Cudnn.*:*BlocksStride*/adam_update",
        *(f"*BlocksStride*/{op}" for op in ("layer_norm", "top_k", "gather", "scatter_add", "random_normal")),
    ]
)
TELLING_TESTS = f"{KERNEL_TESTS}:Hardware.*:*Dlpack*:RawMemory.*:Matrices/*:Tapes/*:*WithoutFallingBack*"
TELLING_ROWS = "^(digamma_bp|add|multiply_bp with a row|sum of rows|softmax|matmul|add of 8 elements), float32"


@dataclass
class Step:
    title: str
    command: list[str]
    variables: dict[str, str] = field(default_factory=dict)
    skipped: str | None = None
    """Why this host cannot run it."""
    alone: bool = False
    """It is timed, so nothing may run beside it."""


def prepare_environment(emulator: bool) -> None:
    """The archive has the C++ runtime, pytest and NumPy for a host that lacks them."""
    loaded = subprocess.run(["ldd", "bin/tests_cuda"], cwd=HERE, capture_output=True, text=True)
    if "not found" in loaded.stdout + loaded.stderr:
        os.environ["LD_LIBRARY_PATH"] = library_path(str(HERE / "runtime"))
    spare = [str(path) for path in (HERE / "spare").iterdir() if importlib.util.find_spec(path.name) is None]
    os.environ["PYTHONPATH"] = os.pathsep.join([str(HERE / "python"), *spare])
    os.environ |= {"PYTHONUNBUFFERED": "1", "TANDEM_BUILD": str(HERE), "TANDEM_DEVICE": "cpu"}
    os.environ["TANDEM_CUDA_BACKEND"] = str(HERE / "lib" / f"libtandem_cuda{'_emulator' * emulator}.so")


def library_path(*first: str) -> str:
    """An empty entry would stand for the working directory."""
    return ":".join(filter(None, [*first, *os.environ.get("LD_LIBRARY_PATH", "").split(":")]))


class Parts:
    """Each public method gives the steps of the part of its name."""

    def __init__(self, emulator: bool) -> None:
        self._emulator = emulator
        self._needs_gpu = "it needs a GPU" if emulator else None
        self._needs_torch = None if importlib.util.find_spec("torch") else "this Python has no PyTorch"
        # Python's module finds NVIDIA's libraries in pip's packages by itself, and C++ programs are told.
        wheels = [folder for entry in sys.path for folder in glob.glob(f"{glob.escape(entry)}/nvidia/*/lib")]
        self._native = {"LD_LIBRARY_PATH": library_path(*wheels)} if wheels else {}

    def _suite(
        self, title: str, tests: str, shards: int, *wrapper: str, skipped: str | None = None, **variables: str
    ) -> list[Step]:
        command = [*wrapper, "bin/tests_cuda", "--gtest_brief=1", f"--gtest_filter={tests}"]
        shared = self._native | variables | {"GTEST_TOTAL_SHARDS": str(shards), "OMP_NUM_THREADS": "1"}
        return [
            Step(f"{title} {shard + 1}/{shards}", command, shared | {"GTEST_SHARD_INDEX": str(shard)}, skipped)
            for shard in range(1 if skipped else shards)
        ]

    def _example(self, name: str, skipped: str | None = None, **variables: str) -> Step:
        return Step(name, [f"bin/{name}"], self._native | variables | {"TANDEM_DEVICE": "cuda"}, skipped)

    def _pytest(self, name: str, skipped: str | None = None) -> Step:
        command = [sys.executable, "-B", "-m", "pytest", "-q", "-rs", "-p", "no:cacheprovider", f"python/tests/{name}"]
        variables = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"} | (self._native if name == "test_examples.py" else {})
        return Step(name, command, variables, skipped)

    def _benchmark(self, pattern: str = "") -> Step:
        command = [sys.executable, "-B", "bench/gpu.py", pattern, *["--emulator"] * self._emulator]
        return Step("benchmark", command, skipped=self._needs_torch, alone=True)

    def _sanitized(self, tool: str, tests: str, shards: int) -> list[Step]:
        program = shutil.which("compute-sanitizer") or shutil.which("compute-sanitizer", path="/usr/local/cuda/bin")
        skipped = self._needs_gpu or (None if program else "compute-sanitizer is not installed")
        # Some tests make calls fail on purpose.
        options = ["--tool", tool, "--error-exitcode", "1", "--report-api-errors", "no", "--print-limit", "10"]
        return self._suite(tool, tests, shards, program or "", *options, skipped=skipped)

    def quick(self) -> list[Step]:
        return [
            self._example("dirichlet_fit"),
            *self.dlpack(),
            *self._suite("CUDA suite", KERNEL_TESTS if self._emulator else TELLING_TESTS, WORKERS),
            *self._sanitized("memcheck", "OnDevice.Random*", 1),
            self._benchmark(TELLING_ROWS),
        ]

    def tests(self) -> list[Step]:
        examples = [self._example(name) for name in ("dirichlet_fit", "kmeans", "arena")]
        examples += [self._example(name, self._needs_gpu) for name in ("user_op", "user_ops", "cuda_idioms")]
        plain = self._suite("without cuDNN", "Cudnn.Agrees*:Networks/*:*/conv*", 1, TANDEM_CUDNN="off")
        return [*self._suite("CUDA suite", "*", WORKERS), *plain, *examples]

    def python(self) -> list[Step]:
        files = sorted(path.name for path in HERE.glob("python/tests/test_*.py"))
        return [self._pytest(name) for name in files if "pytorch" not in name]

    def dlpack(self) -> list[Step]:
        return [self._pytest("test_pytorch.py", self._needs_torch)]

    def ptx(self) -> list[Step]:
        # Only Tandem's own kernels: NVIDIA's libraries would take minutes to compile, or have no PTX for the card.
        tests = "Hardware.Nans*:Hardware.Every*:Hardware.Sorts*:OnDevice.Random*:Kernels.*"
        variables = {"CUDA_FORCE_PTX_JIT": "1", "CUDA_CACHE_DISABLE": "1"}
        suite = self._suite("PTX", tests, WORKERS // 2 or 1, skipped=self._needs_gpu, **variables)
        return [*suite, self._example("dirichlet_fit", self._needs_gpu, **variables)]

    def sanitizer(self) -> list[Step]:
        tools = ("racecheck", "memcheck", "initcheck", "synccheck")
        return [step for tool in tools for step in self._sanitized(tool, KERNEL_TESTS, WORKERS // 4 or 1)]

    def bench(self) -> list[Step]:
        return [self._benchmark()]


def run_step(step: Step, deadline: float) -> tuple[str, str]:
    """Gives the verdict and the output. At the deadline it ends the step, with all that it has started."""
    if step.skipped:
        return f"SKIPPED: {step.skipped}", ""
    start = time.monotonic()
    if start >= deadline:
        return "FAILED: the part's time was up before it began", ""
    with tempfile.TemporaryFile() as log:
        try:
            process = subprocess.Popen(
                step.command, cwd=HERE, env=os.environ | step.variables, stdout=log, stderr=log, process_group=0
            )
        except OSError as error:
            return f"FAILED: {error}", ""
        try:
            status = process.wait(deadline - start)
            verdict = "passed" if status == 0 else f"FAILED with status {status}"
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            verdict = "FAILED: it ran out of time"
        log.seek(0)
        output = log.read().decode(errors="replace")
    if "Device not supported" in output:
        return "SKIPPED: compute-sanitizer refuses this host", output
    skips = sum(map(int, re.findall(r"(?:\[  SKIPPED \] |, )(\d+) (?:tests?\.|skipped)", output)))
    return f"{verdict} after {time.monotonic() - start:.0f} s" + f", {skips} skipped" * (skips > 0), output


def run_part(name: str, steps: list[Step], reports: Path, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    with (reports / f"{name}.txt").open("w") as report:

        def passes(step: Step) -> bool:
            verdict, output = run_step(step, deadline)
            print(f"{name}: {step.title}: {verdict}\n", end="", flush=True)
            print(f"==== {step.title}: {verdict}\n{output}\n", end="", file=report, flush=True)
            return not verdict.startswith("FAILED")

        with ThreadPoolExecutor(min(PROCESSORS, 2 * WORKERS)) as pool:
            together = list(pool.map(passes, [step for step in steps if not step.alone]))
        return all(together + [passes(step) for step in steps if step.alone])


def main() -> None:
    full = ["tests", "python", "dlpack", "bench", "ptx", "sanitizer"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"quick, or some of these, by default all: {', '.join(full)}"
    )
    parser.add_argument("--reports", type=Path, default=Path("tandem-gpu-reports"), help="the folder for the reports")
    parser.add_argument("--seconds", type=float, help="a lower time limit for each part")
    parser.add_argument("--emulator", action="store_true", help="check the archive on a host that has no GPU")
    options = parser.parse_intermixed_args()
    if unknown := set(options.parts) - {"quick", *full}:
        parser.error(f"there is no part named {min(unknown)!r}")
    options.reports.mkdir(parents=True, exist_ok=True)
    prepare_environment(options.emulator)
    parts = Parts(options.emulator)
    failed = []
    for name in options.parts or full:
        steps: Callable[[], list[Step]] = getattr(parts, name)
        limit = QUICK_SECONDS if name == "quick" else PART_SECONDS
        if not run_part(name, steps(), options.reports, min(limit, options.seconds or limit)):
            failed.append(name)
    where = "the EMULATOR, which says nothing of a GPU" if options.emulator else "the GPU"
    print(f"On {where}: {'FAILED: ' + ', '.join(failed) if failed else 'no part failed'}. See {options.reports}.")
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
