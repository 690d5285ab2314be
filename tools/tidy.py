"""Runs clang-tidy on every C++ file of a build. Usage: tidy.py BUILD_FOLDER [PATTERN]

Most of clang-tidy's time goes to the standard library's headers. So files of one folder that have the same flags are
joined into one text, unless two have a private name in common. A batch that does not compile is halved.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

# Clang does not know GCC's tuning options, or read its precompiled headers.
GCC_ONLY = re.compile(
    r" (-fschedule-insns|-fsched-pressure|--param=\S+|-fsanitize=kernel-address|\"?-mtune-ctrl=\S+"
    r"|-mstringop-strategy=\S+|-fpch-preprocess|-Winvalid-pch|-include \S+cmake_pch.hxx)"
)
CONFIG = Path(__file__).parents[1] / ".clang-tidy"
BATCH_FILES = 10
# Namespaces are not indented, so their members are declared at the start of a line.
DECLARED_NAME = re.compile(
    r"^(?![\s/}#]|template|using enum|using namespace|static_assert|__global__)"
    r"[^(={\[;\n]*?(?<![:\w])(\w*[a-z]\w*)(?:\(|\[|;| =| ?\{| final| : )",
    re.M,
)


@dataclass(frozen=True)
class Source:
    path: Path
    flags: tuple[str, ...]
    private: frozenset[str]

    def goes_with(self, other: "Source") -> bool:
        alike = (self.path.parent, self.path.suffix, self.flags) == (other.path.parent, other.path.suffix, other.flags)
        return alike and self.private.isdisjoint(other.private)


def commands(build: Path) -> dict[str, dict[str, str]]:
    """One command for each file. Of several, the last is kept: for a kernel that is the widest instruction set."""
    entries = json.loads((build / "compile_commands.json").read_text())
    return {
        entry["file"]: entry | {"command": GCC_ONLY.sub("", entry["command"]).replace(" -Werror", "")}
        for entry in entries
        if "nvcc" not in entry["command"] and "cmake_pch" not in entry["file"]
    }


def source_of(entry: dict[str, str]) -> Source:
    path = Path(entry["file"])
    words = shlex.split(entry["command"])
    text = path.read_text()
    # The emulator compiles a .cu file through one that includes it.
    for included in re.findall(r'#include "(.+\.cu)"', text):
        text += (CONFIG.parent / included).read_text()
    unnamed = "".join(re.findall(r"^namespace \{$(.*?)^\}  // namespace$", text, re.M | re.S))
    private = DECLARED_NAME.findall(unnamed)
    private += re.findall(r"\bint (main|LLVMFuzzerTestOneInput)\(", text, re.M)
    return Source(path, tuple(words[1 : words.index("-o")]), frozenset(private))


def batches_of(sources: list[Source]) -> list[list[Source]]:
    batches: list[list[Source]] = []
    for source in sources:
        home = next((b for b in batches if len(b) < BATCH_FILES and all(map(source.goes_with, b))), None)
        if home is None:
            batches.append([source])
        else:
            home.append(source)
    return sorted(batches, key=len, reverse=True)


def joined(batch: list[Source]) -> tuple[str, list[str]]:
    """The text, and where each of its lines is from. Some checks pass over included files, so these are pasted."""
    lines, places, once = [], [], set[str]()
    for source in batch:
        own = source.path.read_text().splitlines()
        lines += ["" if line in once else line for line in own]
        places += [f"{source.path}:{number + 1}" for number in range(len(own))]
        once.update(line for line in own if line.startswith(("#include", "using enum")))
    return "\n".join(lines) + "\n", places


def findings_in(batch: list[Source], build: Path) -> str:
    first = batch[0]
    text, places = joined(batch)
    with tempfile.NamedTemporaryFile("w", suffix=first.path.suffix) as file:
        file.write(text)
        file.flush()
        command = [
            "clang-tidy-19",
            "--quiet",
            f"--config-file={CONFIG}",
            file.name,
            "--",
            f"-iquote{first.path.parent}",
        ]
        result = subprocess.run([*command, *first.flags], capture_output=True, text=True, cwd=build)
    if result.returncode == 0:
        return ""
    if len(batch) > 1 and "clang-diagnostic-error" in result.stdout:
        half = len(batch) // 2
        return findings_in(batch[:half], build) + findings_in(batch[half:], build)
    output = result.stdout or result.stderr or f"clang-tidy failed on {first.path}\n"
    return re.sub(rf"{re.escape(file.name)}:(\d+)", lambda match: places[int(match[1]) - 1], output)


def main() -> None:
    build = Path(sys.argv[1]).resolve()
    pattern = sys.argv[2] if len(sys.argv) > 2 else ""
    sources = [source_of(entry) for file, entry in commands(build).items() if re.search(pattern, file)]
    batches = batches_of(sources)

    def passes(batch: list[Source]) -> bool:
        findings = findings_in(batch, build)
        print(findings, end="", flush=True)
        return not findings

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = list(pool.map(passes, batches)).count(False)
    print(f"clang-tidy: {len(sources)} files in {len(batches)} batches, of which {failures} have findings")
    sys.exit(failures > 0 or not sources)


if __name__ == "__main__":
    main()
