"""Checks the registers, the stack and the FP64 arithmetic of each kernel. Usage: device_code.py LIBTANDEM_CUDA

Registers and stack are read from the machine code. FP64 instructions are counted in the PTX, in a kernel and in what it
calls. Each exception must still be needed, so that the lists stay short.
"""

import importlib.metadata
import re
import subprocess
import sys
from collections.abc import Iterator

# With more, an SM holds only one block of 256 threads.
MOST_REGISTERS = 128

# Each list maps a pattern of kernel names to its reason.
MANY_REGISTERS = {
    r"^(softmaxKernel<.*Pass\)[12]>|layerNormKernel<.*true>|allGradientsKernel)": "two rows are in registers",
    r"^softmaxKernel<double,": "a row of doubles and its powers are in registers",
}
WITH_STACK = {
    r"^\w+MapKernel<Complex((Sin|Cos|Tan)h?|Exp|Expm1|Pow),": "they take the sine of a part, which may be a huge angle",
    r"^\w+MapKernel<(Sin|Cos|Tan)\w*,": "CUDA's reduction of huge angles has a table on the stack",
    r"^\w+MapKernel<(Igamma|Gammainc|\w*Betainc|Riemann)": "thousands of instructions for an element, in subroutines",
}
WITH_FP64 = {
    r"^(sum|crossSum|finish|scanBy\w+)Kernel<": "the bounds of sums and scans need an accumulator in double",
    r"^(reduce|merge)Kernel<(Mean|Norm1|Norm2|Variance|LogSumExp|Product)<": "the same, and squares must not overflow",
    r"^(reduce|merge)Kernel<SumOfNumbers<": "it has the bound of a sum",
    r"^(softmax|layerNorm|allGradients|parameterSums)Kernel<": "the sums over a row",
    r"^indexKernel<ChannelSums,": "the sums over a channel",
    r"^indexKernel<ResamplingTables,": "only the few positions along each axis",
    r"^indexKernel<(Euclidean|Manhattan),": "the sum over a pair of rows",
    r"^\w+MapKernel<(Digamma|Lgamma|Polygamma)(Bp)?,": "only off the usual range, such as beside a negative root",
    r"^\w+MapKernel<(Igamma|\w*Betainc|Gamma|Digamma(inv|BpByX)|I[01]e|Lbeta|LogPoch|(Riemann)?Zeta)": (
        "these special functions have no form in float32 that keeps their bounds"
    ),
    r"^\w+MapKernel<(Sin|Cos|Tan),": "only for huge angles",
    r"^\w+MapKernel<Complex(A?(sin|cos|tan)h?|(Sin|Cos|Tan)h?|Exp|Expm1|Log\w*|Pow|Sqrt),": (
        "each part of a complex64 is rounded once, so that nothing cancels or overflows on the way"
    ),
    r"^indexKernel<(MultiplyChunks|Unscale|SlidingSums),": "products and sums that are accumulated in double",
    r"^(logspace\w+Kernel|indexKernel<(Arange|EvenlySpaced),)": "each element is rounded once from its exact value",
    r"^indexKernel<(Bernoulli|Gamma|Poisson)Draws,": "their parameters are doubles",
}
# Kernels that read or write doubles, though their names do not say so.
TAKE_DOUBLES = r"^(indexKernel<Search,|integerProductKernel<|\w+MapKernel<Copy,)"

FUNCTION = re.compile(r"^(?:\.\w+ )*\.(entry|func) +(?:\([^)]*\) *)?(\w+)", re.MULTILINE)
ARITHMETIC = re.compile(r"\b(?:add|sub|mul|fma|div|sqrt|rsqrt|rcp|setp|min|max)[.\w]*\.f64")
CALL = re.compile(r"\bcall[.\w]*\s+(?:\([^)]*\),\s*)?(\w+)")


def output_of(*command: str, given: str | None = None) -> str:
    return subprocess.run(command, input=given, capture_output=True, text=True, check=True).stdout


def dump(option: str, library: str) -> str:
    files = importlib.metadata.files("nvidia-cuda-cuobjdump") or []
    return output_of(str(next(file for file in files if file.name == "cuobjdump").locate()), option, library)


def readable(symbols: list[str]) -> list[str]:
    names = output_of("c++filt", "--no-params", given="\n".join(symbols)).splitlines()
    return [re.sub(r"\(anonymous namespace\)::|\w+::", "", name) for name in names]


def has_fp64(name: str, bodies: dict[str, str], seen: set[str]) -> bool:
    # convertWord converts to and from any dtype that an operand may have.
    if name in seen or "convertWord" in name:
        return False
    seen.add(name)
    body = bodies.get(name, "")
    return bool(ARITHMETIC.search(body)) or any(has_fp64(callee, bodies, seen) for callee in CALL.findall(body))


def kernels_with_fp64(ptx: str) -> Iterator[tuple[str, bool]]:
    for unit in ptx.split("Fatbin ptx code:"):
        # A function's definition comes after any declaration of it, and so replaces that.
        pieces = FUNCTION.split(unit)
        kinds, names = pieces[1::3], pieces[2::3]
        bodies = dict(zip(names, pieces[3::3], strict=True))
        yield from (
            (name, has_fp64(name, bodies, set())) for kind, name in zip(kinds, names, strict=True) if kind == "entry"
        )


def unexcused(fault: str, names: list[str], exceptions: dict[str, str]) -> list[str]:
    print(f"{len(names)} {fault}")
    found = [f"{name} {fault}" for name in names if not any(re.search(pattern, name) for pattern in exceptions)]
    unused = [pattern for pattern in exceptions if not any(re.search(pattern, name) for name in names)]
    return found + [f"no kernel like {pattern} {fault} any more: remove its exception" for pattern in unused]


def main() -> None:
    # The limits are those of one architecture.
    parts = [part for part in dump("-res-usage", sys.argv[1]).split("Fatbin ") if re.match(r"elf[^;]*?sm_90\b", part)]
    usage = re.findall(r"Function (\w+):\s+REG:(\d+) STACK:(\d+)", "".join(parts))
    if not usage:
        print("Skipped: this build has no code for sm_90")
        sys.exit(77)
    symbols, uses_fp64 = zip(*kernels_with_fp64(dump("-ptx", sys.argv[1])), strict=True)
    # CUB's kernels are not ours to mend.
    ours = [row for row in usage if "3cub" not in row[0]]
    names = readable([symbol for symbol, _, _ in ours])
    in_ptx = readable(list(symbols))
    print(f"{len(names)} kernels")
    faults = [f"the PTX of {name} was not found" for name in set(names) - set(in_ptx)]
    large = [name for name, row in zip(names, ours, strict=True) if int(row[1]) > MOST_REGISTERS]
    faults += unexcused(f"has more than {MOST_REGISTERS} registers", large, MANY_REGISTERS)
    faults += unexcused(
        "has a stack", [name for name, row in zip(names, ours, strict=True) if row[2] != "0"], WITH_STACK
    )
    narrow = [name for name, uses in zip(in_ptx, uses_fp64, strict=True) if uses and "double" not in name]
    faults += unexcused("computes in FP64", [name for name in narrow if not re.search(TAKE_DOUBLES, name)], WITH_FP64)
    sys.exit("\n".join(sorted(set(faults))) or 0)


if __name__ == "__main__":
    main()
