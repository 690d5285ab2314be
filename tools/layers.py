"""Checks that the library's files include only what the table of folders allows. Run it in the root folder."""

import graphlib
import re
import sys
from pathlib import Path

# What each part may include, beside itself. A file belongs to the longest key that its path starts with. "api" is the
# public headers of include/ops: they declare the typed calls, through which any op may call any other.
ARRAY = "array/ array/platform.h"
LAUNCH = "ops/dispatch/launch.h ops/dispatch/LaunchRecord.h"
MAY_INCLUDE = {
    "array/platform.h": "",
    "array/": "array/platform.h",
    "array/cuda/": ARRAY,
    "ops/math/": "array/platform.h",
    "ops/threads.h": ARRAY,
    "ops/UserFormula.h": "",
    "ops/helpers/": f"{ARRAY} ops/math/ ops/UserFormula.h",
    "blas/": f"{ARRAY} ops/helpers/",
    "blas/cuda/": f"{ARRAY} array/cuda/ ops/helpers/ blas/",
    "ops/helpers/cpu/": f"{ARRAY} ops/math/ ops/helpers/ ops/threads.h blas/",
    "ops/helpers/cpu/parallelFor.cpp": "api ops/helpers/cpu/",
    "blas/cpu/": f"{ARRAY} ops/math/ ops/helpers/ ops/helpers/cpu/",
    "ops/helpers/cuda/": f"{ARRAY} array/cuda/ ops/math/ ops/helpers/ blas/cuda/",
    "api": f"{ARRAY} ops/math/ ops/threads.h ops/UserFormula.h",
    "nd4j/": f"{ARRAY} api",
    "ops/nd4j/": "tandem.h api",
    "ops/schema/": f"{ARRAY} api nd4j/",
    "ops/dispatch/launch.h": f"{ARRAY} ops/helpers/",
    "ops/dispatch/LaunchRecord.h": f"{ARRAY} ops/helpers/",
    "ops/dispatch/": f"{ARRAY} api ops/math/ ops/helpers/ ops/schema/ {LAUNCH}",
    "ops/dispatch/fastPath.cpp": f"{ARRAY} ops/math/ ops/helpers/cpu/ ops/schema/ ops/dispatch/",
    "ops/launchers/": f"{ARRAY} api ops/math/ ops/helpers/ ops/schema/ {LAUNCH}",
    "ops/gradients/": f"{ARRAY} api ops/math/ ops/schema/ ops/dispatch/ ops/launchers/",
    "ops/declarable/": f"{ARRAY} api ops/math/ ops/helpers/ ops/schema/ ops/launchers/ ops/gradients/",
    "ops/transforms/": f"{ARRAY} api ops/helpers/ ops/schema/ ops/dispatch/ ops/launchers/ ops/gradients/",
    "ops/compiler/": f"{ARRAY} api ops/math/ ops/helpers/ ops/schema/ ops/dispatch/ {LAUNCH} ops/launchers/ "
    "ops/gradients/ ops/transforms/",
    "ops/calls/": "api ops/dispatch/",
    "ops/": f"{ARRAY} api ops/schema/ ops/dispatch/ ops/declarable/ ops/compiler/",
    "io/": f"{ARRAY} api",
    "io/trace.cpp": f"{ARRAY} io/ ops/transforms/",
    "tandem.h": f"{ARRAY} api ops/threads.h io/",
    "native/": f"{ARRAY} api ops/threads.h ops/dispatch/ ops/compiler/ io/",
    "native/jni/": "native/",
}

# What an op's declaration must leave to the framework.
NOT_IN_DECLARATIONS = {
    r"isCpu\(|launchContext\(": "branches on the back end",
    r"\b[tibds]Args?\(": "reads an argument by position",
    r"dynamic_cast|static_cast<(const )?(BoundCall|Call)\b": "downcasts",
}


def part_of(path: str) -> str | None:
    """Returns the key of MAY_INCLUDE that a file or an included name belongs to, or None for another library's."""
    name = path.removeprefix("include/").removeprefix("tandem/")
    if (
        name != path
        and name.startswith("ops/")
        and not name.startswith(("ops/math/", "ops/threads.h", "ops/UserFormula.h"))
    ):
        return "api"
    return max((part for part in MAY_INCLUDE if name.startswith(part)), key=len, default=None)


def included_by(file: Path) -> list[str]:
    names = []
    for quote, name in re.findall(r'#include ([<"])(.+)[>"]', file.read_text()):
        beside = (file.parent / name).resolve()
        names.append(str(beside.relative_to(Path.cwd())) if quote == '"' and beside.exists() else name)
    return names


def faults_of(file: Path) -> list[str]:
    part = part_of(str(file))
    if part is None:
        return [f"{file} is in no folder of the table"]
    allowed = {None, part, *MAY_INCLUDE[part].split()}
    faults = [
        f"{file} includes {name}, which {part} may not" for name in included_by(file) if part_of(name) not in allowed
    ]
    if part == "ops/declarable/":
        faults += [
            f"{file} {what}" for pattern, what in NOT_IN_DECLARATIONS.items() if re.search(pattern, file.read_text())
        ]
    return faults


def main() -> None:
    # This raises an error if the table itself has a cycle.
    graphlib.TopologicalSorter({part: allowed.split() for part, allowed in MAY_INCLUDE.items()}).prepare()
    files = [file for top in ("include", "array", "blas", "ops", "io", "native") for file in Path(top).rglob("*.[hc]*")]
    sys.exit("\n".join(fault for file in sorted(files) for fault in faults_of(file)) or None)


if __name__ == "__main__":
    main()
