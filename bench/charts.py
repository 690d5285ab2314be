"""Draws the manual's charts, and prints its table, from what `./dev bench all` printed. Usage: charts.py FOLDER"""

import random
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

# Each group's file, and the start of the line above its table.
GROUPS = {
    "16M elements": ("ops", "16,777,216"),
    "4M elements": ("ops", "4,194,304"),
    "65,536 elements": ("ops", "65,536"),
    "matrices": ("ops", "Matrices"),
    "network layers": ("ops", "Networks"),
    "transforms and complex numbers": ("signals", ""),
    "everyday lines of Python": ("sweep", ""),
}
# The label, and the group and start of the title of its first row, which is in float32.
HEADLINES = {
    "digamma": ("16M elements", "digamma on (0.01"),
    "its gradient": ("16M elements", "digamma_bp"),
    "lgamma": ("16M elements", "lgamma"),
    "exp": ("16M elements", "exp"),
    "a broadcast product's gradient": ("16M elements", "multiply_bp [4096,4096] with [4096]"),
    "sum": ("16M elements", "sum of all"),
    "sum of 65,536": ("65,536 elements", "sum of all"),
    "matmul of 1024 by 1024": ("matrices", "matmul [1024,1024] @ [1024,1024]"),
    "matmul of 8 rows": ("matrices", "matmul [8,768] @ [768,3072]"),
    "conv2d 3x3": ("network layers", "conv2d 3x3"),
    "attention": ("network layers", "attention"),
    "fft of 256 by 1024": ("transforms and complex numbers", "`fft.fft(x)`, complex64 [256, 1024]"),
}


@dataclass(frozen=True)
class Result:
    title: str
    peer: str
    ratio: float


def table_in(file: Path, heading: str = "") -> list[dict[str, str]]:
    """Returns the rows of the first table after a line that starts with `heading`, by the names of their columns."""
    after = ("\n" + file.read_text()).split("\n" + heading, 1)[1]
    table = after[after.index("|") :].split("\n\n")[0]
    names, _rule, *rows = (line[2:-2].split(" | ") for line in table.splitlines() if line.startswith("|"))
    return [dict(zip(names, row, strict=False)) | {"title": row[0]} for row in rows]


def results_in(file: Path, heading: str) -> list[Result]:
    rows = [row for row in table_in(file, heading) if "peak memory" not in row["title"]]
    return [Result(row["title"], row["best peer"].split()[1].rstrip(","), float(row["ratio"])) for row in rows]


def ratio_axes(labels: list[str], meaning: str, row_height: float) -> Axes:
    axes = plt.subplots(figsize=(8, 0.9 + row_height * len(labels)), layout="constrained")[1]
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_xticks([0.1, 0.25, 0.5, 1, 2, 4, 8, 16, 32, 64])
    axes.minorticks_off()
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.axvline(1, color="0.3", linewidth=1)
    axes.grid(axis="x", color="0.92")
    axes.set_axisbelow(True)
    axes.set_xlabel(meaning)
    return axes


def draw_headlines(results: list[Result]) -> None:
    axes = ratio_axes([result.title for result in results], "times as fast as the fastest peer, which is named", 0.27)
    colours = ["C0" if result.ratio >= 1 else "C1" for result in results]
    axes.barh(range(len(results)), [result.ratio - 1 for result in results], left=1, color=colours)
    for place, result in enumerate(results):
        axes.text(1.05 * max(result.ratio, 1), place, f"{result.ratio:.1f}, {result.peer}", va="center", fontsize=9)
    axes.set_xlim(0.4, 64)


def draw_spread(groups: dict[str, list[Result]]) -> None:
    axes = ratio_axes(list(groups), "times as fast as the fastest peer", 0.5)
    jitter = random.Random(0)
    for place, results in enumerate(groups.values()):
        ratios = [result.ratio for result in results]
        axes.plot(ratios, [place + jitter.uniform(-0.3, 0.3) for _ in ratios], ".", color="C0", alpha=0.4, markersize=4)
        axes.vlines(statistics.median(ratios), place - 0.4, place + 0.4, color="C3", zorder=3)


def draw_programs(programs: list[dict[str, str]]) -> None:
    axes = ratio_axes([row["title"] for row in programs], "times as fast as the better of NumPy and PyTorch", 0.27)
    for column, label, style in (
        ("eager, ms", "Tandem, eager", "C0o"),
        ("compiled", "Tandem, compiled", "C2D"),
        ("JAX", "jax.jit", "C1x"),
    ):
        speeds = [float(row["best eager peer"]) / float(row[column]) for row in programs]
        axes.plot(speeds, range(len(programs)), style, label=label, markersize=5)
    axes.set_xticks([0.5, 1, 2, 4, 10, 100, 1000])
    axes.set_xlim(left=0.4)
    axes.legend()


def main() -> None:
    folder = Path(sys.argv[1])
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "tandem"})
    groups = {name: results_in(folder / f"{file}.md", heading) for name, (file, heading) in GROUPS.items()}
    programs = table_in(folder / "programs.md")
    headlines = []
    for label, (group, title) in HEADLINES.items():
        found = next(result for result in groups[group] if result.title.startswith(title))
        headlines.append(Result(label, found.peer, found.ratio))
    for way, peers in (("eager", "NumPy or PyTorch"), ("compiled", "those or JAX")):
        name = f"whole programs, {way}"
        groups[name] = [Result(row["title"], peers, float(row[f"{way} ratio"])) for row in programs]
        headlines.append(Result(name, peers, statistics.geometric_mean(result.ratio for result in groups[name])))

    draw_headlines(headlines)
    plt.savefig(folder / "speed.svg", metadata={"Date": None})
    draw_spread(groups)
    plt.savefig(folder / "spread.svg", metadata={"Date": None})
    draw_programs(programs)
    plt.savefig(folder / "programs.svg", metadata={"Date": None})

    print("\n| work | rows | median | slowest | which is |\n|---|--:|--:|--:|---|")
    for name, results in groups.items():
        median, worst = statistics.median(result.ratio for result in results), min(results, key=lambda one: one.ratio)
        print(f"| {name} | {len(results):,} | {median:.1f} | {worst.ratio:.2f} | {worst.title} |")
    print(f"\nThe charts are in {folder}.")


if __name__ == "__main__":
    main()
