"""Times a few ops from 8 to 10^8 elements, to show any cliff, and draws the chart. Usage: sizes.py BUILD_FOLDER"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt

from native import Native
from rows import Row
from run import contestants
from timing import medians

WORKS = ("abs", "exp", "digamma", "sum")
# The powers of two, and an odd size between each pair.
SIZES = [*sorted(size for k in range(3, 27) for size in (2**k, 3 * 2 ** (k - 1) - 1) if size < 10**8), 10**8]
ROUNDS = 3


def measure(native: Native, work: str, size: int) -> tuple[float, float]:
    """Tandem's and the best peer's nanoseconds for an element."""
    column = (size, 1)
    row = Row(work, work, (column,), ((1, 1) if work == "sum" else column,), (0, 0), (0.01, 80))
    jobs, _inputs, _outputs = contestants(native, row, "float32")
    # SciPy's digamma is several times slower than the other peers', and would take minutes.
    if work == "digamma" and size > 2**20:
        del jobs["NumPy"]
    times = medians(jobs, list(jobs)[1:], ROUNDS)
    ours = times.pop("Tandem")
    best = min(times, key=times.__getitem__)
    scale = 1e9 / size
    print(f"| {work} | {size} | {ours * scale:.3f} | {times[best] * scale:.3f} {best} | {times[best] / ours:.2f} |")
    return ours * scale, times[best] * scale


def main() -> None:
    build = Path(sys.argv[1])
    native = Native(build / "lib")
    print("| work | elements | Tandem | best peer | ratio |\n|---|---|---|---|---|")
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "tandem"})
    figure, panels = plt.subplots(2, 2, figsize=(9, 5.5), sharex=True, sharey=True, layout="constrained")
    for work, panel in zip(WORKS, panels.flat, strict=True):
        ours, theirs = zip(*(measure(native, work, size) for size in SIZES), strict=True)
        panel.loglog(SIZES, theirs, color="0.55", label="best peer")
        panel.loglog(SIZES, ours, color="C0", label="Tandem")
        panel.set_title(work)
        panel.minorticks_off()
        panel.grid(color="0.92")
    panels[0, 0].legend()
    figure.supxlabel("float32 elements")
    figure.supylabel("ns per element")
    figure.savefig(build / "sizes.svg", metadata={"Date": None})
    print(f"\nThe chart is in {build / 'sizes.svg'}.")


if __name__ == "__main__":
    main()
