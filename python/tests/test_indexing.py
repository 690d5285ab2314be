"""Random keys of every kind, against NumPy."""

import numpy as np
import pytest

import tandem as xp


def random_key(random, shape):
    key, axis, has_ellipsis = [], 0, False
    # Arrays of these shapes broadcast with each other.
    length = int(random.integers(4))
    shapes = [(length,), (2, 1), (1,), (2, length)]
    while axis < len(shape) and random.random() < 0.85:
        kind, extent = random.integers(8), shape[axis]
        if kind == 0:
            key.append(None)
        elif kind == 1 and not has_ellipsis:
            key.append(...)
            has_ellipsis, axis = True, int(random.integers(axis, len(shape) + 1))
        elif kind == 2:
            width = int(random.integers(min(3, len(shape) - axis + 1)))
            key.append(np.asarray(random.random(shape[axis : axis + width]) < 0.4))
            axis += width
        elif kind == 3:
            key.append(int(random.integers(-extent, extent + 1)))
        elif kind in (4, 5):
            positions = random.integers(-extent, extent, shapes[random.integers(4)], random.choice(["i8", "i8", "i2"]))
            key.append(positions.tolist() if kind == 5 and positions.size > 0 else positions)
        else:
            bounds = [None if random.random() < 0.5 else int(random.integers(-6, 7)) for _ in range(2)]
            key.append(slice(*bounds, int(random.choice([1, 1, -1, 2, -3]))))
        axis += kind > 2 or (kind == 1 and key[-1] is not ...)
    return (*key, *[slice(None)] * (len(shape) - axis if has_ellipsis else 0))


def cases(device, count):
    """An array in a random layout, NumPy's copy of it, and a key for each."""
    random = np.random.default_rng(3)
    for _ in range(count):
        shape = tuple(random.choice([1, 2, 3, 5, 17], random.integers(1, 5)).tolist())
        dtype = random.choice(["float64", "int16", "float32", "uint8"])
        base = xp.array(random.integers(0, 9, (2, *shape[::-1])), dtype=str(dtype), device=device)
        x = [base[1].T.copy(), base[1].T, xp.moveaxis(base.T.copy(), -1, 0)[1], xp.flip(base[1].T)][random.integers(4)]
        key = random_key(random, shape)
        ours = tuple(xp.array(part, device=device) if isinstance(part, np.ndarray) else part for part in key)
        yield x, ours, np.array(x), key, random


def selection(values, key):
    try:
        return np.asarray(values[key])
    except IndexError:
        return None


def test_reading(device):
    refused = 0
    for x, ours, values, key, _ in cases(device, 2500):
        if (wanted := selection(values, key)) is None:
            refused += 1
            with pytest.raises(IndexError):
                x[ours]
            continue
        assert x[ours].device == device
        np.testing.assert_array_equal(np.asarray(x[ours]), wanted, str(key), strict=True)
    assert 100 < refused < 700


@pytest.mark.parametrize("adds", [False, True])
def test_writing(device, adds):
    for x, ours, values, key, random in cases(device, 1500):
        wanted = selection(values, key)
        shape = () if wanted is None else wanted.shape[random.integers(wanted.ndim + 1) :]
        given = random.integers(0, 5, shape).astype(values.dtype)
        write = xp.add_at if adds else xp.Array.__setitem__
        if wanted is None:
            with pytest.raises(IndexError):
                write(x, ours, 1)
        else:
            # NumPy leaves open which update stays at a repeated index, so they are made one by one.
            places = np.arange(values.size).reshape(values.shape)[key]
            flat = np.ascontiguousarray(values).reshape(-1)
            (np.add.at if adds else np.put)(flat, np.ravel(places), np.broadcast_to(given, wanted.shape).ravel())
            values = flat.reshape(values.shape)
            write(x, ours, given.item() if shape == () else xp.array(given, device=device))
        np.testing.assert_array_equal(np.asarray(x), values, str(key))


def test_the_gradient_counts_each_use(device):
    for x, ours, values, key, _ in cases(device, 400):
        if values.dtype.kind == "f" and selection(values, key) is not None:
            places = np.ravel(np.arange(values.size).reshape(values.shape)[key])
            gradient = xp.grad(lambda a, ours=ours: a[ours].sum())(x)
            np.testing.assert_array_equal(np.ravel(gradient), np.bincount(places, minlength=values.size), str(key))


def test_memory_follows_the_result():
    huge = xp.broadcast_to(xp.arange(100_000.0), (100_000, 100_000))
    square, places = xp.zeros((2000, 2000)), xp.arange(2000)
    with xp.profile() as profile:
        assert huge[[7], [99_999]].tolist() == [99_999]
        square.T[places, places] = 1
        assert square.T[places, places].sum() == 2000
    assert profile.peak_bytes < square.nbytes + huge[0].nbytes + 200_000


@pytest.mark.parametrize("key", [(1, 2), ([1], [2]), np.eye(2, 3, dtype=bool), (1, slice(None))])
def test_a_refused_write_changes_nothing(key):
    x = xp.zeros((2, 3), "uint8")
    for value in (256, -1, float("nan")):
        with pytest.raises(ValueError, match="out of range"):
            x[key] = value
    with pytest.raises(ValueError, match=r"read-only|overlaps itself"):
        xp.broadcast_to(x[0], (2, 3))[key] = 1
    assert not x.any()
    x[key] = 7.9
    assert x.max() == 7
