"""Files. A source is a path or the file's bytes, and a save to None gives the bytes."""

from ._core import Archive, load_nd4j, load_npy, open_npz, open_safetensors, save_npy, save_npz, save_safetensors

__all__ = [
    "Archive",
    "load_nd4j",
    "load_npy",
    "open_npz",
    "open_safetensors",
    "save_npy",
    "save_npz",
    "save_safetensors",
]
