"""Runs clang-tidy on every C++ file of a build. Usage: tidy.py BUILD_FOLDER"""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# Clang does not know GCC's tuning options.
GCC_ONLY = re.compile(r" (-fschedule-insns|-fsched-pressure|--param=\S+|-fsanitize=kernel-address|\"?-mtune-ctrl=\S+)")


def commands(build: Path) -> dict[str, dict[str, str]]:
    """One command for each file. Of several, the last is kept: for a kernel that is the widest instruction set."""
    entries = json.loads((build / "compile_commands.json").read_text())
    return {
        entry["file"]: entry | {"command": GCC_ONLY.sub("", entry["command"]).replace(" -Werror", "")}
        for entry in entries
        if "nvcc" not in entry["command"]
    }


def main() -> None:
    folder = Path(sys.argv[1]) / "tidy"
    folder.mkdir(exist_ok=True)
    chosen = commands(folder.parent)
    (folder / "compile_commands.json").write_text(json.dumps(list(chosen.values())))

    def passes(file: str) -> bool:
        result = subprocess.run(["clang-tidy-19", "--quiet", "-p", folder, file], capture_output=True, text=True)
        if result.returncode != 0:
            print(result.stdout or result.stderr, flush=True)
        return result.returncode == 0

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = list(pool.map(passes, chosen)).count(False)
    print(f"clang-tidy: {len(chosen)} files, {failures} with findings")
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
