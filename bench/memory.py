"""Measures the memory that a job takes."""

import re
from collections.abc import Callable
from pathlib import Path


def _mebibytes(field: str) -> float:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def watch_peak() -> Callable[[], float]:
    """Returns a function that tells by how many MiB the resident memory has since peaked above what it is now."""
    # This starts the peak again.
    Path("/proc/self/clear_refs").write_text("5")
    before = _mebibytes("VmRSS")
    return lambda: _mebibytes("VmHWM") - before
