"""Transforms, windows and convolutions beside NumPy's, and under SciPy."""

import itertools
import os
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tandem as t

EXAMPLE = Path(__file__).parents[2] / "examples/python/log_mel.py"


def noise(*shape, dtype="complex128"):
    parts = np.random.default_rng(1).normal(0, 9, (*shape, 2))
    return (parts @ [1, 1j] if "complex" in dtype else parts[..., 0]).astype(dtype)


def assert_near(got, wanted):
    wanted = np.asarray(wanted)
    tolerance = 20 * np.finfo(wanted.dtype).eps * abs(wanted).max() if wanted.dtype.kind in "fc" and wanted.size else 0
    np.testing.assert_allclose(np.asarray(got.to_device("cpu")), wanted, 0, tolerance, strict=True)


@pytest.mark.parametrize("name", [name for name in t.fft.__all__ if "freq" not in name and "shift" not in name])
def test_a_transform_is_numpys(name, device):
    is_real = name.startswith(("rfft", "ihfft"))
    several = [(), ((3, 8), (2, 0)), (None, (-1, 1)), ((-1, 5), (0, 1)), (None, (1,))]
    for dtype in ("float32", "float64", "int64", *(() if is_real else ("complex64", "complex128"))):
        for x in (noise(6, 7, 10, dtype=dtype), noise(9, 20, 4, dtype=dtype).T[::-1, ::2]):
            for norm, arguments in zip(
                itertools.cycle((None, "ortho", "forward")),
                several if name[-1] in "n2" else [(), (5,), (16, 0), (None, 1), (1, -2)],
            ):
                got = getattr(t.fft, name)(t.asarray(x, device=device), *arguments, norm=norm)
                assert_near(got, getattr(np.fft, name)(x, *arguments, norm=norm))


def test_frequencies_shifts_and_windows_are_numpys():
    for n in (1, 2, 7, 12):
        for name in ("fftfreq", "rfftfreq"):
            assert_near(getattr(t.fft, name)(n, 0.3), getattr(np.fft, name)(n, 0.3))
        for name, axes in itertools.product(("fftshift", "ifftshift"), (None, 0, (1, 0), ())):
            assert_near(
                getattr(t.fft, name)(noise(n, 5), axes),
                getattr(np.fft, name)(noise(n, 5), axes) if axes != () else noise(n, 5),
            )
    for n in (-1, 0, 1, 7, 12):
        for name in ("hanning", "hamming", "blackman", "bartlett"):
            assert_near(getattr(t, name)(n), getattr(np, name)(n))
        assert_near(t.kaiser(n, 5), np.kaiser(n, 5))


def test_numpy_hands_its_transforms_over_in_sight_of_a_tape():
    energy = t.grad(lambda x: np.sum(abs(np.fft.rfft(x)) ** 2))
    assert_near(energy(t.arange(1.0, 5.0)), [12.0, 20, 20, 28])


@pytest.mark.parametrize("dtype", ["bool", "int8", "float16", "float32", "complex128"])
@pytest.mark.parametrize("name", ["convolve", "correlate"])
def test_convolutions_are_numpys(name, dtype, device):
    for mode, (n, m) in itertools.product(("full", "same", "valid"), ((9, 4), (4, 9), (5, 5), (1, 6), (9000, 700))):
        a, v = noise(n, dtype=dtype), noise(m + 1, dtype=dtype)[1:]
        assert_near(getattr(t, name)(t.asarray(a, device=device), v, mode), getattr(np, name)(a, v, mode))


def test_numpys_convolution_keeps_small_results():
    decay = np.exp(np.arange(5000) / -50)
    np.testing.assert_allclose(
        np.asarray(np.convolve(t.array(decay), t.array(decay))), np.convolve(decay, decay), 1e-12
    )


def test_a_spectrogram_gives_its_signal_back(device):
    for dtype, hop in (("float64", 5), ("complex64", 8)):
        x, window = t.asarray(noise(2, 203, dtype=dtype), device=device), t.hann_window(30)
        options = {"hop_length": hop, "win_length": 30, "window": window}
        back = t.istft(t.stft(x, 32, **options), 32, length=203, return_complex="complex" in dtype, **options)
        assert_near(back, x.to_device("cpu"))
    with pytest.raises(ValueError, match="windows are 0"):
        t.istft(t.stft(x, 30, window=window, center=False), 30, window=window, center=False, return_complex=True)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"center": False, "normalized": True},
        {"pad_mode": "constant", "onesided": False},
        {"hop_length": 3, "pad_mode": "circular"},
    ],
)
def test_spectrograms_are_pytorchs(options):
    torch = pytest.importorskip("torch")
    x, window = torch.tensor(noise(2, 100, dtype="float64")), torch.hamming_window(13, dtype=torch.float64)
    wanted = torch.stft(x, 16, win_length=13, window=window, return_complex=True, **options)
    assert_near(
        t.stft(x, 16, win_length=13, window=t.hamming_window(13, dtype=float), return_complex=True, **options), wanted
    )


def test_scipy_computes_on_tandems_arrays():
    pytest.importorskip("scipy")
    program = """if True:
        import numpy as np, scipy.fft, scipy.signal, tandem as t
        x = np.random.default_rng(1).normal(size=(2, 1000))
        # SciPy itself gives the result of welch as an array of NumPy's.
        for work in (scipy.fft.fft, scipy.fft.rfftn, scipy.fft.dct, lambda x: scipy.fft.irfft(x * 1j),
                     lambda x: t.asarray(scipy.signal.welch(x)[1]),
                     lambda x: scipy.signal.fftconvolve(x, x[:, :9], "same")):
            got = work(t.asarray(x))
            assert type(got) is t.Array
            np.testing.assert_allclose(np.asarray(got), work(x), 0, 1e-11)
    """
    subprocess.run([sys.executable, "-c", program], env=os.environ | {"SCIPY_ARRAY_API": "1"}, check=True)


def test_the_example_gives_whispers_features_and_a_picture(tmp_path):
    soundfile, transformers = pytest.importorskip("soundfile"), pytest.importorskip("transformers")
    example = runpy.run_path(EXAMPLE)

    def chirp(rate):
        seconds = np.arange(2 * rate) / rate
        return np.sin(2 * np.pi * (100 + 1500 * seconds) * seconds) * np.sin(np.pi * seconds / 2) ** 2 / 2

    soundfile.write(tmp_path / "mono.wav", chirp(16000) + noise(32000, dtype="float64") / 3000, 16000)
    heard = soundfile.read(tmp_path / "mono.wav", dtype="float32")[0]
    wanted = transformers.WhisperFeatureExtractor()(heard, sampling_rate=16000).input_features[0]
    np.testing.assert_allclose(example["log_mel"](example["read_sound"](tmp_path / "mono.wav")), wanted, 0, 1e-4)

    soundfile.write(tmp_path / "stereo.wav", np.outer(chirp(44100), [0.5, 1.5]), 44100, "PCM_24")
    np.testing.assert_allclose(example["read_sound"](tmp_path / "stereo.wav"), chirp(16000), 0, 1e-5)
    subprocess.run([sys.executable, EXAMPLE, "stereo.wav", "out.png"], cwd=tmp_path, check=True)
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")
    refused = subprocess.run(
        [sys.executable, EXAMPLE, "out.png", "no.png"], cwd=tmp_path, capture_output=True, text=True
    )
    assert refused.stderr.startswith("out.png: Format not recognised")
