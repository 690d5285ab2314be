"""File objects, for the functions that take paths."""

from __future__ import annotations

import io
import os
from typing import Any


def path_or_bytes(source: Any) -> Any:
    """Reads the rest of a file object, and returns anything else as it is."""
    if isinstance(source, os.PathLike) or not hasattr(source, "read"):
        return source
    contents = source.read()
    return contents.encode() if isinstance(contents, str) else contents


def write_all(file: Any, contents: bytes) -> None:
    if isinstance(file, io.TextIOBase):
        try:
            file.write(contents.decode("utf-8-sig"))
        except UnicodeDecodeError:
            raise TypeError("this format needs a file that was opened in binary mode") from None
        return
    # A file without a buffer may take only a part.
    while (written := file.write(contents)) is not None and written < len(contents):
        contents = contents[written:]
