"""Turns the first 30 seconds of a sound file into Whisper's log-mel spectrogram, and saves a picture of it.

pip install soundfile matplotlib
python log_mel.py speech.wav spectrogram.png
"""

import argparse
import math
import sys
from pathlib import Path

import soundfile
from matplotlib.figure import Figure

import tandem as t

RATE, SECONDS = 16_000, 30
FRAME, HOP, BANDS = 400, 160, 80


def read_sound(path: Path) -> t.Array:
    """Returns the mean of the channels, at Whisper's rate."""
    with path.open("rb") as stream, soundfile.SoundFile(stream) as file:
        samples = t.mean(t.asarray(file.read(SECONDS * file.samplerate, "float32", always_2d=True)), axis=1)
        count = len(samples) * RATE // file.samplerate
    if count in (0, len(samples)):
        return samples[:count]
    # The same spectrum, cut or padded to another length, is the same sound at another rate.
    return t.fft.irfft(t.fft.rfft(samples, norm="forward"), count, norm="forward")


def mel_filters() -> t.Array:
    """Returns a triangle of area 1 for each band. Slaney's scale is linear up to 1 kHz, and then logarithmic."""
    step = math.log(6.4) / 27
    mels = t.linspace(0, 15 + math.log(RATE / 2 / 1000) / step, BANDS + 2)
    corners = t.where(mels < 15, mels * 1000 / 15, 1000 * t.exp((mels - 15) * step))[:, None]
    low, middle, high = corners[:-2], corners[1:-1], corners[2:]
    hertz = t.fft.rfftfreq(FRAME, 1 / RATE)
    triangles = t.maximum(t.minimum((hertz - low) / (middle - low), (high - hertz) / (high - middle)), 0)
    return (triangles * 2 / (high - low)).astype(t.float32)


def log_mel(samples: t.Array) -> t.Array:
    """Returns 80 bands by 3,000 frames."""
    padded = t.pad(samples, (0, SECONDS * RATE - len(samples)))
    spectra = t.stft(padded, FRAME, hop_length=HOP, window=t.hann_window(FRAME))[:, :-1]
    levels = t.log10(t.maximum(mel_filters() @ abs(spectra) ** 2, 1e-10))
    return (t.maximum(levels, t.max(levels) - 8) + 4) / 4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sound", type=Path)
    parser.add_argument("picture", type=Path)
    options = parser.parse_args()
    try:
        samples = read_sound(options.sound)
        frames = max(len(samples) // HOP, 1)
        figure = Figure((10, 3), layout="constrained")
        axes = figure.add_subplot(xlabel="seconds", ylabel="mel band")
        shown = log_mel(samples)[:, :frames].to_device("cpu")
        axes.imshow(shown, origin="lower", aspect="auto", extent=(0, frames * HOP / RATE, 0, BANDS))
        figure.savefig(options.picture)
    except soundfile.LibsndfileError as error:
        sys.exit(f"{options.sound}: {error.error_string}")
    except (OSError, ValueError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
