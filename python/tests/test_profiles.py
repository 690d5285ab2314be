"""Seeing what ran: profiles and NaN checks."""

import json
import math

import pytest

import tandem as xp


def test_a_profile_has_a_row_for_each_op_and_saves_a_trace(device, tmp_path):
    x = xp.ones(1000, device=device)
    with xp.profile() as p:
        xp.grad(lambda a: xp.sum(xp.exp(a) + xp.exp(a)))(x)
    xp.log(x)
    rows = {row.op: row for row in p.rows}
    assert "log" not in rows and rows["exp (gradient)"].calls == 2
    assert (rows["exp"].calls, rows["exp"].bytes, rows["exp"].launches) == (2, 32000, 0 if device == "cpu" else 2)
    assert p.peak_bytes >= 40000 and "32.0 kB" in str(p) and "<exp: 2 calls, " in repr(p.rows)

    p.save_trace(tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    tracks = {event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"}
    assert {tracks[event["tid"]] for event in events if event["name"] == "exp"} == {
        "host",
        device.replace("cpu", "host"),
    }
    with pytest.raises(FileNotFoundError):
        p.save_trace(tmp_path / "missing" / "trace.json")


def test_a_profile_has_no_results_before_its_block():
    with pytest.raises(ValueError, match="inside its with block"):
        xp.profile().save_trace("unwritten.json")


def test_a_check_raises_at_the_first_nan_and_only_in_its_block(device):
    x = xp.asarray([4.0, 0.0], device=device)
    with xp.check_nans():
        with pytest.raises(FloatingPointError, match=r"multiply: it made a NaN, at \[1\]"):
            xp.sum(x * xp.log(x))
        with pytest.raises(FloatingPointError, match="sqrt: its gradient made a NaN"):
            xp.grad(lambda a: xp.sum(xp.where(a > 0, xp.sqrt(a), 0.0)))(x)
    assert math.isnan(xp.sum(x * xp.log(x)).item())
