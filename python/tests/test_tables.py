"""CSV files, file objects, and the example that reads them."""

import gzip
import io
import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tandem as xp

COUNTS = Path(__file__).parents[2] / "examples/counts.csv"


@pytest.mark.parametrize(
    "options", [{}, {"sep": ";", "decimal": ","}, {"sep": "\t", "quoting": 1, "encoding": "utf-8-sig"}]
)
def test_pandas_and_tandem_read_each_others_files(options, tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 3)), columns=["größe", "a, b", 'say "c"'])
    frame.iloc[3, 1] = np.nan
    frame.to_csv(tmp_path / "in.csv", index=False, **options)
    table = xp.io.load_csv(tmp_path / "in.csv")
    xp.io.save_csv(tmp_path / "out.csv", *table)
    pd.testing.assert_frame_equal(
        pd.read_csv(tmp_path / "out.csv", float_precision="round_trip"), frame, check_exact=True
    )


def test_columns_are_chosen_by_name():
    table = xp.io.load_csv(b"name,a,b\nx,1,2\n", ["b", "a"], dtype=int)
    assert (table.values.tolist(), table.values.dtype, table.column("a").tolist()) == ([[2, 1]], xp.int64, [1])
    with pytest.raises(KeyError, match="0 columns named 'name'"):
        table.column("name")
    with pytest.raises(OSError, match="line 2: 'x' in column 1"):
        xp.io.load_csv(b"name,a,b\nx,1,2\n")


def test_a_file_object_goes_wherever_a_path_does(tmp_path):
    x = xp.eye(2)
    for save, load in (
        (lambda file: xp.io.save_npy(file, x), xp.io.load_npy),
        (lambda file: xp.io.save_npz(file, {"x": x}), lambda file: xp.io.open_npz(file).load("x")),
        (lambda file: xp.io.save_safetensors(file, {"x": x}), lambda file: xp.io.open_safetensors(file).load("x")),
        (lambda file: xp.io.save_csv(file, x), lambda file: xp.io.load_csv(file).values),
    ):
        with gzip.open(tmp_path / "x.gz", "wb") as file:
            save(file)
        with gzip.open(tmp_path / "x.gz") as file:
            assert xp.array_equal(load(file), x)
    text = io.StringIO()
    xp.io.save_csv(text, x, ["ä", "b"])
    assert xp.io.load_csv(io.StringIO(text.getvalue())).names == ["ä", "b"]
    with pytest.raises(TypeError, match="binary mode"):
        xp.io.save_npy(text, x)


def fit(*arguments):
    return subprocess.run(
        [Path(os.environ["TANDEM_BUILD"], "bin/dirichlet_fit"), *arguments], capture_output=True, text=True
    )


def test_the_example_fits_a_csv_file_as_it_does_the_same_counts_in_npy(tmp_path):
    np.save(tmp_path / "counts.npy", np.loadtxt(COUNTS, delimiter=",", skiprows=1))
    numbered = fit(tmp_path / "counts.npy").stdout
    assert "sum of alpha" in numbered
    assert fit(COUNTS).stdout == numbered.replace("[0]", "[oak]").replace("[1]", "[beech]").replace("[2]", "[pine]")


def test_the_example_has_help():
    assert (fit("--help").returncode, fit("--help").stdout[:6]) == (0, "usage:")
    assert (fit("--fast").returncode, fit("--fast").stderr[:6]) == (2, "usage:")
