"""Checks that the library's files include only their own layer and those before it. Run it in the root folder."""

import re
import sys
from pathlib import Path

# A path belongs to the longest of these that it starts with. The umbrella header brings the layers up to its place.
LAYERS = [
    *("array/", "array/cuda/", "blas/", "ops/math/", "ops/helpers/", "ops/helpers/cpu/", "ops/helpers/cuda/", "ops/"),
    *("io/", "tandem.h", "native/", "native/jni/"),
]
# It declares functions of a layer before its own.
PLACED = {"ops/threads.h": "ops/helpers/"}


def layer_of(path: str) -> int | None:
    path = path.removeprefix("include/").removeprefix("tandem/")
    found = [layer for layer in LAYERS if PLACED.get(path, path).startswith(layer)]
    return LAYERS.index(max(found, key=len)) if found else None


def main() -> None:
    faults = []
    for top in ("include", "array", "blas", "ops", "io", "native"):
        for file in Path(top).rglob("*.[hc]*"):
            for quote, name in re.findall(r'#include ([<"])(.+)[>"]', file.read_text()):
                beside = (file.parent / name).resolve()
                target = str(beside.relative_to(Path.cwd())) if quote == '"' and beside.exists() else name
                if (layer_of(target) or 0) > (layer_of(str(file)) or 0):
                    faults.append(f"{file} includes {name}, which is in a later layer")
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
