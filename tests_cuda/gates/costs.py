"""Holds the device's work to the table in docs/gpu-costs.md, which describes the columns. It runs on the emulator.

Usage: costs.py counts | traffic | write. The first two check their columns, and the last rewrites the table.
"""

import ctypes
import os
import sys
from pathlib import Path

from cost_rows import Inputs, Row, rows

import tandem as t

PAGE = Path(__file__).parents[2] / "docs" / "gpu-costs.md"
COUNTS = ("launches", "allocations", "MB allocated", "waits", "bytes transferred")
HEADER = f"| work | {' | '.join(COUNTS)} | passes | sector use |"
LARGE_ROWS, METERED_ROWS = 65536, 512
# The meter's figures depend a little on the compiler.
SLACK = 0.02

NORMAL, DRY, METERED = range(3)
emulator = ctypes.CDLL(os.environ["TANDEM_CUDA_BACKEND"])


class Usage(ctypes.Structure):
    """See emulator/controls.h."""

    _fields_ = tuple(
        (name, ctypes.c_int64)
        for name in ("allocations", "allocated", "device_waits", "kernels_run", "requested", "in_sectors", "moved")
    )


def totals() -> dict[str, int]:
    usage, value = Usage(), ctypes.c_int64()
    emulator.emulator_usage(ctypes.byref(usage))
    found = {field[0]: getattr(usage, field[0]) for field in Usage._fields_}
    for name in ("launches", "waits", "uploaded_bytes", "downloaded_bytes", "host_fallbacks"):
        emulator.tnd_counter(name.encode(), ctypes.byref(value))
        found[name] = value.value
    return found


def cost_of(row: Row, inputs: Inputs, mode: int) -> dict[str, int]:
    # A first run makes the inputs, and what is kept from one call to the next.
    emulator.emulator_set_mode(DRY if mode == DRY else NORMAL)
    row.work(inputs)
    emulator.emulator_set_mode(mode)
    before = totals()
    row.work(inputs)
    emulator.emulator_set_mode(mode)
    cost = {name: value - before[name] for name, value in totals().items()}
    if cost["host_fallbacks"] or cost["device_waits"]:
        sys.exit(f"{row.title} ran on the host, or waited for the whole device")
    return cost


def counts_of(row: Row) -> list[int]:
    cost = cost_of(row, Inputs(LARGE_ROWS, row.dtype), DRY)
    moved = cost["uploaded_bytes"] + cost["downloaded_bytes"]
    return [cost["launches"], cost["allocations"], round(cost["allocated"] / 1e6), cost["waits"], moved]


def traffic_of(row: Row, least: float, inputs: dict[t.DType, Inputs]) -> tuple[float, float]:
    """Returns the passes and the sector use."""
    given = inputs.setdefault(row.dtype, Inputs(METERED_ROWS, row.dtype))
    cost = cost_of(row, given, METERED)
    if cost["in_sectors"] == 0:
        print("Skipped: only a build by GCC, without sanitizers, has the meter")
        sys.exit(77 if row.title == rows()[0].title else f"{row.title} touched no memory")
    return cost["moved"] / (least * given.x.size), cost["requested"] / cost["in_sectors"]


def committed() -> dict[str, list[str]]:
    lines = PAGE.read_text().split(HEADER)[1].strip().splitlines()[1:]
    cells = [[cell.strip() for cell in line.strip("|").split("|")] for line in lines]
    return {title: figures for title, *figures in cells}


def check_counts(row: Row, stated: list[str]) -> list[str]:
    return [
        f"{row.title}: {name} {'ROSE' if now > int(then.replace(',', '')) else 'fell'} from {then} to {now:,}"
        for name, now, then in zip(COUNTS, counts_of(row), stated, strict=False)
        if f"{now:,}" != then
    ]


def check_traffic(row: Row, stated: list[str], inputs: dict[t.DType, Inputs]) -> list[str]:
    if row.least is None:
        return []
    passes, use = traffic_of(row, row.least, inputs)
    most = min(row.most_passes, float(stated[-2]) + SLACK)
    least = max(row.least_sector_use, float(stated[-1].rstrip("%")) / 100 - SLACK)
    return [
        *([f"{row.title}: {passes:.2f} passes, of {most:.2f} allowed"] if passes > most else []),
        *([f"{row.title}: it uses {use:.0%} of its sectors, and must use {least:.0%}"] if use < least else []),
    ]


def write() -> None:
    lines = [HEADER, "|---" + "|--:" * (len(COUNTS) + 2) + "|"]
    inputs: dict[t.DType, Inputs] = {}
    for row in rows():
        traffic = ["", ""]
        if row.least is not None:
            passes, use = traffic_of(row, row.least, inputs)
            traffic = [f"{passes:.2f}", f"{use:.0%}"]
        lines.append(f"| {' | '.join([row.title, *(f'{count:,}' for count in counts_of(row)), *traffic])} |")
    PAGE.write_text(PAGE.read_text().split(HEADER)[0] + "\n".join(lines) + "\n")


def main() -> None:
    if sys.argv[1] == "write":
        return write()
    table = committed()
    if list(table) != [row.title for row in rows()]:
        sys.exit(f"{PAGE.name} has other rows than cost_rows.py: run ./dev gpu-costs")
    inputs: dict[t.DType, Inputs] = {}
    faults = []
    for row in rows():
        stated = table[row.title]
        faults += check_counts(row, stated) if sys.argv[1] == "counts" else check_traffic(row, stated, inputs)
    sys.exit("\n".join([*faults, "If that is meant, run ./dev gpu-costs."]) if faults else 0)


if __name__ == "__main__":
    main()
