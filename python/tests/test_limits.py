"""No call hangs or ends the process, whatever OpenMP's settings and the process's limits. Each case is a process."""

import os
import subprocess
import sys
import textwrap

import pytest

PRELUDE = """
import ctypes, os, resource, threading
import tandem as xp

def leave(megabytes):
    used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + (megabytes << 20), resource.RLIM_INFINITY))

def matrices():
    a = xp.ones((300, 300)) + 300 * xp.eye(300)
    assert float((a @ a)[0, 1]) == 900
    assert abs(float(xp.linalg.solve(a, xp.ones(300))[0]) * 600 - 1) < 1e-12
    assert abs(float(xp.linalg.svdvals(a)[0]) - 600) < 1e-9
"""


def run(code, *, shell_prefix="", **variables):
    command = ["sh", "-c", f'{shell_prefix} exec "$0" -B -c "$1"', sys.executable, PRELUDE + textwrap.dedent(code)]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    "setting", ["OMP_THREAD_LIMIT=1", "OMP_THREAD_LIMIT=3", "OMP_DYNAMIC=true", "OMP_MAX_ACTIVE_LEVELS=0"]
)
def test_matrices_under_any_openmp_setting(setting):
    # With more threads than processors, a dynamic team is always smaller than was asked for.
    run("xp.set_thread_count(os.cpu_count() + 2); matrices()", **dict([setting.split("=")]))


@pytest.mark.parametrize(("setting", "loads"), [("", False), ("tandem", False), ("blas", True)])
def test_a_setting_sends_products_to_blas(setting, loads):
    code = f"""
        assert float((xp.ones((40, 40)) @ xp.ones((40, 40)))[0, 0]) == 40
        assert ("blas" in open("/proc/self/maps").read()) == {loads}
    """
    run(code, TANDEM_MATMUL=setting)


def test_an_unknown_setting_for_products_is_named():
    with pytest.raises(AssertionError, match="TANDEM_MATMUL must be tandem or blas, not 'mkl'"):
        run("xp.ones(3) @ xp.ones(3)", TANDEM_MATMUL="mkl")


def test_blas_is_loaded_on_first_use():
    code = """
        loaded = lambda: "blas" in open("/proc/self/maps").read()
        assert float(xp.sum(xp.ones(100))) == 100 and not loaded()
    """
    run(code, shell_prefix="ulimit -v 300000;")


@pytest.mark.parametrize("is_loaded", [False, True])
@pytest.mark.parametrize("megabytes", [20, 100, 300, 450])
def test_a_product_in_little_address_space_is_a_result_or_a_memory_error(megabytes, is_loaded):
    run(f"""
        if {is_loaded}:
            xp.linalg.det(xp.eye(2))
        xp.set_thread_count(3)
        leave({megabytes})
        try:
            matrices()
        except MemoryError:
            leave(100_000)
            matrices()
    """)


def test_a_product_needs_no_more_memory_the_second_time():
    run("""
        a, b = xp.ones((300, 300)), xp.zeros((300, 300))
        xp.ops.matmul(a, a, out=b)
        ctypes.CDLL(None).malloc_trim(0)
        leave(0)
        xp.ops.matmul(a, a, out=b)
    """)


def test_ops_work_alone_when_the_workers_stacks_do_not_fit():
    code = "xp.set_thread_count(2); assert float(xp.sum(xp.ones(1 << 22))) == 1 << 22"
    run(code, shell_prefix="ulimit -v 3000000;", OMP_STACKSIZE="4G")


def test_a_thread_limit_applies_while_it_is_set():
    run(
        """
        openmp = ctypes.CDLL(next(line.split()[-1] for line in open("/proc/self/maps") if "omp.so" in line))
        for count in (1, 3):
            openmp.omp_set_num_threads(count)
            assert float(xp.sum(xp.ones(1 << 20))) == 1 << 20
            assert xp.thread_count() == count == len(os.listdir("/proc/self/task"))
    """,
        OMP_NUM_THREADS="2",
    )


def test_ops_work_alone_at_the_limit_of_processes():
    run("""
        xp.linalg.det(xp.eye(2))
        xp.set_thread_count(4)
        if os.getuid() == 0:
            os.setuid(65534)
        resource.setrlimit(resource.RLIMIT_NPROC, (1, 1))
        assert float(xp.sum(xp.ones(1 << 20))) == 1 << 20
        matrices()
    """)


def test_a_child_reads_an_archive_that_another_thread_was_reading():
    run("""
        archive = xp.io.open_npz(xp.io.save_npz(None, {"x": xp.arange(200_000)}, compress=True))
        def read():
            while True:
                archive.load("x")
        threading.Thread(target=read, daemon=True).start()
        for _ in range(10):
            if (child := os.fork()) == 0:
                os._exit(int(archive.load("x")[-1]) - 199_999)
            assert os.waitpid(child, 0)[1] == 0
    """)


@pytest.mark.parametrize("megabytes", [5, 15, 30, 70])
def test_many_tensors_in_little_memory_are_a_result_or_a_memory_error(megabytes):
    run(f"""
        arrays = dict.fromkeys(map(str, range(100_000)), xp.ones(1))
        saved = xp.io.save_safetensors(None, arrays)
        leave({megabytes})
        for action in (lambda: xp.io.open_safetensors(saved), lambda: xp.io.save_safetensors(None, arrays)):
            try:
                action()
            except MemoryError:
                pass
    """)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("xp.call('nd4j.dynamic_stitch', xp.asarray([0, 2**31]), xp.ones(2))", "the greatest index"),
        ("xp.fft.fft(xp.ones(2), 2**31)", "2^30"),
        ("xp.io.load_csv(b',' * 30_000_000)", "limit of 4194304"),
    ],
)
def test_a_size_past_its_limit_is_refused_in_little_memory(line, words):
    run(f"""
        leave(400)
        try:
            {line}
        except (ValueError, OSError) as error:
            assert {words!r} in str(error), error
        else:
            raise AssertionError
    """)


def test_a_few_draws_without_replacement_need_no_memory_for_the_others():
    run("""
        leave(400)
        assert xp.random.default_rng(0).choice(2**40, (2, 3), replace=False).max() > 2**30
        # Among so many draws, hundreds would repeat.
        draws = xp.random.default_rng(0).choice(2**21, 2**16, replace=False)
        assert xp.unique(draws).size == 2**16
        assert abs(draws[:1000].mean() / 2**21 - 0.5) < 0.05 and abs(draws[-1000:].mean() / 2**21 - 0.5) < 0.05
    """)
