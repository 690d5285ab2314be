"""Tandem in one process with PyTorch, on the CPU and on a GPU."""

import contextlib
import importlib.util
import os
import subprocess
import sys

import pytest

import tandem as t

torch = pytest.importorskip("torch")
EMULATED = "emulator" in os.environ.get("TANDEM_CUDA_BACKEND", "")
needs_gpu = pytest.mark.skipif(EMULATED or not torch.cuda.is_available(), reason="it needs a GPU")
LENGTH = 1 << 22


@pytest.fixture(params=["default stream", "other stream"])
def stream(request):
    with contextlib.nullcontext() if request.param == "default stream" else torch.cuda.stream(torch.cuda.Stream()):
        yield


@pytest.mark.parametrize("modules", ["tandem, torch", "torch, tandem"])
def test_pytorch_works_beside_it_in_either_order(modules):
    program = f"""import {modules}, ssl
a = torch.ones(600, 600, dtype=torch.bfloat16)
x = tandem.from_dlpack(a)
x += 1
assert (torch.from_dlpack(x @ x) == a @ a).all()
assert tandem.sum(tandem.astype(x, tandem.int64)) == a.double().sum().item()
"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=120)


@pytest.mark.parametrize("where", ["cpu", pytest.param("cuda:0", marks=needs_gpu)])
@pytest.mark.parametrize("dtype", ["bool", "int8", "int64", "float16", "bfloat16", "float32", "float64"])
def test_views_are_shared_both_ways(where, dtype):
    theirs = torch.zeros(4, 6, dtype=getattr(torch, dtype), device=where).T[1::2]
    ours = t.from_dlpack(theirs)
    assert (ours.device, ours.dtype, ours.shape) == (where, getattr(t, dtype), (3, 4))
    ours[1] = 1
    back = torch.from_dlpack(ours[1:])
    assert back.data_ptr() == theirs[1:].data_ptr() and back.stride() == theirs.stride()
    assert theirs.tolist() == [[0] * 4, [1] * 4, [0] * 4]


@needs_gpu
def test_an_import_waits_for_pytorchs_queued_work(stream):
    theirs = torch.zeros(LENGTH, device="cuda")
    for step in range(1, 4):
        torch.cuda._sleep(50_000_000)
        theirs += 1
        assert t.sum(t.from_dlpack(theirs)).item() == step * LENGTH


@needs_gpu
def test_an_export_makes_pytorch_wait_for_our_queued_work(stream):
    for steps in range(300, 303):
        ours = t.zeros(16 * LENGTH, dtype=t.float32, device="cuda")
        for _ in range(steps):
            ours += 1
        assert torch.from_dlpack(ours).min().item() == steps


@needs_gpu
def test_an_export_keeps_its_memory_while_pytorchs_work_is_queued(stream):
    theirs = torch.from_dlpack(t.ones(LENGTH, dtype=t.float32, device="cuda"))
    torch.cuda._sleep(50_000_000)
    total = theirs.sum()
    del theirs
    t.zeros(LENGTH, dtype=t.float32, device="cuda")
    assert total.item() == LENGTH


@needs_gpu
def test_it_does_not_spoil_pytorchs_capture_of_a_graph():
    theirs, graph = torch.zeros(3, device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        theirs += 1
        assert t.sum(t.asarray([1, 2], device="cuda")).item() == 3
    graph.replay()
    assert theirs.tolist() == [1, 1, 1]


@needs_gpu
@pytest.mark.skipif(importlib.util.find_spec("nvidia") is None, reason="NVIDIA's wheels are not installed")
def test_cublas_and_cusolver_are_found_in_pips_packages_without_pytorch():
    program = """import tandem as t
a = 4 * t.eye(3, device="cuda")
assert t.sum(t.linalg.cholesky(a @ a)).item() == 12
print(open("/proc/self/maps").read())
"""
    maps = subprocess.run([sys.executable, "-c", program], check=True, timeout=120, capture_output=True, text=True)
    for name in ("libcublas.so", "libcusolver.so"):
        files = {line.split()[-1] for line in maps.stdout.splitlines() if name in line}
        assert len(files) == 1 and "/nvidia/" in files.pop()
